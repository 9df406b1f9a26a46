"""The screen before the match classifier, with the default model. The text is model-written."""

from dataclasses import replace

import numpy as np
import pytest

from shallowcode.facts.retrieval.batch import Encoder
from shallowcode.facts.retrieval.windows import ArrayRetriever
from shallowcode.facts.stages import FLOOR, find_candidates
from shallowcode.learn.refinement import Refinement
from shallowcode.store.models import load_model, locate

TEXT = """The patient is an elderly woman with pain in the left hip and a chronic cough. Her right eye is red.
The abdomen is soft, and the heart has a regular rate. She was placed on the table, and the skin was closed.
Assessment: tonsillar abscess, renal stone, and an ulcer of the heel."""


@pytest.fixture(scope="module")
def model():
    return load_model(locate("icd10"))[0]


@pytest.fixture(scope="module")
def candidates(model):
    return find_candidates(Encoder(model.index).encode([TEXT]), model.index, ArrayRetriever(model.index))


def match_scores(model, candidates):
    places = zip(*(column.tolist() for column in candidates.clusters[:4]), strict=True)
    return dict(zip(places, model.classifiers.judge(candidates).scores.match.tolist(), strict=True))


def test_it_drops_many_clusters_and_only_weak_ones_that_lack_a_word(model, candidates):
    every, kept = match_scores(model, candidates), match_scores(model, model.classifiers.screened(candidates))
    dropped = np.array([place not in kept for place in every])
    assert dropped.mean() > 0.3
    assert candidates.missing_words[dropped].min() > 0
    assert max(score for place, score in every.items() if place not in kept) < FLOOR
    assert kept == {place: every[place] for place in kept}


def test_a_refinement_that_may_rescue_a_cluster_gets_them_all(model, candidates):
    refined = replace(model.classifiers, refinements=(Refinement(classifier=model.classifiers.match),))
    assert len(refined.screened(candidates)) == len(candidates)


def test_faint_clusters_stay_in_an_index_without_everyday_names(model, candidates):
    plain = replace(candidates, index=replace(model.index, recipe=replace(model.index.recipe, lexicon=False)))
    assert len(model.classifiers.screened(candidates)) < len(model.classifiers.screened(plain)) < len(candidates)
