"""Guideline I.C.19.a: the phase of care for each injury, which gives its 7th character."""

from functools import cached_property

from shallowcode.codesets.icd10cm.tabular import Tabular
from shallowcode.codesets.laterality import parts_named
from shallowcode.codesets.wording import Mention, wording_of
from shallowcode.problems.proposals import Case
from shallowcode.terminology.icd10cm import SYSTEM

# These hold whatever the treatment. The first that the note states wins.
_OUTCOMES = ("nonunion", "malunion", "delayed healing", "sequela")
_NEAR_AN_INJURY = (*_OUTCOMES, "subsequent", "recovering", "fresh")
# "Open" stands within this many tokens of its fracture: "open, comminuted left tibial fracture".
_TO_OPEN = 4
_NOT_OF_TODAY = ("history", "surgeries", "family", "instructions")


class Encounters:
    def __init__(self, codes: Tabular, case: Case) -> None:
        self._codes, self._case, self._wording = codes, case, wording_of(case.document)

    def phase(self, code: str) -> str | None:
        """How care has gone on, by what is said of any injury of the code's category. None is active treatment."""
        if not self._codes.is_first_encounter(code):
            return None
        if code[0] in "VWXY":  # The external cause takes the injury's phase (I.C.20.a.2).
            phases = self._phases_of_injuries
            return None if not phases or None in phases else "sequela" if phases == {"sequela"} else "subsequent"
        said = self._said.get(code[:3], set())
        if outcome := next((each for each in _OUTCOMES if each in said and self._codes.encounter(code, each)), None):
            return outcome
        # A complication, a poisoning or a drug's effect is under treatment whenever it is followed up.
        if "T36" <= code < "V" and "recovering" not in said:
            return None
        if "fresh" in said or ("recovering" not in said and self._is_treated):
            return None
        later = said & {"recovering", "subsequent"} or self._recovers_elsewhere(code)
        return "subsequent" if later else None

    def opened(self, code: str) -> str:
        """A fracture is closed unless the note calls one of its category open."""
        if code[0] != "S" or code[-1] not in "AB":
            return code
        wanted = self._open.get(code[:3], "")
        choices = filter(self._codes.has, (code[:-1] + character for character in wanted))
        return next((choice for choice in choices if "open fracture" in self._codes.name(choice)), code)

    @cached_property
    def _phases_of_injuries(self) -> set[str | None]:
        return {self.phase(injury) for injury in self._injuries if injury[0] in "ST"}

    @cached_property
    def _open(self) -> dict[str, str]:
        """By category, the 7th characters of an open fracture, best first."""
        wording, found = self._wording, dict[str, str]()
        for code, places in self._injuries.items() if wording.found("open") else ():
            for place in places if "fracture" in self._codes.name(code).lower() else ():
                if any(words.distance(place) <= _TO_OPEN for words in wording.near(place, "open")):
                    found[code[:3]] = max(found.get(code[:3], ""), "CB" if wording.near(place, "gustilo 3") else "B")
        return found

    @cached_property
    def _injuries(self) -> dict[str, list[Mention]]:
        found: dict[str, list[Mention]] = {}
        for fact in self._case.facts:
            affirmed = fact.status == "present" and fact.subject == "patient"
            if affirmed and fact.system == SYSTEM and self._codes.is_first_encounter(fact.code):
                found.setdefault(fact.code, []).append(self._wording.place(fact))
        return found

    @cached_property
    def _said(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for code, places in self._injuries.items():
            said = {meaning for place in places for meaning in _NEAR_AN_INJURY if self._is_said_of(place, meaning)}
            found.setdefault(code[:3], set()).update(said)
        return found

    def _is_said_of(self, injury: Mention, meaning: str) -> bool:
        phrases = self._wording.near(injury, meaning)
        return any(not self._is_of_a_scar(phrase, injury) for phrase in phrases)

    def _is_of_a_scar(self, phrase: Mention, injury: Mention) -> bool:
        """Whether it is a scar or a sore that heals, in a sentence that also names an injury."""
        others = self._wording.near(phrase, "no injury") if phrase.meaning == "recovering" else []
        return any(other.distance(phrase) < injury.distance(phrase) for other in others)

    @cached_property
    def _is_treated(self) -> bool:
        """Whether the note gives or arranges active treatment."""
        if self._case.kind == "operative":
            return True
        return any(
            phrase.assertion.is_current and self._wording.section(phrase) not in _NOT_OF_TODAY
            for phrase in self._wording.found("active")
        )

    def _recovers_elsewhere(self, code: str) -> bool:
        """ "It is healing well" is said of this injury, unless its sentence names another part or something else."""
        parts = parts_named(self._codes.name(code))
        return any(not named or named & parts for named in self._recovering_parts)

    @cached_property
    def _recovering_parts(self) -> set[frozenset[int]]:
        wording = self._wording
        return {
            parts_named(" ".join(wording.forms(*wording.around(phrase))))
            for phrase in wording.found("recovering")
            if phrase.holds and wording.section(phrase) not in _NOT_OF_TODAY and not wording.near(phrase, "no injury")
        }
