import pytest

from shallowcode.facts.retrieval.batch import Encoder
from shallowcode.facts.retrieval.inclusion import retrieve
from shallowcode.facts.retrieval.index import Index
from shallowcode.facts.retrieval.vocabulary import Vocabulary
from shallowcode.facts.retrieval.windows import ArrayRetriever


@pytest.fixture(scope="module")
def small(catalogue_of):
    names = [["pneumonia"], ["asthma"], ["microcytosis"], ["tonsil"], ["lung cancer", "pulmonary cancer"]]
    return Index.of(catalogue_of(names))


@pytest.mark.parametrize(
    ("word", "wanted"),
    [
        ("pneumnia", ["pneumonia"]),
        ("pnuemonia", ["pneumonia"]),
        ("pneummonia", ["pneumonia"]),
        ("pneumenia", ["pneumonia"]),
        ("tonsillar", ["tonsil"]),
        ("pnuemnia", []),  # Two edits
        ("astmha", []),  # Too short
        ("macrocytosis", []),  # An opposite
    ],
)
def test_a_misspelt_or_derived_word_finds_its_description(small, word, wanted):
    found = retrieve(Encoder(small).encode([word]).content, small, ArrayRetriever(small))
    assert [small.texts[description] for description in found.description] == wanted


def test_words_that_replace_each_other_within_a_concept_are_stand_ins(small):
    ((term, worth),) = Vocabulary(small).stand_ins("lung")
    assert term == small.forms["pulmonary"]
    assert 0 < worth < 1
