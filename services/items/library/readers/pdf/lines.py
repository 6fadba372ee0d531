"""A page's words gathered into lines, and each line into the pieces that wide gaps divide it into."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeVar

from services.checking.text.characters import HAN
from services.checking.text.plain import seam
from services.items.library.readers.headers import is_figure
from services.items.library.readers.structure import Block

BULLET = re.compile(r"[□►▶➢✓·*–-](?= )|[•●○◦▪■◆]")

# As shares of the font's size.
WRAPPED_STEP = 1.45  # a line that is closer than this to the one above may be its continuation
_SAME_LINE = 0.4
_CELL_GAP, _FIGURE_GAP, _WIDEST_SPACE, _NO_SPACE = 0.95, 0.45, 2.0, 0.12
_NARROWEST_COLUMN = 9
_EVEN = 1.25  # a justified line's widest space, against its narrowest
_CHINESE = re.compile(f"[{HAN}，。、；：]+")
_MID_SENTENCE = re.compile(r"[^.!?:。！？：]\n[a-zß-ÿ]|[\u3400-\u9fff，、]\n")
_LEADER = re.compile(r"[.·…]{4,}")
_OPENS_AN_ITEM = re.compile(r"[•●○◦▪■□◆►▶➢·]|\(?(?:\d{1,2}|[a-z]|[ivx]+)[.)]|\d+(?:\.\d+){2,}\.?")
_CURRENCY, _CLOSES = re.compile(r"[A-Z]{0,2}[$€£¥￥]\(?"), re.compile(r"[)%]+")
_WHOLE_NUMBER = re.compile(r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?")


class Word(NamedTuple):
    text: str
    left: float
    right: float
    base: float
    size: float
    order: int  # its position among the page's words as they are drawn


@dataclass(frozen=True, slots=True)
class Piece:
    """A run of words with no wide gap in it. A whole table is one piece too, with its `block` and no text."""

    text: str
    left: float
    right: float
    base: float
    size: float
    order: int
    words: Sequence[Word] = ()
    block: Block | None = None
    row: tuple[float, float] | None = None  # the left and right of its table row, if that was folded onto one line
    depth: float = 0  # how far such a row reaches below `base`

    @classmethod
    def of(cls, words: Sequence[Word]) -> "Piece":
        spaced = (" " * _are_spaced(a, b) + b.text for a, b in pairwise(words))
        main = max(words, key=lambda word: len(word.text))
        first, last = words[0], words[-1]
        return cls(first.text + "".join(spaced), first.left, last.right, main.base, main.size, last.order, words)


Line = list[Piece]
T = TypeVar("T", Word, Piece)


def _are_spaced(one: Word, other: Word) -> bool:
    """Chinese may be spread out to fill its cell, and still has no spaces."""
    return other.left - one.right > _NO_SPACE * one.size and not _CHINESE.fullmatch(one.text[-1] + other.text[0])


def on_lines(things: Iterable[T]) -> list[list[T]]:
    """Groups things that share a baseline into lines, from top to bottom and from left to right."""
    lines: list[list[T]] = []
    for thing in sorted(things, key=lambda thing: thing.base):
        small, large = sorted((thing.size, lines[-1][0].size)) if lines else (0, 0)
        if small and thing.base - lines[-1][0].base <= _SAME_LINE * large:  # a table has no size, and stands alone
            lines[-1].append(thing)
        else:
            lines.append([thing])
    return [sorted(line, key=lambda thing: thing.left) for line in lines]


def lines_of(words: Iterable[Word]) -> list[Line]:
    """Groups a page's words into lines, and cuts each line into pieces at its wide gaps."""
    return [pieces for line in on_lines(words) if (pieces := _pieces(_without_leaders(line)))]


def has_a_table(line: Line) -> bool:
    return any(piece.block for piece in line)


def is_long(piece: Piece) -> bool:
    """Whether it could be a line in a column of prose."""
    return bool(piece.text) and piece.right - piece.left >= _NARROWEST_COLUMN * piece.size


def runs_on(line: str, following: str) -> bool:
    """Whether a sentence seems to go on from one line to the other."""
    return bool(_MID_SENTENCE.match(f"{line[-1:]}\n{following[:1]}"))


def text_of(line: Line) -> str:
    return "  ".join(piece.text for piece in line)


def run_together(lines: Iterable[str]) -> str:
    """The lines of one cell. A narrow column may wrap even a number."""
    text = ""
    for line in filter(None, lines):
        is_one_number = "," in text and _WHOLE_NUMBER.fullmatch(text + line)
        dropped, between = (0, "") if not text or is_one_number else seam(text, line)
        text = text[: len(text) - dropped] + between + line
    return text


def _without_leaders(line: Sequence[Word]) -> list[Word]:
    """Without the dots that lead the eye from a label to its figure."""
    dots = [not word.text.strip(".·") for word in line]
    kept = []
    for at, word in enumerate(line):
        if dots[at] and sum(dots[max(0, at - 1) : at + 2]) > 1:
            continue
        width = (word.right - word.left) / len(word.text)
        for found in re.finditer(r"\S+", _LEADER.sub(lambda leader: " " * len(leader[0]), word.text)):
            left, right = (word.left + width * edge for edge in found.span())
            kept.append(Word(found[0], left, right, word.base, word.size, word.order))
    return kept


def _pieces(line: Sequence[Word]) -> Line:
    gaps = [(other.left - one.right) / max(one.size, other.size) for one, other in pairwise(line)]
    is_justified = len(gaps) > 2 and max(gaps) < min(_WIDEST_SPACE, _EVEN * min(gaps))
    groups = [[word] for word in line[:1]]
    for at, ((one, other), gap) in enumerate(zip(pairwise(line), gaps, strict=True)):
        opens_an_item = len(groups[-1]) == 1 and _OPENS_AN_ITEM.fullmatch(one.text) and (not at or gap < _WIDEST_SPACE)
        if gap > _FIGURE_GAP and not opens_an_item:
            is_wide = (gap > _CELL_GAP and not is_justified) or other.order != one.order + 1
            groups += [[]] if _are_apart(one.text, other.text, gap, is_wide) else []
        groups[-1].append(other)
    return [Piece.of(group) for group in groups]


def _are_apart(one: str, other: str, gap: float, is_wide: bool) -> bool:
    """Columns of figures stand closer than columns of words, and a currency sign may stand far from its amount."""
    if (_CURRENCY.fullmatch(one) and is_figure(other)) or (_CLOSES.fullmatch(other) and gap < _WIDEST_SPACE):
        return False
    return is_wide or (is_figure(one) and one[-1] not in ",." and bool(is_figure(other) or _CURRENCY.fullmatch(other)))
