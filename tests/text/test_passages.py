from hypothesis import example, given, settings
from hypothesis import strategies as st

from shallowcode.text.document import Document
from shallowcode.text.words import CONTENT
from tests.text.notes import notes

long_notes = st.lists(notes | st.just("word " * 50), max_size=4).map("".join)


def words_by_passage(document):
    """The content words, with those of the label."""
    _, label_first, label_end, first, end, *_ = document.passages
    tokens = ([*range(*row[:2]), *range(*row[2:])] for row in zip(label_first, label_end, first, end, strict=True))
    return [[at for at in passage if document.tokens.kind[at] == CONTENT] for passage in tokens]


@settings(deadline=None)
@given(long_notes)
def test_each_content_word_outside_a_heading_is_owned_once(text):
    document = Document(text)
    tokens, passages, bodies = document.tokens, document.passages, document.sentences.body[document.sentence_of]
    owned = [
        at
        for words, start, end in zip(words_by_passage(document), passages.owned_start, passages.owned_end, strict=True)
        for at in words
        if start <= tokens.start[at] < end
    ]
    assert owned == [at for at, body in enumerate(bodies) if at >= body and tokens.kind[at] == CONTENT]


@settings(deadline=None)
@given(long_notes)
@example("Left upper outer arm: Sore. " + "word " * 200)
def test_a_passage_fits_the_bits_of_an_alignment(text):
    assert all(0 < len(words) <= 62 for words in words_by_passage(Document(text)))


def test_neighbours_in_one_sentence_share_a_margin():
    first, second, _ = words_by_passage(Document(" ".join(f"w{number}" for number in range(100))))
    assert [at for at in first if at in second] == list(range(34, 50))


def test_a_label_goes_with_each_sentence_of_its_line_only():
    document = Document("Left knee: Swollen. Tender.\nRash.")
    found = [" ".join(map(document.form, words)) for words in words_by_passage(document)]
    assert found == ["left knee swollen", "left knee tender", "rash"]
