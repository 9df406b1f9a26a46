import json

import pytest

from shallowcode import Label, Note, ShallowcodeError, read_corpus

PUBTATOR = """\
1|t|Gout and aspirin.
1|a|Knee "pain" too.
1\t0\t4\tGout\tDisease\t MESH:D1
1\t9\t16\taspirin\tChemical\tD9
1\t18\t29\tKnee  pain\tComposite\tD2|OMIM:3+D4\tknee|pain
1\t30\t33\ttoo\tDisease\t-1
1\tCID\tD9\tD1
1\tAssociation\t672\tD1\tNovel

2|t|Nothing.
2|a|At all.
"""
BIOCREATIVE = """\
StringID\tParticipantCount\tText\tTerm\tNegated\tSpans
a\t1\tEARS: low, rotated ears\tHP:1\tNA\t6-9,19-23
a\t1\tEARS: low, rotated ears\tHP:2\tX\t11-23
b\t1\tNA\tNA\tNA\tNA
"""


@pytest.fixture
def read(tmp_path):
    def read(content, name="corpus.txt", **options):
        text = content if isinstance(content, str) else json.dumps({"id": "n1", "text": "Secret gout."} | content)
        (tmp_path / name).write_bytes(text.encode())
        return read_corpus(tmp_path / name, **options)

    return read


def refusal(read, content):
    with pytest.raises(ShallowcodeError) as caught:
        read(content)
    assert "corpus.txt" in str(caught.value) and "Secret" not in str(caught.value)
    return str(caught.value)


def test_json_lines_hold_labels_at_three_levels(read):
    facts = [{"code": "G1", "spans": [[7, 11]], "status": "absent"}, {"code": "G2", "sentence": [0, 12]}]
    (note,) = read({"facts": facts, "codes": [{"code": "M10.9", "system": "icd10cm"}], "labelled": [[0, 12]]})
    assert note.facts == (Label(code="G1", spans=((7, 11),), status="absent"), Label(code="G2", sentence=(0, 12)))
    assert (note.codes, note.labelled) == ((Label(code="M10.9", system="icd10cm"),), ((0, 12),))


def test_a_missing_key_is_not_an_empty_list(read):
    (note,) = read({"codes": []})
    assert (note.facts, note.codes, note.labelled) == (None, (), None)


def test_labels_as_data_frames_and_people_write_them(read):
    fact = {"Code": " G1 ", "Spans": [[7.0, "11"]], "status": "Absent ", "subject": None, "historical": None}
    (note,) = read({"facts": [fact], "codes": ["I10", 4019]})
    assert note.facts == (Label(code="G1", spans=((7, 11),), status="absent"),)
    assert [label.code for label in note.codes] == ["I10", "4019"]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ({"facts": [{"code": "G1", "spans": [[7, 13]]}]}, "note n1: the offsets 7-13 of its label G1 lie outside"),
        ({"facts": [{"code": "G1", "sentence": [-1, 4]}]}, "lie outside"),
        ({"facts": [{"code": "G1", "spans": [[9, 7]]}]}, "empty or reversed"),
        ({"facts": [{"code": "G1", "spans": [[7.5, 9]]}]}, "line 1: facts.0.spans.0.0"),
        ({"facts": [{"code": "G1", "start": 7, "end": 11}]}, 'neither "spans" nor "sentence"'),
        ({"facts": [{"code": "G1", "spans": [[7, 11]], "status": "negated"}]}, "'present', 'absent'"),
        ({"facts": [], "labelled": [[0, 99]]}, "`labelled` stretch"),
        ({"codes": [" "]}, "codes.0.code"),
        ({"codes": "I10"}, "line 1: codes"),
    ],
)
def test_a_bad_label_is_named(read, labels, cause):
    assert cause in refusal(read, labels)


@pytest.mark.parametrize(("content", "cause"), [(" \n", "the corpus is empty"), ("Secret gout.", "not a corpus")])
def test_a_file_without_a_corpus_is_named(read, content, cause):
    assert cause in refusal(read, content)


def test_a_folder_of_json_lines_is_one_corpus(read, tmp_path):
    with pytest.raises(ShallowcodeError, match="neither a CodiEsp split"):
        read_corpus(tmp_path)
    assert read({"id": "a"}, "a.jsonl") + read({"id": "b"}, "b.jsonl") == read_corpus(tmp_path)


@pytest.mark.parametrize("content", [PUBTATOR, "\ufeff" + PUBTATOR.replace("\n", "\r\n"), PUBTATOR * 2])
def test_pubtator(read, content):
    composite = (Label(code=code, spans=((18, 29),)) for code in ("D2", "OMIM:3", "D4"))
    assert read(content) == [
        Note("1", 'Gout and aspirin. Knee "pain" too.', facts=(Label(code="MESH:D1", spans=((0, 4),)), *composite)),
        Note("2", "Nothing. At all.", facts=()),
    ]


@pytest.mark.parametrize(("types", "codes"), [(["chemical", " Disease"], ["MESH:D1", "D9"]), ("Chemical", ["D9"])])
def test_types_choose_pubtator_rows(read, types, codes):
    assert [label.code for label in read(PUBTATOR, types=types)[0].facts] == codes


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("aspirin.", "aspirin.  ", "line 5: the row's words are not at the offsets 18-29"),
        ("1\t0\t4\t", "1\t0\t400\t", "lie outside"),
        ("1\t0\t4\t", "1\t0.0\t4.0\t", "line 3: expected"),
        ("1\t0\t4\t", "7\t0\t4\t", "line 3: expected"),
        ("1|t|", "Secret title\n1|t|", "line 1: expected"),
        ("2|", "1|", "line 10: document 1 came before with another text"),
    ],
)
def test_a_bad_pubtator_line_is_named(read, old, new, cause):
    assert cause in refusal(read, PUBTATOR.replace(old, new))


@pytest.mark.parametrize(
    "content",
    [
        BIOCREATIVE,
        "Exported today\n\n" + BIOCREATIVE.replace("\t", ";").replace(";X;", ";x;"),
        BIOCREATIVE.replace("StringID", "ObservationID").replace("Term", "HPO Term").replace("9,19", "9, 19"),
    ],
)
def test_biocreative_labels_are_the_abnormal_findings(read, content):
    assert [(note.id, note.text, note.facts) for note in read(content)] == [
        ("a", "EARS: low, rotated ears", (Label(code="HP:1", spans=((6, 9), (19, 23))),)),
        ("b", "NA", ()),
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Total\t3", "a row without a text"),
        ("\t1\tSecret\tHP:1\tNA\t0-6", "a row without an id"),
        ("a\t1\tSecret\tHP:1\tNA\t0-6", "note a came before with another text"),
        ("c\t1\tSecret\tHP:1\tyes\t0-6", "Negated is X"),
        ("c\t1\tSecret\tHP:1\tNA\t6-Jan", "expected spans"),
    ],
)
def test_a_bad_biocreative_row_is_named(read, row, cause):
    assert f"line 5: {cause}" in refusal(read, BIOCREATIVE + row)


@pytest.fixture
def split(tmp_path):
    files = {
        "text_files/S1.txt": "Dolor de rodilla.",
        "text_files/S2.txt": "Sano.",
        "text_files_en/S1.txt": "Knee pain.",
        "text_files_en/S2.txt": "Healthy.",
        "devD.tsv": "S1\tm25.569\r\n\r\n",
        "devP.tsv": '"S1";"bw03"\n;\n',
        "devX.tsv": "S1\tDIAGNOSTICO\tm25.569\tDolor rodilla\t9 16;7 7;0 5\n",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode())
    return tmp_path


@pytest.mark.parametrize("part", ["", "text_files_en", "devD.tsv"])
def test_codiesp_in_english_has_note_labels(split, part):
    codes = (Label(code="M25.569", system="icd10cm"), Label(code="BW03", system="icd10pcs"))
    assert read_corpus(split / part) == [Note("S1", "Knee pain.", codes=codes), Note("S2", "Healthy.", codes=())]


@pytest.mark.parametrize("part", ["text_files", "devX.tsv"])
def test_codiesp_in_spanish_has_sorted_spans_without_empty_ones(split, part):
    assert [(note.text, note.facts) for note in read_corpus(split / part)] == [
        ("Dolor de rodilla.", (Label(code="M25.569", system="icd10cm", spans=((0, 5), (9, 16))),)),
        ("Sano.", ()),
    ]


@pytest.mark.parametrize(
    ("table", "row", "cause"),
    [
        ("devD.tsv", "Diagnoses", "expected 2 cells"),
        ("devD.tsv", "S9\ti10", "there is no text S9.txt"),
        ("devX.tsv", "S1\tDIAGNOSTICO\tr52\tDolor\t0-5", "expected offsets"),
    ],
)
def test_a_bad_codiesp_row_is_named(split, table, row, cause):
    (split / table).write_text(row)
    with pytest.raises(ShallowcodeError, match=f"{table}, line 1: {cause}"):
        read_corpus(split / "text_files")
