"""The codes of chapter 15 that differ only in the stage of the pregnancy."""

import re
from functools import lru_cache

from shallowcode.codesets.icd10cm.tabular import Tabular

TRIMESTERS = ("first trimester", "second trimester", "third trimester")
CHILDBIRTH = "childbirth"

_PHASE = re.compile(r"(?:first|second|third|unspecified) trimester|childbirth|puerperium")
_LINKS = {"pregnancy", "complicating", "in", "the", "of", "during", "unspecified"}


@lru_cache(maxsize=10_000)
def _parts(name: str) -> tuple[frozenset[str], set[str]]:
    """A title's words for the condition, and its phases."""
    name = name.lower()
    return frozenset(re.findall(r"[\w-]+", _PHASE.sub("", name))) - _LINKS, set(_PHASE.findall(name))


@lru_cache(maxsize=2_000)
def in_phase(codes: Tabular, code: str, phase: str) -> str | None:
    """The code for the same condition in a trimester or in childbirth. One for after the birth stays as it is."""
    condition, phases = _parts(codes.name(code))
    if phases == {"puerperium"}:
        return None
    alike = [other for other in codes.billable_in(code[:3]) if _parts(codes.name(other)) == (condition, {phase})]
    return max(alike, key=lambda other: list(map(str.__eq__, code, other)), default=None)
