"""Whether something is present, whose it is and whether it is past, from the cues that reach it and its section.

>>> Document("Mother had possible gout in 2011.").assertion_of([(20, 24)])[:3]
('possible', 'family', True)
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from shallowcode.text.cues import MEANINGS

# Where several reach a span, the first wins: "if there is no fever" supposes, "no findings suggestive of" denies.
_STATUSES = ("present", "hypothetical", "absent", "possible")
# "Declined the planned scan" denies, and "will consider a scan" supposes.
_PROCEDURE_STATUSES = ("absent", "hypothetical", "planned", "present")
# The reactions that a list of allergies names are past.
_BY_SECTION = dict.fromkeys(("history", "surgeries", "allergies"), "historical")
_BY_SECTION |= {"family": "family", "differential": "possible"}


class Cue(NamedTuple):
    """The words that gave a span a meaning. `start` and `end` are their offsets."""

    start: int
    end: int
    text: str


class Assertion(NamedTuple):
    """`reasons` names the meanings that decided it. Each came from one of `cues`, or else from the section."""

    status: str
    subject: str
    historical: bool
    reasons: tuple[str, ...]
    cues: Mapping[str, Cue] = {}

    @property
    def is_current(self) -> bool:
        """Whether it holds for the patient now."""
        return self.status == "present" and self.subject == "patient" and not self.historical


@cache
def decide(reached: int, section: str | None, procedure: bool) -> Assertion:
    """`reached` has a bit for each of `MEANINGS` that a cue gives the span. `section` is its section's kind."""
    meanings = {meaning for at, meaning in enumerate(MEANINGS) if reached >> at & 1}
    if section in _BY_SECTION and not (section == "family" and "personal" in meanings):
        meanings.add(_BY_SECTION[section])
    if section == "social" and "absent" in meanings:  # What a history denies, it denies of the past too.
        meanings.add("historical")
    if "current" in meanings and not (procedure and _BY_SECTION.get(section or "") == "historical"):
        meanings.discard("historical")
    if procedure and section in ("plan", "instructions") and meanings <= {"personal"}:
        meanings.add("planned")
    status = next((s for s in (_PROCEDURE_STATUSES if procedure else _STATUSES) if s in meanings), "present")
    subject = next((subject for subject in ("other", "family") if subject in meanings), "patient")
    reasons = tuple(meaning for meaning in (status, subject, "historical") if meaning in meanings)
    return Assertion(status, subject, "historical" in meanings, reasons)
