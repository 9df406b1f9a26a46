"""A FHIR R4 bundle of the type `collection`. Each entry is validated."""

import json
import uuid
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TextIO

# R4B changed none of the resources that are used here, and the library has no plain R4.
from fhir.resources.R4B.bundle import BundleEntry

from shallowcode.files.tables.reading import cell_text
from shallowcode.formats.results.fhir.elements import Resource, filled, string, term
from shallowcode.formats.results.fhir.statements import resource_of, statements
from shallowcode.formats.results.result import Result
from shallowcode.formats.results.wording import why_no_codes
from shallowcode.notes.columns import value_for

_NAMESPACE = uuid.uuid5(uuid.NAMESPACE_URL, "urn:shallowcode")
_LOINC = {
    **{"office": "34108-1", "consult": "11488-4", "emergency": "34111-5"},
    **{"discharge": "18842-5", "operative": "11504-8", "radiology": "18748-4"},
}
_ACT_CODES = {"inpatient": "IMP", "outpatient": "AMB"}


def fhir_entries(result: Result, number: int) -> list[tuple[bool, str]]:
    """The entries of the note at that position as JSON, each with whether other notes may have it too."""
    entries = []
    for url, resource in _resources(result, number):
        BundleEntry.model_validate(entry := {"fullUrl": url, "resource": resource})
        entries.append((resource["resourceType"] == "Patient" and "identifier" in resource, json.dumps(entry)))
    return entries


def write_fhir(notes: Iterable[Iterable[tuple[bool, str]]], file: TextIO) -> None:
    file.write('{"resourceType": "Bundle", "type": "collection"')
    patients: set[str] = set()
    separator = opening = ', "entry": [\n'
    for is_shared, entry in chain.from_iterable(notes):
        if entry not in patients:
            patients.update([entry] if is_shared else [])
            file.write(separator + entry)
            separator = ",\n"
    file.write("}\n" if separator == opening else "\n]}\n")  # FHIR allows no empty list.


def _url(*parts: object) -> str:
    """The same for the same input, so that two runs can be compared."""
    return uuid.uuid5(_NAMESPACE, json.dumps(parts)).urn


def _resources(result: Result, number: int) -> Iterator[tuple[str, Resource]]:
    note = result.coded
    document = _url(number, note.id)
    if note.error is not None:
        issue = {"severity": "error", "code": "processing", "diagnostics": string(f"Note {note.id}: {note.error}")}
        yield document, {"resourceType": "OperationOutcome", "issue": [issue]}
        return
    known = cell_text(value_for("patient", note.meta)).strip()
    patient = _url("patient", known or document)
    yield patient, filled(resourceType="Patient", identifier=known and [{"value": string(known)}])
    about = filled(subject={"reference": patient}, description=why_no_codes(note, result.note.text))
    yield document, _document(note.id, note.kind, note.setting) | about
    for at, said in enumerate(statements(note)):
        if resource := resource_of(said, {"reference": patient}, {"reference": document}, note.model):
            yield _url(document, at), resource


def _document(note_id: str, kind: str | None, setting: str | None) -> Resource:
    loinc = _LOINC.get(kind or "")
    return filled(
        resourceType="DocumentReference",
        identifier=[{"value": string(note_id)}],
        status="current",
        type=loinc and {"coding": [{"system": "http://loinc.org", "code": loinc}]},
        content=[{"attachment": {"title": string(note_id)}}],
        context=setting and {"event": [term("v3-ActCode", _ACT_CODES[setting])]},
    )
