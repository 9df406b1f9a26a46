"""Features by name. A classifier reads its columns by these names, in training, coding and `--explain` alike.

A name starts with its family, as in `unigram.share`.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from shallowcode.learn.arrays import Array, offsets


class Keys(NamedTuple):
    """A sparse feature: hashes, each with its row. `rows` is None where every row has just one."""

    hashes: Array
    rows: Array | None = None


@dataclass(frozen=True)
class Table:
    """Numeric `columns`, and sparse `keys` that a classifier turns into columns by counting them."""

    size: int
    columns: dict[str, Array] = field(default_factory=dict)
    keys: dict[str, Keys] = field(default_factory=dict)

    def __or__(self, other: "Table") -> "Table":
        return Table(self.size, self.columns | other.columns, self.keys | other.keys)

    def without(self, families: Collection[str]) -> "Table":
        """The features of the other families, in single precision."""
        unwanted = tuple(f"{family}." for family in families)
        return Table(
            self.size,
            {n: c.astype(np.float32, copy=False) for n, c in self.columns.items() if not n.startswith(unwanted)},
            {name: keys for name, keys in self.keys.items() if not name.startswith(unwanted)},
        )

    def take(self, rows: Array) -> "Table":
        """The table of these distinct rows."""
        place = np.full(self.size, -1)
        place[rows] = np.arange(len(rows))
        keys = {}
        for name, (hashes, owner) in self.keys.items():
            if owner is None:
                keys[name] = Keys(hashes[rows])
            else:
                kept = place[owner] >= 0
                keys[name] = Keys(hashes[kept], place[owner[kept]])
        return Table(len(rows), {name: column[rows] for name, column in self.columns.items()}, keys)


def stack(tables: Sequence[Table]) -> Table:
    """Tables with the same features, one below the other."""
    starts = offsets(table.size for table in tables)
    columns = {name: np.concatenate([table.columns[name] for table in tables]) for name in tables[0].columns}
    keys = {}
    for name in tables[0].keys:
        parts = [table.keys[name] for table in tables]
        rows = [part.rows + start for part, start in zip(parts, starts, strict=False) if part.rows is not None]
        keys[name] = Keys(np.concatenate([part.hashes for part in parts]), np.concatenate(rows) if rows else None)
    return Table(int(starts[-1]), columns, keys)
