"""Excel workbooks. Cells become the text that the sheet shows."""

import datetime
import io
import logging
import re
import warnings
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import openpyxl
import xlrd
from openpyxl.utils.escape import unescape

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import parsing
from shallowcode.files.streams import check_office_file, without_suffix
from shallowcode.files.tables.grid import (
    HEADER_WITHIN,
    Rating,
    Rounded,
    Row,
    Table,
    best_header,
    by_name,
    is_filler,
    names_in,
    refuse_second_header,
    unnamed,
)

log = logging.getLogger(__name__)

_WHAT = "an Excel workbook"
_EXACT_BELOW = 10**15

_Grid = Iterator[list[str]]


def sheet_tables(file: IO[bytes], source: Path, rate: Rating, sheet: str | None, *, old: bool) -> Iterator[Table]:
    """Every sheet that has a header, or the named one. `old` is the format before 2007."""
    with parsing(source, _WHAT):
        grids = _old_grids(file) if old else _grids(file, source)
    if sheet is not None:
        if not (named := {name: grid for name, grid in grids.items() if name.strip().lower() == sheet.strip().lower()}):
            raise ShallowcodeError(f"{source}: has no sheet {sheet}; its sheets are {', '.join(grids)}")
        grids = named
    for name, grid in grids.items():
        with parsing(source, _WHAT):
            head = list(islice(grid, HEADER_WITHIN))
        label, stem = str(source), without_suffix(source).name
        if len(grids) > 1:
            label, stem = f"{label}, sheet {name}", f"{stem}:{name}"
        if (at := best_header(head, rate)) is not None:
            yield Table(
                label, stem, names_in(head[at]), _rows(chain(head[at + 1 :], grid), label, head[at], rate, at + 2)
            )
        elif len(grids) > 1 and any(map(any, head)):
            log.warning("%s: skipped, as it has no header with the columns needed", label)


def _rows(grid: _Grid, label: str, header: list[str], rate: Rating, first: int) -> Iterator[Row]:
    names = names_in(header)
    with parsing(label, _WHAT):
        for number, cells in enumerate(grid, first):
            if not is_filler(cells, header):
                refuse_second_header(cells, header, rate, f"{label}, row {number}")
                beyond = map(unnamed, range(len(names) + 1, len(cells) + 1))
                yield Row(f"{label}, row {number}", number, by_name([*names, *beyond], cells + [""] * len(names)))


def _grids(file: IO[bytes], source: Path) -> dict[str, _Grid]:
    check_office_file(file, source, _WHAT)

    @cache
    def book(*, computed: bool) -> Any:
        with warnings.catch_warnings(action="ignore"):  # Of styles and extensions, which do not matter here.
            return openpyxl.load_workbook(file, read_only=True, data_only=computed, keep_links=False)

    def rows(name: str, *, computed: bool) -> Iterator[tuple[int, Any]]:
        sheet = book(computed=computed)[name]
        sheet.reset_dimensions()  # Some programs state too small a size, which would drop rows.
        yield from enumerate(sheet.iter_rows())

    def grid(name: str) -> _Grid:
        values = rows(name, computed=True)  # This second pass runs only as far as there are formulas.
        for number, row in rows(name, computed=False):
            if any(cell.data_type == "f" for cell in row):
                row = map(_computed, row, next(cells for at, cells in values if at == number))
            yield [_shown(cell.value, cell.number_format or "") for cell in row]

    return {sheet.title: grid(sheet.title) for sheet in book(computed=False).worksheets}


def _computed(typed: Any, computed: Any) -> Any:
    """The computed cell, or the typed one if that failed: a text that begins with `=` is often saved as a formula."""
    failed = computed.data_type == "e" or (computed.value is None and computed.data_type == "n")
    return typed if failed and isinstance(typed.value, str) else computed


def _old_grids(file: IO[bytes]) -> dict[str, _Grid]:
    book = xlrd.open_workbook(file_contents=file.read(), formatting_info=True, logfile=io.StringIO())

    def shown(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return _shown(xlrd.xldate_as_datetime(cell.value, book.datemode), "")
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return _shown(cell.value, book.format_map[book.xf_list[cell.xf_index].format_key].format_str or "")

    return {sheet.name: ([shown(cell) for cell in row] for row in sheet.get_rows()) for sheet in book.sheets()}


def _shown(value: object, number_format: str) -> str:
    """A cell as the spreadsheet shows it. A format such as `00000` or `000.00` holds an id's or a code's zeros."""
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if not isinstance(value, int | float) or isinstance(value, bool):
        return "" if value is None else str(value)
    if abs(value) >= _EXACT_BELOW:
        return Rounded(f"{value:.0f}" if isinstance(value, float) else value)
    if re.fullmatch(r"0+(\.0+)?", number_format):
        return f"{value:0{len(number_format)}.{len(number_format.partition('.')[2])}f}"
    return f"{value:.15g}"
