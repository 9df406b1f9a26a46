import math
import re
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shallowcode.facts.alignment.clusters import _count_better, cluster
from shallowcode.facts.alignment.occurrences import _nearest
from shallowcode.facts.alignment.scoring import alignment_score, words_of
from shallowcode.facts.retrieval.batch import Encoder
from shallowcode.facts.retrieval.catalogue import build_catalogue
from shallowcode.facts.retrieval.inclusion import retrieve
from shallowcode.facts.retrieval.index import Index
from shallowcode.facts.retrieval.recipe import Recipe
from shallowcode.facts.retrieval.windows import ArrayRetriever
from shallowcode.terminology.concepts import Concept, Terminology

NAMES = {
    "knee": ("knee pain",),
    "hip": ("hip pain",),
    "af": ("atrial fibrillation", "afib"),
    "wilson": ("Wilson disease",),
    "delirium": ("state of encephalopathy", "encephalopathy condition", "delirious state", "delirium"),
    "tonsil": ("tonsil abscess",),
}
words = st.sampled_from(["knee", "pain", "afib", "state"])
joints = st.sampled_from([" ", " of ", ", ", " and ", " ("])
positions = st.sets(st.integers(0, 61), min_size=1, max_size=5)


def mask(chosen):
    return sum(1 << position for position in chosen)


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    concepts = [Concept(code=code, system="toy", name=names[0], descriptions=names) for code, names in NAMES.items()]
    terminology, recipe = Terminology(concepts, {"toy": "1"}), Recipe(sources=("toy",))
    return Index.of(build_catalogue(terminology, [], recipe, tmp_path_factory.mktemp("lucene")))


def clustered(index, text):
    batch = Encoder(index).encode([text])
    return batch, cluster(batch, retrieve(batch.content, index, ArrayRetriever(index)), index)[0]


@pytest.mark.parametrize(
    ("code", "text", "wanted"),
    [
        ("hip", "Pain in the knee and hip.", ["Pain in the knee and hip"]),
        ("knee", "Knee pain today but no pain in the sore knee.", ["Knee pain", "pain in the sore knee"]),
        ("knee", "Knee pain. Hip pain. Pain of knee.", ["Knee pain", "Pain of knee"]),
        ("af", "Atrial fibrillation (afib).", ["Atrial fibrillation", "afib"]),
        ("wilson", "Wilson disease (WD).", ["Wilson disease", "WD"]),
        ("delirium", "An encephalopathy state, later a delirious state.", ["encephalopathy state", "delirious state"]),
        ("tonsil", "A tonsillar abscess.", ["tonsillar abscess"]),
        ("tonsil", "An abscess, neck, jaw, gum and tonsillar.", ["abscess, neck, jaw, gum and tonsillar"]),
        (
            "tonsil",
            "Tonsillar area: red, warm, with a large abscess.",
            ["Tonsillar area: red, warm, with a large abscess"],
        ),
        ("hip", "Hip: red, warm, stiff, some pain.", ["Hip: red, warm, stiff, some pain"]),
    ],
)
def test_each_occurrence_is_one_cluster(index, code, text, wanted):
    batch, clusters = clustered(index, text)
    found = clusters.take(clusters.concept == list(NAMES).index(code))
    spans = sorted(zip(batch.tokens.start[found.first], batch.tokens.end[found.last], strict=True))
    assert [text[start:end] for start, end in spans] == wanted


def test_equations_3_and_4(index):
    _, clusters = clustered(index, "Atrial rapid fibrillation.")
    idf = math.log((len(index.texts) + 1) / 1.5)
    assert clusters.score.tolist() == pytest.approx([2 / 3 * 2 * math.log1p(idf)])


def plain_score(chosen, before, idf):
    """By word, `before` holds the text since the last one."""
    skipped, kept = 0, 1
    for left, right in pairwise(chosen):
        between, gap = before[left + 1 : right + 1], right - left - 1
        links = [bool(re.search(",|and", joint)) for joint in between]
        crossed = len(re.findall(r"[,(]", "".join(between)))
        listed = (links[0] or links[-1]) and 0 < gap <= 2 * sum(links)
        skipped += 0.2 * gap if listed else gap
        kept *= 0.7 if listed and crossed else 0.4**crossed
    return len(chosen) / (len(chosen) + skipped) * sum(math.log1p(idf[at]) for at in chosen) * kept


@given(st.lists(st.tuples(joints, words), min_size=3, max_size=8))
def test_the_score_in_plain_python(index, pieces):
    batch, idf = Encoder(index).encode(["hip pain", "".join(map("".join, pieces))]), index.statistics.idf
    before, own_idf = [joint for joint, _ in pieces], [idf[index.forms[word]] for _, word in pieces]
    every = [chosen for size in (1, 2, 3) for chosen in combinations(range(len(pieces)), size)]
    found = [alignment_score(mask(chosen), 2, words_of(batch, idf)) for chosen in every]
    assert found == pytest.approx([plain_score(chosen, before, own_idf) for chosen in every], rel=1e-5)


@given(positions, positions)
def test_the_nearest_stand_in(choices, aligned):
    near = sorted((max(min(aligned) - at, at - max(aligned), 0), at) for at in choices)
    assert _nearest(mask(choices), mask(aligned)) == mask(at for distance, at in near[:1] if distance <= 2)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 7), st.sampled_from([1.0, 2.0, 3.0])), min_size=1))
def test_counting_the_clusters_that_outdo_one(rows):
    rows.sort(key=lambda row: row[0])
    wanted = [sum(p == passage and bits & m == bits and s > score for p, m, s in rows) for passage, bits, score in rows]
    passage, masks, scores = map(np.array, zip(*rows, strict=True))
    better = np.zeros(len(rows), np.int64)
    _count_better(np.searchsorted(passage, np.arange(4)), masks, scores, np.ones(len(rows), bool), better)
    assert better.tolist() == wanted
