from types import SimpleNamespace

import numpy as np
import pytest

from shallowcode.facts.overlap import overlaps_among
from shallowcode.facts.rejection import survivors
from shallowcode.terminology.concepts import Concept, Terminology
from shallowcode.terminology.hierarchy import hierarchy_of

PARENTS = {"pain": (), "limb": ("pain",), "knee": ("limb",), "hip": ("limb",), "gout": ()}
CONCEPTS = [Concept(code=code, system="toy", name=code, parents=parents) for code, parents in PARENTS.items()]


def left(clusters, passages=(0, 0), procedure=(False, False)):
    """Each cluster is a code, its words as bits, and its score."""
    codes, masks, scores = zip(*clusters, strict=True)
    concepts = np.array([list(PARENTS).index(code) for code in codes])
    candidates = SimpleNamespace(
        clusters=SimpleNamespace(passage=np.array(passages), mask=np.array(masks), concept=concepts),
        procedure=np.array(procedure),
        index=SimpleNamespace(hierarchy=hierarchy_of(Terminology(CONCEPTS, {"toy": "1"}))),
    )
    scores = np.array(scores)
    return " ".join(np.array(codes)[survivors(overlaps_among(candidates, scores > 0), scores, scores >= 0.5)])


CASES = {
    "subsumed": ([("gout", 0b010, 0.6), ("knee", 0b011, 0.9)], "knee"),
    "subsumed but surer": ([("gout", 0b010, 0.9), ("knee", 0b011, 0.6)], "gout knee"),
    "subsumed and as sure": ([("gout", 0b010, 0.9), ("knee", 0b011, 0.9)], "gout knee"),
    "subsumed by no fact": ([("gout", 0b010, 0.6), ("knee", 0b011, 0.4)], "gout"),
    "in the other's gap": ([("gout", 0b010, 0.6), ("knee", 0b101, 0.9)], "gout knee"),
    "the same words": ([("gout", 0b011, 0.6), ("knee", 0b011, 0.9)], "gout knee"),
    "siblings that share a word": ([("hip", 0b101, 0.6), ("knee", 0b011, 0.9)], "hip knee"),
    "parent": ([("limb", 0b011, 0.6), ("knee", 0b011, 0.9)], "knee"),
    "grandparent": ([("knee", 0b011, 0.9), ("pain", 0b110, 0.6)], "knee"),
    "ancestor but surer": ([("pain", 0b110, 0.9), ("knee", 0b011, 0.6)], "pain knee"),
    "ancestor elsewhere": ([("pain", 0b100, 0.6), ("knee", 0b011, 0.9)], "pain knee"),
}


@pytest.mark.parametrize(("clusters", "wanted"), CASES.values(), ids=CASES)
def test_rules(clusters, wanted):
    assert left(clusters) == wanted


def test_clusters_of_different_passages_are_no_rivals():
    assert left([("pain", 0b01, 0.6), ("knee", 0b11, 0.9)], passages=(0, 1)) == "pain knee"


def test_a_procedure_and_a_disorder_are_no_rivals():
    assert left([("pain", 0b01, 0.6), ("knee", 0b11, 0.9)], procedure=(False, True)) == "pain knee"
