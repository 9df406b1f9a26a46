"""The documents among FHIR resources, alone, as NDJSON or in bundles."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import parsing
from shallowcode.formats.inputs.attachments import attachment_text, from_base64
from shallowcode.formats.inputs.fhir_header import Finder, Resource, fhir_columns, relative
from shallowcode.notes.markup.html import html_text
from shallowcode.records import Note

log = logging.getLogger(__name__)

# A document's attachments are the same note in several formats. The first of these is read.
_PREFERRED = ("text/plain", "html", "rtf", "xml", "word", "pdf")
_WITHDRAWN = ("entered-in-error", "cancelled")


def fhir_notes(records: Iterable[tuple[str, str, object]], source: str) -> Iterator[Note]:
    """Each record comes with the id of its place in the file, and the words for that place."""
    skipped: Counter[str] = Counter()
    for by_place, where, record in records:
        try:
            with parsing(where, "a FHIR resource"):
                entries = list(_entries(record))
                known = {f"{resource['resourceType']}/{resource.get('id')}": resource for _, resource in entries}
                known |= {url: resource for url, resource in entries if url}
        except ShallowcodeError as error:
            yield Note(by_place, "", error=str(error))
            continue
        documents = [resource for _, resource in entries if _is_document(resource, is_alone=resource is record)]
        skipped["without a document"] += 0 if documents else len(entries)
        for number, resource in enumerate(documents, 1):
            if resource.get("status") in _WITHDRAWN or resource.get("docStatus") in _WITHDRAWN:
                skipped["entered in error or cancelled"] += 1
            else:
                yield _note(resource, known, f"{by_place}:{number}" if len(documents) > 1 else by_place, where)
    for reason, count in skipped.items():
        if count:
            log.warning("%s: skipped %d resources %s", source, count, reason)


def _entries(resource: Any, url: str = "") -> Iterator[tuple[str, Resource]]:
    if resource["resourceType"] != "Bundle":
        yield url, resource
    for entry in resource.get("entry", ()) if resource["resourceType"] == "Bundle" else ():
        if "resource" in entry:
            yield from _entries(entry["resource"], entry.get("fullUrl", ""))


def _is_document(resource: Resource, *, is_alone: bool) -> bool:
    """A laboratory's DiagnosticReport has results alone. In a bundle, a Binary is another resource's attachment."""
    kind = resource["resourceType"]
    if kind == "DiagnosticReport":
        return "presentedForm" in resource or "conclusion" in resource
    return kind in ("DocumentReference", "Composition") or (kind == "Binary" and is_alone)


def _note(resource: Resource, known: Mapping[str, Resource], by_place: str, where: str) -> Note:
    note_id = str(resource.get("id") or by_place)
    try:
        with parsing(where, f"a {resource['resourceType']}"):
            contained = {f"#{inner.get('id')}": inner for inner in resource.get("contained", ())}

            def find(reference: str) -> Resource:
                return contained.get(reference) or known.get(reference) or known.get(relative(reference), {})

            text = _text(resource, find, f"{where}, resource {note_id}")
            return Note(note_id, text, meta=fhir_columns(resource, find), assembled=True)
    except ShallowcodeError as error:
        return Note(note_id, "", error=str(error))


def _text(resource: Resource, find: Finder, where: str) -> str:
    """An address is never fetched: it counts only if it names a Binary that came along."""
    if narrative := "\n".join(_sections(resource, where)).strip():
        return narrative
    attachments = [content["attachment"] for content in resource.get("content", ())]
    attachments = attachments or resource.get("presentedForm", [resource])  # A Binary is its own attachment.
    held = [given if given.get("data") else find(given.get("url", "")) for given in attachments]
    if not (held := [given for given in held if given.get("data")]):
        if resource.get("conclusion"):
            return f"CONCLUSION:\n{resource['conclusion']}"
        raise ShallowcodeError(f"{where}: holds no data, at most its address; export the documents inline")
    best = min(map(_rank, held))
    pieces = dict.fromkeys(_attached(attachment, where) for attachment in held if _rank(attachment) == best)
    return "\n".join(pieces)


def _rank(attachment: Resource) -> int:
    media_type = attachment.get("contentType", "").lower()
    return next((at for at, kind in enumerate(_PREFERRED) if kind in media_type), len(_PREFERRED))


def _attached(attachment: Resource, where: str) -> str:
    return attachment_text(from_base64(attachment["data"], where), attachment.get("contentType", ""), where)


def _sections(holder: Resource, where: str) -> Iterator[str]:
    """A Composition's narrative, each section's under its title."""
    for section in holder.get("section", ()):
        if title := section.get("title"):
            yield f"\n{title.rstrip(':').upper()}:"
        if narrative := section.get("text", {}).get("div"):
            yield html_text(narrative, where)
        yield from _sections(section, where)
