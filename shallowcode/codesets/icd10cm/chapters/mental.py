"""Chapter 5: one pattern of use for each substance, and dementia in other diseases."""

from itertools import groupby

from shallowcode.codesets.icd10cm.claim import Claim, Reason
from shallowcode.codesets.icd10cm.tables import Patterns
from shallowcode.problems.proposals import Proposal

_SUBSTANCES = Patterns("F10-F16 F18 F19")
# The fourth character, from the weakest: use, abuse, dependence.
_PATTERNS_OF_USE = "912"
_DIAGNOSED = ("diagnoses", "assessment", "history", "problems", None)
_DEMENTIA = Patterns("F03")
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
