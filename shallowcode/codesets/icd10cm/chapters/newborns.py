"""Chapter 16: the birth itself, and the newborn's own codes for common conditions."""

from shallowcode.codesets.icd10cm.chapters.births import DELIVERIES, Birth
from shallowcode.codesets.icd10cm.claim import Claim, Reason
from shallowcode.codesets.icd10cm.tables import Patterns, lookup

_BIRTHS = Patterns("Z38")
_OF_THE_MOTHER = Patterns("O Z33 Z34 Z37 Z3A")
_PRETERM = Patterns("P07.2 P07.3")
_OF_WEIGHT, _LOW_WEIGHTS = Patterns("P07.0 P07.1"), range(250, 2500)
# Each code starts at this many grams.
_WEIGHT_CODES = {
    2000: "P07.18",
    1750: "P07.17",
    1500: "P07.16",
    1250: "P07.15",
    1000: "P07.14",
    750: "P07.03",
    500: "P07.02",
    0: "P07.01",
}
# The codes of P07.2 and P07.3 count the completed weeks from these.
_EXTREMELY_PRETERM, _PRETERM_FROM, _TERM = 23, 28, 37


def apply(claim: Claim, birth: Birth) -> None:
    if not birth.is_newborn:
        return
    wording = claim.wording
    for condition in claim.chosen() if not wording.current("community acquired") else ():
        if row := lookup("in_newborns", condition.code):
            claim.replace([condition], row[0], Reason("A newborn's condition takes a code of chapter 16", "I.C.16.a.5"))
    _count_weeks(claim, birth)
    _weigh(claim)
    born = wording.found("born here") or (wording.found("born") if claim.case.setting == "inpatient" else ())
    if born and not wording.found("not born here"):
        twin, cesarean = bool(wording.found("twins")), any(words.holds for words in wording.found("cesarean"))
        code, reason = f"Z38.{3 * twin}{cesarean:d}", Reason("The record of a birth", "I.C.16.a.2")
        claim.replace(claim.chosen(_BIRTHS), code, reason)
        claim.add(code, reason, [], [birth.newborn or born[0]])
    deliveries = [proposal for proposal in claim.others if proposal.code.startswith(DELIVERIES)]
    claim.others = [proposal for proposal in claim.others if proposal not in deliveries]
    if cover := next((proposal for proposal in claim.chosen() if proposal.code not in _OF_THE_MOTHER), None):
        reason = Reason("The mother's codes are not for the child", "I.C.15.a.2")
        claim.drop(_OF_THE_MOTHER, cover, reason)
        claim.leave_out(deliveries, cover, reason)


def _weigh(claim: Claim) -> None:
    """The weight of a premature baby's birth takes a code of its own."""
    wording, preterm = claim.wording, claim.chosen(_PRETERM)
    for unit in wording.found("grams") if preterm else ():
        grams = wording.document.form(unit.first - 1).replace(",", "")
        if grams.isdecimal() and int(grams) in _LOW_WEIGHTS and wording.near(unit, "born"):
            code = next(code for least, code in _WEIGHT_CODES.items() if int(grams) >= least)
            claim.replace(claim.chosen(_OF_WEIGHT), code, reason := Reason("The weight at birth", "I.C.16.d"))
            claim.add(code, reason, preterm, [unit._replace(first=unit.first - 1)])
            return


def _count_weeks(claim: Claim, birth: Birth) -> None:
    """Prematurity is coded only where it is documented. The weeks then give its code."""
    if (preterm := claim.chosen(_PRETERM)) and birth.weeks and (weeks := birth.weeks[0]) < _TERM:
        extreme = f"P07.2{max(1, weeks - _EXTREMELY_PRETERM + 2)}"
        code = extreme if weeks < _PRETERM_FROM else f"P07.3{weeks - _PRETERM_FROM + 1}"
        claim.replace(preterm, code, Reason("The weeks of gestation", "I.C.16.d"), [birth.weeks[1]])
