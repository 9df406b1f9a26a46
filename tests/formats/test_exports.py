"""HL7 v2, C-CDA, FHIR, XML, zip files, and tables that do not say that they are."""

import base64
import io
import json
import zipfile
import zlib

import pandas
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
        (["OBX|1|TX|N||Pulse 80|has gout|and flu||||||F"], "Pulse 80|has gout|and flu"),
        (["OBX|1|tx|N||Has go", "ADD|ut||||||F"], "Has gout"),
        (["OBX|1|CWE|1^Dx||^^^G^Gout~^^^^^^^^Flu"], "Dx: Gout, Flu"),
        ([f"OBX|1|ED|N||^rtf^Base64^{RTF}"], "No flu\nGout"),
        ([f"OBX|1|ED|N||{RTF}"], "No flu\nGout"),
        ([f"OBX|1|TX|N||^text^rtf^Base64^{RTF}"], "No flu\nGout"),
        ([f"OBX|1|ED|N||^^^Base64^{b64('Gout')}~^^^Base64^{b64('Flu')}"], "Gout\nFlu"),
        (["OBX|1|FT|N||" + r"{\rtf1 No flu".ljust(47) + r"\pa", r"OBX|2|FT|N||r Gout}"], "No flu".ljust(40) + "\nGout"),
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


@pytest.mark.parametrize("layout", ["Received today\n{}\n{}", "12:00 in: {}\n12:01 in: {}", "\x0b{}\x1c\x0b{}\x1c"])
def test_hl7_in_a_log_or_without_line_ends_keeps_its_patients_apart(read, layout):
    messages = (f"{MSH}\rPID|1||{patient}\rOBX|1|TX|||{text}||||||F" for patient, text in (("1", "Gout"), ("2", "Flu")))
    notes = read("m.txt", layout.format(*messages))
    assert [(note.meta["patient_id"], note.text) for note in notes] == [("1", "Gout"), ("2", "Flu")]


def test_hl7_with_other_separators(read):
    assert texts(read("m.txt", "MSH#$*\\&#A#B#C#D#2026##ORU$R01#M1\rOBX#1#TX###Gout*Flu")) == ["Gout\nFlu"]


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


def section(content):
    return cda(f"<structuredBody><component><section><title>A</title>{content}</section></component></structuredBody>")


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("<text>No flu\nGout</text>", "No flu\nGout"),
        ("<text>\n  No cough or\n  flu</text>", "No cough or flu"),
        ("<text>Gout<footnote>Seen</footnote><content styleCode='xStrike'>Flu</content></text>", "Gout\nSeen"),
        ("<text>Gout</text><entry><text representation='B64' mediaType='image/png'>AAAA</text></entry>", "Gout"),
    ],
)
def test_cda_narratives(read, content, text):
    assert texts(read("d.xml", section(content))) == [f"A:\n{text}"]


def test_cda_with_titles_and_entries_alone_is_refused(read):
    assert "has no narrative" in read("d.xml", section("<text/><entry><act/></entry>"))[0].error


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ('<id root="1.2"', '<id root="1.9" nullFlavor="UNK"/><id root="1.2"'),
        ('<code code="IMP"/>', '<code code="99223"><translation code="IMP"/></code>'),
        ('displayName="Discharge summary"', 'code="18842-5"'),
        ("<?xml", "\r\n<?xml"),
    ],
)
def test_cda_headers_of_other_vendors(read, usual, other):
    assert read("d.xml", section("<text>Gout</text>").replace(usual, other)) == [Note("d", "A:\nGout", meta=COLUMNS)]


@pytest.mark.parametrize("cell", [section("<text>Gout</text>"), "\r".join([*HEADER, "OBX|1|TX|||A:~Gout"])])
def test_a_cell_may_hold_a_whole_document_or_message(read, cell):
    (note,) = read("t.csv", 'id,MRN,text\n7,M7,"' + cell.replace('"', '""') + '"')
    columns = {name: value for name, value in COLUMNS.items() if name != "patient_id"}
    assert note == Note("7", "A:\nGout", meta={"MRN": "M7", **columns})
    assert list(read_notes(pandas.DataFrame({"id": [7], "MRN": ["M7"], "text": [cell]}))) == [note]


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


GOUT = {"data": b64("Gout")}
NARRATIVE = {"title": "Problems", "section": [{"text": {"div": "<div><p>Gout</p></div>"}}]}


@pytest.mark.parametrize(
    ("resource", "text"),
    [
        (reference({"data": base64.urlsafe_b64encode(b"Gout???>>>").decode().rstrip("=")}), "Gout???>>>"),
        ({"resourceType": "Binary", **GOUT}, "Gout"),
        ({"resourceType": "Composition", "section": [NARRATIVE]}, "PROBLEMS:\nGout"),
    ],
)
def test_other_resources_with_a_note_under_any_name(read, resource, text):
    assert texts(read("d.txt", json.dumps(resource, indent=1))) == [text]


def test_fhir_may_name_a_patient_and_an_encounter_by_identifier(read):
    identifiers = [{"system": "http://hl7.org/fhir/sid/us-ssn", "value": "078051120"}, {"value": "P1"}]
    resource = reference(
        GOUT,
        contained=[{"resourceType": "Patient", "id": "p", "identifier": identifiers}],
        subject={"reference": "#p"},
        context={"encounter": [{"identifier": {"value": "V1"}}]},
        type={"coding": [{"code": "7"}, {"code": "11506-3"}]},
    )
    (note,) = read("d.json", json.dumps(resource))
    assert note.meta == {"patient_id": "P1", "encounter_id": "V1", "document_type": "Progress note"}


def test_a_broken_first_line_loses_no_other_resource(read):
    broken, sound = read("d.ndjson", '{"resource\n' + json.dumps(reference(GOUT)))
    assert "line 1" in broken.error and sound.text == "Gout"


def test_a_bundle_without_a_document_is_not_passed_in_silence(read, caplog):
    bundle = {"resourceType": "Bundle", "entry": [{"resource": {"resourceType": "Patient"}}]}
    assert read("b.json", json.dumps(bundle)) == [] and "1 resources without a document" in caplog.text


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


def test_an_xdm_package_gives_its_documents_alone(read):
    members = {
        "README.TXT": "Hello",
        "IHE_XDM/S1/METADATA.XML": "<a/>",
        "IHE_XDM/S1/D.XML": section("<text>Gout</text>"),
    }
    assert texts(read("n.zip", zipped(**members))) == ["A:\nGout"]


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
        ("t.txt", "id, text\na, Gout\nb, Flu"),
        ("t.xml", "<all><note><text>Gout</text></note><note><text>Flu</text></note></all>"),
        ("t.xml", "<all><note id='1'>Gout</note><note id='2'>Flu</note></all>"),
        ("t.xml", "<all><a id='1'><text><p>Gout</p></text></a><a><who><mrn>2</mrn></who><text>Flu</text></a></all>"),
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


PROSE = "She has had a swollen toe for a week, and gout is the likely cause of it."


@pytest.mark.parametrize(
    "text",
    [
        "Reached her by phone, text\nHas gout, flu.",
        "Reminders sent: email, text, portal.\nHas gout.",
        "Reviewed chart, notes, file\nHas gout.",
        "Patient ID\t40312\nSpO2\t98\nA1c\t7\nGout",
        "MRN:\tA17\nSpO2\t98\nA1c\t7\nGout",
        "MRN, DOB and name checked.\nA1c, 7.2\nB12, low",
        "0730\tAsleep\n1215\tToe hurts",
        f"Clinic\nHistory\n{PROSE}\nVisit ID\tReason\n1001\tFlu\n1002\tGout\n{PROSE}",
        '{"hot" says mum}\nGout',
    ],
)
def test_a_note_that_looks_a_little_like_a_table_is_one_note(read, text):
    assert read("n.txt", text) == [Note("n", text)]


def test_the_tags_of_an_annotated_note_are_no_rows(read):
    assert texts(read("n.xml", "<a><TEXT>Has gout</TEXT><TAGS><X id='1' text='gout'/></TAGS></a>")) == ["Has gout"]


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


def test_the_attachments_of_a_document_share_one_limit(tmp_path):
    blank = base64.b64encode(zlib.compress(b" " * 20_000_000)).decode()
    entry = f'<entry><act><text representation="B64" compression="ZL">{blank}</text></act></entry>'
    path = tmp_path / "many.xml"
    section = f"<section><text>Gout.</text>{entry * 3}</section>"
    path.write_text(f'<ClinicalDocument xmlns="urn:hl7-org:v3">{section}</ClinicalDocument>')
    (note,) = read_notes(path)
    assert "above the limit" in note.error
