"""Parquet, read a batch at a time."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import pyarrow.parquet
from pydantic_core import to_jsonable_python

from shallowcode.files.faults import parsing
from shallowcode.files.streams import check_expansion, without_suffix
from shallowcode.files.tables.grid import Rating, Row, Table
from shallowcode.files.text import lenient_text

_WHAT = "a Parquet file"
# Batches are small, since one long text that the file stores once may stand in every row.
_BATCH_ROWS = 32


def parquet_table(file: IO[bytes], source: Path, rate: Rating) -> Table | None:
    """Cells keep their types, as far as JSON has them."""
    with parsing(source, _WHAT):
        parquet = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
    check_expansion(sum(group.total_byte_size for group in groups), file.seek(0, io.SEEK_END), source)
    names = parquet.schema_arrow.names
    return Table(str(source), without_suffix(source).name, names, _rows(parquet, source)) if rate(names) else None


def _rows(parquet: Any, source: Path) -> Iterator[Row]:
    with parsing(source, _WHAT):
        records = (record for batch in parquet.iter_batches(_BATCH_ROWS) for record in batch.to_pylist())
        for number, record in enumerate(records, 1):
            if any(value not in (None, "") for value in record.values()):
                yield Row(f"{source}, row {number}", number, {name: _plain(value) for name, value in record.items()})


def _plain(value: object) -> object:
    if isinstance(value, bytes):
        return lenient_text(value)
    return to_jsonable_python(value, bytes_mode="base64", inf_nan_mode="null", fallback=str)
