"""The data folder."""

import datetime as dt
import os
from pathlib import Path

import platformdirs
from sqlalchemy import URL


def home() -> Path:
    return Path(os.environ.get("PROOFDESK_HOME") or platformdirs.user_data_dir("proofdesk", False)).expanduser()


def file_url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path.resolve()))


def backup_path(name: str) -> Path:
    (folder := home() / "backups").mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder / f"{name}-{dt.datetime.now(dt.UTC):%Y%m%dT%H%M%S%f}.db"
