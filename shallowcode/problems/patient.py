"""What a note says of the patient."""

from functools import cache

import numpy as np

from shallowcode.text.document import Document
from shallowcode.text.phrases import Phrases

_YEARS = {"year": 1, "yr": 1, "month": 1 / 12, "week": 1 / 52, "day": 1 / 365}
_AGES = [(f"{unit}{joint}old", years) for unit, years in _YEARS.items() for joint in ("-", " ")]
_AGES += [("yo", 1), ("y/o", 1), ("y.o.", 1)]
_OLDEST = 120


@cache
def _phrases() -> Phrases:
    return Phrases([phrase for phrase, _ in _AGES])


def age_of(document: Document) -> float:
    """In years, by the first age that the note gives; NaN if it gives none."""
    number, matches = document.tokens.number, document.find(_phrases())
    for first, phrase in zip(matches.first.tolist(), matches.phrase.tolist(), strict=True):
        if 0 <= (value := int(number[max(0, first - 2) : first].max(initial=-1))) <= _OLDEST:
            return value * _AGES[phrase][1]
    return np.nan
