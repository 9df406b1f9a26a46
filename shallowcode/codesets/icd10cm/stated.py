"""Codes that words alone give, by `kb/guidelines/stated.tsv`: devices, reasons for an encounter, events of labor."""

from collections.abc import Callable, Collection

from shallowcode.codesets.icd10cm.claim import Claim, Reason
from shallowcode.codesets.icd10cm.tables import patterns_in, phrase_table
from shallowcode.codesets.wording import Mention

LISTED = ("diagnoses", "assessment")
_VISITS = ("office", "consult", "other")
_OF_THE_REASON = ("complaint", "indication", "initial", "diagnoses")
_NOT_OF_TODAY = ("history", "surgeries", "family", "immunizations", "instructions")
# "Here for" is followed by its purpose within this many tokens, and a vaccine stands this near to "given".
_TO_PURPOSE, _TO_GIVEN = 4, 6
_TITLE_TOKENS = 16


def _is_listed(claim: Claim, words: Mention) -> bool:
    return claim.wording.section(words) in LISTED


def _is_reason(claim: Claim, words: Mention) -> bool:
    """In the note's opening, under a heading for the reason, or after "here for"."""
    wording = claim.wording
    opens = wording.section(words) in _OF_THE_REASON or wording.around(words)[0] == 0
    return (opens and not words.assertion.historical) or bool(wording.before(words, "visit for", _TO_PURPOSE))


def _is_operation(claim: Claim, words: Mention) -> bool:
    """In the title of an operative report, or in a short sentence under "Procedure"."""
    wording = claim.wording
    is_title = wording.around(words)[0] == 0 or (wording.section(words) == "operation" and _is_short(claim, words))
    return claim.case.kind == "operative" and is_title and not words.assertion.historical


def _is_short(claim: Claim, words: Mention) -> bool:
    first, end = claim.wording.around(words)
    return end - first <= _TITLE_TOKENS


def _is_reason_for_colonoscopy(claim: Claim, words: Mention) -> bool:
    is_colonoscopy = claim.case.kind == "operative" and claim.wording.current("colonoscopy")
    return bool(is_colonoscopy) and claim.wording.section(words) in _OF_THE_REASON


def _is_given_today(claim: Claim, vaccine: Mention) -> bool:
    wording = claim.wording
    if claim.case.setting == "inpatient" or wording.section(vaccine) in _NOT_OF_TODAY or vaccine.assertion.historical:
        return False
    if wording.section(vaccine) == "story" and not wording.near(vaccine, "today"):
        return False
    given = any(words.distance(vaccine) <= _TO_GIVEN for words in wording.near(vaccine, "given"))
    return given and not wording.near(vaccine, "not given")


_COUNTS: dict[str, Callable[[Claim, Mention], bool]] = {
    "note": lambda claim, words: True,
    "now": lambda claim, words: not words.assertion.historical,
    "listed": _is_listed,
    "reason": _is_reason,
    "vaccine": _is_given_today,
    "visit": lambda claim, words: claim.case.kind in _VISITS and _is_reason(claim, words),
    "colonoscopy": _is_reason_for_colonoscopy,
    "operation": _is_operation,
    "procedure": lambda claim, words: claim.case.kind == "operative" and not words.assertion.historical,
    "pregnancy": lambda claim, words: not words.assertion.historical,
    "delivery": lambda claim, words: claim.wording.section(words) not in _NOT_OF_TODAY,
    "before delivery": lambda claim, words: True,
}
OF_A_DELIVERY = ("pregnancy", "delivery", "before delivery")
OF_A_VISIT = ("visit",)
OF_ANY_PATIENT = _COUNTS.keys() - {*OF_A_DELIVERY, *OF_A_VISIT}


def add_stated(claim: Claim, places: Collection[str]) -> None:
    """Apply the rows whose second cell is one of `places`."""
    table = phrase_table("stated", 5)
    for row in sorted({words.meaning for words in claim.wording.found(None, table.vocabulary)}, key=int):
        code, place, needs, lacks, guideline = table.rows[row]
        if place not in places or claim.chosen(patterns_in(lacks)):
            continue
        beside = claim.chosen(patterns_in(needs))
        found = (words for words in claim.wording.found(row, table.vocabulary) if words.holds)
        if (beside or needs == "-") and (words := next((each for each in found if _COUNTS[place](claim, each)), None)):
            claim.add(code, Reason("The note states it", guideline), beside, [words])
