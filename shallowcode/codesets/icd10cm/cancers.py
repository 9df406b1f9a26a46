"""Guideline I.C.2.m: a cancer is current while it is treated, though the note calls it history."""

from collections.abc import Sequence

from shallowcode.codesets.wording import Mention, Wording

_THERAPIES = ("cancer therapy", "chemotherapy", "immunotherapy")
# "On" stands within this many tokens of the therapy: "on cycle 3 of chemotherapy".
_TO_THERAPY = 3


def treatment_near(wording: Wording, cancer: Mention) -> list[Mention]:
    """The words of its sentence that put a cancer under treatment."""
    therapies = [words for meaning in _THERAPIES for words in wording.near(cancer, meaning)]
    return wording.near(cancer, "cancer treated") or _under_way(wording, therapies)


def treatment_anywhere(wording: Wording) -> list[Mention]:
    therapies = [words for meaning in _THERAPIES for words in wording.current(meaning)]
    return wording.current("cancer treated") or _under_way(wording, therapies)


def _under_way(wording: Wording, therapies: Sequence[Mention]) -> list[Mention]:
    return [
        therapy
        for therapy in therapies
        if wording.before(therapy, "under way", _TO_THERAPY) or wording.after(therapy, "goes on", 1)
    ]
