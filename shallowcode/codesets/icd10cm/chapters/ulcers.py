"""Chapter 12: the site and the stage of an ulcer, which its own name often leaves out."""

from shallowcode.codesets.icd10cm.claim import Claim, Reason
from shallowcode.codesets.icd10cm.tables import Patterns, phrase_table
from shallowcode.codesets.wording import Mention, within
from shallowcode.problems.proposals import Proposal

_DIABETIC = Patterns(*(f"{category}.62{digit}" for category in ("E08", "E09", "E10", "E11", "E13") for digit in "12"))
_WANT_A_SITE = Patterns(*_DIABETIC.patterns, "I83.0", "I83.2", "I87.31", "I70.23-I70.24")
_CHRONIC, _ULCERS = Patterns("L97"), Patterns("L89 L97")
_OF_NO_SITE = Patterns("L89.9 L97.9 L97.50")
_SITE, _STAGE = Reason("The site of the ulcer", "I.B.13"), Reason("The stage of the ulcer", "I.C.12.a.1")
# Where a pressure ulcer has no site, its code is shorter and has other digits for these two stages.
_WITHOUT_SITE = {"0": "9", "5": "0"}


def apply(claim: Claim) -> None:
    for cause in claim.chosen(_WANT_A_SITE):
        if not claim.chosen(_CHRONIC) and (site := _site(claim, cause, "L97")):
            claim.add(site, Reason("The site of the ulcer", "I.A.13"), [cause])
    for ulcer in claim.chosen(_OF_NO_SITE):
        if site := _site(claim, ulcer, ulcer.code[:3]):
            stage = ulcer.code[-1] if ulcer.code in _CHRONIC else _WITHOUT_SITE.get(ulcer.code[-1], ulcer.code[-1])
            claim.replace([ulcer], site[:-1] + stage, _SITE)
    for ulcer in claim.chosen(_ULCERS):
        if ulcer.code[-1] == "9" and len(ulcer.code) == len("L89.159"):
            stages = _said(claim, ulcer, ulcer.code[:3], "stage")
            if len({digit for digit, _ in stages}) == 1:
                claim.replace([ulcer], ulcer.code[:-1] + stages[0][0], _STAGE, [stages[0][1]])


def _site(claim: Claim, ulcer: Proposal, category: str) -> str | None:
    """The code of the first row that fits, with its side."""
    said = min(_said(claim, ulcer, category, "site"), key=lambda pair: int(pair[1].meaning), default=None)
    return claim.sided(*said) if said and claim.codes.has(said[0]) else None


def _said(claim: Claim, ulcer: Proposal, category: str, axis: str) -> list[tuple[str, Mention]]:
    """In the ulcer's sentence, or in the next one if that names nothing else."""
    wording, table, found = claim.wording, phrase_table("ulcers", 3), list[Mention]()
    every = wording.found(None, table.vocabulary)
    phrases = [each for each in every if table.rows[each.meaning][:2] == [category, axis]]
    for place in claim.places(ulcer) if phrases else ():
        first, end = wording.around(place)
        if end < len(wording.document.tokens.start):
            further = wording.around(place._replace(first=end, end=end + 1))[1]
            end = end if claim.facts_within(end, further) else further
        others = [fact for fact in claim.facts_within(first, end) if fact.distance(place) > 0]
        found += [
            phrase
            for phrase in within(phrases, first, end)
            if phrase.holds and all(phrase.distance(place) <= phrase.distance(other) for other in others)
        ]
    return [(table.rows[phrase.meaning][2], phrase) for phrase in found]
