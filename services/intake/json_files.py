"""JSONL and JSON files as records, one in memory at a time."""

import json
import re
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from typing import Any, BinaryIO

from services.core import decoding
from services.core.errors import ProofdeskError
from services.intake.records import Record, structured, unreadable

# A code fence or a comment, as comes along when JSON is copied from a page.
DECORATION = r"(?:```\w*\s*$|//.*|#.*)"

_CHUNK = 1 << 18
_BETWEEN = re.compile(rf"(?:[\s,\ufeff]++|{DECORATION})*+", re.MULTILINE)
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[][{}]', re.DOTALL)
_BARE = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[^,\]\n]++|.', re.DOTALL)


def by_line(file: BinaryIO, encoding: str) -> Iterator[Record]:
    """One record for each line that is not blank or a comment."""
    with closing(decoding.lines(file, "", encoding)) as lines:
        for number, line in enumerate(lines, 1):
            text = line.strip("\ufeff \t\r\n")  # joined files keep their byte order marks
            if text and not re.fullmatch(DECORATION, text):
                yield _record(number, text if unreadable(text) else text.removesuffix(","))


def by_value(file: BinaryIO, encoding: str) -> Iterator[Record]:
    """The elements of an array, or objects that follow one another, however they are laid out."""
    with closing(decoding.pieces(file, "", _CHUNK, encoding)) as pieces:
        text, at, in_array, is_read, numbers = "", 0, False, False, count(1)
        while True:
            start = gap.end() if (gap := _BETWEEN.match(text, at)) else at
            if text.startswith("]" if in_array else "[", start):
                at, in_array = start + 1, not in_array
            # A value that reaches the end of the text may go on in the rest of the file.
            elif (end := _end_of_value(text, start)) < len(text) or (is_read and end == len(text)):
                yield _record(next(numbers), text[start:end])
                at = end
            elif is_read:
                if in_array or start < len(text):
                    raise ProofdeskError("file_cut_short")
                return
            elif len(text) - start > decoding.MOST_ROW_CHARACTERS:
                raise ProofdeskError("file_row_too_long", limit=decoding.MOST_ROW_CHARACTERS)
            else:
                more = _take(pieces, max(_CHUNK, len(text) - start))
                # Only the last line before the value is kept: it may be half a comment.
                text, at, is_read = text[max(at, text.rfind("\n", at, start)) :] + more, 0, not more


def is_whole_object(line: str) -> bool:
    """Whether a line opens an object and closes it."""
    return line.startswith("{") and _end_of_value(line, 0) <= len(line)


def _take(pieces: Iterator[str], size: int) -> str:
    taken = []
    while size > 0 and (piece := next(pieces, "")):
        taken.append(piece)
        size -= len(piece)
    return "".join(taken)


def _end_of_value(text: str, start: int) -> int:
    """Found by its brackets, so that a mistake inside it spoils no other. Past the text, if it is not all there."""
    if not text.startswith(("{", "["), start):
        return bare.end() if (bare := _BARE.match(text, start)) else len(text) + 1
    depth = 0
    for token in _TOKEN.finditer(text, start):
        first = text[token.start()]
        depth += (first in "{[") - (first in "}]")
        if not depth:
            return token.end()
    return len(text) + 1


def _record(number: int, text: str) -> Record:
    return Record(number, unreadable(text) or _decoded(text), text if len(text) <= decoding.MOST_ROW_CHARACTERS else "")


def _loaded(text: str) -> Any:
    # print() of a chain's result gives Python's spelling, with documents as their repr.
    if text.startswith("{'") and isinstance(row := structured(text), dict):
        return row
    return json.loads(text, strict=False)


def _decoded(text: str) -> Any:
    try:
        return decoding.storable(_loaded(text))
    except ProofdeskError as error:
        return error
    except RecursionError:
        return ProofdeskError("row_too_deep", limit=decoding.MOST_NESTING)
    except ValueError as error:
        cause = f"{error.msg}: character {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else error
        return ProofdeskError("row_not_json", cause=cause)
