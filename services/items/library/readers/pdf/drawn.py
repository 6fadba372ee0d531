"""What the order of drawing says. Most programs finish a cell or a paragraph before they start the next one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from services.items.library.readers.headers import is_figure
from services.items.library.readers.pdf.lines import WRAPPED_STEP, Line, Piece, is_long, on_lines, run_together, runs_on

Stack = list[Piece]  # the lines of one cell
Row = list[Stack]

# As multiples of the font's size.
_SAME_LINE, _SAME_EDGE, _PARAGRAPH_STEP = 0.25, 0.25, 2.2
_NEXT_ROW, _TALLEST_CELL, _JUMP = 4.5, 15, 1
_MOST_PIECES = 200  # in a row. Each is compared with the others, and more are no table
_PROSE_LINES = 4  # if every cell has this many long lines, they are columns of the page


def folded(lines: Sequence[Line]) -> list[Line]:
    """The page with each table row on one line, however its cells wrap."""
    rows = list(_rows(_unjustified(_in_order(lines))))
    pieces = [piece for line in lines for piece in line if piece.block]
    wide = [row for row in rows if len(row) > 1 and not _is_prose(row)]
    in_a_table = {id(row) for pair in pairwise(wide) if _are_neighbours(*pair) for row in pair}
    for row in rows:
        own = [piece for stack in row for piece in stack]
        pieces += _on_one_line(row) if id(row) in in_a_table and len(on_lines(own)) > 1 else own
    return on_lines(pieces)


def frames(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """The page's boxes of text, in the order of drawing. A new one starts where the pen goes back up."""
    boxes: list[Stack] = []
    for piece in sorted((piece for line in lines for piece in line), key=lambda piece: piece.order):
        if not boxes or piece.base < boxes[-1][-1].base - _JUMP * piece.size or _is_aside(piece, boxes[-1]):
            boxes.append([])
        boxes[-1].append(piece)
    return map(on_lines, boxes)


def seams(lines: Sequence[Line]) -> Iterator[tuple[str, str]]:
    """Each two lines that were drawn one under the other, in the middle of a sentence."""
    for one, other in pairwise(_in_order(lines)):
        is_under = _SAME_LINE * one.size < other.base - one.base < WRAPPED_STEP * one.size and _overlap([one], [other])
        if is_under and is_long(one) and runs_on(one.text, other.text) and not (one.row or other.row):
            yield one.text, other.text


def _in_order(lines: Sequence[Line]) -> list[Piece]:
    return sorted((piece for line in lines for piece in line if not piece.block), key=lambda piece: piece.order)


def _unjustified(pieces: Sequence[Piece]) -> Stack:
    """Joins up a line that was stretched to the edges of its paragraph, so that its words are not taken for cells."""
    lines: list[Line] = []
    for piece in pieces:
        last = lines[-1][-1] if lines else None
        if not last or piece.left < last.right or abs(piece.base - last.base) > _SAME_LINE * piece.size:
            lines.append([])
        lines[-1].append(piece)
    numbers = range(len(lines))
    for neighbour, at in (*pairwise(numbers), *pairwise(reversed(numbers))):
        if len(lines[at]) > 1 and _is_stretched(lines[at], lines[neighbour]):
            lines[at] = [Piece.of([word for piece in lines[at] for word in piece.words])]
    return [piece for line in lines for piece in line]


def _is_stretched(line: Line, neighbour: Line) -> bool:
    size, (upper, lower) = line[0].size, sorted((line, neighbour), key=lambda each: each[0].base)
    words = [word for piece in line for word in piece.words]
    gaps = [other.left - one.right for one, other in pairwise(words)]
    return (
        len(neighbour) == 1
        and lower[0].base - upper[0].base < WRAPPED_STEP * size
        and max(abs(_left(line) - _left(neighbour)), abs(_right(line) - _right(neighbour))) < _SAME_EDGE * size
        and max(gaps) - min(gaps) < _SAME_EDGE * size
        and not any(is_figure(piece.text) for piece in line[-1:])
        and (len(gaps) > 1 or not upper[-1].text.endswith((".", ":")))
    )


def _is_aside(piece: Piece, box: Stack) -> bool:
    return abs(piece.base - box[-1].base) > _SAME_LINE * piece.size and not _overlap([piece], box[-_MOST_PIECES:])


def _rows(pieces: Sequence[Piece]) -> Iterator[Row]:
    """A row ends when the pen goes back to the left. A line with nothing beside it is a row of one cell."""
    above: Stack = []
    row: Row = []
    for piece in pieces:
        if sum(map(len, row)) > _MOST_PIECES:
            yield from _with_its_label(above, row)
            above, row = [], []
        under = [at for at, stack in enumerate(row) if _overlap(stack, [piece])]
        if row and piece.left >= _right(row[-1]) and _is_beside(piece, [each for stack in row for each in stack]):
            row.append([piece])
        elif under and under[0] and under[-1] == len(row) - 1 and _goes_on(row, piece):
            row[under[0] :] = [[*(each for stack in row[under[0] :] for each in stack), piece]]  # wide gaps divided it
        elif len(row) == 1 and piece.base > row[0][0].base:
            above += row[0]
            row = [[piece]]
        else:
            yield from _with_its_label(above, row)
            above, row = [], [[piece]]
    yield from _with_its_label(above, row)


def _is_beside(piece: Piece, others: Stack) -> bool:
    """A piece that is far higher opens the page's next column."""
    bases = [other.base for other in others]
    return min(bases) - _TALLEST_CELL * piece.size < piece.base < max(bases) + _SAME_LINE * piece.size


def _goes_on(row: Row, piece: Piece) -> bool:
    """A cell may have paragraphs, but a line far below is the next row's, whose other cells are empty."""
    step = (piece.base - row[-1][-1].base) / piece.size
    return step > -_SAME_LINE and (step < _PARAGRAPH_STEP or _is_beside(piece, [stack[-1] for stack in row]))


def _with_its_label(above: Stack, row: Row) -> Iterator[Row]:
    """The first cell's earlier lines were drawn before anything showed that a row had begun."""
    if others := [piece for stack in row[1:] for piece in stack]:
        top, label = min(piece.base for piece in others), row[0]
        overhang = max(0, label[0].base - max(piece.base for piece in others))  # as much above, if it is centred
        while above and above[-1].right <= _left(row[1]) and _overlap(above[-1:], label):
            height, size = top - above[-1].base, above[-1].size
            is_close = label[0].base - above[-1].base < WRAPPED_STEP * size
            if height > _SAME_LINE * size + overhang * is_close:
                break
            label.insert(0, above.pop())
    yield from ([[piece]] for piece in above)
    if row:
        yield row


def _is_prose(row: Row) -> bool:
    return all(sum(map(is_long, stack)) >= _PROSE_LINES for stack in row)


def _are_neighbours(one: Row, other: Row) -> bool:
    """Whether the second is close under the first, and their cells stand in the same columns."""
    gap = min(stack[0].base for stack in other) - max(stack[-1].base for stack in one)
    met = [{at for at, below in enumerate(other) if _overlap(stack, below)} for stack in one]
    alone = [own for own in met if len(own) == 1 and sum(own <= each for each in met) == 1]
    return 0 < gap < _NEXT_ROW * other[0][0].size and 2 * len(alone) > min(len(one), len(other))


def _on_one_line(row: Row) -> Iterator[Piece]:
    bases = [piece.base for stack in row for piece in stack]
    for stack in row:
        yield replace(
            stack[0],
            text=run_together(piece.text for piece in stack),
            left=_left(stack),
            right=_right(stack),
            base=min(bases),
            depth=max(bases) - min(bases),
            words=stack[0].words if len(stack) == 1 else (),
            row=(_left(row[0]), _right(row[-1])),
        )


def _left(stack: Stack) -> float:
    return min(piece.left for piece in stack)


def _right(stack: Stack) -> float:
    return max(piece.right for piece in stack)


def _overlap(one: Stack, other: Stack) -> bool:
    return _left(one) < _right(other) and _left(other) < _right(one)
