import pytest

from shallowcode import Note
from shallowcode.notes.kind import given_kind

TYPES = {
    "discharge": ["Discharge", "Discharge summarization note", "DS", "D/C Summary", "DischargeSummary", "18842-5"],
    "emergency": ["ED Provider Notes", "ED Discharge Summary", "Emergency department note", "ER visit"],
    "operative": ["Brief Op Note", "Surgical operation note", "Procedures", "Emergency surgery operative report"],
    "consult": ["Consults", "H&P", "History and physical note", "Pre-op consultation"],
    "radiology": ["RR", "CT HEAD W/O CONTRAST", "US ABDOMEN", "Diagnostic imaging study"],
    "office": ["Office Visit", "Clinic note", "ED follow-up", "Post discharge visit"],
    None: [
        "Progress Notes",
        "Discharge Instructions",
        "Nursing/other",
        "Post-op note",
        "OP",
        "Surgery",
        "ER/PR",
        "",
        7,
    ],
}


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind, names in TYPES.items() for name in names])
def test_the_kind_by_the_type_of_document(kind, name):
    assert given_kind(Note("1", "", meta={"NOTE_TYPE": name})) == kind


def test_the_first_column_that_names_a_kind_counts():
    assert (
        given_kind(Note("1", "", meta={"category": "Other", "Document Type": "Op note", "title": "ED"})) == "operative"
    )
    assert given_kind(Note("1", "", meta={"category": "Other"})) is None
    assert given_kind(Note("1", "", meta={"kind": "other"})) == "other"
