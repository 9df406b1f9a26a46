"""FHIR DocumentReferences and DiagnosticReports, alone, as NDJSON or in bundles."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from fhir.resources.R4B.attachment import Attachment

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import parsing
from shallowcode.formats.inputs.attachments import attachment_text, check_attachment_size
from shallowcode.formats.inputs.header import columns_of, iso_date
from shallowcode.records import Note

log = logging.getLogger(__name__)

Resource = Mapping[str, Any]
# Gives the resource that a reference names, or an empty one.
Finder = Callable[[str], Resource]

_DOCUMENTS = ("DocumentReference", "DiagnosticReport")
# A document's attachments are the same note in several formats. The first of these is read.
_PREFERRED = ("text/plain", "html", "rtf", "xml", "word", "pdf")


def fhir_notes(records: Iterable[tuple[str, str, object]], source: str) -> Iterator[Note]:
    """Each record comes with the id of its place in the file, and the words for that place."""
    skipped: Counter[str] = Counter()
    for by_place, where, record in records:
        try:
            with parsing(where, "a FHIR resource"):
                entries = list(_entries(record))
                known = {
                    key: own for url, own in entries for key in (url, f"{own['resourceType']}/{own.get('id')}") if key
                }
        except ShallowcodeError as error:
            yield Note(by_place, "", error=str(error))
            continue
        for number, (_, resource) in enumerate(entries, 1):
            if "entered-in-error" in (resource.get("status"), resource.get("docStatus")):
                skipped["entered in error"] += 1
            elif _is_document(resource):
                yield _note(resource, known, f"{by_place}:{number}" if entries[1:] else by_place, where)
            elif resource is record:
                skipped["without a document"] += 1
    for reason, count in skipped.items():
        log.warning("%s: skipped %d resources %s", source, count, reason)


def _entries(resource: Any, url: str = "") -> Iterator[tuple[str, Resource]]:
    if resource["resourceType"] != "Bundle":
        yield url, resource
    for entry in resource.get("entry", ()) if resource["resourceType"] == "Bundle" else ():
        if "resource" in entry:
            yield from _entries(entry["resource"], entry.get("fullUrl", ""))


def _is_document(resource: Resource) -> bool:
    """A laboratory's DiagnosticReport has results alone."""
    kind = resource["resourceType"]
    return kind == _DOCUMENTS[0] or (kind == _DOCUMENTS[1] and bool(resource.keys() & {"presentedForm", "conclusion"}))


def _note(resource: Resource, known: Mapping[str, Resource], by_place: str, where: str) -> Note:
    note_id = str(resource.get("id") or by_place)
    try:
        with parsing(where, f"a {resource['resourceType']}"):
            contained = {f"#{own.get('id')}": own for own in resource.get("contained", ())}

            def find(reference: str) -> Resource:
                return contained.get(reference) or known.get(reference) or known.get(_relative(reference), {})

            text = _text(resource, find, f"{where}, resource {note_id}")
            return Note(note_id, text, meta=_columns(resource, find), assembled=True)
    except ShallowcodeError as error:
        return Note(note_id, "", error=str(error))


def _relative(reference: str) -> str:
    """`Patient/1` for any address of that resource, with or without a version."""
    return "/".join(reference.partition("/_history")[0].split("/")[-2:])


def _first(value: Any) -> Resource:
    """The releases of FHIR differ in whether an element repeats."""
    return (next(iter(value), {}) if isinstance(value, list) else value) or {}


def _columns(resource: Resource, find: Finder) -> dict[str, str]:
    context = _first(resource.get("context"))
    subject = _first(resource.get("subject")).get("reference", "")
    visit = _first(context.get("encounter") or resource.get("encounter") or context).get("reference", "")
    patient, encounter = find(subject), find(visit)
    period, kind = context.get("period") or resource.get("period") or {}, resource.get("type") or resource.get("code")
    times = (period.get("end"), period.get("start"), *map(resource.get, ("effectiveDateTime", "date", "created")))
    setting = _first(encounter.get("class"))

    def id_of(reference: str, found: Resource) -> str:
        if reference.startswith("#") or "?" in reference:  # A local name, or a search that may hold any identifier.
            return ""
        return str(found.get("id") or _relative(reference).rpartition("/")[2].removeprefix("urn:uuid:"))

    return columns_of(
        patient=id_of(subject, patient),
        encounter=id_of(visit, encounter),
        date=iso_date(next(filter(None, times), "")),
        sex=patient.get("gender", ""),
        birth_date=iso_date(patient.get("birthDate", "")),
        kind=_first(kind).get("text") or _first(_first(kind).get("coding")).get("display", ""),
        setting=_first(setting.get("coding") or setting).get("code", ""),
    )


def _text(resource: Resource, find: Finder, where: str) -> str:
    """An address is never fetched: it counts only if it names a Binary that came along."""
    given = [own["attachment"] for own in resource.get("content", ())] or resource.get("presentedForm", [])
    held = [own if own.get("data") else find(own.get("url", "")) for own in given]
    if not (held := [own for own in held if own.get("data")]):
        if resource.get("conclusion"):
            return f"CONCLUSION:\n{resource['conclusion']}"
        raise ShallowcodeError(f"{where}: holds no data, at most its address; export the documents inline")
    best = min(map(_rank, held))
    pieces = dict.fromkeys(_attached(own, where) for own in held if _rank(own) == best)
    return "\n".join(pieces)


def _rank(attachment: Resource) -> int:
    media_type = attachment.get("contentType", "").lower()
    return next((at for at, kind in enumerate(_PREFERRED) if kind in media_type), len(_PREFERRED))


def _attached(given: Resource, where: str) -> str:
    """Only the attachment is validated, so that a flaw elsewhere in a vendor's resource loses no note."""
    check_attachment_size(len(given["data"]), where)
    with parsing(where, "an attachment in base64"):
        attachment = Attachment.model_validate({"data": "".join(given["data"].split())})
    return attachment_text(attachment.data or b"", given.get("contentType", ""), where)
