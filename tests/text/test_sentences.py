import re

import pytest
import spacy

from shallowcode.formats.marked import read_marked
from shallowcode.resources import DATA
from shallowcode.text.document import Document


def split(text):
    return [text[start:end] for start, end in Document(text).sentence_spans]


def test_parity_with_spacy_on_prose():
    """spaCy takes the dot of "hepatitis C." or "pH." for an abbreviation's, so prose here ends in plain words."""
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    notes = read_marked(DATA / "kb/notes/long_visits.txt")
    lines = [line.strip() for note in notes for line in note.text.splitlines()]
    prose = [line for line in lines if re.match(r"[A-Z][a-z]+ ", line) and not re.search(r"[A-Z]\.|\b\w\.", line)]
    prose.append('Is it gout? She asked twice! He said "no." It was (so we think.) Really?! Yes.')
    theirs = [[sentence.text for sentence in doc.sents] for doc in nlp.pipe(prose)]
    assert sum(map(len, theirs)) > 2 * len(prose) > 100
    assert [split(line) for line in prose] == theirs


@pytest.mark.parametrize(
    "marked",
    [
        "Seen by Dr. Ames. |She is well.",
        "Urine grew E. coli. |Take it b.i.d. for a week.",
        "He has hepatitis C. |It is treated.",
        "Potassium is 3.4 today. |Why? |Unclear!",
        'She said "it hurts." |Then it stopped.',
        "No fever.|Cough is better.",
        "1. Gout\n|2. Asthma",
        "gout\n|asthma\n|anemia",
        "- pain in the\n|- asthma",
        "She has pain in the\nLeft knee.",
        "Fever,\r\nChills and cough.",
        "Known ulcerative\ncolitis.",
        "She came in today because of her long-standing atrial\nfibrillation",
        "She has pain in the\n\n|knee.",
        "Assessment\n|asthma, stable.",
        "Cough with\n|Plan: rest",
    ],
)
def test_boundaries(marked):
    assert split(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize("text", ["", " \r\n\t\n"])
def test_blank_text_has_none(text):
    assert split(text) == []
