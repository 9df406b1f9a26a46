"""Laying out what a document shows as plain text: a line for each paragraph, and for each row of a table."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from shallowcode.errors import ShallowcodeError
from shallowcode.records import MAX_CHARACTERS

TICKED, UNTICKED = "☒", "☐"
BULLET = "- "

# A cell with more lines than this, or a longer one, holds a part of the page and not a value.
_MOST_VALUE_LINES, _LONGEST_VALUE = 4, 200
_LONGEST_LABEL = 60
# Tables that lay out a page nest a few deep. Each level copies its text once.
_MOST_NESTED = 50
# Three tags for each word of the longest note.
_MOST_TAGS = 1_000_000
# Word's own limit on a table's columns.
_WIDEST = 63


class _Cell(NamedTuple):
    """`rows` is how many it spans from here down."""

    text: str
    rows: int = 1


class Page:
    """Collects text in reading order."""

    def __init__(self, source: str) -> None:
        self._source, self._size = source, 0
        self._texts: list[list[str]] = [[]]  # The page's, then that of each open cell.
        self._rows: list[list[_Cell]] = []
        self._last_rows: dict[int, list[_Cell]] = {}  # By how deep their table is nested.

    def write(self, text: str) -> None:
        if text:
            self._count(len(text))
            self._texts[-1].append(text)

    def space(self) -> None:
        if self._texts[-1] and not self._texts[-1][-1][-1].isspace():
            self.write(" ")

    def end_line(self) -> None:
        """Start a new line, unless this one is empty or holds only a bullet."""
        if self._texts[-1] and self._texts[-1][-1] == " ":
            self._texts[-1].pop()
        if self._texts[-1] and not self._texts[-1][-1].endswith("\n") and self._texts[-1][-1] is not BULLET:
            self.write("\n")

    def end_heading(self) -> None:
        """End the line with a colon, so that its words are read as a heading."""
        self.end_line()
        if len(texts := self._texts[-1]) > 1 and texts[-2][-1].isalpha():
            texts.insert(-1, ":")

    def open_table(self) -> None:
        self._last_rows.pop(len(self._rows) + 1, None)

    def open_row(self) -> None:
        if len(self._rows) >= _MOST_NESTED:
            raise ShallowcodeError(f"{self._source}: its tables are nested past the limit of {_MOST_NESTED}")
        self.end_line()
        self._rows.append([])

    def open_cell(self) -> None:
        self._texts.append([])

    def close_cell(self, *, rows: int = 1, columns: int = 1, joins_above: bool = False) -> None:
        """A cell that spans rows stands in each of them, so that "Mother" goes with each of her diseases."""
        text = "".join(self._texts.pop()).strip()
        if not self._rows:
            self.write(f"{text}\t")
            return
        self._add_spanning_cells()
        if joins_above and not text:
            self._repeat_above()
        else:
            self._add(_Cell(text, rows))
        for _ in range(1, min(columns, _WIDEST)):
            self._add(_Cell("", rows))

    def close_row(self) -> None:
        self._add_spanning_cells()
        cells = self._last_rows[len(self._rows) + 1] = self._rows.pop()
        if text := row_text([cell.text for cell in cells]):
            self._texts[-1].append(f"{text}\n")

    def text(self) -> str:
        return "".join(self._texts[0]).replace("\xa0", " ").strip("\n ")

    def _add(self, cell: _Cell) -> None:
        self._count(1)
        self._rows[-1].append(cell)

    def _above(self) -> _Cell:
        """The cell above the next one."""
        cells, column = self._last_rows.get(len(self._rows), []), len(self._rows[-1])
        return cells[column] if column < len(cells) else _Cell("")

    def _repeat_above(self) -> None:
        text, rows = self._above()
        label = text if len(text) <= _LONGEST_LABEL and "\n" not in text else ""
        self._count(len(label))
        self._add(_Cell(label, rows - 1))

    def _add_spanning_cells(self) -> None:
        while self._above().rows > 1:
            self._repeat_above()

    def _count(self, characters: int) -> None:
        self._size += characters
        check_size(self._size, self._source)


def check_size(characters: int, source: str) -> None:
    if characters > MAX_CHARACTERS:
        raise ShallowcodeError(f"{source}: its text is above the limit of {MAX_CHARACTERS:,} characters")


def check_tags(count: int, source: str) -> None:
    """Refuse markup with too many tags before it is parsed. Each tag takes time, even if it shows nothing."""
    if count > _MOST_TAGS:
        raise ShallowcodeError(f"{source}: its markup has more tags than the limit of {_MOST_TAGS:,}")


def row_text(cells: Sequence[str]) -> str:
    """Tabs between the cells. A label beside several lines becomes their heading."""
    if not any("\n" in cell for cell in cells):
        return "\t".join(cells).rstrip("\t")
    filled = [cell for cell in cells if cell]
    if len(filled) == 2 and "\n" not in filled[0] and len(filled[0]) <= _LONGEST_LABEL:
        return f"{filled[0].rstrip(':')}:\n{filled[1]}"
    if len(filled) < 3 or any(cell.count("\n") >= _MOST_VALUE_LINES or len(cell) > _LONGEST_VALUE for cell in cells):
        return "\n".join(filled)
    return "\t".join(re.sub(r"[ \n]*\n[ \n]*", ", ", cell) for cell in cells).rstrip("\t")
