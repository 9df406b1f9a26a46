"""ICD-10-CM's alphabetic index and its tables of neoplasms, drugs and external causes, as phrases for codes."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple
from xml.etree.ElementTree import Element

from shallowcode.terminology.icd_names import spoken, tidy

# What a note says for each column of the two tables, by a word of its heading. The first is also its name in a `see`.
_COLUMNS = {
    "primary": ("malignant", "malignant neoplasm of {}", "cancer of {}", "carcinoma of {}"),
    "secondary": ("secondary", "secondary malignant neoplasm of {}", "metastasis to {}"),
    "situ": ("in situ", "carcinoma in situ of {}"),
    "benign": ("benign", "benign neoplasm of {}"),
    "uncertain": ("uncertain behavior", "neoplasm of uncertain behavior of {}"),
    "unspecified": ("unspecified behavior", "neoplasm of {}"),
    "accidental": ("poisoning", "poisoning by {}"),
    "intentional": ("self-harm", "intentional poisoning by {}"),
    "assault": ("assault", "poisoning by {} in assault"),
    "undetermined": ("undetermined", "poisoning by {} of undetermined intent"),
    "adverse": ("adverse effect", "adverse effect of {}"),
    "underdosing": ("underdosing", "underdosing of {}"),
}
_MOST_WORDS, _MOST_FOLLOWED, _MOST_HOPS = 10, 30, 3
# Such a term stands for whatever its siblings do not name, so its words are in no note.
_RESIDUAL = re.compile(r"(other )?specified\b|meaning\b", re.IGNORECASE)


class Term(NamedTuple):
    """`names` are its title's variants. `wordings` make phrases of a table's cell, from the path to its row."""

    names: list[str]
    code: str
    see: str
    terms: list["Term"]
    wordings: Sequence[str] = ()


def title_of(element: Element) -> str:
    """Without the optional words of `nemod`, and with the text after them."""
    title = element.find("title")
    return "" if title is None else tidy(" ".join([title.text or "", *(part.tail or "" for part in title)]))


def _variants(title: str) -> list[str]:
    """A comma parts variants in "Failure, failed", and qualifies in "anterior longitudinal, cervical"."""
    first, *others = parts = [part.strip() for part in re.sub(r"\s*\([^()]*\)", "", title).split(",")]
    alike = all(len(other) >= 3 and first[:3].lower() == other[:3].lower() for other in others)
    if not alike:
        return [" ".join(parts)]
    tail = parts[-1].split()[1:] if " " not in first else []  # "Abdomen, abdominal wall"
    return [" ".join([part, *tail]) if " " not in part else part for part in parts]


def terms_in(root: Element) -> list[Term]:
    headings = {head.get("col"): (head.text or "").lower() for head in root.iter("head")}
    columns = {
        col: next((column for word, column in _COLUMNS.items() if word in text), None) for col, text in headings.items()
    }

    def term(element: Element) -> Term:
        cells = ((columns.get(cell.get("col")), (cell.text or "").strip(" -")) for cell in element.findall("cell"))
        below = [Term([column[0]], code, "", [], column[1:]) for column, code in cells if column and code]
        code = element.findtext("code") or element.findtext("subcat") or element.findtext("seecat") or ""
        below += map(term, element.findall("term"))
        return Term(_variants(title_of(element)), code.strip(" -"), element.findtext("see") or "", below)

    return list(map(term, root.iter("mainTerm")))


class Index:
    """Several files together, since the index refers to the table of neoplasms."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self._terms = terms
        by_size = sorted(terms, key=lambda term: len(term.terms))
        self._main = {name.lower(): term for term in by_size for name in term.names}

    def phrases(self) -> Iterator[tuple[str, str]]:
        """A code as the index gives it, and a phrase. A phrase is the whole path of terms."""
        for term in self._terms:
            is_table = any(child.wordings for child in term.terms) and term.names[0].lower() == "neoplasm"
            yield from self._phrases(term, [] if is_table else [term.names], 0)

    def _phrases(self, term: Term, path: list[list[str]], hops: int) -> Iterator[tuple[str, str]]:
        if term.code:
            yield from ((term.code, phrase) for phrase in _said(path))
        elif term.see and hops < _MOST_HOPS and (target := self._target(term.see)):
            yield from islice(self._phrases(target, path, hops + 1), _MOST_FOLLOWED)
        for child in term.terms:
            if child.wordings and not hops:
                yield from (
                    (child.code, wording.format(site)) for site in _said(path[::-1]) for wording in child.wordings
                )
            elif not child.wordings and not _RESIDUAL.match(child.names[0]):
                yield from self._phrases(child, [*path, child.names], hops)

    def _target(self, see: str) -> Term | None:
        """None for one that is no path, such as "condition" or "Neoplasm, malignant, by site"."""
        first, *parts = (part.strip().lower() for part in see.split(","))
        term = None if first == "condition" else self._main.get(first)
        for part in parts:
            if term is None:
                return None
            if part not in map(str.lower, term.names):
                below = (
                    child for child in term.terms if spoken(part) in (spoken(name).lower() for name in child.names)
                )
                term = next(below, None)
        return term


def _said(path: Sequence[Sequence[str]]) -> list[str]:
    """The path with each term's first variant, and with one other variant at a time."""
    usual = [names[0] for names in path]
    ways = [usual, *([*usual[:at], name, *usual[at + 1 :]] for at, names in enumerate(path) for name in names[1:])]
    return [phrase for way in ways if (phrase := spoken(" ".join(way))) and phrase.count(" ") < _MOST_WORDS]
