import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from shallowcode.facts.retrieval.hits import insert, no_hits
from shallowcode.facts.retrieval.lucene import Postings
from shallowcode.facts.retrieval.signatures import signature, signatures_of, suspects_among
from shallowcode.learn.arrays import offsets

terms = st.lists(st.integers(0, 40), min_size=1, max_size=3, unique=True)


@given(st.dictionaries(st.integers(0, 20), st.sampled_from([1.0, 2.0, 3.0])), st.integers(1, 5))
def test_inserting_keeps_the_best_in_order(scores, limit):
    best, count = no_hits(limit), 0
    for description, score in scores.items():
        count = insert(np.float32(score), description, best, count)
    assert best.description[:count].tolist() == sorted(scores, key=lambda hit: (-scores[hit], hit))[:limit]


def signatures_by_term(held, idf):
    """Of the one description, which holds these terms."""
    postings = Postings(offsets(term in held for term in range(len(idf))), np.zeros(len(held), np.int32))
    found = signatures_of(postings, offsets([len(held)]), np.array(held, np.int32), np.array(idf, np.float32))
    return dict(zip(sorted(held), found[:, None], strict=True))


@given(terms, st.lists(st.integers(1, 3), min_size=41, max_size=41))
def test_a_signature_never_hides_a_term_that_is_no_rarer(held, idf):
    for term, signed in signatures_by_term(held, idf).items():
        for other in held:
            if other != term and idf[other] <= idf[term]:
                assert suspects_among(signed, signature(other), signature(41))
                assert suspects_among(signed, signature(41), signature(other))


def test_a_signature_tells_most_terms_that_it_lacks():
    signed = signatures_by_term(range(6), [1] * 6)[0]
    assert sum(suspects_among(signed, signature(term), signature(term)) for term in range(6, 1006)) < 30
