"""The features of mentions that a list or a label splits."""

import numpy as np
import pytest

from shallowcode.facts.families import FAMILIES
from shallowcode.facts.match import match_features
from shallowcode.facts.overlap import overlap_features, overlaps_among
from shallowcode.facts.retrieval.batch import Encoder
from shallowcode.facts.retrieval.windows import ArrayRetriever
from shallowcode.facts.stages import find_candidates
from shallowcode.store.models import load_model


@pytest.fixture(scope="module")
def hip_pain(toy_model):
    """A text's candidates, and the row of its whole mention of hip pain."""
    index = load_model(toy_model)[0].index

    def find(text):
        candidates = find_candidates(Encoder(index).encode([text]), index, ArrayRetriever(index))
        (row,) = np.flatnonzero(
            (candidates.clusters.concept == index.terminology.find("P2")) & (candidates.missing_words == 0)
        )
        return candidates, row

    return find


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Pain in the knee and hip.", {"unmatched_words": 0, "unlisted_words": 0, "last_item_rest": 0}),
        ("Pain in the knee, hip and chest.", {"unmatched_words": 0, "links": 1, "items_crossed": 1}),
        ("Pain in the knee, hip.", {"unmatched_words": 1, "unlisted_words": 0}),
        ("Pain wakes him despite hip exercises.", {"listed": 0, "unlisted_words": 2, "last_item_rest": 3}),
        ("Hip: warm, stiff, pain.", {"label_words": 1, "gap_after_label": 0, "last_item_rest": 0}),
    ],
)
def test_other_items_of_a_list_are_no_gap(hip_pain, text, wanted):
    candidates, row = hip_pain(text)
    columns = match_features(candidates, FAMILIES).columns
    assert {name: columns[f"alignment.{name}"][row] for name in wanted} == wanted


def test_a_member_keeps_the_word_that_no_tighter_rival_holds(hip_pain):
    candidates, row = hip_pain("Hip and knee pain.")
    scores = np.where(candidates.missing_words == 0, 0.9, 0.0)
    rivals, match = overlaps_among(candidates, scores > 0), match_features(candidates, FAMILIES)
    rows, table = overlap_features(candidates, rivals, match, scores, FAMILIES)
    at = rows.tolist().index(row)
    assert table.columns["overlap.free_words"][at] == 1
    assert table.columns["overlap.shares_with_gap_held"][at] == pytest.approx(0.9)
