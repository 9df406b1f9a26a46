"""From a note's word to the indexed terms that it is, or may stand in for."""

from collections import defaultdict
from functools import cache

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from shallowcode.arrays import stable_hash
from shallowcode.resources import kb_rows
from shallowcode.retrieval.index import Index
from shallowcode.text.words import DENIALS, analyse

STAND_INS = 6

_LEAST_LETTERS = 7
# Opposites often differ only at the start ("microcytic", "macrocytic"), and slips seldom do.
_FIXED_LETTERS = 2
_ROOT_LETTERS = 4
_DERIVED_WORTH = 0.8
_EQUIVALENT_WORTH = 0.97
_BROADER_WORTH = 0.85
_LEAST_SYNONYM_SHARE = 0.1


class Vocabulary:
    def __init__(self, index: Index) -> None:
        self._index = index
        frequency = np.diff(index.postings.starts).tolist()
        commonest = sorted((term for term, count in enumerate(frequency) if count), key=lambda term: -frequency[term])
        self.terms = {index.stems[term]: term for term in commonest}
        self._by_root: defaultdict[str, list[str]] = defaultdict(list)
        for stem in self.terms:
            self._by_root[stem[:_ROOT_LETTERS]].append(stem)

        in_use = np.zeros(len(index.texts), bool)
        in_use[index.postings.descriptions] = True
        used = set(np.unique(index.descriptions.form[np.repeat(in_use, np.diff(index.descriptions.starts))]).tolist())
        self._by_start: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
        for form in sorted(index.forms, key=lambda form: (-frequency[index.forms[form]], form)):
            if form.isalpha() and stable_hash(form) in used:
                for length in range(len(form) - 1, len(form) + 2):
                    self._by_start[form[:_FIXED_LETTERS], length].append(form)

        statistics = index.statistics
        self._concepts = np.bincount(statistics.usage_keys[statistics.usage > 0] % len(frequency))

    def corrected(self, form: str) -> int:
        """The term of the commonest indexed word that is one edit away from a long word, or -1."""
        if len(form) < _LEAST_LETTERS or not form.isalpha():
            return -1
        choices = self._by_start.get((form[:_FIXED_LETTERS], len(form)), [])
        nearest = process.extractOne(form, choices, scorer=OSA.distance, score_cutoff=1)
        return self._index.forms[nearest[0]] if nearest else -1

    def stand_ins(self, stem: str) -> list[tuple[int, float]]:
        """The terms that share a stem's root or are its mined synonyms, best first, with their worth below 1."""
        relatives = self._by_root.get(stem[:_ROOT_LETTERS], []) if stem.isalpha() else []
        worth = {self.terms[other]: _DERIVED_WORTH for other in relatives if _is_derived(stem, other)}
        if (term := self.terms.get(stem)) is not None:
            statistics, size = self._index.statistics, len(self._index.stems)
            own = slice(*np.searchsorted(statistics.synonym_keys, [term * size, (term + 1) * size]))
            for key, support in zip(
                statistics.synonym_keys[own].tolist(), statistics.synonym_support[own].tolist(), strict=True
            ):
                if (share := support / (self._concepts[term] + 2)) >= _LEAST_SYNONYM_SHARE:
                    worth[key % size] = max(worth.get(key % size, 0), min(0.9, 0.4 + share))
        if self._index.recipe.lexicon:
            for other, share in _equivalents().get(stem, {}).items():
                if other in self.terms:
                    worth[self.terms[other]] = max(worth.get(self.terms[other], 0), share)
        for opposite in DENIALS if stem == "with" else ("with",) if stem in DENIALS else ():
            worth.pop(self.terms.get(opposite, -1), None)
        return sorted(worth.items(), key=lambda pair: -pair[1])[:STAND_INS]


@cache
def _equivalents() -> dict[str, dict[str, float]]:
    """By stem, the stems that `kb/equivalents.tsv` lets it stand in for, with their worth."""
    found: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for row in kb_rows("equivalents.tsv"):
        stems = [analyse(word).stem for word in row]
        if row[1] == ">":
            found[stems[0]] = dict.fromkeys(stems[2:], _BROADER_WORTH) | found[stems[0]]
        else:
            for stem in stems:
                found[stem] |= {other: _EQUIVALENT_WORTH for other in stems if other != stem}
    return found


def _is_derived(stem: str, other: str) -> bool:
    """Whether two stems differ only in a short ending, as "tonsil" and "tonsillar" do."""
    shorter, longer = sorted((len(stem), len(other)))
    if longer - shorter > 4 or stem == other:
        return False
    shared = Prefix.similarity(stem, other)
    return shared >= max(_ROOT_LETTERS, longer - 4, shorter - (shared >= 5) - (shared >= 7))
