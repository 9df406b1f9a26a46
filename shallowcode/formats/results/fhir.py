"""A FHIR R4 bundle of the type `collection`. Each entry is validated."""

import json
import uuid
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple, TextIO
from urllib.parse import quote

# R4B changed none of the resources that are used here, and the library has no plain R4.
from fhir.resources.R4B.bundle import BundleEntry

from shallowcode.files.tables.reading import cell_text
from shallowcode.notes.columns import value_for
from shallowcode.records import Code, CodedNote, Evidence, Fact, ModelInfo
from shallowcode.terminology.concepts import ICD9, ICD9_PROCEDURES, INPATIENT_SYSTEMS, PROCEDURE
from shallowcode.terminology.releases.fhir import ADDRESSES

_SYSTEMS = ADDRESSES | {ICD9_PROCEDURES: ADDRESSES[ICD9]}
_VERIFICATION = {"present": "unconfirmed", "possible": "provisional", "absent": "refuted"}
_PROCEDURE_STATUS = {"present": "completed", "possible": "unknown", "absent": "not-done", "planned": "preparation"}
_NAMESPACE = uuid.uuid5(uuid.NAMESPACE_URL, "urn:shallowcode")

Resource = dict[str, Any]


class _Statement(NamedTuple):
    """What a note says of one concept, however often."""

    concept: Code | Fact
    mentions: Sequence[Evidence | Fact]
    status: str = "present"
    subject: str = "patient"
    historical: bool = False
    is_procedure: bool = False


def fhir_entries(note: CodedNote, number: int) -> list[tuple[bool, str]]:
    """The entries of the note at that position as JSON, each with whether other notes may have it too."""
    entries = []
    for url, resource in _resources(note, number):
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


def _string(text: str) -> str:
    """FHIR allows neither control characters nor empty strings."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split()) or "-"


def _term(system: str, code: str) -> Resource:
    return {"coding": [{"system": f"http://terminology.hl7.org/CodeSystem/{system}", "code": code}]}


def _resources(note: CodedNote, number: int) -> Iterator[tuple[str, Resource]]:
    document = _url(number, note.id)
    if note.error is not None:
        issue = {"severity": "error", "code": "processing", "diagnostics": _string(f"Note {note.id}: {note.error}")}
        yield document, {"resourceType": "OperationOutcome", "issue": [issue]}
        return
    known = cell_text(value_for("patient", note.meta)).strip()
    patient = _url("patient", known or document)
    yield patient, {"resourceType": "Patient"} | ({"identifier": [{"value": _string(known)}]} if known else {})
    yield (
        document,
        {
            "resourceType": "DocumentReference",
            "identifier": [{"value": _string(note.id)}],
            "status": "current",
            "subject": {"reference": patient},
            "content": [{"attachment": {"title": _string(note.id)}}],
        },
    )
    for at, statement in enumerate(_statements(note)):
        if resource := _resource(statement, {"reference": patient}, {"reference": document}, note.model):
            yield _url(document, at), resource


def _statements(note: CodedNote) -> Iterator[_Statement]:
    """The codes, and then the facts that say something else."""
    groups: dict[tuple[str, str, str, str], list[Fact]] = {}
    for fact in note.facts:
        groups.setdefault((fact.system, fact.code, fact.status, fact.subject), []).append(fact)
    for code in note.codes:
        keys = ((code.system, code.code, status, "patient") for status in ("present", "possible"))
        facts = next((groups.pop(key) for key in keys if key in groups), [])
        own = _statement(facts) if facts else _Statement(code, (), is_procedure=code.system in INPATIENT_SYSTEMS)
        yield own._replace(concept=code, mentions=code.evidence)
    yield from map(_statement, groups.values())


def _statement(facts: Sequence[Fact]) -> _Statement:
    best = max(facts, key=lambda fact: fact.score)
    return _Statement(best, facts, best.status, best.subject, all(f.historical for f in facts), best.type == PROCEDURE)


def _resource(own: _Statement, patient: Resource, document: Resource, model: ModelInfo) -> Resource | None:
    """None for what R4 cannot say without asserting it: a hypothetical fact, one that a relative may not have, or
    that of someone who is no relative.
    """
    system = _SYSTEMS.get(own.concept.system, f"urn:shallowcode:{quote(own.concept.system)}")
    version = {"version": _string(release)} if (release := model.terminologies.get(own.concept.system)) else {}
    coding = {"system": system, **version, "code": _string(own.concept.code), "display": _string(own.concept.name)}
    concept: Resource = {"coding": [coding]}
    concept |= {"text": _string(own.mentions[0].text)} if own.mentions else {}
    offsets = "; ".join(",".join(f"{start}-{end}" for start, end in mention.spans) for mention in own.mentions)
    kind = "Suggested code" if isinstance(own.concept, Code) else "Mention"
    remark = [
        {"text": f"{kind}{' of the past' * own.historical}, score {own.concept.score:.2f}, at characters {offsets}"}
    ]
    flags = own.concept.flags if isinstance(own.concept, Code) else ()
    remark += [{"text": _string(f"{flag.kind}: {flag.message}")} for flag in flags]
    if own.subject == "other":
        return None
    if own.subject == "family":
        relative = {"status": "partial", "patient": patient, "relationship": _term("v3-RoleCode", "FAMMEMB")}
        history = {"reasonReference": [document], "condition": [{"code": concept}], "note": remark}
        return {"resourceType": "FamilyMemberHistory"} | relative | history if own.status == "present" else None
    shared = {"subject": patient, "code": concept, "note": remark}
    if own.is_procedure:
        status = _PROCEDURE_STATUS.get(own.status)
        return {"resourceType": "Procedure", "status": status, "report": [document]} | shared if status else None
    if own.status not in _VERIFICATION:
        return None
    condition = {
        "resourceType": "Condition",
        "verificationStatus": _term("condition-ver-status", _VERIFICATION[own.status]),
    }
    if own.status != "absent":  # "History of hypertension" is still coded as present, and so is active.
        is_past = own.historical and isinstance(own.concept, Fact)
        condition["clinicalStatus"] = _term("condition-clinical", "inactive" if is_past else "active")
    category = (
        {"category": [_term("condition-category", "encounter-diagnosis")]} if isinstance(own.concept, Code) else {}
    )
    evidence = [{"code": [{"text": _string(mention.text)}], "detail": [document]} for mention in own.mentions]
    return condition | category | shared | ({"evidence": evidence} if evidence else {})
