"""C-CDA documents: the narrative that a clinician attested, and not the coded entries."""

from collections.abc import Iterator
from typing import Any

from shallowcode.errors import ShallowcodeError
from shallowcode.formats.inputs.attachments import attachment_text, from_base64, inflated
from shallowcode.formats.inputs.header import columns_of, iso_date
from shallowcode.notes.markup.html import narrative_text
from shallowcode.notes.markup.page import check_size
from shallowcode.records import Note

_SOCIAL_SECURITY = "2.16.840.1.113883.4.1"


def cda_note(root: Any, name: str, source: str) -> Note:
    """Its id is the file's name: many systems give every export of a record the same document id."""

    def attribute(path: str, key: str) -> str:
        element = root.find("/".join(f"{{*}}{tag}" for tag in path.split("/")))
        return "" if element is None else element.get(key, "")

    role, encounter = "recordTarget/patientRole", "componentOf/encompassingEncounter"
    patients = [
        own for own in root.iterfind("{*}recordTarget/{*}patientRole/{*}id") if own.get("root") != _SOCIAL_SECURITY
    ]
    times = (f"{encounter}/effectiveTime/high", f"{encounter}/effectiveTime", f"{encounter}/effectiveTime/low")
    columns = columns_of(
        patient=next((own.get("extension") or own.get("root", "") for own in patients), ""),
        encounter=attribute(f"{encounter}/id", "extension") or attribute(f"{encounter}/id", "root"),
        date=next(filter(None, (iso_date(attribute(path, "value")) for path in (*times, "effectiveTime"))), ""),
        sex=attribute(f"{role}/patient/administrativeGenderCode", "code"),
        birth_date=iso_date(attribute(f"{role}/patient/birthTime", "value")),
        kind=attribute("code", "displayName"),
        setting=attribute(f"{encounter}/code", "code"),
    )
    try:
        return Note(name, cda_text(root, source), meta=columns, assembled=True)
    except ShallowcodeError as error:
        return Note(name, "", meta=columns, error=str(error))


def cda_text(root: Any, source: str) -> str:
    parts, size = [], 0
    for part in _parts(root, source):
        parts.append(part)
        check_size(size := size + len(part), source)
    if not (text := "\n".join(filter(None, parts)).strip()):
        raise ShallowcodeError(f"{source}: has no narrative, or only names a document that is kept elsewhere")
    return text


def _parts(root: Any, source: str) -> Iterator[str]:
    for body in root.iterfind(".//{*}nonXMLBody/{*}text"):
        yield _embedded(body, source)
    for section in root.iter("{*}section"):
        code, title, narrative = (section.find(f"{{*}}{tag}") for tag in ("code", "title", "text"))
        heading = " ".join("".join(title.itertext()).split()) if title is not None else ""
        heading = heading or (code.get("displayName", "") if code is not None else "")
        yield f"\n{heading.rstrip(':').upper()}:" if heading else ""
        shown = narrative_text(narrative, source) if narrative is not None else ""
        yield shown
        for note in section.iterfind("{*}entry//{*}text[@representation='B64']"):
            if not shown or note.find("{*}reference") is None:  # With a reference, the narrative repeats it.
                yield _embedded(note, source)


def _embedded(element: Any, source: str) -> str:
    content = "".join([element.text or "", *(child.tail or "" for child in element)])
    data = from_base64(content, source) if element.get("representation") == "B64" else content.encode()
    data = inflated(data, source) if element.get("compression") else data
    return attachment_text(data, element.get("mediaType", ""), source) if data.strip() else ""
