"""The patient's age, sex and pregnancy, from columns or else from the note."""

import pytest

from shallowcode import Note
from shallowcode.problems.proposals import case_of
from shallowcode.text.document import Document


def patient(text, **columns):
    return case_of(Note("n", text, meta=columns), Document(text), []).patient


@pytest.mark.parametrize(
    ("text", "age", "sex"),
    [
        ("A 67-year-old right-handed man.", 67, "male"),
        ("She is 6 months old. Her ear hurts.", 0.5, "female"),
        ("41 y/o F with cough.", 41, "female"),
        ("Cough for 3 years.", None, None),
        ("He coughs.", None, None),
        ("He coughs, and she says that he wheezes.", None, None),
        ("Born to a 26-year-old woman.", None, None),
        ("Seen with her 5-year-old son. The patient is a 30-year-old woman.", 30, "female"),
        ("A 9-year-old. Man of the match.", 9, None),
    ],
)
def test_from_the_note(text, age, sex):
    assert patient(text) == (age, sex, None)


@pytest.mark.parametrize(
    ("columns", "wanted"),
    [
        ({"Gender": "F", "AGE": 30}, (30, "female", None)),
        ({"age": "3 months"}, (0.25, "male", None)),
        ({"age": ">89"}, (89, "male", None)),
        ({"DOB": "03/01/2016", "date": "2026-03-01T10:00"}, (10, "male", None)),
        ({"pregnant": True}, (67, "female", True)),
        ({"pregnant": "No"}, (67, "male", False)),
        ({"birth_date": "2016-03-01"}, (67, "male", None)),
        ({"birth_date": "2016-13-45", "date": "2026-03-01"}, (67, "male", None)),
        ({"age": 300, "sex": "U", "pregnant": "maybe"}, (67, "male", None)),
        ({"age": float("nan"), "sex": None}, (67, "male", None)),
    ],
)
def test_a_readable_column_overrules_the_note(columns, wanted):
    assert tuple(patient("A 67-year-old man.", **columns)) == pytest.approx(wanted, abs=0.01)
