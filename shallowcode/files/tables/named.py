"""Tables with known columns, in which any bad row is an error."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import naming
from shallowcode.files.tables.delimited import header_in
from shallowcode.files.tables.grid import Rating, folded
from shallowcode.files.tables.reading import cell_text, tables_in

# Each column's names, best first. Case, spaces and punctuation do not count.
Columns = Mapping[str, Sequence[str]]


def places(names: Sequence[str], columns: Columns) -> dict[str, str]:
    """The header's name for each column that it has."""
    given = {folded(name): name for name in reversed(names)}
    return {key: given[name] for key, usual in columns.items() for name in map(folded, usual[::-1]) if name in given}


def having(columns: Columns, required: Sequence[str]) -> Rating:
    return lambda names: places(names, columns).keys() >= set(required)


def has_header(lines: Sequence[str], columns: Columns, required: Sequence[str]) -> bool:
    return header_in(lines, having(columns, required)) is not None


def read_table(
    path: Path, columns: Columns, *, required: Sequence[str], encoding: str | None = None
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row below the header with its line number. Empty rows are skipped; a missing cell is empty."""
    found = None
    with naming(path):
        for table in tables_in(path, having(columns, required), encoding=encoding):
            found = places(table.names, columns)
            for row in table.rows:
                if row.error:
                    raise ShallowcodeError(row.error)
                yield row.number, {key: cell_text(row.cells.get(found.get(key, ""))) for key in columns}
    if found is None:
        wanted = ", ".join(columns[key][0] for key in required)
        raise ShallowcodeError(f"{path}: no header row with the columns {wanted}")
