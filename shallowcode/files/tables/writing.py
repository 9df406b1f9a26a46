"""Writing tables in which no text can act as a formula."""

import csv
import datetime
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import Any, TextIO

from shallowcode.errors import ShallowcodeError

KINDS = ("csv", "tsv", "xlsx", "parquet")
EXCEL_CHARACTERS = 32_767

_FORMULA = re.compile(r"'*[\t\r]|['\s]*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")
_SURROGATE = re.compile("[\ud800-\udfff]")
_EXCEL_ROWS = 1_048_576
_GROUP_ROWS = 10_000
# Without the time, equal tables give equal bytes.
_NO_TIME = datetime.datetime(1980, 1, 1)

Rows = Iterable[Mapping[str, Any]]


class Int32(int):
    """As the type of a column, SQL's `integer`."""


def encodable(text: str) -> str:
    """JSON can hold half a surrogate pair, which UTF-8 cannot. The length stays."""
    return _SURROGATE.sub("\ufffd", text)


def defused(text: str) -> str:
    """With an apostrophe before what a spreadsheet would evaluate."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def restored(text: str) -> str:
    """The inverse of `defused`."""
    return text[1:] if text.startswith("'") and defused(text[1:]) == text else text


def write_table(file: TextIO, kind: str, columns: Mapping[str, type], rows: Rows) -> None:
    """`columns` are `str`, `int`, `Int32`, `float`, `bool`, `date` or `datetime`. A row may leave any out."""
    cells = ([encodable(v) if isinstance(v := row.get(name), str) else v for name in columns] for row in rows)
    names = list(map(encodable, columns))
    if kind == "parquet":
        _write_parquet(file, dict(zip(names, columns.values(), strict=True)), cells)
    elif kind == "xlsx":
        _write_excel(file, names, cells)
    else:
        writer = csv.writer(file, delimiter="\t" if kind == "tsv" else ",")
        writer.writerow(map(defused, names))
        writer.writerows([defused(cell) if isinstance(cell, str) else cell for cell in row] for row in cells)


def _write_parquet(file: TextIO, columns: Mapping[str, type], rows: Iterable[Sequence[Any]]) -> None:
    import pyarrow.parquet

    types = {str: pyarrow.string(), int: pyarrow.int64(), float: pyarrow.float64(), bool: pyarrow.bool_()}
    types |= {Int32: pyarrow.int32(), datetime.date: pyarrow.date32(), datetime.datetime: pyarrow.timestamp("us")}
    schema = pyarrow.schema((name, types[kind]) for name, kind in columns.items())
    with pyarrow.parquet.ParquetWriter(file.buffer, schema) as writer:
        while group := list(islice(rows, _GROUP_ROWS)):
            writer.write_table(pyarrow.table(list(zip(*group, strict=True)), schema=schema))


def _write_excel(file: TextIO, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """All in memory: a job that is killed would leave the rows behind in a temporary file."""
    import xlsxwriter

    packed = io.BytesIO()  # A zip archive is written with seeks, which gzip cannot follow.
    book = xlsxwriter.Workbook(packed, {"in_memory": True, "default_date_format": "yyyy-mm-dd", "use_zip64": True})
    book.set_properties({"created": _NO_TIME})
    sheet = book.add_worksheet("shallowcode")
    for number, row in enumerate(chain([names], rows)):
        if number >= _EXCEL_ROWS:
            raise ShallowcodeError(f"an Excel sheet holds {_EXCEL_ROWS:,} rows; write CSV or Parquet")
        for column, (name, value) in enumerate(zip(names, row, strict=True)):
            if not isinstance(value, str):
                sheet.write(number, column, value)
            elif len(value) > EXCEL_CHARACTERS:
                raise ShallowcodeError(f"column {name}: an Excel cell holds {EXCEL_CHARACTERS:,} characters; write CSV")
            elif value.startswith("<r>") and value.endswith("</r>"):  # The library would take it for its own XML.
                sheet.write_rich_string(number, column, value[:1], value[1:2], value[2:])
            elif value:
                sheet.write_string(number, column, value)
    book.close()
    file.buffer.write(packed.getbuffer())
