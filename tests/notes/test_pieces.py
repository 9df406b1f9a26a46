import json
import textwrap

import pytest

from shallowcode import Note, read_notes
from shallowcode.notes.pieces import joined

PROSE = " ".join(f"There is no evidence of pneumonia in lobe {number} today." for number in range(40))


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv"):
        (tmp_path / name).write_text(content)
        return list(read_notes(tmp_path / name))

    return read


def test_rows_in_any_order_make_one_note(read):
    notes = read("NOTE_ID,LINE,PAT_ID,NOTE_TEXT\n8,10,Z,Flu.\n7,1,Y,Gout.\n8,2,,Plan:\n8,2,Z,Plan:\n")
    assert notes == [Note("8", "Plan:\nFlu.", meta={"PAT_ID": "Z"}), Note("7", "Gout.", meta={"PAT_ID": "Y"})]
    assert [note.assembled for note in notes] == [True, False]


def test_json_lines_come_in_pieces_too(read):
    lines = (json.dumps({"id": "a", "line_number": at, "text": text}) for at, text in ((1, "b"), (0, "a")))
    assert read("\n".join(lines), "t.jsonl") == [Note("a", "a\nb")]


@pytest.mark.parametrize("width", [255, 333, 500])
def test_a_note_cut_at_a_fixed_width_is_whole_again(width):
    pieces = [PROSE[at : at + width] for at in range(0, len(PROSE), width)]
    assert joined(pieces) == joined([piece.rstrip() for piece in pieces]) == PROSE


def test_a_note_cut_between_words_or_at_lines_is_whole_again():
    assert joined(textwrap.wrap(PROSE, 480)).split() == PROSE.split()
    assert joined(["No flu", "Gout", ""]) == "No flu\nGout\n"
    assert joined([line.ljust(100) for line in ("No flu", "Gout", "Asthma")]).rstrip() == "No flu\nGout\nAsthma"


def test_markup_may_be_cut_anywhere(read, coder):
    markup = "{\\rtf1 Denies cough" + "\\par" * 30 + " Gout}"
    rows = "".join(f"1,{at},{markup[at : at + 50]}\n" for at in range(0, len(markup), 50))
    (coded,) = coder.pipe(read("id,line,text\n" + rows))
    assert [code.code for code in coded.codes] == ["M10.9"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ('1,2,A,"Secret', "unbalanced"),
        ("1,1,A,Secret", "two texts"),
        ("1,2,B,Secret", "several patients"),
        ("1,x,A,Secret", "no number"),
    ],
)
def test_one_bad_piece_fails_the_whole_note_and_no_other(read, row, cause):
    bad, good = read(f"id,line,mrn,text\n1,1,A,Gout\n{row}\n2,1,C,Flu\n")
    assert (bad.id, good.text) == ("1", "Flu") and cause in bad.error and "Secret" not in bad.error


def test_other_repeated_ids_are_reported(read, caplog):
    assert len(read("id,text\n1,Gout\n2,Flu\n1,Asthma\n")) == 3
    assert "The id 1 is repeated" in caplog.text and "The id 2" not in caplog.text


def test_empty_notes_are_counted(read, caplog):
    assert len(read('id,text\n1,Gout\n2," "\n3,""\n')) == 3
    assert "Notes without any text: 2. The first is 2." in caplog.text
