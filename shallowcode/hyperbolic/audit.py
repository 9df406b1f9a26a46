"""The codes that fit the rest of their note least, and Excludes1 conflicts."""

import logging
from collections.abc import Iterator, Sequence
from typing import Any

from shallowcode.codesets.icd10cm.review import remarks
from shallowcode.codesets.icd10cm.tabular import Tabular
from shallowcode.deep.codes import NO_SYSTEM, Speller
from shallowcode.errors import ShallowcodeError
from shallowcode.hyperbolic.reference import Lines, Reference
from shallowcode.records import Note, whole_labels
from shallowcode.terminology.concepts import Terminology
from shallowcode.terminology.icd10cm import SYSTEM

log = logging.getLogger(__name__)

MOST_CODES = 500
_FOLDS = 5

Claim = tuple[str, tuple[int, ...]]


def findings(
    notes: Sequence[Note], reference: Sequence[Note], terminology: Terminology, method: str, seed: int
) -> list[dict[str, Any]]:
    """A row for each code of each note, the worst fit first. Notes whose id is in the reference too are judged in
    folds, each by a reference without it, so that none vouches for itself."""
    spell = Speller(terminology)
    spelt = [(note.id, spell(whole_labels(note) or ())) for note in (*notes, *reference)]
    # One table may name the system of a code that the terminology lacks, and another not.
    named = {
        (NO_SYSTEM, code): (system, code) for _, codes in spelt for system, code in sorted(codes) if system != NO_SYSTEM
    }
    spelt = [(name, {named.get(key, key) for key in codes}) for name, codes in spelt]
    if long := next((name for name, codes in spelt if len(codes) > MOST_CODES), None):
        raise ShallowcodeError(f"note {long}: has more than {MOST_CODES} codes; name the claim's id with --id-column")
    lines = Lines((key for _, codes in spelt for key in codes), terminology)
    if unknown := [code for (_, code), at in lines.number.items() if not lines.names[at]]:
        message = (
            "%d of %d codes, such as %s, match no one code of --kb; their prefixes serve as their hierarchy. "
            "For another code set, such as ICD-9, give --kb"
        )
        log.warning(message, len(unknown), len(lines.number), unknown[0])
    claims = [(name, tuple(sorted(map(lines.number.__getitem__, codes)))) for name, codes in spelt]
    audited, known = claims[: len(notes)], [claim for claim in claims[len(notes) :] if len(claim[1]) > 1]
    folds = {name: at % _FOLDS for at, name in enumerate(sorted(dict(audited).keys() & dict(known).keys()))}
    code_set, rows = Tabular(terminology), []
    for fold in sorted(set(folds.values())) or [0]:
        if not (others := [codes for name, codes in known if folds.get(name) != fold]):
            raise ShallowcodeError("the reference holds no other note with two codes; is --id-column the claim's id?")
        log.info("Learning from %d reference notes", len(others))
        model = Reference(others, lines, method, seed)
        rows += [
            row for claim in audited if folds.get(claim[0], 0) == fold for row in _rows(claim, model, lines, code_set)
        ]
    return sorted(rows, key=lambda row: (row["fit"] is None, row["fit"] or 0, row["id"], row["code"]))


def _rows(claim: Claim, reference: Reference, lines: Lines, code_set: Tabular) -> Iterator[dict[str, Any]]:
    name, codes = claim
    known = list(filter(reference.knows, codes))
    fits = dict(zip(known, reference.fits(known).round(3).tolist(), strict=True)) if len(known) > 1 else {}
    diagnoses = [lines.keys[at][1] for at in codes if lines.keys[at][0] == SYSTEM and lines.names[at]]
    for node in codes:
        system, code = lines.keys[node]
        if node in fits:
            reason = reference.reason(node, known)
        else:
            reason = (
                "No other code to compare it with." if node in known else "The reference has nothing of its branch."
            )
        flags = remarks(code_set, code, diagnoses) if system == SYSTEM and code in diagnoses else ()
        conflicts = [other for flag in flags if flag.kind == "excludes1" for other in flag.codes]
        concept = {"id": name, "code": code, "system": system, "name": lines.names[node]}
        yield concept | {"fit": fits.get(node), "reason": reason, "excludes1": conflicts}
