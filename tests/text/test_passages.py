import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from shallowcode.text.passages import passages
from shallowcode.text.tokens import TOKEN
from shallowcode.text.words import CONTENT, analyse

WORDS = ["knee", "Pain", "the", "Me\u0301nie\u0300re", "Sjögren", "🙂", "cough,", "gout.", "Plan:", "word " * 50]
GAPS = [" ", " ", "\n", "\r\n", "\r\n\r\n", "\t"]
notes = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(GAPS)).map("".join), max_size=30).map("".join)


def content(passage):
    return [token for token in passage.tokens if token.word.kind == CONTENT]


def section_of(word, text):
    (passage,) = (p for p in passages(text) if p.sentence[0] <= text.index(word) < p.sentence[1])
    return passage.section


@given(notes)
def test_each_content_word_is_owned_once(text):
    owned = [(t.start, t.end) for p in passages(text) for t in content(p) if p.own[0] <= t.start < p.own[1]]
    assert owned == [match.span() for match in TOKEN.finditer(text) if analyse(match[0]).kind == CONTENT]


@given(notes)
def test_offsets_slice_each_tokens_word(text):
    for passage in passages(text):
        assert all(analyse(text[token.start : token.end]) == token.word for token in passage.tokens)


@given(notes)
@example("Left upper outer arm: Sore. " + "word " * 200)
def test_a_passage_fits_the_bits_of_an_alignment(text):
    assert all(0 < len(content(passage)) <= 62 for passage in passages(text))


def test_neighbours_in_one_sentence_share_a_margin():
    first, second, _ = passages(" ".join(f"w{number}" for number in range(100)))
    assert [token.word.form for token in first.tokens if token in second.tokens] == [f"w{n}" for n in range(34, 50)]


def test_a_lead_in_goes_with_each_sentence_of_its_line_only():
    found = passages("Left knee: Swollen. Tender.\nRash.")
    assert [" ".join(t.word.form for t in content(p)) for p in found] == [
        "left knee swollen",
        "left knee tender",
        "rash",
    ]


@pytest.mark.parametrize(
    ("text", "section"),
    [
        ("She has gout.", None),
        ("ASSESSMENT\r\n\r\nStable.\r\ngout", "assessment"),
        ("## Past Medical History\n- gout", "past medical history"),
        ("**A/P:** gout", "a/p"),
        ("HPI: Well. Impression: gout.", "impression"),
        ("Joint review:\ngout", "joint review"),
        ("Assessment:\nLeft foot:\ngout", "assessment"),
        ("Plan:\nLabs: urate for gout", "plan"),
        ("Assessment:\nPE\ngout", "assessment"),
        ("FH: gout", "fh"),
        ("HPI: Well.\nFH: asthma\nShe has gout.", "hpi"),
        ("Family history:\nasthma\ngout", "family history"),
    ],
)
def test_sections(text, section):
    assert section_of("gout", text) == section
