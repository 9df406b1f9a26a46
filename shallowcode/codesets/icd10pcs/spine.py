"""Operations on the spine: their region, and for a fusion the number of joints in each region (B3.10)."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import compress
from typing import NamedTuple

from shallowcode.codesets.icd10pcs.anatomy import part_of, with_part
from shallowcode.codesets.icd10pcs.drafts import SURE, Draft, leading, procedures
from shallowcode.codesets.icd10pcs.report import DIAGNOSES, Report, among
from shallowcode.records import Flag

# Vertebrae are numbered from the top: C1 is 1, T1 is 8, L1 is 20 and S1 is 25. A joint has the number of the one above.
_ABOVE = {"c": 0, "t": 7, "l": 19, "s": 24}
_VERTEBRAE = {"c": 7, "t": 12, "l": 5, "s": 5}
_LEVEL = re.compile(r"([ctls])(\d\d?)")
_RANGE = frozenset(("-", "–", "/", "to", "through", "thru"))
# The last number of each region: cervical, cervicothoracic, thoracic, thoracolumbar, lumbar, lumbosacral and sacral.
_REGIONS = (6, 7, 18, 19, 23, 24, 29)
# A level that stands for each region that `anatomy.tsv` names.
_BY_WORD = {"0P3": 5, "0P4": 12, "0Q0": 22}
# The body part in each region, for what is treated.
_JOINT, _DISC = "0R1 0R4 0R6 0RA 0S0 0S3 0S3", "0R3 0R5 0R9 0RB 0S2 0S4 0S4"
_PARTS = {
    "0RG[0-46-8A]|0SG[013]": _JOINT,
    "0R.[359B]|0S.[24]": _DISC,
    "01N[18BR]": "011 011 018 018 01B 01B 01B",
    "015[18BR]": "011 011 018 018 01B 01B 01R",
    "00N[WXY]": "00W 00W 00X 00X 00Y 00Y 00Y",
    "0P.[34]|0Q.0": "0P3 0P3 0P4 0P4 0Q0 0Q0 0Q1",
}
# A region's body part for so many joints or more.
_SEVERAL = (("0R6", 8, "0R8"), ("0R6", 2, "0R7"), ("0R1", 2, "0R2"), ("0S0", 2, "0S1"))
_HOW_MANY = "How many joints? One is assumed"


class _Levels(NamedTuple):
    """The tokens `first:end` name the vertebrae from `top` to `bottom`."""

    first: int
    end: int
    top: int
    bottom: int


@cache
def _parts(code: str) -> list[str] | None:
    return next((parts.split() for prefixes, parts in _PARTS.items() if re.match(prefixes, code)), None)


def _vertebra(form: str) -> int | None:
    level = _LEVEL.fullmatch(form)
    return _ABOVE[level[1]] + int(level[2]) if level and 0 < int(level[2]) <= _VERTEBRAE[level[1]] else None


class Spine:
    def __init__(self, report: Report) -> None:
        self._report = report

    def settled(self, drafts: Sequence[Draft]) -> list[Draft]:
        """One draft for each region."""
        found = [draft for draft in drafts if not _is_spinal(draft)]
        for mentions in procedures(filter(_is_spinal, drafts), _kind):
            sure = [draft for draft in mentions if draft.fact.score >= SURE] or mentions
            levels = self._beside(leading(sure)) or self._beside(sure)
            words = self._regions_beside(sure)
            if mentions[0].is_done:
                levels = levels or [stretch for stretch in self._of_note if not words or _near(stretch, words[0])]
                words = words or self._regions_of_note
            for draft in mentions:
                found += self._placed(draft, levels or words, is_counted=bool(levels))
        return found

    def _placed(self, draft: Draft, levels: Sequence[_Levels], *, is_counted: bool) -> Iterator[Draft]:
        parts, codes = _parts(draft.code) or [], self._report.codes
        if not levels:
            stems = dict.fromkeys(with_part(draft.code[:4], part) for part in (part_of(draft.code), *parts))
            yield draft.unknown(filter(codes.is_valid, stems), "Which level of the spine? The note does not say")
            return
        is_between = " ".join(parts) in (_JOINT, _DISC)
        spanned = {at for stretch in levels for at in range(stretch.top, stretch.bottom + (not is_between))}
        counts = Counter(parts[bisect_left(_REGIONS, at)] for at in spanned or {stretch.top for stretch in levels})
        words = self._report.document.text[slice(*self._report.document.span_of(*levels[0][:2]))]
        for part, count in counts.items():
            counted = next((more for one, least, more in _SEVERAL if one == part and count >= least), part)
            placed = draft.settled(with_part(draft.code, counted), "4~", "level", words)
            if not is_counted and (more := [with_part(draft.code[:4], m) for one, _, m in _SEVERAL if one == part]):
                placed = placed.flagged(Flag(kind="question", message=_HOW_MANY, codes=tuple(reversed(more))))
            if codes.is_valid(placed.code[:4]):
                yield placed

    def _beside(self, mentions: Sequence[Draft]) -> list[_Levels]:
        return _distinct(
            stretch for draft in mentions for stretch in among(self._levels, self._report.sentence(draft.place))
        )

    def _regions_beside(self, mentions: Sequence[Draft]) -> list[_Levels]:
        for draft in mentions:
            if words := among(self._regions, self._report.sentence(draft.place)):
                return [min(words, key=lambda word: abs(word.first - draft.place.first))]
        return []

    @cached_property
    def _of_note(self) -> list[_Levels]:
        """Those of the titles, or else of the diagnosis."""
        report = self._report
        titled = [levels for levels in self._levels if report.is_title(levels.first)]
        by_section = (
            [stretch for stretch in self._levels if report.section(stretch.first) == kind] for kind in DIAGNOSES
        )
        return _distinct(titled or next(filter(None, by_section), []))

    @cached_property
    def _regions_of_note(self) -> list[_Levels]:
        """The one region that the diagnosis names, or failing that the whole note."""
        report = self._report
        named = [word for word in (*self._regions, *self._levels) if report.is_of_now(word.first)]
        named = [word for word in named if report.section(word.first) in DIAGNOSES] or named
        return named[:1] if all(_near(word, named[0]) for word in named) else []

    @cached_property
    def _regions(self) -> list[_Levels]:
        places = ((place, part) for place in self._report.places for part in place.anatomy.parts if part in _BY_WORD)
        return [_Levels(place.first, place.end, _BY_WORD[part], _BY_WORD[part]) for place, part in places]

    @cached_property
    def _levels(self) -> list[_Levels]:
        """ "L4", "C5-6" and "T11 through L2"."""
        forms, found = self._report.forms, list[_Levels]()
        for at, form in compress(enumerate(forms), map(_LEVEL.fullmatch, forms)):
            if (found and at < found[-1].end) or (top := _vertebra(form)) is None:
                continue
            end, bottom = at + 1, top
            while end + 1 < len(forms) and forms[end] in _RANGE:
                lower = _vertebra(forms[end + 1]) or _vertebra(form[0] + forms[end + 1])
                if lower is None or lower <= bottom:
                    break
                end, bottom = end + 2, lower
            found.append(_Levels(at, end, top, bottom))
        return found


def _distinct(levels: Iterable[_Levels]) -> list[_Levels]:
    return list({stretch[2:]: stretch for stretch in levels}.values())


def _near(one: _Levels, other: _Levels) -> bool:
    """Whether they are in one of the three long regions."""
    return bisect_left((7, 19), one.top) == bisect_left((7, 19), other.top)


def _is_spinal(draft: Draft) -> bool:
    return "4" in draft.open and _parts(draft.code) is not None


def _kind(draft: Draft) -> tuple[object, ...]:
    """A fusion of the front column and one of the back are counted apart (B3.10b)."""
    return draft.code[2], tuple(_parts(draft.code) or ()), draft.code[6] == "1"
