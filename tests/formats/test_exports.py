"""HL7 v2, C-CDA, FHIR, XML, zip files, and tables that do not say that they are."""

import base64
import io
import json
import zipfile
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shallowcode import Note, read_notes
from shallowcode.files import streams
from shallowcode.formats.inputs import attachments

COLUMNS = {"patient_id": "P1", "encounter_id": "V1", "date": "2026-02-03", "sex": "female", "birth_date": "1950-01-02"}
COLUMNS |= {"document_type": "Discharge summary", "setting": "inpatient"}
MSH = "MSH|^~\\&|A|B|C|D|20260301||MDM^T02|M1|P|2.5"
HEADER = [MSH, "PID|1||078051120^^^USSSA^SS~P1^^^H^MR||DOE^JANE||19500102|F", "PV1|1|I" + "|" * 17 + "V1"]
HEADER += ["TXA|1|DS||202602031200" + "|" * 8 + "D1"]


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_notes(tmp_path / name, **options))

    return read


def b64(data):
    return base64.b64encode(data.encode() if isinstance(data, str) else data).decode()


def texts(notes):
    return [note.error or note.text for note in notes]


@pytest.mark.parametrize(
    ("name", "end", "frame"),
    [("m.hl7", "\r", "{}"), ("m.txt", "\r\n", "\x0b{}\x1c\r"), ("m", "\n", "FHS|^~\\&\nBHS|^~\\&\n{}\nBTS|1")],
)
def test_hl7_gives_the_text_and_the_columns_and_no_name(read, name, end, frame):
    lines = [
        "OBX|1|TX|N^Note||No flu~D\\T\\C & more",
        "OBX|2|TX|N^Note||",
        "OBX|3|TX|N^Note||c\\o gout\\.br\\Plan",
        "rest",
    ]
    assert read(name, frame.format(end.join(HEADER + lines))) == [
        Note("D1", "No flu\nD&C & more\n\nc\\o gout\nPlan\nrest", meta=COLUMNS)
    ]


RTF = b64("{\\rtf1 No flu\\par Gout}")


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["OBX|1|FT|71020&GDT||Clear.", "OBX|2|FT|71020&IMP||Normal."], "Findings:\nClear.\nImpression:\nNormal."),
        (
            ["OBX|1|ST|1^HIV||Negative", "OBX|2|NM|2^Na||140", "OBX|3|CWE|3^Dx||1^Gout", "NTE|1||Seen."],
            "HIV: Negative\nDx: Gout\nSeen.",
        ),
        (["OBX|1|TX|N||Flu||||||W", "OBX|2|TX|N||Gout||||||F"], "Gout"),
        ([f"OBX|1|ED|N||^text^rtf^Base64^{RTF[:10]}", f"OBX|2|ED|N||^text^rtf^Base64^{RTF[10:]}"], "No flu\nGout"),
        (["OBX|1|FT|N||{\\E\\rtf1 No flu\\E\\par", "OBX|2|FT|N||Gout}"], "No flu\nGout"),
        (["OBX|1|ED|N||^image^tiff^Base64^AAAA"], "is a picture"),
        (["OBX|1|NM|2^Na||140"], "holds no text"),
    ],
)
def test_hl7_observations(read, lines, text):
    (note,) = read("m.hl7", "\r".join(HEADER + lines))
    assert note.text == text or text in note.error


def test_hl7_keeps_messages_and_patients_apart(read):
    lines = [
        MSH,
        "PID|1||1",
        "OBX|1|TX|||a",
        "PID|2||2",
        "OBX|1|TX|||b",
        MSH.replace("T02", "T11"),
        MSH,
        "PID|1||3",
        "OBX|1|TX|||c",
    ]
    first, second, cancelled, third = read("m.hl7", "\r".join(lines))
    assert [(own.meta["patient_id"], own.text) for own in (first, second, third)] == [
        ("1", "a"),
        ("2", "b"),
        ("3", "c"),
    ]
    assert "message 2: cancels" in cancelled.error


def cda(body):
    return f"""<?xml version="1.0"?><!-- c --><ClinicalDocument xmlns="urn:hl7-org:v3">
    <code displayName="Discharge summary"/>
    <effectiveTime value="20260301"/><recordTarget><patientRole><id root="2.16.840.1.113883.4.1" extension="078051120"/>
    <id root="1.2" extension="P1"/><patient><name>Doe</name><administrativeGenderCode code="F"/>
    <birthTime value="19500102"/></patient></patientRole></recordTarget><componentOf><encompassingEncounter>
    <id extension="V1"/><code code="IMP"/><effectiveTime><high value="20260203"/></effectiveTime>
    </encompassingEncounter></componentOf><component>{body}</component></ClinicalDocument>"""


@pytest.mark.parametrize("name", ["d.xml", "d.ccda", "d.txt"])
def test_cda_gives_its_narrative_under_its_titles(read, name):
    body = f"""<structuredBody><component><section><title>Problems</title><text><list><item>Gout
    <content revised="delete">flu</content></item></list><table><tbody><tr><td>Asthma</td><td>Resolved</td></tr></tbody>
    </table></text><entry><observation><value displayName="HIV"/></observation></entry><component><section>
    <code displayName="Notes"/><entry><act><text representation="B64">{RTF}</text></act></entry></section></component>
    </section></component></structuredBody>"""
    assert read(name, cda(body)) == [
        Note("d", "PROBLEMS:\n- Gout\nAsthma\tResolved\n\nNOTES:\nNo flu\nGout", meta=COLUMNS)
    ]


def embedded(data):
    return cda(
        f'<nonXMLBody><text representation="B64" compression="ZL">{b64(zlib.compress(data))}</text></nonXMLBody>'
    )


def test_cda_with_an_embedded_or_only_a_named_document(read):
    assert texts(read("d.xml", embedded(b"<p>Gout</p>"))) == ["Gout"]
    assert (
        "kept elsewhere"
        in read("d.xml", cda('<nonXMLBody><text><reference value="a.pdf"/></text></nonXMLBody>'))[0].error
    )


def reference(*attached, **more):
    return {
        "resourceType": "DocumentReference",
        "id": "D1",
        "content": [{"attachment": own} for own in attached],
    } | more


def test_a_bundle_gives_its_documents_with_what_it_knows_of_them(read):
    context = {"encounter": [{"reference": "urn:uuid:e"}], "period": {"end": "2026-02-03T10:00:00Z"}}
    resources = [
        reference(
            {"url": "Binary/b"},
            subject={"reference": "Patient/P1", "display": "Doe"},
            context=context,
            type={"text": "Discharge summary"},
        ),
        reference({"data": b64("Flu")}, status="entered-in-error"),
        {"resourceType": "Binary", "id": "b", "contentType": "text/rtf", "data": RTF},
        {"resourceType": "Patient", "id": "P1", "gender": "female", "birthDate": "1950-01-02"},
    ]
    entries = [{"resource": own} for own in resources]
    entries.append(
        {"fullUrl": "urn:uuid:e", "resource": {"resourceType": "Encounter", "id": "V1", "class": {"code": "IMP"}}}
    )
    bundle = json.dumps({"resourceType": "Bundle", "entry": entries}, indent=1)
    assert read("b.json", bundle) == [Note("D1", "No flu\nGout", meta=COLUMNS)]


def test_ndjson_takes_one_format_of_each_document_and_fetches_nothing(read):
    html, pdf = (
        {"contentType": "text/html", "data": b64("<p>Gout</p>")},
        {"contentType": "application/pdf", "data": "AAAA"},
    )
    lines = [reference(pdf, html), reference({"url": "Binary/elsewhere"}), reference({"data": "a"})]
    good, absent, damaged = read("d.ndjson", "\n".join(map(json.dumps, lines)))
    assert good == Note("D1", "Gout") and "holds no data" in absent.error and "base64" in damaged.error


def test_an_attachment_past_the_limit_is_refused_before_it_is_decoded(read, monkeypatch):
    monkeypatch.setattr(attachments, "MOST_RECORD_CHARACTERS", 1000)
    data = b64("a" * 1000)
    files = {
        "d.xml": embedded(b"a" * 99_999),
        "d.ndjson": json.dumps(reference({"data": data})),
        "m.hl7": f"{MSH}\rOBX|1|ED|||^^^Base64^{data}",
    }
    assert all("above the limit of 1,000" in read(name, content)[0].error for name, content in files.items())


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def test_a_zip_is_read_like_a_folder(read, caplog):
    members = {
        "../a.txt": "Gout",
        "w/b.html": "<p>Flu</p>",
        "w/b.txt": "TB",
        "t.csv": "id,text\n1,Asthma",
        "__MACOSX/._a.txt": "x",
        "in.zip": "x",
    }
    notes = read("n.zip", zipped(**members))
    assert [(note.id, note.text) for note in notes] == [
        ("a", "Gout"),
        ("1", "Asthma"),
        ("w/b.html", "Flu"),
        ("w/b.txt", "TB"),
    ]
    assert "skipping 1 files" in caplog.text


def test_a_zip_that_expands_past_the_limit_or_is_damaged_is_refused(read, monkeypatch):
    monkeypatch.setattr(streams, "MOST_EXPANDED_BYTES", 100_000)
    assert "expands past the limit" in read("n.zip", zipped(a="a" * 1_000_000))[0].error
    assert "not a zip file" in read("n.zip", "Gout")[0].error


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", "CSN|PAT_ID|NOTE_TEXT\n1|A|Gout\n2|B|Flu"),
        ("t.txt", "Printed on Monday\n\nnote_id\treport\n1\tGout\n2\tFlu"),
        ("part-0001", "Patient;Text\nA;Gout\nB;Flu"),
        ("t.xml", "<rows><row><id>1</id><text>Gout</text></row><row id='2'><text>Flu</text></row></rows>"),
    ],
)
def test_a_table_under_any_name_gives_a_note_for_each_row(read, name, content):
    assert texts(read(name, content)) == ["Gout", "Flu"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", "MRN|REMARK\n1|Secret\n2|Secret"),
        ("t.txt", "100234,Secret\n100235,Secret"),
        ("t.dat", "1|Z1|Secret\n2|Z2|Secret"),
        ("t.html", "<table><tr><th>MRN<th>Note<tr><td>1<td>Secret<tr><td>2<td>Secret</table>"),
        ("t.xml", "<rows><row><mrn>1</mrn><a>Secret</a></row><row><mrn>2</mrn><a>Secret</a></row></rows>"),
    ],
)
def test_a_table_without_a_known_text_column_is_never_one_note(read, name, content):
    (note,) = read(name, content)
    assert "--text-column" in note.error and "Secret" not in note.error


def test_other_xml_is_one_note_without_its_markup(read):
    assert texts(read("n.xml", "<note><a>No flu</a><b>Gout</b></note>")) == ["No flu\nGout"]


_HL7 = [
    "\r",
    "|",
    "^",
    "~",
    "&",
    "\\",
    "OBX|1|TX|||",
    "OBX|1|ED|||^^^Hex^",
    "PID|",
    "NTE|",
    "TXA",
    MSH,
    "MSH|^",
    "\\X",
    "a",
    "=",
]
_CELLS = ["\n", ",", '"', '""', " ", "1", "2", "a", "id", "text", "\r"]


@given(
    st.one_of(
        st.tuples(st.just("m.hl7"), st.just(MSH), st.lists(st.sampled_from(_HL7), max_size=30)),
        st.tuples(
            st.just("t.txt"),
            st.sampled_from(["id,text\n", "id,line,text\n"]),
            st.lists(st.sampled_from(_CELLS), max_size=40),
        ),
    )
)
def test_any_message_or_table_gives_notes_or_errors_that_name_the_file(tmp_path_factory, case):
    name, start, pieces = case
    (path := tmp_path_factory.getbasetemp() / name).write_text(start + "".join(pieces), newline="")
    assert all(note.id and (note.error is None or name in note.error) for note in read_notes(path))
