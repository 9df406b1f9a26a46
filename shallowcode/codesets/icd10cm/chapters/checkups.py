"""Guideline IV.P: a routine examination's code says whether it found anything, and a newborn's gives the age."""

from shallowcode.codesets.icd10cm.claim import Claim, Reason
from shallowcode.codesets.icd10cm.tables import Patterns, is_lasting

_WITH_FINDINGS = {"Z00.00": "Z00.01", "Z00.129": "Z00.121", "Z01.419": "Z01.411"}
_CONDITIONS = Patterns("A-T")
_OF_A_CHILD = Patterns("Z00.11 Z00.12")
# Each code for a newborn's examination holds until this many days of age.
_BY_DAYS = {8: "Z00.110", 29: "Z00.111"}


def apply(claim: Claim) -> None:
    if by_age := next((code for days, code in _BY_DAYS.items() if round(claim.case.age * 365.25, 2) < days), None):
        claim.replace(claim.chosen(_OF_A_CHILD), by_age, Reason("The newborn's age", "I.C.21.c.12"))
    # A lasting condition is a finding only if it is new or has changed, which the note seldom says.
    if any(not is_lasting(condition.code) for condition in claim.chosen(_CONDITIONS)):
        for checkup in [proposal for proposal in claim.chosen() if proposal.code in _WITH_FINDINGS]:
            claim.replace([checkup], _WITH_FINDINGS[checkup.code], Reason("The examination has a finding", "IV.P"))
