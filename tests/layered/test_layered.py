import json
import shutil
from itertools import permutations

import pytest

import shallowcode
from shallowcode import Label, Note, ShallowcodeError
from shallowcode.layered.lookup import Lookup
from shallowcode.layered.pieces import labelled_pieces, sentences_of

PARTS = {"knee": "P1", "hip": "P2", "chest": "P3"}


def listed(frame, one, other):
    """Two mentions that share the word "pain", of which the first is split."""
    text = frame.format(f"{one} and {other} pain")
    first, second, pain = (text.index(word) for word in (one, other, "pain"))
    split = Label(code=PARTS[one], spans=((first, first + len(one)), (pain, pain + 4)))
    return Note(text, text, facts=(split, Label(code=PARTS[other], spans=((second, pain + 4),))))


@pytest.fixture(scope="module")
def model(tmp_path_factory, kb, make_notes):
    frames = ("She has {}.", "Known {} for years.", "Seen for {} again.")
    lists = [listed(frame, *pair) for frame in frames for pair in permutations(PARTS, 2)]
    folder = tmp_path_factory.mktemp("layered")
    # A tagger that has seen four frames alone takes the words around a mention for its sign.
    others = (
        "{} was found.",
        "It may be {} or less.",
        "The {} persists.",
        "A man with {} came in.",
        "Has had {} since.",
    )
    varied = make_notes(40, 2, others, ("The hip is stable.", "A chest film was read.", "Heart rate is low."))
    shallowcode.train_layered([*make_notes(40), *varied, *lists], kb=kb, out=folder / "written")
    return shutil.move(folder / "written", folder / "moved")


def test_pieces_are_cut_where_mentions_overlap():
    (sentence,) = sentences_of("Fracture and dislocation of right ankle.")
    pieces = labelled_pieces(sentence, [((0, 8), (28, 39)), ((13, 39),)])
    assert [(own.first, own.last, set(own.owners)) for own in pieces] == [(0, 0, {0}), (2, 3, {1}), (4, 5, {0, 1})]


def test_split_and_overlapping_mentions_are_put_together(model):
    coded = shallowcode.load(model).code("🙂\r\n\r\nWe treated his hip and knee pain today.")
    assert [(fact.code, fact.text, fact.spans) for fact in coded.facts] == [
        ("P2", "hip pain", ((20, 23), (33, 37))),
        ("P1", "knee pain", ((28, 37),)),
    ]
    assert {code.code: code.evidence[0].fact for code in coded.codes} == {"P2": 0, "P1": 1}


def test_it_learns_a_corpus_with_its_wording(model, unseen_notes):
    scores = shallowcode.evaluate(unseen_notes, model=model)
    assert scores["mentions"]["f1"] > 0.95
    assert [code.code for code in shallowcode.load(model).code("She has afib.").codes] == ["H1"]


@pytest.mark.parametrize("text", ["", " \n", "...", "\ud800 \x00", "He lives alone."])
def test_a_note_without_mentions_has_no_codes(model, text):
    coded = shallowcode.load(model).code(text)
    assert (coded.facts, coded.codes, coded.error) == ((), (), None)


def test_the_most_used_mention_wins_over_an_equal_name_and_spelling_is_forgiven():
    look_up = Lookup([(1, "cold"), (2, "colds"), (2, "cold")], [(0, "cold"), (3, "pneumonia")])
    (exact, sure), (misspelt, near) = look_up(["Cold", "pneumonya"])
    assert (exact, sure, misspelt) == (2, 1, 3) and 0.3 < near < 1


def test_it_needs_span_labels(kb, tmp_path):
    with pytest.raises(ShallowcodeError, match="holds no span labels"):
        shallowcode.train_layered([Note("a", "Gout.", codes=(Label(code="G1"),))], kb=kb, out=tmp_path / "model")


def test_an_altered_tagger_is_never_opened(model, tmp_path):
    copy = shutil.copytree(model, tmp_path / "copy")
    (copy / "pieces.crfsuite").write_bytes(b"lCRF")
    with pytest.raises(ShallowcodeError, match=r"pieces\.crfsuite is not as it was written"):
        shallowcode.load(copy)


def test_a_model_of_format_1_still_gives_its_facts(request):
    folder = request.path.parent
    expected = json.loads((folder / "format-1.json").read_text())
    facts = shallowcode.load(folder / "format-1").code(expected["text"]).facts
    assert [[fact.code, fact.text] for fact in facts] == expected["facts"]
