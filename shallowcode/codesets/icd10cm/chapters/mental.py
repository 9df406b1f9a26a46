"""Chapter 5: one pattern of use for each substance, and dementia in other diseases."""

from collections.abc import Iterable
from itertools import groupby

from shallowcode.codesets.icd10cm.claim import Claim, Reason
from shallowcode.codesets.icd10cm.tables import Patterns
from shallowcode.codesets.wording import Mention
from shallowcode.problems.proposals import Proposal

_SUBSTANCES = Patterns("F10-F16 F18 F19")
# The fourth character, from the weakest: use, abuse, dependence.
_PATTERNS_OF_USE = "912"
_DIAGNOSED = ("diagnoses", "assessment", "history", "problems", None)
_DEMENTIA = Patterns("F03")
_DEMENTIAS = Patterns("F01-F03")
_NAMING_DEMENTIA = Patterns("F01-F03 G30 G31.0 G31.83")
# The fourth character of a dementia, and the characters after it with the codes that they make needless.
_SEVERITIES = {"severe": "C", "moderate": "B", "mild": "A"}
_DISTURBANCES = {
    "with agitation": ("11", "R45.1 R45.6"),
    "with psychosis": ("2", "F29 R44"),
    "with mood disturbance": ("3", ""),
    "with anxiety": ("4", "F41.9"),
    "with behavioral disturbance": ("18", "F91.9 R46.89"),
}
# These stand within this many tokens of the dementia: "dementia, moderate, with agitation".
_TO_SEVERITY, _TO_DISTURBANCE = 1, 3
_DEMENTING = Patterns("G30 G31.0 G31.83 G20 G10 A81.0")


def apply(claim: Claim) -> None:
    disorders = sorted(claim.chosen(_SUBSTANCES), key=lambda proposal: proposal.code)
    for _, of_one_substance in groupby(disorders, lambda proposal: proposal.code[:3]):
        _one_pattern(claim, list(of_one_substance))
    dementias = claim.chosen(_DEMENTIA)
    known = claim.known(_DEMENTING) if dementias else []
    causes = [at for at in known if claim.wording.section(claim.place(at)) in _DIAGNOSED]
    if dementias and (causes or claim.chosen(_DEMENTING)):
        reason = Reason("Dementia in a disease that is coded first", "I.A.13")
        if not claim.chosen(_DEMENTING):
            claim.put(claim.case.facts[causes[0]].code, causes[:1], reason.flag("companion"), dementias[0].score)
        for dementia in dementias:  # F02 has the same characters as F03, but 8 for an unstated severity.
            claim.replace([dementia], "F02" + dementia.code[3:].replace(".9", ".8"), reason)


def grade_dementia(claim: Claim) -> None:
    """Give a dementia the worst severity, and the disturbance, that stand by any of its names."""
    reason = Reason("The severity of the dementia, and what goes with it", "I.C.5.d")
    for dementia in claim.chosen(_DEMENTIAS):
        category, grade, ending = dementia.code[:4], dementia.code[4], dementia.code[5:]
        severity = _said_of_dementia(claim, _SEVERITIES, _TO_SEVERITY) if grade.isdecimal() else []
        disturbance = _said_of_dementia(claim, _DISTURBANCES, _TO_DISTURBANCE) if ending == "0" else []
        grade = _SEVERITIES[severity[0].meaning] if severity else grade
        ending, covered = _DISTURBANCES[disturbance[0].meaning] if disturbance else (ending, "")
        olds = [dementia, *claim.chosen(Patterns(covered))]
        claim.replace(olds, category + grade + ending, reason, severity[:1] + disturbance[:1])


def _said_of_dementia(claim: Claim, meanings: Iterable[str], tokens: int) -> list[Mention]:
    places = list(map(claim.place, claim.known(_NAMING_DEMENTIA)))
    near = ((place, words) for meaning in meanings for place in places for words in claim.wording.near(place, meaning))
    # In "dementia, severe anemia" the word belongs to what follows.
    return [
        words
        for place, words in near
        if words.distance(place) <= tokens
        and not (
            words.meaning in _SEVERITIES and words.first >= place.end and claim.facts_within(words.first, words.end + 1)
        )
    ]


def _one_pattern(claim: Claim, disorders: list[Proposal]) -> None:
    """Abuse with intoxication beside dependence is dependence with intoxication."""
    category, reason = disorders[0].code[:3], Reason("One code gives the pattern of use", "I.C.5.b.2")
    pattern = max((proposal.code[4] for proposal in disorders), key=_PATTERNS_OF_USE.find)
    for proposal in disorders:
        if claim.codes.has(stronger := f"{category}.{pattern}{proposal.code[5:]}"):
            claim.replace([proposal], stronger, reason)
    plain = f"{category}.{pattern}0"
    if fuller := [proposal for proposal in claim.chosen(Patterns(plain[:-1])) if proposal.code != plain]:
        claim.drop(Patterns(plain), fuller[0], reason)
