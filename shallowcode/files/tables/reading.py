"""A file's tables, whichever kind it is."""

import io
from collections.abc import Iterator
from pathlib import Path

from shallowcode.files.streams import opened, seekable, suffix_of
from shallowcode.files.tables.delimited import delimited_table
from shallowcode.files.tables.grid import Rating, Table
from shallowcode.files.text import text_lines

DELIMITED = (".csv", ".tsv", ".tab", ".psv")
SHEETS = (".xlsx", ".xlsm", ".xls")
PARQUET = (".parquet", ".pq")


def tables_in(path: Path, rate: Rating, *, encoding: str | None = None, sheet: str | None = None) -> Iterator[Table]:
    """Those with a header that `rate` accepts. A table's rows must be read before the next table is asked for."""
    with opened(path) as file:
        yield from tables_of(file, path, rate, encoding=encoding, sheet=sheet)


def tables_of(
    file: io.BufferedReader, path: Path, rate: Rating, *, encoding: str | None, sheet: str | None
) -> Iterator[Table]:
    """Like `tables_in`, for a file that is open."""
    suffix = suffix_of(path)
    if suffix in SHEETS:
        from shallowcode.files.tables.sheets import sheet_tables  # These libraries are slow to import.

        yield from sheet_tables(seekable(file), path, rate, sheet, old=suffix == ".xls")
    elif suffix in PARQUET:
        from shallowcode.files.tables.parquet import parquet_table

        yield from filter(None, [parquet_table(seekable(file), path, rate)])
    else:
        yield from filter(None, [delimited_table(text_lines(file, path, encoding), path, rate)])


def cell_text(value: object) -> str:
    """A cell as text. A whole float loses its `.0`, which a data frame adds to a column with a missing value."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value if isinstance(value, str) else "" if value is None else str(value)
