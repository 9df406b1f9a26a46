"""`vectors.tsv`: no header; a code, then its coordinates in the ball."""

import csv
import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from shallowcode.deep.codes import NO_SYSTEM
from shallowcode.errors import ShallowcodeError
from shallowcode.files.tables.writing import defused, restored
from shallowcode.files.text import read_lines
from shallowcode.hyperbolic.ball import log_map
from shallowcode.learn.arrays import Array
from shallowcode.terminology.concepts import Key, bare, unit

log = logging.getLogger(__name__)

VECTORS = "vectors.tsv"


def row_names(keys: Iterable[Key]) -> list[str]:
    """A code that an earlier system has too is written `system:code`."""
    first: dict[str, str] = {}
    return [code if first.setdefault(code, system) == system else f"{system}:{code}" for system, code in keys]


def write_vectors(folder: Path, names: Sequence[str], points: Array) -> None:
    """Write the points at full precision, since near the rim the last digits matter."""
    with (folder / VECTORS).open("w", encoding="utf-8", errors="replace", newline="") as file:
        rows = ([defused(name), *point.tolist()] for name, point in zip(names, points, strict=True))
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows(rows)


def read_vectors(source: Path) -> dict[str, list[float]]:
    """From the file or its folder, by the code in upper case."""
    path = source / VECTORS if source.is_dir() else source
    found: dict[str, list[float]] = {}
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        try:
            name, *cells = next(csv.reader([line.rstrip()], delimiter="\t"))
            point = list(map(float, cells))
        except (ValueError, csv.Error):
            point = []
        if not point or len(point) != len(next(iter(found.values()), point)):
            expected = "a code, then as many numbers as in every other line, with tabs between and no header"
            raise ShallowcodeError(f"{path}, line {number}: expected {expected}")
        if not sum(coordinate * coordinate for coordinate in point) < 1:
            raise ShallowcodeError(f"{path}, line {number}: the point is not inside the unit ball")
        if found.setdefault(restored(name).strip().upper(), point) != point:
            raise ShallowcodeError(f"{path}, line {number}: its code came before with another point")
    return found


def tangents_for(keys: Sequence[Key], vectors: dict[str, list[float]], source: str) -> Array:
    """The codes' log maps, scaled to a mean square length of 1. One without a point gets zeros."""
    undotted = {bare(name): point for name, point in vectors.items()}

    def point(system: str, code: str) -> list[float] | None:
        """A known system's code is spelt exactly: B020 is a procedure, and B02.0 a diagnosis."""
        names = (name.upper() for stem in (code, unit(system, code)) for name in (f"{system}:{stem}", stem))
        return next(filter(None, map(vectors.get, names)), undotted.get(bare(code)) if system == NO_SYSTEM else None)

    points = [point(*key) for key in keys]
    if not (first := next(filter(None, points), None)):
        raise ShallowcodeError(f"{source}: holds none of the training notes' codes")
    if missing := points.count(None):
        log.warning("%s: holds no point for %d of %d codes", source, missing, len(keys))
    tangents = log_map(np.array([vector or [0.0] * len(first) for vector in points]))
    return tangents / (np.sqrt((tangents**2).sum() / (len(keys) - missing)) or 1)
