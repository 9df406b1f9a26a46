import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from shallowcode.facts.retrieval.hits import insert, no_hits
from shallowcode.facts.retrieval.signatures import signature, signatures_of, suspected_terms, suspects_among
from shallowcode.learn.arrays import offsets

terms = st.lists(st.integers(0, 40), min_size=1, max_size=3, unique=True)


@given(st.dictionaries(st.integers(0, 20), st.sampled_from([1.0, 2.0, 3.0])), st.integers(1, 5))
def test_inserting_keeps_the_best_in_order(scores, limit):
    best, count = no_hits(limit), 0
    for description, score in scores.items():
        count = insert(np.float32(score), description, best, count)
    assert best.description[:count].tolist() == sorted(scores, key=lambda hit: (-scores[hit], hit))[:limit]


@given(st.lists(terms, min_size=1, max_size=8), terms)
def test_a_signature_never_hides_a_term(descriptions, query):
    signatures = signatures_of(offsets(map(len, descriptions)), np.concatenate(descriptions))
    suspects = suspects_among(signatures, signature(query[0]), signature(query[-1]))
    for at, held in enumerate(descriptions):
        suspected = suspected_terms(signatures[at], np.array(query))
        assert all(suspected >> place & 1 for place, term in enumerate(query) if term in held)
        assert suspects >> at & 1 == bool(suspected & (1 | 1 << len(query) - 1))


def test_a_signature_tells_most_terms_that_it_lacks():
    (five_terms,) = signatures_of(np.array([0, 5]), np.arange(5))
    assert sum(suspected_terms(five_terms, np.array([term])) for term in range(5, 1005)) < 50
