import pytest

from shallowcode import Label, ShallowcodeError
from shallowcode.formats.marked import read_marked


def read(tmp_path, content):
    (tmp_path / "items.txt").write_text(content)
    return read_marked(tmp_path / "items.txt")


def test_labels_find_their_fragments_and_occurrences(tmp_path):
    content = "// Remark\nPain in hip, no pain in knee, no gout or gout.\n= A Pain ... hip\n= B gout@2 {absent family}"
    first, second = read(tmp_path, content + "\n\nWell.")
    assert first.facts == (
        Label(code="A", spans=((0, 4), (8, 11)), status="present"),
        Label(code="B", spans=((41, 45),), status="absent", subject="family"),
    )
    assert (second.id, second.text, second.facts) == ("items-2", "Well.", ())


def test_a_whole_note_has_a_setting_and_codes(tmp_path):
    (note,) = read(tmp_path, "==== visit outpatient\nHas gout.\n\nTreat gout.\n= M10.9 gout\n=> M10.9 I10")
    assert (note.text, note.meta["setting"]) == ("Has gout.\n\nTreat gout.", "outpatient")
    assert (note.facts[0].spans, [label.code for label in note.codes]) == (((17, 21),), ["M10.9", "I10"])


def test_words_that_the_text_lacks_are_an_error(tmp_path):
    with pytest.raises(ShallowcodeError, match="item 1: the words for A are not in the text"):
        read(tmp_path, "Gouty toe.\n= A Gout")
