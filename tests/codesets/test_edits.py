"""Codes against the patient's age, sex and pregnancy. The texts are model-written."""

from dataclasses import replace

import pytest


@pytest.fixture
def settled(guidelines, marked_case):
    def settle(marked, **columns):
        case = marked_case(marked, **columns)
        return guidelines.settle(case, [replace(proposal, score=0.95) for proposal in guidelines.propose(case)], 0.5)

    return settle


def edits(proposal):
    return [flag.message for flag in proposal.flags if flag.kind == "edit"]


@pytest.mark.parametrize(
    ("marked", "columns", "whom"),
    [
        ("A 50-year-old man with an [ovarian cyst|N83.209].", {}, "female"),
        ("[Prostatitis|N41.9].", {"sex": "F"}, "male"),
        ("[Male infertility|N46.9].", {"sex": "F"}, "male"),
        ("A 35-year-old with [neonatal jaundice|P59.9].", {}, "infants"),
        ("[BPH|N40.0].", {"age": 6}, "adults"),
        ("[Preeclampsia|O14.90].", {"age": 80}, "childbearing"),
        ("[Prenatal care|Z34.90].", {"pregnant": "no"}, "pregnant"),
    ],
)
def test_a_code_that_does_not_fit_is_flagged_and_is_not_sure(settled, marked, columns, whom):
    (proposal,) = settled(marked, **columns)
    (message,) = edits(proposal)
    assert f" {whom}" in message
    assert proposal.score == 0.5


@pytest.mark.parametrize(
    ("marked", "columns", "wanted"),
    [
        ("[Ovarian cyst|N83.209].", {}, "N83.209"),
        ("A 50-year-old man with an [ovarian cyst|N83.209].", {"sex": "female"}, "N83.209"),
        ("A 6-year-old with [bronchopulmonary dysplasia|P27.1].", {}, "P27.1"),
        ("A 70-year-old man with [breast cancer|C50.919].", {}, "C50.929"),
        ("[Annual physical|Z00.00] for an 8-year-old.", {}, "Z00.129"),
        ("[Failure to thrive|R62.51].", {"age": 88}, "R62.7"),
        ("[Jaundice|R17].", {"birth_date": "2026-01-01", "date": "2026-01-05"}, "P59.9"),
        ("[Jaundice|R17].", {"age": 0}, "R17"),
        ("Newborn with [jaundice|R17].", {"age": 30}, "R17"),
        ("[Asthma|J45.909].", {"pregnant": "yes"}, "O99.519 J45.909"),
        ("She is 20 weeks pregnant. [Asthma|J45.909].", {"pregnant": "no"}, "J45.909"),
        ("[Obesity|E66.9], BMI 31.", {"age": 12}, "E66.9"),
    ],
)
def test_codes_follow_the_patient(settled, marked, columns, wanted):
    proposals = settled(marked, **columns)
    assert {proposal.code: edits(proposal) for proposal in proposals} == {code: [] for code in wanted.split()}


def test_a_code_that_may_not_stand_first_is_flagged_only_if_it_must(settled):
    (alone,) = settled("[On warfarin|Z79.01].")
    assert "stand first" in edits(alone)[0]
    assert [edits(proposal) for proposal in settled("[Afib|I48.91], [on warfarin|Z79.01].")] == [[], []]
