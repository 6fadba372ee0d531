"""Tables that only the alignment of their text shows, as in most financial statements."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from services.checking.evidence.scales import named_in
from services.items.library.readers.headers import is_figure
from services.items.library.readers.pdf.lines import WRAPPED_STEP, Line, Piece, has_a_table, run_together
from services.items.library.readers.structure import Cell, Table

Column = tuple[float, float]  # left and right

# As multiples of the font's size.
_FURTHEST_ROW, _NEW_TABLE_STEP, _HEADER_GAP, _OFF_CENTRE = 3.6, 2.5, 0.35, 3
_MOST_LONE_LINES = 3  # one after another, inside a table: a section's name, and a label that wraps
_MOST_HEADER_LINES = 12
_TITLE = re.compile(r"(?:Table|TABLE|表) ?\S{0,3}\d|(?=.*[^\W\d]{3}).{60}")


class Aligned(NamedTuple):
    start: int  # the position of its first line
    end: int  # and of the line that follows it
    table: Table
    is_ragged: bool  # some of its text stands in no one column, so a value may be under the wrong header


def aligned_tables(lines: Sequence[Line]) -> Iterator[Aligned]:
    """Each table among the lines."""
    at = done = 0
    while at < len(lines):
        end = _end(lines, at) if _is_a_row(lines[at]) else at
        if len(columns := _columns(lines[at:end])) < 2:
            at += 1
            continue
        while at > done and _step(lines, at) < _FURTHEST_ROW and _has_no_label(lines[at - 1], columns):
            at -= 1  # "Years ended", over the columns of figures
        while end < len(lines) and _step(lines, end) < WRAPPED_STEP and _has_no_label(lines[end], columns):
            end += 1  # the last row's cell wraps
        head = range(at, at + _header_depth(lines[at:end], columns))
        if titles := [number for number in head if _is_a_title(lines[number], columns)]:
            done = at = titles[-1] + 1  # the title's wide gaps made it look like a row, so look again below it
            continue
        yield Aligned(at, end, _table(lines[at:end], columns), _is_ragged(lines[at:end], columns))
        at = done = end


def _is_a_row(line: Line) -> bool:
    return len(line) > 1 and not has_a_table(line)


def _is_a_title(line: Line, columns: Sequence[Column]) -> bool:
    return any(_TITLE.match(part.text) for piece in line if not piece.row for part in _divided(piece, columns))


def _has_no_label(line: Line, columns: Sequence[Column]) -> bool:
    return line[0].left >= columns[0][1] and not has_a_table(line)


def _step(lines: Sequence[Line], at: int) -> float:
    """How far below the line before it this line is."""
    above, below = lines[at - 1][0], lines[at][0]
    return (below.base - above.base - above.depth) / max(above.size, below.size, 1)


def _has_figures(line: Line) -> bool:
    return any(is_figure(piece.text) for piece in line[1:])


def _end(lines: Sequence[Line], start: int) -> int:
    last, had_figures = start, _has_figures(lines[start])
    for at in range(start + 1, len(lines)):
        line, (first, second, *_) = lines[at], lines[last]
        is_prose = len(line) == 1 and line[0].left < first.right and line[0].right > second.left
        names_a_section = line[0].text.endswith((":", "：")) and any(map(_has_figures, lines[at + 1 : at + 2]))
        if (is_prose and not names_a_section) or _step(lines, at) > _FURTHEST_ROW or has_a_table(line):
            break
        if _is_a_row(line):
            is_apart = at - last > 1 or _step(lines, at) > _NEW_TABLE_STEP
            if had_figures and is_apart and not _has_figures(line) and any(c.isalnum() for c in line[-1].text):
                break  # a header under rows of figures opens the next table
            last, had_figures = at, had_figures or _has_figures(line)
        elif sum(each[0].left < first.right for each in lines[last + 1 : at + 1]) > _MOST_LONE_LINES:
            break
    return last + 1


def _columns(lines: Sequence[Line]) -> list[Column]:
    """Empty if the pieces do not line up. The fullest rows set the columns, and a header may span several."""
    rows = sorted(filter(_is_a_row, lines), key=lambda line: (not _has_figures(line), -len(line)))
    columns: list[Column] = []
    for line in rows:
        is_body = _has_figures(line) or not _has_figures(rows[0])
        for piece in line:
            under = [column for column in columns if _overlap(piece, column) > 0]
            if len(under) == 1 and is_body:
                columns.remove(under[0])
                columns.append((min(piece.left, under[0][0]), max(piece.right, under[0][1])))
            elif not under and (len(line) > len(columns) or _has_figures(line) or piece.right < min(columns)[0]):
                columns.append((piece.left, piece.right))
    columns.sort()
    places = [{_nearest(piece, columns) for piece in line} for line in rows]
    regular = sum(len(own) == len(line) for own, line in zip(places, rows, strict=True))
    shared = sum(count > 1 for count in Counter(at for own in places for at in own).values())
    return columns if regular * 2 > len(rows) and shared * 2 > len(columns) else []


def _is_ragged(lines: Sequence[Line], columns: Sequence[Column]) -> bool:
    for line in filter(_is_a_row, lines[_header_depth(lines, columns) :]):
        places = [_nearest(piece, columns) for piece in line]
        is_astride = any(sum(_overlap(piece, column) > 0 for column in columns) > 1 for piece in line[1:])
        runs_over = line[0].left < columns[0][1] and line[0].right > sum(columns[1]) / 2
        if is_astride or runs_over or any(one == other > 0 for one, other in pairwise(places)):
            return True
    return False


def _overlap(piece: Piece, column: Column) -> float:
    """Negative for the distance between them."""
    return min(piece.right, column[1]) - max(piece.left, column[0])


def _nearest(piece: Piece, columns: Sequence[Column]) -> int:
    return max(range(len(columns)), key=lambda at: _overlap(piece, columns[at]))


def _table(lines: Sequence[Line], columns: Sequence[Column]) -> Table:
    depth = _header_depth(lines, columns)
    header: list[list[str]] = []
    for at, line in reversed(list(enumerate(lines[:depth]))):
        # "(In millions)" with nothing over it speaks of the whole table, wherever it stands. So it goes to the corner.
        above = [(piece.left, piece.right) for other in lines[:at] for piece in other]
        notes = [p for p in line if _is_a_scale(p) and all(_overlap(p, other) <= 0 for other in above)]
        header.insert(0, _header_texts([piece for piece in line if piece not in notes], columns, header))
        header[0][0] = " ".join([header[0][0], *(note.text for note in notes)]).strip()
    rows = [[Cell.of(run_together(texts), is_header=True) for texts in zip(*header, strict=True)]] if depth else []
    return Table(rows + [[Cell.of(text) for text in row] for row in _rows(lines[depth:], columns)])


def _is_a_scale(piece: Piece) -> bool:
    return piece.text.startswith(("(", "[", "（", "单位", "單位")) and named_in(piece.text) is not None


def _header_depth(lines: Sequence[Line], columns: Sequence[Column]) -> int:
    """The lines above the first row of figures, less the names of sections. 0 leaves the first row to be judged."""
    first = next((at for at, line in enumerate(lines[: _MOST_HEADER_LINES + 1]) if _has_figures(line)), 0)
    while first and lines[first - 1][-1].left < columns[0][1]:
        first -= 1
    # A labelled line under a full one, and not close enough to continue it, is already a row.
    full = next((at for at in range(first) if len(lines[at]) == len(columns)), first)
    row = next((at for at in range(full + 1, first) if lines[at][1:] and not _has_no_label(lines[at], columns)), 0)
    return row if row and (_step(lines, row) > WRAPPED_STEP or _is_folded(lines)) else first


def _is_folded(lines: Sequence[Line]) -> bool:
    """Whether the order of drawing has already shown which lines make a row."""
    return any(line[0].row for line in lines)


def _header_texts(line: Line, columns: Sequence[Column], below: Sequence[Sequence[str]]) -> list[str]:
    """What a line of the header says over each column. A few pieces over many columns each span their share."""
    pieces = [part for piece in line for part in _divided(piece, columns)]
    over = [piece for piece in pieces if piece.left >= columns[0][1]]
    texts = _texts(pieces, columns)
    for piece in over if below else ():
        is_wrapped = below[0][_nearest(piece, columns)][:1].islower()  # as "Interest" is, over "rate"
        for at in () if is_wrapped else _spanned(piece, over, columns):
            texts[at] = piece.text
    return texts


def _spanned(piece: Piece, line: Line, columns: Sequence[Column]) -> range:
    """The widest run of columns that the piece is centred over, and that no other piece of its line is nearer to."""
    own, centre = _nearest(piece, columns), (piece.left + piece.right) / 2
    nearest = [min(line, key=lambda each: abs(each.left + each.right - sum(column))) for column in columns]
    free = [at for at in range(1, len(columns)) if nearest[at] is piece]
    runs = [range(first, last + 1) for first in free for last in free if first <= own <= last]

    def is_centred(run: range) -> bool:
        pitch = (columns[run[-1]][1] - columns[run[0] - 1][1]) / len(run)
        return abs((columns[run[0]][0] + columns[run[-1]][1]) / 2 - centre) < min(pitch / 3, _OFF_CENTRE * piece.size)

    touched = [at for at in range(1, len(columns)) if _overlap(piece, columns[at]) > 0] or [own]
    return max(filter(is_centred, runs), key=len, default=range(touched[0], touched[-1] + 1))


def _divided(piece: Piece, columns: Sequence[Column]) -> Iterator[Piece]:
    """Headers of narrow columns stand so close that they were taken for one."""
    start = 0
    for at, (one, other) in enumerate(pairwise(piece.words), 1):
        before, after = Piece.of(piece.words[start:at]), Piece.of([other])
        if other.left - one.right > _HEADER_GAP * one.size and _nearest(before, columns) != _nearest(after, columns):
            yield before
            start = at
    yield Piece.of(piece.words[start:]) if start else piece


def _texts(line: Line, columns: Sequence[Column]) -> list[str]:
    texts = [""] * len(columns)
    for piece in line:
        at = 0 if piece.left < columns[0][1] else _nearest(piece, columns)
        texts[at] = f"{texts[at]} {piece.text}".lstrip()
    return texts


def _rows(lines: Sequence[Line], columns: Sequence[Column]) -> list[list[str]]:
    """A line for each row, except where a cell wraps."""
    rows: list[list[str]] = []
    is_folded = _is_folded(lines)
    for at, line in enumerate(lines):
        texts = _texts(line, columns)
        is_open = rows and not (is_folded and any(rows[-1][1:]))
        if is_open and _step(lines, at) < WRAPPED_STEP and _wraps(rows[-1], texts):
            rows[-1] = [run_together(pair) for pair in zip(rows[-1], texts, strict=True)]
        else:
            rows.append(texts)
    return rows


def _wraps(above: Sequence[str], line: Sequence[str]) -> bool:
    if any(one and other and (is_figure(one) or is_figure(other)) for one, other in zip(above, line, strict=True)):
        return False
    if not line[0]:
        return True
    # A label in lower case goes on from the one above, unless this table's labels are all so.
    label_goes_on = line[0][0].islower() and not above[0].endswith(":") and not (all(line) and all(above))
    return label_goes_on and not (above[0][:1].islower() and any(above[1:]))
