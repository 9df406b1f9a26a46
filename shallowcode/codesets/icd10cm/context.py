"""The words round a fact that the guidelines read."""

from shallowcode.codesets.icd10cm.tables import wording
from shallowcode.records import Fact, Span

_REACH = 120


def near(fact: Fact) -> Span:
    """A fact's sentence, or in a very long one the part round it."""
    return max(fact.sentence[0], fact.spans[0][0] - _REACH), min(fact.sentence[1], fact.spans[-1][1] + _REACH)


def says(text: str, fact: Fact, meaning: str) -> bool:
    """Whether a phrase of `kb/guidelines/wording.tsv` stands near a fact."""
    return wording(meaning).search(text, *near(fact)) is not None
