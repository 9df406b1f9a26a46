"""A CDC or CMS release of any year: telling its files apart, and joining its index to a code set."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple
from xml.etree.ElementTree import Element

from shallowcode.errors import ShallowcodeError
from shallowcode.terminology import icd9, icd10cm, icd10pcs
from shallowcode.terminology.concepts import ICD9, ICD9_PROCEDURES, PCS, STEM, Concept, Terminology
from shallowcode.terminology.icd_names import essential_words
from shallowcode.terminology.releases import icd_lists
from shallowcode.terminology.releases.billing import year_in
from shallowcode.terminology.releases.download import Download, Member
from shallowcode.terminology.releases.icd_index import Index, terms_in
from shallowcode.terminology.releases.pcs_index import index_phrases, part_names

log = logging.getLogger(__name__)

_ROOT = re.compile(r"<(ICD10(?:CM|PCS)\.\w+)")
_LIST = r"(?!.*addend)icd.?10.?{}.{}.*\.txt"
_ICD9 = r"CMS(\d+)_DESC_LONG_{}(\.\d+)?\.txt"


class Wording(NamedTuple):
    """Names for codes that some source must list. `parts` are other names for ICD-10-PCS's body parts."""

    diagnoses: Sequence[tuple[str, str]] = ()
    procedures: Sequence[tuple[str, str]] = ()
    parts: Sequence[tuple[str, str]] = ()


def is_icd(download: Download) -> bool:
    lists = download.named(_LIST.format("(cm|pcs)", "(order|codes)")) + download.named(_ICD9.format("(DX|SG)"))
    return bool(lists) or any(_xml_files(download))


def _xml_files(download: Download) -> dict[str, list[Member]]:
    """By their root element, which is empty for other XML."""
    found = defaultdict(list)
    for file in download.named(r"(?!.*addend).*\.xml"):
        found[root[1] if (root := _ROOT.search(file.head())) else ""].append(file)
    return found


def read_icd(download: Download) -> tuple[list[Terminology], Wording]:
    download.takes("an ICD release", ())
    files = _xml_files(download)
    for other in files.pop("", ()):
        log.warning("%s", other.fault(1, "an ICD10CM or ICD10PCS element, and so did not read it"))
    for kind in ("ICD10CM.tabular", "ICD10PCS.tabular"):
        if len(files[kind]) > 1:
            raise ShallowcodeError(
                f"both {files[kind][0].label} and {files[kind][1].label} could be meant; name one release"
            )
    roots = {kind: [file.xml() for file in of_kind] for kind, of_kind in files.items()}
    parts = [_diagnoses(download, roots["ICD10CM.tabular"]), _procedures(download, roots["ICD10PCS.tabular"])]
    for system, ending in ((ICD9, "DX"), (ICD9_PROCEDURES, "SG")):
        if file := download.one(_ICD9.format(ending)):
            titles = {icd9.dotted(code, system): title for code, (title, _) in icd_lists.codes_file(file).items()}
            parts.append(icd9.icd9_of(titles, system, f"v{file.name[3:].partition('_')[0]}", {}))
    named = [*roots.get("ICD10PCS.index", ()), *roots.get("ICD10PCS.definitions", ())]
    wording = Wording(
        list(Index([term for root in roots.get("ICD10CM.index", ()) for term in terms_in(root)]).phrases()),
        [pair for root in named for pair in index_phrases(root)],
        [pair for root in named for pair in part_names(root)],
    )
    return [part for part in parts if part], wording


def _listed(download: Download, kind: str) -> tuple[icd_lists.Listed, str]:
    """The codes of the order file, or else of the code file; and its year."""
    for name, read in (("order", icd_lists.order_file), ("codes", icd_lists.codes_file)):
        if file := download.one(_LIST.format(kind, name)):
            return read(file), year_in(file.name)
    return {}, ""


def _deleted(download: Download, *, diagnoses: bool) -> dict[str, list[str]]:
    """Only the name of ICD-10-CM's addenda says which code set they are for."""
    files = (member for member in download.named(r".*addenda.*\.txt") if ("cm" in member.name.lower()) == diagnoses)
    return {code: new for file in files for code, new in icd_lists.deleted_in(file).items()}


def _diagnoses(download: Download, tabular: Sequence[Element]) -> Terminology | None:
    listed, year = _listed(download, "cm")
    if tabular:
        concepts, year = (
            icd10cm.tabular_concepts(tabular[0], listed.keys() or None),
            tabular[0].findtext("version") or "undated",
        )
    elif listed:
        concepts = list(icd_lists.diagnoses_in(listed))
    else:
        return None
    retired = {
        (icd10cm.SYSTEM, icd10cm.dotted(code)): tuple(map(icd10cm.dotted, new))
        for code, new in _deleted(download, diagnoses=True).items()
    }
    return Terminology(concepts, {icd10cm.SYSTEM: _fiscal(year)}, retired)


def _fiscal(year: str) -> str:
    return f"FY{year}" if year.isdecimal() else year


def _procedures(download: Download, tabular: Sequence[Element]) -> Terminology | None:
    listed, year = _listed(download, "pcs")
    titles: Mapping[str, str] = {
        code: title for code, (title, billable) in listed.items() if billable and len(code) == 7
    }
    if tabular and not titles:
        titles, year = icd_lists.table_titles(tabular[0]), tabular[0].findtext("version") or "undated"
    if not titles:
        return None
    retired = {(PCS, code): () for code in _deleted(download, diagnoses=False) if len(code) == 7}
    return Terminology(icd10pcs.procedures_of(titles, lexicon=False), {PCS: _fiscal(year)}, retired)


def with_wording(terminology: Terminology, wording: Wording, source: str) -> Terminology:
    """Words that already name a code stay with it. A system that no source lists is an error, unless another is."""
    present = {icd10cm.SYSTEM: bool(wording.diagnoses), PCS: bool(wording.procedures or wording.parts)}
    if missing := [system for system, named in present.items() if named and system not in terminology.releases]:
        remedy = f"add --kb {missing[0]}, or its order file"
        message = f"{source}: names codes of {' and '.join(missing)} without listing them; {remedy}"
        if len(missing) == sum(present.values()):
            raise ShallowcodeError(message)
        log.warning("%s", message)
    taken = {
        frozenset(essential_words(text))
        for concept in terminology.concepts
        for text in (*concept.descriptions, *concept.lexicon)
    }
    added: defaultdict[int, dict[frozenset[str], str]] = defaultdict(dict)
    unplaced = 0
    for at, phrase in (*_placed_diagnoses(terminology, wording.diagnoses), *_placed_procedures(terminology, wording)):
        unplaced += at is None
        if at is not None and (words := frozenset(essential_words(phrase))) not in taken:
            added[at].setdefault(words, phrase)
    figures = source, sum(map(len, added.values())), unplaced
    log.info("%s: its index adds %d names; %d more lead to no single code of this release", *figures)
    return terminology.with_concepts(
        replace(concept, descriptions=(*concept.descriptions, *added[at].values())) if at in added else concept
        for at, concept in enumerate(terminology.concepts)
    )


def _placed_diagnoses(terminology: Terminology, phrases: Iterable[tuple[str, str]]) -> Iterator[tuple[int | None, str]]:
    """The index often stops at a category, which stands for the code that it takes when nothing more is said."""
    children: defaultdict[str, list[Concept]] = defaultdict(list)
    for concept in terminology.concepts:
        if concept.system == icd10cm.SYSTEM and concept.parents:
            children[concept.parents[0]].append(concept)
    places: dict[str, int | None] = {}
    for code, phrase in phrases:
        if code not in places:
            at = terminology.position.get((icd10cm.SYSTEM, code.rstrip(".X-") if len(code) < 8 else code))
            reached = None if at is None else terminology.concepts[at]
            while reached and (below := children.get(reached.code)):
                extended = len(below[0].code) == 8
                chosen = 0 if extended else icd10cm.default_among(reached.name, [child.name for child in below])
                reached = None if chosen is None else below[chosen]
            places[code] = None if reached is None else terminology.position[reached.system, reached.code]
        yield places[code], phrase


def _placed_procedures(terminology: Terminology, wording: Wording) -> Iterator[tuple[int | None, str]]:
    """Only a prefix with a body part has descriptions."""
    for code, phrase in wording.procedures:
        at = terminology.position.get((PCS, code[:STEM])) if len(code) >= STEM else None
        yield None if at is None else terminology.found_as(at), phrase
    others = defaultdict(list)
    for part, name in wording.parts:
        others[icd10pcs.part_words(part)].append(name)
    for at, concept in enumerate(terminology.concepts) if others else ():
        if (
            concept.system == PCS
            and len(concept.code) == STEM
            and concept.found_as == concept.code
            and concept.descriptions
        ):
            names = others.get(icd10pcs.part_words(icd10pcs.body_part(concept.name)), ())
            yield from ((at, f"{concept.name.split()[0]} of {name}") for name in names)
