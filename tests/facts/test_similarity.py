from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shallowcode.facts.families import FAMILIES
from shallowcode.facts.letters import compare, letters_of
from shallowcode.facts.retrieval.batch import Encoder
from shallowcode.facts.retrieval.windows import ArrayRetriever
from shallowcode.facts.similarity import similarity_features
from shallowcode.facts.stages import find_candidates
from shallowcode.store.models import load_model

stems = st.text("abcé", min_size=1, max_size=24)


def plain_trigrams(term, word):
    trigrams, others = ([f" {stem[:20]} "[at : at + 3] for at in range(len(stem[:20]))] for stem in (term, word))
    return sum(trigram in others for trigram in trigrams) / len(trigrams)


@cache
def distance(a, b):
    if not a or not b:
        return len(a + b)
    return min(distance(a[1:], b) + 1, distance(a, b[1:]) + 1, distance(a[1:], b[1:]) + (a[0] != b[0]))


def plain_edits(term, word):
    return 1 - distance(term, word) / max(len(term), len(word))


@given(st.lists(stems, min_size=1, max_size=3), st.lists(stems, min_size=1, max_size=3))
def test_likeness_in_plain_python(terms, words):
    first, second = np.divmod(np.arange(len(terms) * len(words)), len(words))
    trigram, edit = compare(letters_of(terms), first, letters_of(words), second)
    assert trigram.tolist() == pytest.approx([plain_trigrams(term, word) for term in terms for word in words])
    assert edit.tolist() == pytest.approx([plain_edits(term, word) for term in terms for word in words], abs=1e-6)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("chronic heart failure", {"unigram.count": 3, "bigram.share": 1, "unigram.same_form": 1}),
        ("heart failure, chronic", {"unigram.share": 1, "bigram.share": 1 / 2, "bigram.unordered_share": 1 / 2}),
        ("failure of the heart, chronic", {"bigram.share": 0, "bigram.unordered_share": 1}),
        ("chronically heart failure", {"unigram.share": 1, "unigram.same_form": 2 / 3}),
        ("chronic heart failed", {"unigram.share": 2 / 3, "edit.count": 2 + 4 / 6, "trigram.count": 2 + 3 / 6}),
    ],
)
def test_features_of_chronic_heart_failure(toy_model, text, wanted):
    index = load_model(toy_model)[0].index
    candidates = find_candidates(Encoder(index).encode([text]), index, ArrayRetriever(index))
    (row,) = np.flatnonzero(candidates.clusters.concept == index.terminology.find("H3"))
    columns = similarity_features(candidates, FAMILIES).columns
    assert {name: columns[name][row] for name in wanted} == pytest.approx(wanted)
