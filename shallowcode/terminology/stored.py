"""A terminology on disk. Coding touches few of its concepts, so each is read when it is first asked for."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from operator import attrgetter
from pathlib import Path
from sys import intern
from typing import Any

import numpy as np

from shallowcode.learn.arrays import Array
from shallowcode.learn.memo import Memo
from shallowcode.learn.packed import Packed, ScatteredPacked, SortedPacked, pack
from shallowcode.terminology.concepts import Concept, Key, Retired, SortedCodes, Terminology, sort_key
from shallowcode.terminology.sides import side_table

# The order is part of the stored format. Descriptions are kept by the index.
_FIELDS = (
    *("code", "system", "name", "type", "parents", "synonyms"),
    *("aliases", "billable", "excludes", "code_first", "found_as"),
)
_MEMORY = 100_000
_decoded = json.JSONDecoder().raw_decode
_encoded = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def save_terminology(terminology: Terminology, folder: Path) -> None:
    pack(map(_encoded, map(attrgetter(*_FIELDS), terminology.concepts)), folder, "concepts")
    pack((_encoded([*key, new]) for key, new in terminology.retired.items()), folder, "retired")
    pack(terminology.sorted_codes.keys, folder, "codes")
    np.save(folder / "codes.positions.npy", np.array(terminology.sorted_codes.positions, np.int32))
    np.save(folder / "sides.npy", sides_of(terminology))


@lru_cache(maxsize=1)
def sides_of(terminology: Terminology) -> Array:
    """Its `side_table`, which takes a second to work out."""
    return terminology.sides if isinstance(terminology, StoredTerminology) else side_table(terminology)


def _concept_in(row: str) -> Concept:
    code, system, name, kind, parents, synonyms, aliases, billable, excludes, code_first, found_as = _decoded(row)[0]
    return Concept(
        code=code,
        system=intern(system),
        name=name,
        type=intern(kind),
        parents=tuple(parents),
        synonyms=tuple(synonyms),
        aliases=tuple(aliases),
        billable=billable,
        excludes=tuple(excludes),
        code_first=tuple(code_first),
        found_as=found_as,
    )


class StoredTerminology(Terminology):
    def __init__(self, folder: Path, releases: Mapping[str, str]) -> None:
        self.concepts = _Concepts(ScatteredPacked(folder, "concepts"))
        self.releases = dict(releases)
        self.sorted_codes = SortedCodes(SortedPacked(folder, "codes"), np.load(folder / "codes.positions.npy").data)
        self.position = _Positions(self.sorted_codes)
        self.sides = np.load(folder / "sides.npy", mmap_mode="r")
        self._retired = Packed(folder, "retired")

    @cached_property
    def retired(self) -> Retired:  # type: ignore[override]
        return {(system, code): tuple(new) for system, code, new in map(json.loads, self._retired)}

    def __reduce__(self) -> tuple[type[Terminology], tuple[object, ...]]:
        return Terminology, (list(self.concepts), self.releases, self.retired)


class _Concepts(Sequence[Concept]):
    def __init__(self, rows: Packed) -> None:
        self._rows = rows
        self._read: dict[int, Concept] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, at: Any) -> Any:
        if (concept := self._read.get(at)) is None:
            concept = self._read[at] = _concept_in(self._rows[at])
        return concept

    def __iter__(self) -> Iterator[Concept]:
        if len(self._read) < len(self):
            self._read = {at: _concept_in(row) for at, row in enumerate(self._rows)}
        return map(self._read.__getitem__, range(len(self)))


class _Positions(Mapping[Key, int]):
    def __init__(self, codes: SortedCodes) -> None:
        (self._keys, self._positions), self._place_of = codes, codes.place_of
        self._found = Memo(self._find, _MEMORY)

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, key: Key) -> int:
        if (position := self._found[key]) is None:
            raise KeyError(key)
        return position

    def __contains__(self, key: Any) -> bool:
        return self._found[key] is not None

    def _find(self, key: Key) -> int | None:
        at = self._place_of(wanted := sort_key(*key))
        return self._positions[at] if at < len(self._keys) and self._keys[at] == wanted else None

    def __iter__(self) -> Iterator[Key]:
        return (key.partition("\0")[::2] for key in self._keys)
