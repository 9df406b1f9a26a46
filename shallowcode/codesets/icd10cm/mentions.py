"""What each fact may be coded as, before the selector chooses."""

from collections.abc import Iterator
from functools import cached_property

from shallowcode.codesets.icd10cm.context import says
from shallowcode.codesets.icd10cm.laterality import Laterality, is_bilateral
from shallowcode.codesets.icd10cm.tables import Patterns, history_code, is_lasting, wording
from shallowcode.codesets.icd10cm.tabular import Tabular
from shallowcode.problems.proposals import Case, Proposal, is_done, offered
from shallowcode.records import Fact, Flag, Span
from shallowcode.terminology.concepts import PROCEDURE
from shallowcode.terminology.icd10cm import SYSTEM
from shallowcode.terminology.sides import UNSTATED

# HIV, Zika, COVID-19 and identified influenza are coded only when confirmed (I.C.1.a.1, 1.f.1, 1.g.1.a and 10.c).
_CONFIRMED_ONLY = Patterns(["B20", "A92.5", "U07.1", "J09", "J10"])
_FAMILY_HISTORY = Patterns(["Z80-Z84"])
_ALLERGIES = Patterns(["Z88", "Z91.0"])
_REACTIONS = Patterns(["R", "L27", "L29", "L50", "T78"])
_OF_THIS_STAY = ("diagnoses", "assessment", "unknown", "plan", "course", None)
_COURSES = ("nonunion", "malunion", "delayed healing", "sequela", "subsequent")


class Mentions:
    def __init__(self, codes: Tabular, case: Case) -> None:
        self._codes = codes
        self._case = case
        self._laterality = Laterality(case.text)

    def proposals(self) -> Iterator[Proposal]:
        for at, fact in offered(self._case):
            if not self._is_reportable(fact) or (fact.code in _REACTIONS and fact.sentence in self._allergy_lists):
                continue
            if fact.system != SYSTEM:
                yield Proposal(fact.code, fact.system, fact.name, [at])
                continue
            for code, flags in self._coded(fact):
                yield self._codes.proposal(code, [at], flags)

    def _is_reportable(self, fact: Fact) -> bool:
        """Section IV.H bars uncertain diagnoses from outpatient claims; II.H and III.C admit them for inpatients."""
        if fact.type == PROCEDURE:
            return is_done(fact)
        if fact.status == "possible":
            return self._case.setting == "inpatient" and fact.subject == "patient" and fact.code not in _CONFIRMED_ONLY
        return fact.status == "present" and (
            fact.subject == "patient" or (fact.subject == "family" and fact.system == SYSTEM)
        )

    @cached_property
    def _allergy_lists(self) -> set[Span]:
        """The hives of "Allergies: sulfa (hives)" are not today's."""
        facts = (fact for fact in self._case.facts if self._case.section_kind(fact) == "allergies")
        return {fact.sentence for fact in facts if fact.code in _ALLERGIES}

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
        if (course := self._course(code)) and (later := self._codes.encounter(code, course)):
            flags.append(_flag("seventh_character", f"The note speaks of later care: {course}", "I.C.19.a", code))
            code = later
        for sided, reasons in self._sided(fact, code):
            yield sided, flags + reasons

    def _history(self, fact: Fact, code: str) -> str | None:
        """A "history of" a lasting condition, or of an injury that is still healing, is no past history."""
        if fact.subject == "family":
            return None if code in _FAMILY_HISTORY else "family"
        if not fact.historical or self._course(code) or self._ended_in_this_stay(fact):
            return None
        over = not is_lasting(code) or (code[0] != "Z" and says(self._case.text, fact, "over"))
        return "personal" if over else None

    def _ended_in_this_stay(self, fact: Fact) -> bool:
        """An inpatient's "sepsis, resolved" was treated in this stay, and so is reported (section III)."""
        text = self._case.text
        now = self._case.setting == "inpatient" and self._case.section_kind(fact) in _OF_THIS_STAY
        return now and says(text, fact, "ended") and not says(text, fact, "earlier")

    def _course(self, code: str) -> str | None:
        """How care for an injury has gone on, by what stands near any mention of its category."""
        if not self._codes.is_first_encounter(code) or self._note_says["active"]:
            return None
        said = self._courses.get(code[:3], set()) | ({"subsequent"} if self._note_says["recovering"] else set())
        if code[0] in "VWXY":  # The external cause takes the injury's phase (I.C.20.a.2).
            said = said.union(*self._courses.values()) & {"sequela", "subsequent"}
        return next((course for course in _COURSES if course in said and self._codes.encounter(code, course)), None)

    @cached_property
    def _courses(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for fact in self._case.facts:
            injury = fact.system == SYSTEM and self._codes.is_first_encounter(fact.code)
            if injury and fact.status == "present" and fact.subject == "patient":
                said = found.setdefault(fact.code[:3], set())
                said.update(course for course in _COURSES if says(self._case.text, fact, course))
        return found

    @cached_property
    def _note_says(self) -> dict[str, bool]:
        return {meaning: bool(wording(meaning).search(self._case.text)) for meaning in ("active", "recovering")}

    def _sided(self, fact: Fact, code: str) -> list[tuple[str, list[Flag]]]:
        group = self._codes.sides(code)
        if group.get(UNSTATED) != code and not (code in (group.get("right"), group.get("left")) and is_bilateral(fact)):
            return [(code, [])]
        stated = self._laterality.stated(fact)
        if (side := stated or self._laterality.elsewhere(fact)) is None:
            return [(code, [])]
        where = "The sentence" if stated else "Elsewhere the note"
        flag = _flag("laterality", f"{where} gives the side: {side}", "I.B.13", code)
        return [(group[each], [flag]) for each in ([side] if side in group else ["right", "left"])]


def _flag(kind: str, message: str, guideline: str, *codes: str) -> Flag:
    return Flag(kind=kind, message=message, guideline=guideline, codes=codes)
