"""Fitting a ranker and an order of codes to a habit that no rule knows."""

import random

import numpy as np
import pytest

from shallowcode.codesets.choice import selection_for
from shallowcode.problems.ranker import evidence_of
from shallowcode.problems.selector import Selector
from shallowcode.training.reports import Billed, LabelledCase
from shallowcode.training.selector import fit_selector

OTHERS = {"Hyperlipidemia": "E78.5", "Hypothyroidism": "E03.9", "Psoriasis": "L40.9", "Constipation": "K59.00"}
COURSES = {"paroxysmal": "I48.0", "permanent": "I48.21", "long known": "I48.91"}


def text_of(other, course, filler):
    return f"Assessment:\n{other}.\nAtrial fibrillation. {filler}. It is {course}."


@pytest.fixture(scope="module")
def fitted(model, read_cases):
    chance = random.Random(0)
    rows = [(chance.choice(list(OTHERS)), chance.choice(list(COURSES)), f"Rate {50 + at}") for at in range(240)]
    examples = []
    for at, (case, (other, course, _)) in enumerate(zip(read_cases(*(text_of(*r) for r in rows)), rows, strict=True)):
        first, second = (frozenset([("icd10cm", code)]) for code in (COURSES[course], OTHERS[other]))
        examples.append(LabelledCase(case, (Billed(first, first=True), Billed(second)), fold=at % 5))
    return selection_for(fit_selector(Selector(guidelines=True), model.index, examples, [], 0).selector, model.index)


@pytest.mark.parametrize("course", COURSES)
def test_the_code_follows_a_later_sentence_and_stands_first(fitted, read_cases, course):
    (proposals,) = fitted.select(read_cases(text_of("Psoriasis", course, "The pulse is uneven")))
    given = [proposal for proposal in proposals if proposal.score >= fitted.selector.threshold]
    assert [proposal.code for proposal in sorted(given, key=lambda p: -p.precedence)] == [COURSES[course], "L40.9"]


def test_the_words_that_changed_a_code_are_its_evidence(fitted, read_cases):
    (proposals,) = fitted.select(read_cases(text_of("Psoriasis", "paroxysmal", "The pulse is uneven")))
    changed = next(proposal for proposal in proposals if proposal.code == "I48.0")
    assert [evidence.text for evidence in changed.words] == ["paroxysmal"]
    assert ("I48.91",) in [flag.codes for flag in changed.flags if flag.kind == "specificity"]


def test_a_titles_empty_words_are_no_evidence(read_cases):
    text = "Present illness: a 70-year-old with a stubborn cough"
    (case,) = read_cases(text)
    words = [(text.index(word), text.index(word) + len(word)) for word in ("illness", "old", "with", "stubborn")]
    tokens = np.array([case.document.tokens_in(span)[0] for span in words])
    assert [evidence.text for evidence in evidence_of(case, [], tokens)] == ["stubborn"]


def test_a_few_notes_teach_no_ranker(model, read_cases):
    cases = read_cases(*(text_of("Psoriasis", "paroxysmal", f"Rate {at}") for at in range(12)))
    examples = [LabelledCase(case, (Billed(frozenset([("icd10cm", "I48.0")])),), at) for at, case in enumerate(cases)]
    assert fit_selector(Selector(guidelines=True), model.index, examples, [], 0).selector.ranker is None
