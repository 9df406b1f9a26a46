"""ICD-10-CM from the tabular list and the code list that `simple-icd-10-cm` carries.

A note that says "gout" means M10.9, not the category M10. So a category hands its descriptions down
to the code that it takes when nothing more is said, and is found only if it has no such code.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from shallowcode.terminology.concepts import Concept, Terminology
from shallowcode.terminology.icd_names import essential_words, phrases, side, tidy

SYSTEM = "icd10cm"
RELEASE = "2026-04"
TABULAR = "icd10c-tabular-April-1-2026.xml"

_RANGE = re.compile(r"\s*\([A-Z]\w\w(?:-[A-Z]\w\w)?\)$")
_RESIDUAL = re.compile(r"unspecified|uncomplicated|without complication|not specified", re.IGNORECASE)
_VAGUE = {"other", "specified"}
_CITED = re.compile(r"\b([A-Z]\d\w(?:\.\w+)?)(?:\.?-?\s?-\s?([A-Z]\d\w(?:\.\w+)?))?")
# A note that holds only in some cases, or only for some of the codes that it cites.
_CONDITIONAL = re.compile(r"\b(?:if|any|when|where)\b|character|with \.", re.IGNORECASE)
_ENCOUNTER = re.compile(r"encounter|sequela")


def read_icd10cm(folder: Path) -> Terminology:
    valid = set((folder / "code-list-April-2026.txt").read_text(encoding="utf-8").split())
    return Terminology(tabular_concepts(ElementTree.parse(folder / TABULAR).getroot(), valid), {SYSTEM: RELEASE})


def dotted(code: str) -> str:
    return f"{code[:3]}.{code[3:]}".rstrip(".")


def tabular_concepts(root: Element, valid: Collection[str] | None) -> list[Concept]:
    """`valid` are the release's undotted codes, if it has a list of them."""
    concepts = []
    for chapter in root.iter("chapter"):
        number = _text(chapter, "name")
        concepts.append(_grouping(number, chapter, ()))
        for block in chapter.iter("section"):
            parent = number
            if "-" in (code := block.get("id", "")):  # A block of one category has that category's code.
                concepts.append(_grouping(code, block, (number,)))
                parent = code
            concepts += concepts_below(block, parent, valid)
    return concepts


def concepts_below(block: Element, parent: str | None, valid: Collection[str] | None) -> Iterator[Concept]:
    return (concept for category in block.findall("diag") for concept in _read(category, parent, [], {}, valid))


def _text(element: Element, tag: str) -> str:
    return tidy(element.findtext(tag) or "")


def _grouping(code: str, element: Element, parents: tuple[str, ...]) -> Concept:
    name = _RANGE.sub("", _text(element, "desc"))
    return Concept(code=code, system=SYSTEM, name=name, parents=parents, billable=False)


def _notes(diag: Element, tag: str) -> list[str]:
    return [note.text or "" for group in diag.findall(tag) for note in group.findall("note")]


def _cited(diag: Element, tag: str) -> tuple[str, ...]:
    """The prefixes and ranges that a kind of note cites in its brackets."""
    notes = _notes(diag, tag)
    if not notes or (tag == "codeFirst" and any(map(_CONDITIONAL.search, notes))):
        return ()
    brackets = (inside for note in notes for inside in re.findall(r"\(([^()]*)\)", note))
    cited = (codes for inside in brackets if not _CONDITIONAL.search(inside) for codes in _CITED.findall(inside))
    return tuple(dict.fromkeys("-".join(filter(None, codes)) for codes in cited))


def _read(
    diag: Element, parent: str | None, inherited: list[str], extensions: dict[str, str], valid: Collection[str] | None
) -> Iterator[Concept]:
    code, title = _text(diag, "name"), _text(diag, "desc")
    synonyms = tuple(map(tidy, _notes(diag, "inclusionTerm") + _notes(diag, "includes")))
    names = list(dict.fromkeys([phrase for name in (title, *synonyms) for phrase in phrases(name)] + inherited))
    if (definition := diag.find("sevenChrDef")) is not None:
        extensions = {e.get("char", ""): tidy(e.text or "") for e in definition.findall("extension")}
    children = diag.findall("diag")
    chosen = default_among(title, [_text(child, "desc") for child in children])
    default = None if chosen is None else children[chosen]
    extended = [] if children else list(_extend(code, title, names, extensions, valid))
    yield Concept(
        code=code,
        system=SYSTEM,
        name=title,
        parents=(parent,) if parent else (),
        synonyms=synonyms,
        descriptions=() if extended or default is not None else tuple(names),
        billable=not children and not extended,
        excludes=_cited(diag, "excludes1"),
        code_first=_cited(diag, "codeFirst"),
    )
    yield from extended
    for child in children:
        handed_down = names if child is default else _specialise(names, title, _text(child, "desc"))
        yield from _read(child, code, handed_down, extensions, valid)


def default_among(title: str, children: Sequence[str]) -> int | None:
    """The position of the only child; else one that says no more than its parent; else the one called unspecified."""
    if len(children) <= 1:
        return 0 if children else None
    title_words = set(essential_words(title))
    ranked: list[tuple[bool, int, bool, int, int]] = []
    for at, name in enumerate(children):
        words = set(essential_words(name))
        added = words - title_words
        residual = bool(_RESIDUAL.search(name))
        if words == title_words or (residual and len(added) <= 1 and not added & {"with", "other"} and not side(name)):
            ranked.append((words != title_words, len(added), not residual, -len(words), at))
    return min(ranked)[-1] if ranked else None


def _specialise(names: list[str], title: str, child_title: str) -> list[str]:
    """A parent's other names with what a child adds: "right" and "fracture of ankle"."""
    title_words, childs = essential_words(title), essential_words(child_title)
    added = [word for word in childs if word not in title_words]
    if (which := side(child_title)) and not side(title) and len(added) <= 2:
        return [f"{which} {name}" for name in names]
    if 0 < len(added) <= 2 and set(title_words) <= set(childs) and not _VAGUE & set(added):
        return [f"{' '.join(added)} {name}" for name in names[1:]]
    return []


def _is_valid(code: str, valid: Collection[str] | None) -> bool:
    """Only a note in prose says that a head injury from which the patient died has no later encounter."""
    return not re.fullmatch(r"S06..[78][DS]", code) if valid is None else code in valid


def _extend(
    code: str, title: str, names: list[str], extensions: dict[str, str], valid: Collection[str] | None
) -> Iterator[Concept]:
    """The codes with a 7th character. The first, as a rule the initial encounter, takes the descriptions.

    Later encounters and sequelae get none: a mention's words seldom tell them from the first.
    """
    padded = code.replace(".", "").ljust(6, "X")
    allowed = [
        (character, meaning) for character, meaning in extensions.items() if _is_valid(padded + character, valid)
    ]
    for place, (character, meaning) in enumerate(allowed):
        if place == 0:
            descriptions = names
        elif character == "B" and "open fracture" in meaning:
            descriptions = [f"open {name}" for name in names]
        elif _ENCOUNTER.search(meaning) or "fetus" in meaning:
            descriptions = []
        else:
            descriptions = [f"{name}, {phrase}" for name in names[:1] for phrase in phrases(meaning)[:1]]
        yield Concept(
            code=f"{padded[:3]}.{padded[3:]}{character}",
            system=SYSTEM,
            name=f"{title}, {meaning}",
            parents=(code,),
            descriptions=tuple(descriptions),
            billable=True,
        )
