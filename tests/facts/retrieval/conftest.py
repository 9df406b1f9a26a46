import random

import pytest

from shallowcode.facts.retrieval.catalogue import build_catalogue
from shallowcode.facts.retrieval.index import Index
from shallowcode.facts.retrieval.recipe import Recipe
from shallowcode.terminology.concepts import Concept, Terminology


@pytest.fixture(scope="session")
def words():
    return [f"w{number}" for number in range(30)]


@pytest.fixture(scope="session")
def catalogue_of(tmp_path_factory):
    def build(names, mentions=()):
        """`names` holds each concept's descriptions."""
        concepts = [
            Concept(code=f"C{at}", system="toy", name=texts[0], descriptions=tuple(texts))
            for at, texts in enumerate(names)
        ]
        terminology, recipe = Terminology(concepts, {"toy": "1"}), Recipe(sources=("toy",))
        return build_catalogue(terminology, mentions, recipe, tmp_path_factory.mktemp("lucene"))

    return build


@pytest.fixture(scope="session")
def index(catalogue_of, words):
    """Random descriptions from few words, some far commoner than others, so that scores often tie."""
    chance, weights = random.Random(0), [1 / (rank + 2) for rank in range(len(words))]
    names = [
        [" ".join(chance.choices(words, weights, k=chance.randint(1, 6))) for _ in range(chance.randint(1, 6))]
        for _ in range(200)
    ]
    return Index.of(catalogue_of(names))
