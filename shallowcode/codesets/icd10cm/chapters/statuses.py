"""Chapter 21: what an earlier operation has left, by `kb/guidelines/statuses.tsv`."""

from collections.abc import Sequence

from shallowcode.codesets.icd10cm.claim import Claim, Reason
from shallowcode.codesets.icd10cm.stated import LISTED
from shallowcode.codesets.icd10cm.tables import patterns_in, phrase_table
from shallowcode.codesets.wording import Mention

STATUS = Reason("What an earlier operation has left", "I.C.21.c.3")
_OF_THIS_ENCOUNTER = ("operation", "procedure", "course")


def apply(claim: Claim) -> None:
    """It is coded where the diagnoses list it, or beside a condition whose care it bears on."""
    table, wording = phrase_table("statuses", 3, procedures=True), claim.wording
    for row in sorted({words.meaning for words in wording.found(None, table.vocabulary)}, key=int):
        code, bears_on, lacks = table.rows[row]
        named = [words for words in wording.found(row, table.vocabulary) if words.holds]
        if claim.chosen(patterns_in(lacks)) or _is_of_this_encounter(claim, named):
            continue
        earlier, beside = [words for words in named if words.assertion.historical], claim.chosen(patterns_in(bears_on))
        if stated := [words for words in earlier if wording.section(words) in LISTED] or earlier * bool(beside):
            claim.add(claim.sided(code, stated[0]), STATUS, beside, stated[:1])


def _is_of_this_encounter(claim: Claim, named: Sequence[Mention]) -> bool:
    """A discharge diagnosis "status post CABG" often means the operation of this stay."""
    done = (words for words in named if not words.assertion.historical)
    is_possible = claim.case.kind in ("operative", "discharge")
    return is_possible and any(claim.wording.section(words) in _OF_THIS_ENCOUNTER for words in done)
