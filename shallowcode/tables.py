"""Delimited tables as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.files import read_text

_SEPARATORS = "\t,;|"
_HEADER_WITHIN = 20

Columns = Mapping[str, Sequence[str]]


def find_header(
    lines: Sequence[str], columns: Columns, required: Sequence[str]
) -> tuple[int, str, dict[str, int]] | None:
    """The first line that names the required columns: its position, its separator, and each column's place.

    `columns` gives each column's names in lower case, without spaces or punctuation, best first.
    """
    for at, line in enumerate(lines[:_HEADER_WITHIN]):
        for separator in _SEPARATORS:
            cells = [re.sub(r"[\W_]", "", cell.lower()) for cell in line.split(separator)]
            places = {key: cells.index(name) for key, names in columns.items() for name in names[::-1] if name in cells}
            if all(key in places for key in required):
                return at, separator, places
    return None


def read_table(path: Path, columns: Columns, *, required: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row below the header with its line number. Empty rows are skipped; a missing cell is empty."""
    lines = io.StringIO(read_text(path), newline="").readlines()
    if not (header := find_header(lines, columns, required)):
        wanted = ", ".join(columns[key][0] for key in required)
        raise ShallowcodeError(f"{path}: no header row with the columns {wanted}")
    at, separator, places = header
    csv.field_size_limit(2**31 - 1)
    spaced = f"{separator} " in lines[at]  # Typed by hand: a quote after that space still opens a cell.
    rows = csv.reader(lines[at:], delimiter=separator, skipinitialspace=spaced, strict=True)
    number = at + 1
    try:
        names = next(rows)
        for cells in rows:
            number = at + rows.line_num
            if any(cell.strip() for cell in cells[len(names) :]):
                raise ShallowcodeError(
                    f"{path}, line {number}: more cells than the header has; put quotes round a cell with {separator!r}"
                )
            if any(cell.strip() for cell in cells) and cells != names:
                cells += [""] * len(names)
                yield number, {key: cells[places[key]] if key in places else "" for key in columns}
    except csv.Error as error:
        raise ShallowcodeError(f"{path}, after line {number}: unbalanced quotes ({error})") from None
