"""MEDIC as the NCBI disease corpus carries it: `id|alternative id||name|synonym`, without hierarchy."""

from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.terminology.concepts import Concept, Terminology

SYSTEM = "medic"


def read_medic(path: Path, lines: list[str]) -> Terminology:
    concepts = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        left, _, right = line.partition("||")
        ids, names = ([cell.strip() for cell in part.split("|") if cell.strip()] for part in (left, right))
        if not ids or not names:
            raise ShallowcodeError(f"{path}, line {number}: expected MEDIC's `id|alternative id||name|synonym`")
        concepts.append(
            Concept(
                code=ids[0],
                system=SYSTEM,
                name=names[0],
                synonyms=tuple(names[1:]),
                descriptions=tuple(names),
                aliases=tuple(ids[1:]),
            )
        )
    return Terminology(concepts, {SYSTEM: "unknown"})
