"""What a note says of a pregnancy or a birth: whose record it is, the weeks, and whether a child was delivered."""

from functools import cached_property

from shallowcode.codesets.icd10cm.claim import Claim
from shallowcode.codesets.icd10cm.tables import Patterns
from shallowcode.codesets.wording import Mention
from shallowcode.problems.proposals import is_done

DELIVERIES = ("10D0", "10E0")
_OBSTETRIC = Patterns("O Z33 Z34 Z3A")
_NEWBORN_YEARS = 28.5 / 365.25
_WEEKS = range(4, 46)
# The most tokens between a number of weeks and a word that makes them a pregnancy's.
_TO_GESTATION = 4
_FINAL = ("diagnoses", "assessment")
_NOT_OF_TODAY = ("history", "surgeries", "family", "social", "plan", "instructions")


class Birth:
    def __init__(self, claim: Claim) -> None:
        self._claim, self._wording = claim, claim.wording

    @cached_property
    def newborn(self) -> Mention | None:
        """The words that make it a newborn's record: it speaks of the baby before any mother or older patient."""
        babies = [words for words in self._wording.found("newborn") if words.holds][:1]
        # A mother's record names a "liveborn infant" too, but only after her pregnancy or its delivery.
        babies += [words for words in self._wording.found("infant")[:1] if words.first < self._first("labor")]
        baby = min(babies, key=lambda words: words.first, default=None)
        is_first = baby and baby.first < min(self._first("maternal"), self._first("older"))
        return baby if is_first and not self._claim.case.age >= 1 else None

    @cached_property
    def is_newborn(self) -> bool:
        return bool(self.newborn) or self._claim.case.age <= _NEWBORN_YEARS

    @cached_property
    def is_maternal(self) -> bool:
        """Whether the patient is pregnant, or has just given birth. A child's birth history names a pregnancy too."""
        patient = self._claim.case.patient
        if patient.pregnant:
            return True
        if self.is_newborn or patient.sex == "male" or self._first("born") < self._first("maternal"):
            return False
        return self.is_pregnant or bool(self._claim.chosen(_OBSTETRIC))

    @cached_property
    def is_pregnant(self) -> bool:
        """Whether she is or, until this encounter, was. A column overrules the note's words."""
        given = self._claim.case.patient.pregnant
        return bool(self.delivery or (self.weeks or self._wording.current("pregnant") if given is None else given))

    @cached_property
    def weeks(self) -> tuple[int, Mention] | None:
        """The completed weeks of gestation that the diagnoses give, or else the first that the note does."""
        if not any(map(self._wording.found, ("gestation", "maternal", "labor", "born"))):
            return None
        counted = filter(None, map(self._counted, self._wording.current("weeks")))
        found = [(weeks, words) for weeks, words in counted if self._is_gestation(words)]
        found.sort(key=lambda pair: -pair[0] if self.delivery else 0)  # Its record also tells of earlier weeks.
        return min(found, key=lambda pair: self._wording.section(pair[1]) not in _FINAL, default=None)

    @cached_property
    def delivery(self) -> Mention | None:
        """The words that say that she delivered in this encounter."""
        case, wording = self._claim.case, self._wording
        if case.setting != "inpatient" and case.kind != "operative" and not wording.found("delivery record"):
            return None
        done = [fact for fact in case.facts if fact.code.startswith(DELIVERIES) and is_done(fact)]
        # A tooth is "delivered with forceps" too, so it takes two signs of a birth.
        liveborn, maternal = wording.current("liveborn"), wording.found("maternal") or self._claim.chosen(_OBSTETRIC)
        said = [*liveborn, *map(wording.place, done)] if sum(map(bool, (done, liveborn, maternal))) > 1 else []
        return next((words for words in said if wording.section(words) not in _NOT_OF_TODAY), None)

    def _first(self, meaning: str) -> float:
        return next((words.first for words in self._wording.found(meaning)), float("inf"))

    def _counted(self, words: Mention) -> tuple[int, Mention] | None:
        """The whole weeks of "38w2d", "38-week" or "38 2/7 weeks", and all their words."""
        for first in range(words.first - (words.end - words.first > 1), max(-1, words.first - 4), -1):
            whole = self._wording.document.form(first).partition("w")[0].partition(".")[0]
            if whole.isdecimal() and int(whole) in _WEEKS:
                return int(whole), words._replace(first=first)
        return None

    def _is_gestation(self, weeks: Mention) -> bool:
        wording = self._wording
        if wording.after(weeks, "not gestation", 1) or wording.section(weeks) in _NOT_OF_TODAY:
            return False
        if any(words.distance(weeks) <= _TO_GESTATION for words in wording.near(weeks, "gestation")):
            return True
        before = wording.forms(weeks.first - 1, weeks.first)
        if before != ["at"] and not (self.delivery and before == [":"]):
            return False
        is_born = (self.newborn and wording.near(weeks, "born")) or (self.delivery and wording.near(weeks, "labor"))
        return self._first("maternal") < weeks.first or bool(is_born)
