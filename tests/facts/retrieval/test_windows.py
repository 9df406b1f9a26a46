import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import shallowcode
from shallowcode.facts.retrieval.batch import Encoder
from shallowcode.facts.retrieval.windows import ArrayRetriever, LuceneRetriever, list_queries, window_queries

queries = st.lists(st.integers(0, 29), max_size=3, unique=True)
limits = st.sampled_from([1, 3, 10, 50, 1000])


def search(retriever, terms, limit):
    hits = retriever.search(np.array([[-1] * (3 - len(terms)) + terms]), limit)
    return [hit for hit in zip(hits.description[0].tolist(), hits.score[0].tolist(), strict=True) if hit[0] >= 0]


def plain_bm25(index, terms):
    """Every description that holds a term, best first."""
    texts, wanted = [set(text.split()) for text in index.texts], {index.stems[term] for term in terms}
    mean = sum(map(len, texts)) / len(texts)
    idf = {word: math.log((len(texts) + 1) / (sum(word in text for text in texts) + 0.5)) for word in wanted}
    scores = {
        at: sum(idf[word] for word in wanted & text) / (1 + 1.2 * (0.25 + 0.75 * len(text) / mean))
        for at, text in enumerate(texts)
        if wanted & text
    }
    return sorted(scores.items(), key=lambda hit: (-round(hit[1], 9), hit[0]))


@pytest.fixture(scope="module")
def lucene(index):
    return LuceneRetriever(index)


@given(queries, limits)
def test_the_kernel_is_plain_bm25(index, terms, limit):
    wanted = [(at, pytest.approx(score, rel=1e-5)) for at, score in plain_bm25(index, terms)[:limit]]
    assert search(ArrayRetriever(index), terms, limit) == wanted


@given(queries, limits)
def test_the_kernel_gives_lucenes_hits_and_scores(index, lucene, terms, limit):
    assert search(ArrayRetriever(index), terms, limit) == search(lucene, terms, limit)


def test_both_retrievers_give_the_same_facts(toy_model, make_notes):
    notes = make_notes(10, seed=1)
    found = list(shallowcode.load(toy_model).pipe(notes))
    assert all(note.facts for note in found)
    assert list(shallowcode.load(toy_model, retriever="lucene").pipe(notes)) == found


def test_both_retrievers_agree_with_the_default_model(coder):
    text = "Sprain of the right wrist and thumb. Diabetes with neuropathy, CKD 4.\nDenies dyspnea. Osteoporsis."
    found = coder.code(text)
    assert len(found.facts) > 3
    assert shallowcode.load(retriever="lucene").code(text) == found


def asked(kind, index, text):
    found = kind(Encoder(index).encode([text]).content)
    rows = [" ".join(sorted(index.stems[term] for term in row if term >= 0)) for row in found.terms[found.query]]
    return [rows[start:end] for start, end in zip(found.starts, found.starts[1:], strict=False)]


def test_windows_slide_over_content_words_within_a_passage(index):
    assert asked(window_queries, index, "w1 of w2, w3 w4. w5 w6. w7 w7 zz.") == [
        ["w1 w2 w3", "w2 w3 w4"],
        ["w5 w6"],
        ["w7"],
    ]


def test_a_lists_item_is_searched_with_the_words_it_shares(index):
    before, after, none = asked(list_queries, index, "w1 w2 w3, w4 and w5. w6 and w7 w8 w9. w1 w2 w3.")
    assert "w1 w2 w5" in before
    assert "w6 w8 w9" in after
    assert none == []


def test_each_later_word_is_searched_with_a_label_of_one_word(index):
    (found,) = asked(list_queries, index, "W1: w2 w3 w4 w5.")
    assert found == ["w1 w4", "w1 w5"]
