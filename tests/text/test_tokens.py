import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab

from shallowcode.formats.marked import read_marked
from shallowcode.resources import DATA, kb_words
from shallowcode.text.document import Document
from shallowcode.text.names import content_words, tokenize
from shallowcode.text.words import CONTENT, analyse

PIECES = ["Pain", "knee", "Me\u0301nie\u0300re", "Sjögren's", "2.5", "non-tender", "🙂", "👩‍⚕️", "痛", "(", "."]


def written(text):
    return [text[token.start : token.end] for token in tokenize(text)]


@pytest.fixture(scope="module")
def spacy_tokenizer():
    """The same rules from the other side: spaCy is told where to cut, and TOKEN says what to keep."""
    after_prefix = "|".join(rf"(?<=\b{prefix})" for prefix in kb_words("prefixes.tsv"))
    kept = rf"(?<=\d)\.\d|(?i:{after_prefix})-[^\W\d_]{{3}}|(?<=[^\W_])['’][sS]\b"
    infix = re.compile(rf"(?!{kept})(?:[^\w\u0300-\u036f]|_)")
    return Tokenizer(
        Vocab(),
        prefix_search=re.compile(r"^[\W_]").search,
        suffix_search=re.compile(r"(?:[^\w\u0300-\u036f]|_)$").search,
        infix_finditer=infix.finditer,
    )


def test_parity_with_spacy(spacy_tokenizer):
    """Left out are the words with a decimal that touches a letter or another dot, which no cutting rule describes."""
    text = " ".join(note.text for note in read_marked(DATA / "kb/notes/hospital.txt"))
    text = " ".join(word for word in text.split() if not re.search(r"[A-Za-z.]\d+\.\d|\.\d+[A-Za-z]", word))
    text += " Me\u0301nie\u0300re’s (non-tender) 🙂, a_b"
    theirs = [(token.idx, token.text) for token in spacy_tokenizer(text)]
    assert len(theirs) > 10_000
    assert [(token.start, text[token.start : token.end]) for token in tokenize(text)] == theirs


@pytest.mark.parametrize(
    "marked", ["2.5|mg", "K|3.4|.", "non-displaced", "pre|-|op", "left|-|sided", "Crohn's", "T2DM|/|HTN", "🙂|gout"]
)
def test_cuts(marked):
    assert written(marked.replace("K|", "K ").replace("|", "")) == marked.split("|")


@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", "\r\n", "\t", "\u00a0"]))))
def test_offsets_slice_each_piece(pieces):
    wanted = [part for piece, _ in pieces for part in (piece if piece == "👩‍⚕️" else [piece])]
    assert written("".join(piece + gap for piece, gap in pieces)) == wanted


@given(st.text())
def test_tokens_hold_all_but_white_space_once(text):
    assert "".join(written(text)) == "".join(re.split(r"[\s\u200b\ufeff]", text))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("anaemic", "anemia"),
        ("diarrhoea", "diarrhea"),
        ("tumours", "tumor"),
        ("Crohn’s", "crohn"),
        ("non-displaced", "nondisplaced"),
        (unicodedata.normalize("NFD", "Ménière"), "Meniere"),
        ("Ménière", "MENIERE"),
    ],
)
def test_spellings_share_a_stem(one, other):
    assert analyse(one).stem == analyse(other).stem


@pytest.mark.parametrize(("one", "other"), [("tonsillitis", "tonsil"), ("non-displaced", "displaced")])
def test_different_things_do_not(one, other):
    assert analyse(one).stem != analyse(other).stem


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("pain in the knee without rash", "pain knee without rash"),
        ("hepatitis A", "hepatitis a"),
        ("with a cough", "with cough"),
        ("stage IV", "stage 4"),
        ("severe AS", "severe as"),
        ("NOTED AS BEFORE", "noted before"),
        ("1. Gout", "gout"),
    ],
)
def test_content_words(text, forms):
    assert [token.word.form for token in tokenize(text) if token.word.kind == CONTENT] == forms.split()


def test_short_forms_of_sides_and_links():
    assert [word.form for word in content_words("L hip fx w/o pain, 2 L oxygen")] == [
        *("left", "hip", "fracture", "without", "pain", "2", "l", "oxygen")
    ]


def test_a_description_holds_each_stem_once():
    assert [word.form for word in content_words("knee pain, knees")] == ["knee", "pain"]


class Known:
    def is_word(self, form):
        return form in ("osteoporosis", "left", "sided")

    def is_abbreviation(self, form):
        return form == "cap"


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("osteo-\nporosis", "osteoporosis"),
        ("OSTEO-\r\nPOROSIS", "osteoporosis"),
        ("pancrea\xad\ntitis", "pancreatitis"),
        ("pancrea\xadtitis", "pancreatitis"),
        ("in\ufb02ammation", "inflammation"),
        ("non-\ndisplaced", "nondisplaced"),
        ("nega-\ntive", "negative"),
        ("left-\nsided", "left - sided"),
        ("n/v/d", "nausea / vomiting / diarrhea"),
    ],
)
def test_a_note_s_words_are_mended(text, forms):
    document = Document(text, Known())
    assert " ".join(map(document.form, range(len(document.tokens.start)))) == forms
    assert document.span_of(0, len(document.tokens.start)) == (0, len(text))


def test_among_capitals_only_a_known_abbreviation_keeps_them():
    document = Document("TREATED FOR CAP AND GOUT", Known())
    assert [document.words[word].capitals for word in document.tokens.word] == [False, False, True, False, False]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("SEEN TODAY. MS. AMES IS WELL.", True),
        ("SHE HAS SEVERE MR. AMES AGREES.", False),
        ("HISTORY OF MS. SHE IS WELL.", False),
    ],
)
def test_among_capitals_a_title_is_no_disease(text, title):
    document = Document(text, Known())
    (word,) = (document.words[word] for word in document.tokens.word if document.words[word].form in ("mr", "ms"))
    assert (word.kind != CONTENT) == title
