"""Whether two procedures of a stay were done at different times, so that neither is a step of the other."""

from collections.abc import Iterator

from shallowcode.codesets.icd10pcs.phrases import vocabulary
from shallowcode.codesets.wording import Mention, within, wording_of
from shallowcode.learn.memo import remembered
from shallowcode.problems.proposals import Case, Proposal

# These are followed by the number of a day.
_DAYS = frozenset(("day", "pod", "hd", "january", "february", "march", "april", "june", "july", "august", "september"))
_DAYS |= {"october", "november", "december"}
_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS = {word: str(number) for number, word in enumerate(_WORDS)}


class Episodes:
    """An operative report is of one episode. Elsewhere a procedure is dated by its sentence."""

    def __init__(self, case: Case) -> None:
        self._case, self._wording = case, wording_of(case.document)

    def are_apart(self, one: Proposal, other: Proposal) -> bool:
        if self._case.kind == "operative":
            return False
        mine, theirs = ({self._time_of(at) for at in proposal.facts} - {None} for proposal in (one, other))
        is_later = any(time.startswith("later") for time in mine ^ theirs if time)
        return bool(mine - theirs and theirs) or (is_later and not mine & theirs)

    @remembered
    def _time_of(self, fact: int) -> str | None:
        """The nearest day or date in its sentence, or else a "later" before it."""
        place = self._wording.place(self._case.facts[fact])
        first, end = self._wording.around(place)
        days = [(place.distance(place._replace(first=at, end=at + 1)), day) for at, day in self._days(place)]
        later = within(self._wording.found("later", vocabulary()), first, end)
        before = [words for words in later if words.first < place.first or words.first - place.end < 2]
        return f"later {before[-1].first}" if before else min(days)[1] if days else None

    def _days(self, place: Mention) -> Iterator[tuple[int, str]]:
        first, end = self._wording.around(place)
        forms = [_NUMBERS.get(form, form) for form in self._wording.forms(first, end)]
        padded = ["", *forms, "", ""]
        for at in range(len(forms)):
            before, form, after, number = padded[at : at + 4]
            number = number if after in ("#", "/") else after
            if number.isdecimal() and form in _DAYS:
                yield first + at, f"{form} {number}"
            elif number.isdecimal() and form.isdecimal() and after == "/" and before != "/":
                yield first + at, f"{form.lstrip('0')}/{number.lstrip('0')}"
