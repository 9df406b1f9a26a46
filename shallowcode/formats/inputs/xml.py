"""XML files: C-CDA, BioC, a table's rows, or one note."""

import io
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from defusedxml.ElementTree import ParseError
from lxml import etree

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import parsing
from shallowcode.files.streams import MOST_EXPANDED_BYTES, check_xml, check_xml_tags
from shallowcode.files.tables.grid import Row, Table
from shallowcode.formats.inputs.cda import cda_note
from shallowcode.notes.columns import has_identifier, role_of, text_columns
from shallowcode.notes.markup.html import narrative_text
from shallowcode.notes.options import Reading
from shallowcode.notes.rows import notes_in
from shallowcode.records import Note

# Repeated elements of such a name are rows even without an id.
_ROWS = ("row", "record", "note", "document", "report", "patient", "encounter")


def parse_xml(file: IO[bytes], source: str) -> Any:
    """The root. The whole tree is held in memory, so the file's size is limited."""
    if file.seek(0, io.SEEK_END) > MOST_EXPANDED_BYTES:
        raise ShallowcodeError(f"{source}: above the limit of {MOST_EXPANDED_BYTES // 10**6} MB for XML")
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True)
    with parsing(source, "well-formed XML"):
        try:
            file.seek(0)
            check_xml(file, source)
            file.seek(0)
            check_xml_tags(file, source)
            file.seek(0)
            return etree.fromstring(file.read(), parser)
        except (ParseError, etree.XMLSyntaxError) as error:
            raise ShallowcodeError(
                f"{source}, line {error.position[0]}: not well-formed XML, or not in the encoding that it declares"
            ) from None


def xml_notes(file: IO[bytes], name: str, path: Path, reading: Reading) -> Iterator[Note]:
    source = str(path)
    root = parse_xml(file, source)
    if _tag(root) == "collection":
        from shallowcode.formats.corpora.bioc import bioc_texts

        file.seek(0)
        yield from bioc_texts(file, path)
    elif documents := list(root.iter("{*}ClinicalDocument")) or ([root] if _is_cda(root) else []):
        for number, document in enumerate(documents, 1):
            yield cda_note(document, f"{name}:{number}" if documents[1:] else name, source)
    elif etree.QName(root).namespace == "http://hl7.org/fhir":
        raise ShallowcodeError(f"{source}: FHIR is read as JSON, not as XML; export it with _format=json")
    elif etree.QName(root).namespace == "urn:hl7-org:v2xml":
        raise ShallowcodeError(f"{source}: HL7 v2 is read in its usual form with bars, not as XML")
    elif _tag(root) == "html":
        yield Note(name, narrative_text(root, source), assembled=True)
    else:
        yield from _other(root, name, source, reading)


def _tag(element: Any) -> str:
    return etree.QName(element).localname


def _is_cda(root: Any) -> bool:
    """Whether the root is a section or a body of a CDA document."""
    return _tag(root) in ("section", "structuredBody", "component") and root.find(".//{*}text") is not None


def _cells(element: Any, source: str, reading: Reading) -> dict[str, str]:
    """Its attributes, its children that occur once, and what those say of the note, as `<patient><mrn>` does."""
    cells = {key.rpartition("}")[2]: value for key, value in element.items()}
    if not len(element) and (element.text or "").strip() and _is_repeated_row(element):
        return cells | {_tag(element): element.text}
    children = list(element.iterchildren("{*}*"))
    uses = Counter(map(_tag, children))
    for child in (child for child in children if uses[_tag(child)] == 1):
        inner = {_tag(leaf): leaf.text or "" for leaf in child.iterchildren("{*}*")}
        if not inner:
            cells[_tag(child)] = child.text or ""
        elif text_columns([_tag(child)], reading) and inner.keys() & {"p", "br", "div", "paragraph"}:
            cells[_tag(child)] = narrative_text(child, source)
        else:
            cells = {name: value for name, value in inner.items() if role_of(name)} | cells
    return cells


def _other(root: Any, name: str, source: str, reading: Reading) -> Iterator[Note]:
    """Elements with a text beside an id are rows, as a database exports them. Without any, the file is one note."""
    if (text := root.find("{*}TEXT")) is not None and root.find("{*}TAGS") is not None:  # As i2b2 and n2c2 have it.
        yield Note(name, text.text or "")
        return
    rows: list[Row] = []
    textless, waiting = 0, [root]
    while waiting:
        element = waiting.pop()
        cells = _cells(element, source, reading)
        if text_columns(list(cells), reading) and (has_identifier(list(cells)) or _is_repeated_row(element)):
            rows.append(Row(f"{source}, line {element.sourceline}", len(rows) + 1, cells))
        else:
            textless += has_identifier([*element.attrib, *map(_tag, element.iterchildren("{*}*"))])
            waiting += element.iterchildren("{*}*", reversed=True)
    if rows:
        names = list(dict.fromkeys(column for row in rows for column in row.cells))
        yield from notes_in(Table(source, name, names, iter(rows)), reading)
    elif textless > 1:
        raise ShallowcodeError(f"{source}: holds several records; name the element with their text with --text-column")
    else:
        yield Note(name, "\n".join(filter(None, map(str.strip, root.itertext()))), assembled=True)


def _is_repeated_row(element: Any) -> bool:
    neighbours = [other.tag for other in (element.getprevious(), element.getnext()) if other is not None]
    return _tag(element).lower() in _ROWS and element.tag in neighbours
