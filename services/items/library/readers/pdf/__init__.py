"""PDF. The file says only where each character is drawn, so paragraphs, columns and tables are found from that.

`extract.py` gets the words, `ruled.py` takes the ruled tables, `lines.py` gathers the rest into lines, `drawn.py`
folds a table row's wrapped cells onto one line, `columns.py` puts the lines in reading order, `aligned.py` takes the
tables that have no rules, and `flow.py` reads the rest as prose.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from services.items.library.readers import upload
from services.items.library.readers.pages import RunningLines
from services.items.library.readers.pdf.flow import flowed, join_up
from services.items.library.readers.pdf.lines import Line, Word, has_a_table, lines_of, on_lines, text_of
from services.items.library.readers.pdf.ruled import take_tables
from services.items.library.readers.structure import Block, Paragraph, Part
from services.items.library.readers.upload import Upload
from services.items.library.readers.writing import markdown

_EXTRACT = Path(__file__).with_name("extract.py")
_MARGIN, _MARGIN_LINES = 0.12, 3  # of the page's height, and the lines in it, where a header or a footer may be
_SET_APART = 1.6  # from the text, as a multiple of the font's size
_CAPTION = 200  # characters; a picture with fewer beside it is a scan, perhaps with a stamp on it
_GAP_IN_A_WORD = re.compile(r"\w\ufffd+\w")
_GARBLED, _COMMON_LETTERS = 0.5, 0.3  # shares of a page's characters


@dataclass(slots=True)
class _Page:
    lines: list[Line]
    margins: list[int]  # the positions of the lines that may be a header or a footer
    asides: list[Block]  # what is written after the text, such as words that run sideways


def read(file: Upload) -> Iterator[Part]:
    """Yields a part for each page, and names the pages that it cannot read for certain. Refuses a PDF with no text."""
    pages, scanned, garbled, gappy, words = [], [], [], [], 0
    for number, printed in enumerate(_extracted(file), 1):
        words += sum(map(len, printed["words"]))
        file.refuse_over(upload.MOST_PDF_WORDS, words, "source_too_many_words")
        text = "".join(word[0] for each in printed["words"] for word in each)
        if _is_garbled(text, printed["unmapped"]):
            garbled.append(number)
            printed["words"] = [[]]
        elif printed["is_picture"] and len(text) < _CAPTION:
            scanned.append(number)
        elif any(_GAP_IN_A_WORD.search(word[0]) for word in printed["words"][0]):
            gappy.append(number)
        pages.append(_page(printed))
    if not garbled and not any(page.lines for page in pages):
        raise file.refusal("source_scanned")
    _set_running_lines_aside(pages, keep=not file.is_draft)
    laid_out = [flowed(page.lines) for page in pages]
    doubtful = [number for number, own in enumerate(laid_out, 1) if any(column.is_doubtful for column in own)]
    notices = {
        "source_garbled_pages": garbled,
        "source_scanned_pages": scanned,
        "source_doubtful_pages": doubtful,
        "source_gappy_pages": gappy,
    }
    for kind, numbers in notices.items():
        if numbers:
            file.left_out(kind, pages=upload.listed(numbers))
    join_up([column for own in laid_out for column in own])
    for number, (page, own) in enumerate(zip(pages, laid_out, strict=True), 1):
        blocks = [*(block for column in own for block in column.blocks), *(n for column in own for n in column.notes)]
        yield Part(markdown([*blocks, *page.asides]), page=number)


def _extracted(file: Upload) -> Iterator[dict[str, Any]]:
    with tempfile.TemporaryFile() as content:
        content.write(file.content)
        content.seek(0)
        command = [sys.executable, "-P", str(_EXTRACT)]  # -P keeps this folder's modules from shadowing others
        with subprocess.Popen(command, stdin=content, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            try:
                yield from _pages_in(file, map(json.loads, process.stdout or ()))
            finally:
                process.kill()


def _pages_in(file: Upload, printed: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    opening: dict[str, Any] = next(printed, {"error": "PDFium", "is_locked": False})
    if "error" in opening:
        raise file.refusal("source_encrypted" if opening["is_locked"] else "source_damaged", cause=opening["error"])
    file.refuse_over(upload.MOST_PAGES, opening["pages"], "source_too_many_pages")
    for number in range(1, opening["pages"] + 1):
        if (page := next(printed, None)) is None:
            raise file.refusal("source_bad_page", page=number)
        yield page
        file.progress(number, opening["pages"])


def _is_garbled(text: str, unmapped: int) -> bool:
    """Old TeX fonts name no characters either, but their codes are the letters' own, and so they read as words."""
    return unmapped > _GARBLED * len(text) and sum(map(text.count, "aeinorst")) < _COMMON_LETTERS * len(text)


def _page(printed: dict[str, Any]) -> _Page:
    main, *others = ([Word._make([*word, at]) for at, word in enumerate(each)] for each in printed["words"])
    tables, words = take_tables(main, printed["rules"])
    lines = on_lines([*tables, *(piece for line in lines_of(words) for piece in line)])
    margin = _MARGIN * (printed["bottom"] - printed["top"])
    top = _set_apart(lines, sum(line[0].base < printed["top"] + margin for line in lines))
    bottom = _set_apart(lines[top:][::-1], sum(line[0].base > printed["bottom"] - margin for line in lines[top:]))
    sideways = (column for each in others for column in flowed(lines_of(each)))
    margins = [*range(top), *range(len(lines) - bottom, len(lines))]
    return _Page(lines, margins, [block for column in sideways for block in (*column.blocks, *column.notes)])


def _set_apart(lines: Sequence[Line], in_the_margin: int) -> int:
    """How many of these lines, from the page's edge inwards, a gap divides from the rest."""
    count = 0
    for at, line in enumerate(lines[: min(in_the_margin, _MARGIN_LINES)], 1):
        if has_a_table(line):
            break
        is_last = at == len(lines) or has_a_table(lines[at])
        count = at if is_last or abs(lines[at][0].base - line[0].base) > _SET_APART * line[0].size else count
    return count


def _set_running_lines_aside(pages: Sequence[_Page], keep: bool) -> None:
    running = RunningLines([[text_of(page.lines[at]) for at in page.margins] for page in pages])
    for number, page in enumerate(pages):
        for at in reversed(page.margins):
            text = text_of(page.lines[at])
            news = running.news_in(text, number)
            is_the_title = (number, at, news) == (0, 0, text)
            if news is not None and not is_the_title:
                del page.lines[at]
                page.asides += [Paragraph(news)] if keep else []
