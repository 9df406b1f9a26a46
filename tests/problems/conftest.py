import pytest

from shallowcode import Note
from shallowcode.codesets.choice import selection_for
from shallowcode.facts.finder import FactFinder
from shallowcode.problems.proposals import case_of
from shallowcode.store.models import load_model, locate


@pytest.fixture(scope="session")
def model():
    return load_model(locate("icd10"))[0]


@pytest.fixture(scope="session")
def selection(model):
    return selection_for(model.selector, model.index)


@pytest.fixture(scope="session")
def read_cases(model):
    """Texts as the selector gets them."""
    finder = FactFinder(model.index, model.classifiers)

    def read(*texts):
        documents = [finder.encoder.read(text) for text in texts]
        found = zip(texts, documents, finder.find(documents), strict=True)
        return [case_of(Note("n", text), document, facts) for text, document, facts in found]

    return read
