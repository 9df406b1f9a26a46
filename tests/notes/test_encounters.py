import json

import pandas
import pytest

from shallowcode import ShallowcodeError, read_corpus, read_notes


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", by="HADM ID", reader=read_notes, **options):
        (tmp_path / name).write_text(content)
        return list(reader(tmp_path / name, by=by, **options))

    return read


def texts(encounter):
    return {part.id: part.text for part in encounter.parts}


def test_rows_that_lie_apart_make_one_encounter_with_the_columns_that_they_share(read):
    first, second = read(
        "note_id,hadm_id,mrn,name,note_type,text\na,7,P,Doe,ED,Gout\nb,8,Q,Roe,ED,Flu\nc,7,P,Doe,DS,<p>Asthma</p>\n"
    )
    assert (first.id, texts(first), first.meta) == ("7", {"a": "Gout", "c": "Asthma"}, {"hadm_id": "7", "mrn": "P"})
    assert [part.meta["note_type"] for part in first.parts] == ["ED", "DS"] and "name" not in first.parts[0].meta
    assert (second.id, texts(second)) == ("8", {"b": "Flu"})


@pytest.mark.parametrize("column", ["hadm_id", "id"])
def test_the_column_is_not_taken_for_the_notes_id(read, caplog, column):
    rows = [{column: 7, "text": "Gout"}, {column: 7, "text": "Flu"}]
    found = [
        *read(f"{column},text\n7,Gout\n7,Flu\n", by=column),
        *read("\n".join(map(json.dumps, rows)), "t.jsonl", by=column),
        *read_notes(pandas.DataFrame(rows).astype({column: float}), by=column),
    ]
    assert [(own.id, list(texts(own).values())) for own in found] == [("7", ["Gout", "Flu"])] * 3
    assert not caplog.text


def test_pieces_are_joined_first_and_a_repeated_id_is_told_apart(read):
    (joined,) = read("note_id,line,hadm_id,text\na,2,7,two\nb,1,7,Flu\na,1,7,one\n")
    assert texts(joined) == {"a": "one\ntwo", "b": "Flu"}
    (repeated,) = read("note_id,hadm_id,text\na,7,Gout\na,7,Flu\na,7,Gout\n")
    assert texts(repeated) == {"a": "Gout", "a~2": "Flu"}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ('b2,7,P,"Secret" x', "unbalanced quotes"),
        ("b2,7,Q,Secret", "several patients"),
        ("b2,7,P,{\\rtf1 Secret", "cut short"),
        (f"b2,7,P,{'Secret' * 333_333}", "above the limit"),
    ],
    ids=range(4),
)
def test_one_bad_note_fails_its_encounter_and_no_other(read, row, cause):
    bad, good = read(f'note_id,hadm_id,mrn,text\na1,7,P,"Gout"\n{row}\nc3,8,R,Flu\n')
    assert (bad.id, bad.parts, good.error) == ("7", (), None) and cause in bad.error and "Secret" not in bad.error


def test_notes_without_an_encounter_are_not_lumped_together(read):
    found = read("note_id,hadm_id,text\na,,Gout\nb,NULL,Flu\nc,NULL,Flu\nd,1.23457E+15,Flu\ne,7,Flu\n")
    assert [(own.id, bool(own.error)) for own in found] == [*((name, True) for name in "abcd"), ("7", False)]
    with pytest.raises(ShallowcodeError, match="no note has the column HADM ID"):
        read("note_id,text\na,Gout\n")


def test_an_encounters_labels_are_those_of_its_notes_or_its_own(read, tmp_path):
    rows = "note_id,hadm_id,text,codes\na,7,Gout,G1\nb,7,Flu,F1;G1\nc,7,Well,\n"
    (by_note,) = read(rows, "notes.csv", reader=read_corpus)
    (own,) = read("row_id,hadm_id,code\n1,7,G1\n2,7,F1\n", reader=read_corpus, notes=tmp_path / "notes.csv")
    for encounter in (by_note, own):
        assert (list(texts(encounter)), [label.code for label in encounter.codes]) == (list("abc"), ["G1", "F1"])
