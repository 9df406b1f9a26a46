"""Teeth are coded by jaw and by how many were treated, from their numbers or letters in the Universal system."""

from collections import Counter
from collections.abc import Iterator, Sequence

from shallowcode.codesets.icd10pcs.drafts import Draft, leading, procedures
from shallowcode.codesets.icd10pcs.report import Report

_UPPER = frozenset((*map(str, range(1, 17)), *"abcdefghij"))
_LOWER = frozenset((*map(str, range(17, 33)), *"klmnopqrst"))
_OPENERS = frozenset(("tooth", "#", "molar"))
_BETWEEN = frozenset(("#", ",", "and", "number", "no", ".", ":"))


def with_teeth(report: Report, drafts: Sequence[Draft]) -> list[Draft]:
    """One draft for each jaw."""
    found = [draft for draft in drafts if not _is_dental(draft)]
    for mentions in procedures(filter(_is_dental, drafts), lambda draft: draft.code[:3]):
        teeth = set(_teeth(report, leading(mentions))) or set(_teeth(report, mentions))
        jaws = Counter("W" if tooth in _UPPER else "X" for tooth in teeth)
        for draft in mentions:
            for jaw, count in sorted(jaws.items()):
                code = f"{draft.code[:3]}{jaw}{draft.code[4:6]}{int(count > 1)}"
                found.append(draft.settled(code, "47", "teeth", str(count)))
            if not jaws:
                found.append(
                    draft.unknown((draft.code[:3] + jaw for jaw in "XW"), "Which teeth? The note does not say")
                )
    return found


def _teeth(report: Report, mentions: Sequence[Draft]) -> Iterator[str]:
    for first, end in {report.sentence(draft.place) for draft in mentions}:
        is_list = False
        for at, form in enumerate(report.forms[first:end], first):
            is_tooth = (form in _UPPER or form in _LOWER) and not report.document.written(at).islower()
            if is_list and is_tooth:
                yield form
            is_list = form in _OPENERS or (is_list and (is_tooth or form in _BETWEEN))


def _is_dental(draft: Draft) -> bool:
    return "4" in draft.open and draft.code[:2] == "0C" and draft.code[3] in "WX"
