"""Laying out what a document shows as plain text: a line for each paragraph, and for each row of a table."""

import re
from collections.abc import Sequence

from shallowcode.errors import ShallowcodeError
from shallowcode.records import MAX_CHARACTERS

TICKED, UNTICKED = "☒", "☐"
BULLET = "- "

# A cell with more lines than this, or a longer one, holds a part of the page and not a value.
_MOST_VALUE_LINES, _LONGEST_VALUE = 4, 200
_LONGEST_LABEL = 60
# Tables that lay out a page nest a few deep. Each level copies its text once.
_MOST_NESTED = 50


class Page:
    """Collects text in reading order."""

    def __init__(self, source: str) -> None:
        self._source, self._size = source, 0
        self._texts: list[list[str]] = [[]]  # The page's, then that of each open cell.
        self._rows: list[list[str]] = []

    def write(self, text: str) -> None:
        if text:
            self._size += len(text)
            check_size(self._size, self._source)
            self._texts[-1].append(text)

    def space(self) -> None:
        if self._texts[-1] and not self._texts[-1][-1][-1].isspace():
            self.write(" ")

    def end_line(self) -> None:
        """Unless the line is empty, or only has its bullet yet."""
        if self._texts[-1] and self._texts[-1][-1] == " ":
            self._texts[-1].pop()
        if self._texts[-1] and not self._texts[-1][-1].endswith("\n") and self._texts[-1][-1] is not BULLET:
            self.write("\n")

    def end_heading(self) -> None:
        """A colon makes a heading of any words."""
        self.end_line()
        if len(texts := self._texts[-1]) > 1 and texts[-2][-1].isalpha():
            texts.insert(-1, ":")

    def open_row(self) -> None:
        if len(self._rows) >= _MOST_NESTED:
            raise ShallowcodeError(f"{self._source}: its tables are nested past the limit of {_MOST_NESTED}")
        self.end_line()
        self._rows.append([])

    def open_cell(self) -> None:
        self._size += 1
        self._texts.append([])

    def close_cell(self) -> None:
        text = "".join(self._texts.pop()).strip()
        if self._rows:
            self._rows[-1].append(text)
        else:
            self.write(f"{text}\t")

    def close_row(self) -> None:
        if text := row_text(self._rows.pop()):
            self._texts[-1].append(f"{text}\n")

    def text(self) -> str:
        return "".join(self._texts[0]).strip("\n ")


def check_size(characters: int, source: str) -> None:
    if characters > MAX_CHARACTERS:
        raise ShallowcodeError(f"{source}: its text is above the limit of {MAX_CHARACTERS:,} characters")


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
