"""C-CDA documents: the narrative that a clinician attested, and not the coded entries."""

from collections.abc import Iterator, Sequence
from typing import Any

from shallowcode.errors import ShallowcodeError
from shallowcode.formats.inputs.attachments import (
    attachment_text,
    check_attachment_size,
    from_base64,
    inflated,
    is_picture,
)
from shallowcode.formats.inputs.header import columns_of, iso_date
from shallowcode.notes.kind import LOINC_NAMES
from shallowcode.notes.markup.html import narrative_text
from shallowcode.notes.markup.page import check_size
from shallowcode.notes.markup.plain import plain_text
from shallowcode.notes.setting import setting_named
from shallowcode.records import Note

_SOCIAL_SECURITY = "2.16.840.1.113883.4.1"


def cda_note(root: Any, name: str, source: str) -> Note:
    """Its id is the file's name: many systems give every export of a record the same document id."""

    def find_all(path: str) -> list[Any]:
        return list(root.iterfind("/".join(f"{{*}}{tag}" for tag in path.split("/"))))

    def attribute(path: str, key: str) -> str:
        return next((element.get(key, "") for element in find_all(path)), "")

    role, encounter = "recordTarget/patientRole", "componentOf/encompassingEncounter"
    times = (f"{encounter}/effectiveTime/high", f"{encounter}/effectiveTime", f"{encounter}/effectiveTime/low")
    classes = (attribute(f"{encounter}/{path}", "code") for path in ("code", "code/translation"))
    columns = columns_of(
        patient=_identifier(find_all(f"{role}/id")),
        encounter=_identifier(find_all(f"{encounter}/id")),
        date=next(filter(None, (iso_date(attribute(path, "value")) for path in (*times, "effectiveTime"))), ""),
        sex=attribute(f"{role}/patient/administrativeGenderCode", "code"),
        birth_date=iso_date(attribute(f"{role}/patient/birthTime", "value")),
        kind=attribute("code", "displayName") or LOINC_NAMES.get(attribute("code", "code"), ""),
        setting=next(filter(setting_named, classes), ""),
    )
    try:
        return Note(name, cda_text(root, source), meta=columns, assembled=True)
    except ShallowcodeError as error:
        return Note(name, "", meta=columns, error=str(error))


def _identifier(ids: Sequence[Any]) -> str:
    """With a `nullFlavor`, the root names only the kind of id that is unknown."""
    known = (given for given in ids if given.get("root") != _SOCIAL_SECURITY and not given.get("nullFlavor"))
    return next((given.get("extension") or given.get("root", "") for given in known), "")


def cda_text(root: Any, source: str) -> str:
    parts, size, has_narrative = [], 0, False
    for heading, narrative in _parts(root, source):
        parts += [f"\n{heading.rstrip(':').upper()}:" if heading else "", narrative]
        has_narrative = has_narrative or bool(narrative.strip())
        check_size(size := size + len(heading) + len(narrative), source)
    if not has_narrative:
        raise ShallowcodeError(f"{source}: has no narrative, or only names a document that is kept elsewhere")
    return "\n".join(filter(None, parts)).strip()


def _parts(root: Any, source: str) -> Iterator[tuple[str, str]]:
    """Each text with its heading, if it has one."""
    attachments = _Attachments(source)
    for body in root.iterfind(".//{*}nonXMLBody/{*}text"):
        yield "", attachments.text(body)
    for section in root.iter("{*}section"):
        code, title, narrative = (section.find(f"{{*}}{tag}") for tag in ("code", "title", "text"))
        heading = " ".join("".join(title.itertext()).split()) if title is not None else ""
        heading = heading or (code.get("displayName", "") if code is not None else "")
        shown = plain_text(narrative_text(narrative, source), source) if narrative is not None else ""
        yield heading, shown
        for note in section.iterfind("{*}entry//{*}text[@representation='B64']"):
            adds_nothing = note.find("{*}reference") is not None or is_picture(note.get("mediaType", ""))
            if not (shown and adds_nothing):  # With a reference, the narrative repeats it.
                yield "", attachments.text(note)


class _Attachments:
    """Those of one document, which share one limit on their size."""

    def __init__(self, source: str) -> None:
        self._source, self._size = source, 0

    def text(self, element: Any) -> str:
        content, source = "".join([element.text or "", *(child.tail or "" for child in element)]), self._source
        data = from_base64(content, source) if element.get("representation") == "B64" else content.encode()
        data = inflated(data, source) if element.get("compression") else data
        self._size += len(data)
        check_attachment_size(self._size, source)
        return attachment_text(data, element.get("mediaType", ""), source) if data.strip() else ""
