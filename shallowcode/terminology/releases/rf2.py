"""SNOMED CT in Release Format 2. An extension is read together with the releases that lie in its folder."""

import logging
from collections import defaultdict
from collections.abc import Collection, Set

from shallowcode.errors import ShallowcodeError
from shallowcode.terminology.concepts import PROCEDURE, Concept, Terminology
from shallowcode.terminology.releases import snomed
from shallowcode.terminology.releases.download import Download
from shallowcode.terminology.releases.rf2_names import names_of
from shallowcode.terminology.releases.rf2_rows import active_rows, files_of, latest

log = logging.getLogger(__name__)

_ROOT, _IS_A = "138875005", "116680003"
# Same as, replaced by, possibly equivalent to, possibly replaced by, partially equivalent to, and alternative.
_SUCCEEDED_BY = (
    "900000000000527005",
    "900000000000526001",
    "900000000000523009",
    "1186921001",
    "1186924009",
    "900000000000530003",
)


def is_rf2(download: Download) -> bool:
    return bool(download.named(r"x?sct2_(Concept|Description|Relationship)_.*\.txt"))


def read_rf2(download: Download) -> Terminology:
    download.takes("SNOMED CT", ("subtree", "language", "dialect"))
    for kind in ("sct2_Concept_", "sct2_Description_"):
        if not files_of(download, kind):
            raise ShallowcodeError(
                f"{download.path}: holds no {kind}Snapshot or {kind}Full file; name the whole release"
            )
    active, retired, release = set[str](), set[str](), ""
    for code, time, is_active in latest(download, "sct2_Concept_", (), lambda _: True):
        (active if is_active == "1" else retired).add(code)
        release = max(release, time)
    parents = _parents(download, active, retired)
    wanted = _wanted(download, active, parents)
    procedures, disorders = (snomed.below([root], parents) for root in (snomed.PROCEDURES, snomed.DISORDERS))
    concepts = (
        Concept(
            code=code,
            system=snomed.SYSTEM,
            name=names[0],
            type=PROCEDURE if code in procedures else "disorder" if code in disorders else snomed.type_of(tag),
            parents=tuple(parent for parent in parents.get(code, ()) if wanted is None or parent in wanted),
            synonyms=tuple(names[1:]),
            descriptions=snomed.descriptions_of(names),
        )
        for code, names, tag in names_of(download, active if wanted is None else wanted)
        if wanted is not None or not tag or tag in snomed.USUAL_TAGS
    )
    date = f"{release[:4]}-{release[4:6]}-{release[6:]}"
    return Terminology(concepts, {snomed.SYSTEM: date}, _successors(download, retired))


def _parents(download: Download, active: Set[str], retired: Set[str]) -> dict[str, list[str]]:
    """Every active concept but the root has a parent, which tells a whole release from a part of one."""
    found: defaultdict[str, list[str]] = defaultdict(list)
    columns, absent = ("typeId", "sourceId", "destinationId"), set[str]()
    for _, _, child, parent in active_rows(download, "sct2_Relationship_", columns, lambda row: row[0] == _IS_A):
        if child not in active or parent not in active:
            absent.update(end for end in (child, parent) if end not in active and end not in retired)
        elif parent not in found[child]:
            found[child].append(parent)
    if absent:
        cause = "is its concept file cut short, or is it an extension without the release that it extends?"
        log.warning(
            "%s: lacks %d concepts of its hierarchy, such as %s; %s", download.path, len(absent), min(absent), cause
        )
    elif found and (orphans := active - found.keys() - {_ROOT}):
        cause = "is its relationship file cut short?"
        log.warning("%s: %d concepts have no parent, such as %s; %s", download.path, len(orphans), min(orphans), cause)
    return found


def _wanted(download: Download, active: Collection[str], parents: dict[str, list[str]]) -> set[str] | None:
    """None where there is no hierarchy down from the usual roots, so that the semantic tags must choose."""
    if not (asked := download.options.get("subtree")):
        roots = [root for root in (snomed.DISORDERS, snomed.PROCEDURES) if root in active]
        return snomed.below(roots, parents) if roots and parents else None
    if not parents:
        raise ShallowcodeError(f"{download.path}: has no relationships, so a subtree cannot be told")
    if missing := next((root for root in asked if root not in active), None):
        raise ShallowcodeError(f"{download.path}: the subtree's root {missing} is no active concept of this release")
    return snomed.below(asked, parents)


def _successors(download: Download, retired: Collection[str]) -> dict[tuple[str, str], tuple[str, ...]]:
    found: dict[tuple[str, str], tuple[str, ...]] = {(snomed.SYSTEM, code): () for code in sorted(retired)}
    columns = ("refsetId", "referencedComponentId", "targetComponentId")
    rows = active_rows(download, "der2_cRefset_Association", columns, lambda row: row[0] in _SUCCEEDED_BY)
    for _, _, code, successor in rows:
        if code in retired:
            found[snomed.SYSTEM, code] += (successor,)
    return found
