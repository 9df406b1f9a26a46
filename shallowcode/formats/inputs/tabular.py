"""Telling a table of several notes from one note, which may hold a table or a line that looks like a header."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.files.tables.delimited import SEPARATORS, header_in
from shallowcode.files.tables.grid import HEADER_WITHIN, is_numbered, width_of
from shallowcode.files.text import lines_in
from shallowcode.notes.columns import columns_for, has_identifier, rating, text_columns
from shallowcode.notes.options import Reading
from shallowcode.records import MAX_CHARACTERS

# With this many digits, a line's first cell is an id and not the number of a list's item.
_LEAST_ID_DIGITS = 4
# An export may have a title and a date above its header.
_MOST_TITLE_LINES = 2
# So much of a line shows its id, and 20 such lines stay below the csv module's limit on a cell.
_LONGEST_ROW = 5000
# A label with its colon, a value, or the end of a sentence.
_NO_NAME = re.compile(r":\s|:$|^\W*\d|\d{5}|\w \w+\.$|^ \w{4,}\.$")
_YEAR_OR_CODE = re.compile(r"(19|20)\d\d|\w+\.\w+")
_DATE = re.compile(r"\d[/:-]\d")
_TIME_OF_DAY = re.compile(r"([01]\d|2[0-3])[0-5]\d")


def has_header(head: Sequence[str], reading: Reading, *, is_piped: bool) -> bool:
    """A note may have a line "Report", so a text column counts only beside another, and best beside an id."""

    def is_header(names: Sequence[str]) -> bool:
        if not text_columns(names, reading):
            return False
        if width_of(names) == 1:
            return is_piped and bool(reading.text_column)
        return has_identifier(names) or rating(names, reading) >= 1

    if (found := header_in(head, is_header)) is None:
        return False
    at, separator, names = found
    if reading.text_column or f"{separator} " not in head[at]:
        return True
    # With a space after each separator it may be prose, as "Reached by phone, text" is. Then the rows decide.
    rows = csv.reader((line[:_LONGEST_ROW] for line in head[at + 1 :]), delimiter=separator, skipinitialspace=True)
    column = next((number for number, name in enumerate(names) if has_identifier([name])), 0)
    ids = [row[column] for row in rows if len(row) > max(column, 1) and len(row[column].split()) == 1]
    return len(ids) > 1 or any(map(is_numbered, ids))


def one_note(text: str, path: Path) -> str:
    """Refuse a table of several notes or patients, whose diagnoses would be combined."""
    lines = [line for line in lines_in(text[:MAX_CHARACTERS]) if line.strip()][: 2 * HEADER_WITHIN]
    for separator in SEPARATORS:
        rows = [line.split(separator) for line in lines]
        if _has_id_column(rows) or _begins_each_line_with_an_id(rows, separator):
            raise ShallowcodeError(
                f"{path}: is a table of several notes; save it as CSV with a header, and give --text-column"
            )
    return text


def _has_id_column(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the rows are a table with several ids, and not a note with a short list of visits or specimens."""
    for at, header in enumerate(rows[:HEADER_WITHIN]):
        if len(header) < 2 or not has_identifier(header[:3]):
            continue
        column = next(number for number, name in enumerate(header) if has_identifier([name]))
        if any(map(_NO_NAME.search, header[column : column + 2])):
            continue
        below = [row for row in rows[at + 1 :] if len(row) >= len(header) and is_numbered(row[column])]
        is_of_patients = bool(columns_for("patient", [header[column]]))
        is_the_whole = at <= _MOST_TITLE_LINES or 2 * _size(below) > _size(rows)
        if len({row[column].strip() for row in below}) > 1 and (is_of_patients or is_the_whole):
            return True
    return False


def _size(rows: Sequence[Sequence[str]]) -> int:
    return sum(len(cell) for row in rows for cell in row)


def _begins_each_line_with_an_id(rows: Sequence[Sequence[str]], separator: str) -> bool:
    """As a table without a header does. A note's lines may each begin with a date, a time, a year or a code."""
    firsts = {row[0].strip('" ') for row in rows}
    if len(firsts) < 2 or not all(map(is_numbered, firsts)) or min(map(len, rows)) < 2:
        return False
    if any(map(_DATE.search, firsts)) or _are_times(firsts):
        return False
    if separator in "\t|" and all(len(row) > 2 and is_numbered(row[1]) for row in rows):
        return True
    return all(sum(map(str.isdigit, cell)) >= _LEAST_ID_DIGITS and not _YEAR_OR_CODE.fullmatch(cell) for cell in firsts)


def _are_times(cells: set[str]) -> bool:
    """Whether the cells are times of day, such as 0730. Most must be round, which ids such as 1001 and 1002 are not."""
    return all(map(_TIME_OF_DAY.fullmatch, cells)) and 2 * sum(cell[-1] in "05" for cell in cells) > len(cells)
