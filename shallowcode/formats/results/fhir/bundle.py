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
from shallowcode.records import Code, CodedNote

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
    """A UUID that is the same for the same input, so that two runs can be compared."""
    return uuid.uuid5(_NAMESPACE, json.dumps(parts)).urn


def _resources(result: Result, number: int) -> Iterator[tuple[str, Resource]]:
    note = result.coded
    record = _url(number, note.id)
    if note.error is not None:
        issue = {"severity": "error", "code": "processing", "diagnostics": string(f"Note {note.id}: {note.error}")}
        yield record, {"resourceType": "OperationOutcome", "issue": [issue]}
        return
    known = cell_text(value_for("patient", note.meta)).strip()
    patient = _url("patient", known or record)
    yield patient, filled(resourceType="Patient", identifier=known and [{"value": string(known)}])
    subject = {"reference": patient}
    kinds: dict[str | None, str | None] = {info.id: info.kind for info in note.notes} or {None: note.kind}
    documents = {name: {"reference": _url(record, name) if name else record} for name in kinds}
    encounter = {"reference": record} if note.notes else None
    for name, kind in kinds.items():
        about = filled(subject=subject, description=why_no_codes(note, result.note.text))
        yield documents[name]["reference"], _document(name or note.id, kind, note.setting, encounter) | about
    diagnoses = []
    for at, said in enumerate(statements(note)):
        if resource := resource_of(said, subject, documents, note.model):
            yield _url(record, at), resource | filled(encounter="subject" in resource and encounter)
            if isinstance(said.concept, Code):
                diagnoses.append(filled(condition={"reference": _url(record, at)}, rank=said.sequence))
    if encounter:
        yield record, _encounter(note) | filled(subject=subject, diagnosis=diagnoses)


def _encounter(coded: CodedNote) -> Resource:
    """FHIR requires an Encounter's class, so it is "unknown" if the model gives no setting."""
    setting = term("v3-ActCode", _ACT_CODES[coded.setting]) if coded.setting else term("v3-NullFlavor", "UNK")
    identifier = [{"value": string(coded.id)}]
    return {"resourceType": "Encounter", "identifier": identifier, "status": "unknown", "class": setting["coding"][0]}


def _document(note_id: str, kind: str | None, setting: str | None, encounter: Resource | None) -> Resource:
    loinc = _LOINC.get(kind or "")
    return filled(
        resourceType="DocumentReference",
        identifier=[{"value": string(note_id)}],
        status="current",
        type=loinc and {"coding": [{"system": "http://loinc.org", "code": loinc}]},
        content=[{"attachment": {"title": string(note_id)}}],
        context=filled(
            encounter=encounter and [encounter], event=setting and [term("v3-ActCode", _ACT_CODES[setting])]
        ),
    )
