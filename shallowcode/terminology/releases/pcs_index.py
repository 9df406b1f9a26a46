"""ICD-10-PCS's index and definitions: everyday names for operations, and other names for body parts."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from shallowcode.terminology.releases.icd_index import title_of


def index_phrases(root: Element) -> Iterator[tuple[str, str]]:
    """A prefix of three to seven characters, and the path of terms that leads to it."""

    def phrases(element: Element, path: list[str]) -> Iterator[tuple[str, str]]:
        path = [*path, title_of(element)]
        for tag in ("code", "codes", "tab", "see/code", "see/codes", "see/tab"):
            yield from (((child.text or "").strip(), " ".join(filter(None, path))) for child in element.findall(tag))
        for below in element.findall("term"):
            yield from phrases(below, path)

    for term in root.iter("mainTerm"):
        yield from phrases(term, [])


def part_names(root: Element) -> Iterator[tuple[str, str]]:
    """A value of the tables and another name for it: from the index's `use`, or from the body part key."""
    for term in root.iter("mainTerm"):
        yield from ((use.text or "", title_of(term)) for use in (*term.findall("use"), *term.findall("term/use")))
    for terms in root.iterfind("section/axis[@pos='4']/terms"):
        for title in terms.findall("title"):
            yield from ((title.text or "", other.text or "") for other in terms.findall("includes"))
