"""What each fact may be coded as, before the selector chooses."""

from collections.abc import Iterator
from functools import cached_property

from shallowcode.codesets.icd10cm.cancers import treatment_anywhere, treatment_near
from shallowcode.codesets.icd10cm.encounters import Encounters
from shallowcode.codesets.icd10cm.metastases import is_primary_site, secondary_sites
from shallowcode.codesets.icd10cm.tables import Patterns, history_code, is_lasting, unconfirmed
from shallowcode.codesets.icd10cm.tabular import Tabular
from shallowcode.codesets.laterality import Laterality
from shallowcode.codesets.wording import wording_of
from shallowcode.problems.proposals import Case, Proposal, offered
from shallowcode.records import Fact, Flag, Span, changed
from shallowcode.terminology.concepts import PROCEDURE
from shallowcode.terminology.icd10cm import SYSTEM
from shallowcode.terminology.sides import UNSTATED

_FAMILY_HISTORY = Patterns("Z80-Z84")
_ALLERGIES = Patterns("Z88 Z91.0")
_REACTIONS = Patterns("R L27 L29 L50 T78")
_CANCERS = Patterns("C D00-D09")
_PRIMARIES = Patterns("C00-C76")
_SECONDARIES = Patterns("C77-C80")
_SITED_SECONDARIES = Patterns("C77-C79")
_SEPSIS = Patterns("A41 R65.2")
_SYMPTOMS = Patterns("R M25.5 M54 M79.6 H92.0 K59.0")
_SURE_FACT = 0.5
_OF_THIS_STAY = ("diagnoses", "assessment", "unknown", "plan", "course", None)
_BY_STATUS = {
    "absent": "The note denies it",
    "hypothetical": "It is only supposed, or a risk",
    "planned": "It is planned, and not yet done",
}


class Mentions:
    def __init__(self, codes: Tabular, case: Case) -> None:
        self._codes, self._case, self._wording = codes, case, wording_of(case.document)
        self._laterality, self._encounters = self._wording.derived(Laterality), Encounters(codes, case)

    def proposals(self) -> Iterator[Proposal]:
        for at, fact in offered(self._case):
            if self._bar(fact):
                continue
            if fact.system != SYSTEM:
                yield Proposal(fact.code, fact.system, fact.name, [at])
                continue
            for code, flags in self._coded(fact):
                yield self._codes.proposal(code, [at], flags)

    def why_not(self, fact: Fact) -> str | None:
        """Why a fact gives no proposal."""
        if (reason := self._bar(fact)) or fact.system != SYSTEM or any(self._coded(fact)):
            return reason
        if self._codes.billable(fact.code) is None:
            return "No billable code lies below it"
        whose = "It is a relative's" if fact.subject == "family" else "It is past"
        return f"{whose}, and no history code stands for it"

    def _bar(self, fact: Fact) -> str | None:
        if fact.status in _BY_STATUS:
            return _BY_STATUS[fact.status]
        has_family_code = fact.subject == "family" and fact.system == SYSTEM and fact.status == "present"
        if fact.subject != "patient" and not has_family_code:
            return "It is someone else's"
        if fact.status == "possible":
            return self._bar_to_uncertain(fact)
        if fact.type == PROCEDURE:
            return "It was done before this encounter" if fact.historical else None
        if fact.code in _REACTIONS and fact.sentence in self._allergy_lists:
            return "It is the reaction in a list of allergies"
        if fact.code in _SITED_SECONDARIES and self._names_the_primary(fact):
            return "Its words name the cancer that something comes from, and no metastasis"
        if fact.code in _PRIMARIES and len(fact.spans) > 1 and not self._spread_to.isdisjoint(fact.spans):
            return "Its site is one that the cancer has spread to"
        if fact.code in self._last_denied and self._was_only_asked(fact):
            return "It is what the patient was sent for, and the note then denies it"
        if fact.code in _SEPSIS and fact.text.lower().replace("-", "") in ("urosepsis", "uroseptic"):
            return "Urosepsis has no code: ask whether sepsis or a urinary infection is meant (I.C.1.d.1.a.ii)"
        return None

    def _names_the_primary(self, fact: Fact) -> bool:
        """ "Pain secondary to liver cancer", "bone metastases of lung cancer", or "lung cancer with metastases"."""
        words, opening = fact.text.lower(), self._wording.place(changed(fact, spans=fact.spans[:1]))
        if len(fact.spans) > 1 and not words.startswith("met") and is_primary_site(self._wording, opening):
            return True
        is_of_a_cancer = " of " in words and self._wording.after(self._wording.place(fact), "tumor", 0)
        return words.startswith("secondary to") or bool(is_of_a_cancer)

    @cached_property
    def _last_denied(self) -> set[str]:
        """In a note that names something to evaluate, the diagnoses whose last sure mention is a denial."""
        facts = self._case.facts if self._wording.found("evaluation of") else ()
        last = {fact.code: fact for fact in facts if fact.subject == "patient" and fact.score >= _SURE_FACT}
        return {code for code, fact in last.items() if fact.status == "absent" and not fact.historical}

    def _was_only_asked(self, fact: Fact) -> bool:
        """A symptom stays the reason for the visit, though it is gone today."""
        return fact.code not in _SYMPTOMS and bool(self._wording.before(self._wording.place(fact), "evaluation of", 0))

    @cached_property
    def _spread_to(self) -> set[Span]:
        return {self._wording.evidence(site).spans[0] for site, _ in secondary_sites(self._wording)}

    def _bar_to_uncertain(self, fact: Fact) -> str | None:
        """Section IV.H bars uncertain diagnoses from outpatient claims; II.H and III.C admit them for inpatients."""
        if fact.type == PROCEDURE:
            return "The note does not say that it was done"
        if self._case.setting != "inpatient":
            return "An uncertain diagnosis is not coded for an outpatient (IV.H)"
        instead, guideline = unconfirmed(fact.code)
        return None if instead else f"It is coded only when confirmed ({guideline})"

    @cached_property
    def _allergy_lists(self) -> set[Span]:
        """The hives of "Allergies: sulfa (hives)" are not today's."""
        facts = (fact for fact in self._case.facts if fact.code in _ALLERGIES)
        return {fact.sentence for fact in facts if self._case.section_kind(fact) == "allergies"}

    def _coded(self, fact: Fact) -> Iterator[tuple[str, list[Flag]]]:
        flags: list[Flag] = []
        if (code := self._codes.billable(fact.code)) is None:
            return
        if code != fact.code:
            flags.append(
                _flag("default", f"{fact.code} is not billable; this is its least specific code", "I.B.2", fact.code)
            )
        if kind := self._history(fact, code):
            if past := self._codes.nearest(history_code(kind, code)):
                yield past, [_flag("history", f"A {kind} history of {code}", "I.C.21.c.4", code)]
            return
        if fact.status == "possible":
            flags.append(_flag("uncertain", "An uncertain diagnosis, coded as if established for an inpatient", "II.H"))
            instead, guideline = unconfirmed(code)
            if instead != code:
                flags.append(_flag("uncertain", f"{code} is coded only when confirmed", guideline, code))
                code = self._codes.nearest(instead) or code
        if (opened := self._encounters.opened(code)) != code and not self._wording.says(fact, "closed"):
            flags.append(_flag("seventh_character", "The note calls the fracture open", "I.C.19.c", code))
            code = opened
        if (phase := self._encounters.phase(code)) and (later := self._codes.encounter(code, phase)):
            flags.append(_flag("seventh_character", f"The note speaks of later care: {phase}", "I.C.19.a", code))
            code = later
        for sided, reasons in self._sided(fact, code):
            yield sided, flags + reasons

    def _history(self, fact: Fact, code: str) -> str | None:
        """A "history of" a lasting condition, of a healing injury or of a cancer under treatment is no past history."""
        if fact.subject == "family":
            return None if code in _FAMILY_HISTORY else "family"
        if code in _CANCERS and self._is_cured(fact):
            return "personal"
        if not fact.historical or self._encounters.phase(code) or self._ended_in_this_stay(fact):
            return None
        if code in _CANCERS and self._is_under_treatment(fact):
            return None
        over = not is_lasting(code) or (code[0] != "Z" and self._wording.says(fact, "over"))
        return "personal" if over else None

    def _is_cured(self, fact: Fact) -> bool:
        """Guideline I.C.2.m: its sentence says that it was removed and is gone, and names no treatment."""
        wording = self._wording
        gone = wording.says(fact, "cancer over") and wording.says(fact, "cancer removed")
        return gone and not treatment_near(wording, wording.place(fact))

    def _is_under_treatment(self, fact: Fact) -> bool:
        """Guideline I.C.2.m. Treatment that is named elsewhere is for this cancer only if the note has no other."""
        wording = self._wording
        if treatment_near(wording, wording.place(fact)):
            return True
        if wording.says(fact, "cancer over"):
            return False
        removed = fact.code not in _SECONDARIES and wording.says(fact, "cancer removed")
        return (wording.says(fact, "cancer present") and not removed) or self._has_one_cancer_under_treatment

    @cached_property
    def _has_one_cancer_under_treatment(self) -> bool:
        facts = (fact for fact in self._case.facts if fact.code in _CANCERS and fact.subject == "patient")
        primaries = {fact.code[:3] for fact in facts if fact.code not in _SECONDARIES and fact.status == "present"}
        return len(primaries) == 1 and bool(treatment_anywhere(self._wording))

    def _ended_in_this_stay(self, fact: Fact) -> bool:
        """An inpatient's "sepsis, resolved" was treated in this stay, and so is reported (section III)."""
        now = self._case.setting == "inpatient" and self._case.section_kind(fact) in _OF_THIS_STAY
        return now and self._wording.says(fact, "ended") and not self._wording.says(fact, "earlier")

    def _sided(self, fact: Fact, code: str) -> list[tuple[str, list[Flag]]]:
        group = self._codes.sides(code)
        one_side = code in (group.get("right"), group.get("left"))
        if group.get(UNSTATED) != code and not (one_side and self._laterality.is_bilateral(fact)):
            return [(code, [])]
        stated = self._laterality.stated(fact)
        if (side := stated or self._laterality.elsewhere(fact)) is None:
            return [(code, [])]
        where = "The sentence" if stated else "Elsewhere the note"
        flag = _flag("laterality", f"{where} gives the side: {side}", "I.B.13", code)
        return [(group[each], [flag]) for each in ([side] if side in group else ["right", "left"])]


def _flag(kind: str, message: str, guideline: str, *codes: str) -> Flag:
    return Flag(kind=kind, message=message, guideline=guideline, codes=codes)
