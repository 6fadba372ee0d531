"""The operator's log, on standard error. It holds ids, counts and fixed words: never users' text, a key or a token.

A line is a fixed message with fields: `logs.write(logs.INFO, "job started", job=key, project=project)`.
"""

import datetime as dt
import json
import logging
import secrets
import threading
import traceback
from logging import DEBUG, ERROR, INFO, WARNING
from typing import Any

from pydantic import ValidationError

import environment
from services.core.errors import ProofdeskError, Unavailable, first_problem

__all__ = ["DEBUG", "ERROR", "INFO", "WARNING", "failure", "level", "start", "write"]

_log = logging.getLogger("proofdesk")


def start(default_level: str) -> None:
    """Sets the log up for this process. Libraries log only warnings, since their details can quote a request."""
    try:
        given = environment.settings()
    except ValidationError as error:
        problem = first_problem(error)
        raise ProofdeskError("bad_variable", variable=problem["field"].upper(), cause=problem["cause"]) from None
    logging.setLogRecordFactory(_Record)
    handler = logging.StreamHandler()
    handler.setFormatter(_Json() if given.log_format == "json" else _Text())
    logging.basicConfig(handlers=[handler], level=WARNING)
    _log.setLevel((given.log_level or default_level).upper())
    threading.excepthook = _thread_failed


def level() -> str:
    """The name of the current log level, to pass on to a child process."""
    return logging.getLevelName(_log.getEffectiveLevel())


def write(level: int, message: str, /, **fields: object) -> None:
    """Logs a fixed message with these fields. Never pass users' text or a secret."""
    _log.log(level, message, extra={"fields": fields})


def failure(message: str, error: BaseException, /, **fields: object) -> str:
    """Logs an error with where it was raised. Gives its id, which the user can be shown and the operator can find."""
    error_id = secrets.token_hex(4)
    _log.error(message, exc_info=error, extra={"fields": {"error_id": error_id} | fields})
    return error_id


def _thread_failed(ended: threading.ExceptHookArgs) -> None:
    """Python would print the error's message, and not in the log's format."""
    if isinstance(ended.exc_value, Exception):
        failure("thread failed", ended.exc_value, thread=ended.thread and ended.thread.name)


class _Record(logging.LogRecord):
    """An exception's message often quotes the value at fault, so every logger gets the traceback without it."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if self.exc_info and (error := self.exc_info[1]):
            self.exc_text, self.exc_info = _traceback(error), None


def _traceback(error: BaseException) -> str:
    name = type(error).__name__
    if isinstance(error, ProofdeskError):
        name += f": {error if isinstance(error, Unavailable) else error.kind}"
    own = "Traceback (most recent call last):\n" + "".join(traceback.format_tb(error.__traceback__)) + name
    return f"{_traceback(error.__cause__)}\nThat caused:\n{own}" if error.__cause__ else own


def _time(record: logging.LogRecord) -> str:
    return dt.datetime.fromtimestamp(record.created, dt.UTC).isoformat(timespec="milliseconds")


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {"time": _time(record), "level": record.levelname.lower(), "message": record.getMessage()}
        trace = {"traceback": record.exc_text} if record.exc_text else {}
        return json.dumps(line | getattr(record, "fields", {}) | trace, default=str)


class _Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = getattr(record, "fields", {}).items()
        pairs = (f"{name}={json.dumps(value, ensure_ascii=False, default=str)}" for name, value in fields)
        line = " ".join([_time(record), record.levelname, record.getMessage(), *pairs])
        return f"{line}\n{record.exc_text}" if record.exc_text else line
