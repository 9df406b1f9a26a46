"""Finding the indexed word that a misspelt long word stands for."""

from collections import defaultdict
from collections.abc import Mapping

from rapidfuzz import process
from rapidfuzz.distance import OSA

_LEAST_LETTERS = 7
# Opposites often differ only at the start ("microcytic", "macrocytic"), and slips seldom do.
_FIXED_LETTERS = 2


class Speller:
    def __init__(self, forms: Mapping[str, int]) -> None:
        """`forms` gives each indexed word's term, the likeliest word first."""
        self._terms = forms
        self._similar: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
        for form in forms:
            if len(form) >= _LEAST_LETTERS - 1 and form.isalpha():
                for length in range(len(form) - 1, len(form) + 2):
                    self._similar[form[:_FIXED_LETTERS], length].append(form)

    def term(self, form: str) -> int:
        """The term of a word that is one edit away, or -1."""
        if len(form) < _LEAST_LETTERS or not form.isalpha():
            return -1
        choices = self._similar.get((form[:_FIXED_LETTERS], len(form)), [])
        nearest = process.extractOne(form, choices, scorer=OSA.distance, score_cutoff=1)
        return self._terms[nearest[0]] if nearest else -1
