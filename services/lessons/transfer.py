"""Lessons as rows of a file, to take them to another project."""

import csv
import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from services import decoding, projects
from services.accounts import Actor
from services.errors import ProofdeskError
from services.lessons import finding, keeping
from services.lessons.lesson import CAUSES, STATUSES, Wording


@dataclass(frozen=True, slots=True)
class Imported:
    added: int
    known: int
    refused: dict[int, ProofdeskError]  # by row number


def rows(actor: Actor, project: str) -> Iterator[dict[str, Any]]:
    tracks = finding.tracks(actor, project)
    for lesson in reversed(finding.search(actor, project)):
        track = tracks.get(lesson.id)
        yield {
            "cause": lesson.cause,
            **lesson.wording.model_dump(),
            "status": lesson.status,
            "about": "\n".join(lesson.about),
            "source_items": track.source_items if track else [],
            "came_back_in": track.came_back_in if track else [],
        }


def import_file(actor: Actor, project: str, content: bytes) -> Imported:
    """JSONL or CSV. Only `root_cause` is required."""
    outcomes, refused = [], {}
    with projects.writing(actor, project, "lead") as work:
        for number, row in _read("".join(decoding.lines(io.BytesIO(content), ""))):
            try:
                wording = Wording.parse(row)
            except ProofdeskError as error:
                refused[number] = error
                continue
            cause = row["cause"] if row.get("cause") in CAUSES else "other"
            status = next((each for each in STATUSES if each == row.get("status")), STATUSES[0])
            about = decoding.storable(str(row.get("about") or "")).splitlines()
            outcomes.append(keeping.store(work, cause, wording, about, status)[1])
    return Imported(sum(outcomes), len(outcomes) - sum(outcomes), refused)


def _read(text: str) -> Iterator[tuple[int, Any]]:
    if not text.lstrip().startswith("{"):
        reader = csv.DictReader(io.StringIO(text, newline=""), restval="")
        reader.fieldnames = ["_".join(name.lower().split()) for name in reader.fieldnames or ()]
        if "root_cause" not in reader.fieldnames:
            raise ProofdeskError("not_lessons")
        yield from enumerate(reader, 2)
        return
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield number, json.loads(line)
            except (ValueError, RecursionError):
                yield number, None
