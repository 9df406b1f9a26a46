"""XML files: C-CDA, BioC, a table's rows, or one note."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from lxml import etree

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import parsing
from shallowcode.files.streams import MOST_EXPANDED_BYTES, check_xml
from shallowcode.files.tables.grid import Row, Table
from shallowcode.formats.inputs.cda import cda_note
from shallowcode.notes.columns import has_identifier, text_columns
from shallowcode.notes.markup.html import narrative_text
from shallowcode.notes.options import Reading
from shallowcode.notes.rows import notes_in
from shallowcode.records import Note


def parse_xml(file: IO[bytes], source: str) -> Any:
    """The root. The whole tree is held in memory, so the file's size is limited."""
    if file.seek(0, io.SEEK_END) > MOST_EXPANDED_BYTES:
        raise ShallowcodeError(f"{source}: above the limit of {MOST_EXPANDED_BYTES // 10**6} MB for XML")
    with parsing(source, "well-formed XML"):
        file.seek(0)
        check_xml(file, source)
        file.seek(0)
        parser = etree.XMLParser(resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True)
        return etree.parse(file, parser).getroot()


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
    elif _tag(root) == "html":
        yield Note(name, narrative_text(root, source), assembled=True)
    else:
        yield from _other(root, name, source, reading)


def _tag(element: Any) -> str:
    return etree.QName(element).localname


def _is_cda(root: Any) -> bool:
    """Also a section or a body alone."""
    return _tag(root) in ("section", "structuredBody", "component") and root.find(".//{*}text") is not None


def _cells(element: Any) -> dict[str, str]:
    attributes = {key.rpartition("}")[2]: value for key, value in element.items()}
    return attributes | {_tag(child): "".join(child.itertext()) for child in element if not len(child)}


def _other(root: Any, name: str, source: str, reading: Reading) -> Iterator[Note]:
    """Elements with a text beside an id are rows, as a database exports them. Without any, the file is one note."""
    records = [
        (element.sourceline, cells) for element in root.iter("{*}*") if has_identifier(list(cells := _cells(element)))
    ]
    rows = [Row(f"{source}, line {line}", line, cells) for line, cells in records if text_columns(list(cells), reading)]
    if rows:
        names = list(dict.fromkeys(column for row in rows for column in row.cells))
        yield from notes_in(Table(source, name, names, iter(rows)), reading)
    elif len(records) > 1 and root.find("{*}TEXT") is None:
        raise ShallowcodeError(f"{source}: holds several records; name the element with their text with --text-column")
    else:
        yield Note(name, "\n".join(filter(None, map(str.strip, root.itertext()))), assembled=True)
