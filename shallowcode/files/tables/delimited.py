"""CSV, TSV and the like, as a stream. A broken row is reported, and never mended."""

import csv
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from shallowcode.files.streams import without_suffix
from shallowcode.files.tables.grid import (
    HEADER_WITHIN,
    Rating,
    Row,
    Table,
    best_header,
    by_name,
    is_filler,
    is_numbered,
    names_in,
    refuse_second_header,
    width_of,
)
from shallowcode.files.text import MOST_RECORD_CHARACTERS

SEPARATORS = "\t,;|"

_NO_SEPARATOR = "\x1f"
_LONGEST_HEADER = 100_000


def header_in(lines: Sequence[str], rate: Rating) -> tuple[int, str, list[str]] | None:
    """The header's position among the first lines, its separator and its cells."""
    found = [_parted(line[:_LONGEST_HEADER], rate) for line in lines[:HEADER_WITHIN]]
    at = best_header([cells for _, cells in found], rate)
    return None if at is None else (at, *found[at])


def _parted(line: str, rate: Rating) -> tuple[str, list[str]]:
    """Split a line by the separator that makes the best header of it, or else the most cells."""
    ways = (
        (separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
        for separator in SEPARATORS
    )
    return max(ways, key=lambda way: (rate(way[1]), width_of(way[1]), len(way[1])))


def delimited_table(lines: Iterator[str], source: Path, rate: Rating) -> Table | None:
    head = list(islice(lines, HEADER_WITHIN))
    if not (found := header_in(head, rate)):
        return None
    at, separator, header = found
    spaced = f"{separator} " in head[at]  # Typed by hand: a quote after that space still opens a cell.
    separator = separator if len(header) > 1 else _NO_SEPARATOR
    records = _records(chain(head[at + 1 :], lines), separator, spaced=spaced)
    rows = _rows(records, source, header, separator, rate, first=at + 2)
    return Table(str(source), without_suffix(source).name, names_in(header), rows)


def _records(lines: Iterator[str], separator: str, *, spaced: bool) -> Iterator[tuple[list[str], list[str] | None]]:
    """Each record's lines, and its cells unless its quotes are broken.

    A quote that is never closed runs into later rows. Each line that it took is therefore read again, alone but for
    the last, which may open a sound row. No line is read more than three times.
    """
    csv.field_size_limit(MOST_RECORD_CHARACTERS)
    taken: list[str] = []

    def parsed(first: str, rest: Iterator[str]) -> list[str] | None:
        taken[:] = [first.removeprefix("\ufeff")]  # Files that were joined have a mark at the start of each.

        def feed() -> Iterator[str]:
            yield taken[0]
            for line in rest:
                taken.append(line)
                yield line

        try:
            return next(csv.reader(feed(), delimiter=separator, skipinitialspace=spaced, strict=True), [])
        except csv.Error:
            return None

    for line in lines:
        while (cells := parsed(line, lines)) is None and len(taken) > 1:
            broken, *swallowed, line = taken
            yield [broken], None
            yield from (([swallowed_line], parsed(swallowed_line, iter(()))) for swallowed_line in swallowed)
        yield list(taken), cells


def _rows(
    records: Iterator[tuple[list[str], list[str] | None]],
    source: Path,
    header: list[str],
    separator: str,
    rate: Rating,
    *,
    first: int,
) -> Iterator[Row]:
    names, following = names_in(header), first
    for lines, cells in records:
        number, following = following, following + len(lines)
        where, fault = f"{source}, line {number}", None
        if cells is None:
            cells = lines[0].rstrip("\r\n").split(separator)  # Enough to tell the row's id.
            fault = 'unbalanced quotes; put quotes round a cell that has one, and write it ""'
        elif is_filler(cells, header):
            continue
        elif _has_spilt(cells, len(names), len(header)):
            fault = f"more cells than the header has; put quotes round a cell with {separator!r}"
        elif _are_rows(lines, separator, len(header)):
            fault = f'a quote joins {len(lines)} lines that each look like a row; write a quote in a cell as ""'
        refuse_second_header(cells, header, rate, where)
        may_go_on = not lines[-1].rstrip().endswith('"')
        yield Row(where, number, by_name(names, cells), fault and f"{where}: {fault}", may_go_on)


def _has_spilt(cells: Sequence[str], named: int, width: int) -> bool:
    """Whether a row has more cells than the header. Empty ones count only if the row looks like prose cut at commas."""
    if width_of(cells[named:]):
        return True
    return len(cells) > width and any(cell.startswith(" ") and cell.strip() for cell in cells[2:])


def _are_rows(lines: Sequence[str], separator: str, width: int) -> bool:
    """Whether a record's lines are really separate rows, which two stray quotes joined into valid CSV."""
    if len(lines) < 2 or width < 2 or any(line.count(separator) != width - 1 for line in lines):
        return False
    ids = [line.partition(separator)[0].strip('"') for line in lines]
    return all(map(is_numbered, ids)) and len({row_id.isdecimal() for row_id in ids}) == 1
