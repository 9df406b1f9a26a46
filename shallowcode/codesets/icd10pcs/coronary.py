"""Coronary arteries are coded by how many were treated, and apart for each kind of graft (B3.6b, B3.6c, B4.4)."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from shallowcode.codesets.icd10pcs.drafts import SURE, Draft, leading, procedures
from shallowcode.codesets.icd10pcs.report import DIAGNOSES, Report, among
from shallowcode.codesets.wording import Mention

_NUMBERS = {"one": 1, "single": 1, "two": 2, "double": 2, "three": 3, "triple": 3, "four": 4, "quadruple": 4, "five": 5}
_NUMBERS |= {str(number): number for number in range(1, 7)}
_NUMBER = "|".join(_NUMBERS)
_GRAFTS = re.compile(rf"\b(?:x ?|times )({_NUMBER})\b|\b({_NUMBER}) (?:- )?(?:vessel|graft|bypass|(?:coronary )?arter)")
_STENTS = re.compile(
    rf"(?<![.x] )\b({_NUMBER}) (?:[a-z-]+ ){{0,4}}(?:stent|des|bms)\b|\b(?:stent|des) x ?({_NUMBER})\b"
)
# The values for one, two, three, and four or more.
_ARTERIES, _ELUTING, _PLAIN = "0123", "4567", "DEFG"
_VEIN = "9W"
_OF_ARTERY = frozenset(("branch", "of", "the", "artery", "coronary", "left", "("))
_ASK = "How many coronary arteries? The note does not say"


def _value(values: str, count: int) -> str:
    return values[min(count, len(values)) - 1]


class Coronaries:
    def __init__(self, report: Report) -> None:
        self._report = report

    def settled(self, drafts: Sequence[Draft]) -> list[Draft]:
        """One draft for each kind of graft."""
        found = [draft for draft in drafts if not _is_coronary(draft)]
        for mentions in procedures(filter(_is_coronary, drafts), lambda draft: draft.code[:3]):
            sure = [draft for draft in mentions if draft.fact.score >= SURE] or mentions
            found += (self._bypassed if mentions[0].code[2] == "1" else self._dilated)(mentions, sure)
        return found

    def _bypassed(self, mentions: Sequence[Draft], sure: Sequence[Draft]) -> Iterator[Draft]:
        places = [draft.place for draft in sure]
        total = self._count(_GRAFTS, places)
        if sure[0].is_done:
            places += [graft for graft in self._named("graft") if self._report.happens(graft)]
        counts = self._grafts(places, total)
        for draft in mentions:
            for graft, count in counts.items():
                yield draft.settled(f"021{_value(_ARTERIES, count)}0{graft}", "467", "grafts", str(count))
            if not counts and total:
                yield draft.settled(f"021{_value(_ARTERIES, total)}0{_VEIN}", "4", "grafts", str(total))
            elif not counts:
                yield draft.unknown((f"021{value}" for value in _ARTERIES), _ASK)

    def _grafts(self, places: Sequence[Mention], total: int | None) -> Counter[str]:
        """By kind, the most arteries that one sentence gives it. Veins make up what is missing from the total."""
        counts, every = Counter[str](), defaultdict[str, set[str]](set)
        for tokens in dict.fromkeys(map(self._report.sentence, places)):
            targets, graft = defaultdict[str, set[str]](set), None
            for words in among(self._vessels, tokens):
                kind, name = words.meaning.split(" ", 1)
                if kind == "graft":
                    graft = name
                    every[graft] |= set()
                elif graft:
                    targets[graft].add(name)
            counts |= Counter({graft: len(names) for graft, names in targets.items()})
        if not counts:
            counts.update(every.keys())
        if total and counts and (arterial := counts.total() - counts[_VEIN]) <= total:
            counts[_VEIN] = total - arterial
        return +counts

    def _dilated(self, mentions: Sequence[Draft], sure: Sequence[Draft]) -> Iterator[Draft]:
        report, is_done, places = self._report, sure[0].is_done, [draft.place for draft in sure]
        stents = [stent for place in places for stent in report.near(place, "stent")]
        stents += filter(report.happens, report.found("stent")) if is_done else ()
        arteries = self._arteries([draft.place for draft in leading(sure)]) or self._arteries(stents)
        if is_done and not arteries:
            diagnosed = {a.meaning for a in self._named("artery") if report.section(a.first) in DIAGNOSES}
            arteries = diagnosed if len(diagnosed) == 1 else set()
        placed = self._count(_STENTS, [*places, *stents])
        count = len(arteries) or (1 if placed == 1 or self._count(_GRAFTS, places) == 1 else 0)
        overlap = any(report.near(stent, "overlapping") for stent in stents)
        several = any(report.words(stent).lower() == "stents" and report.is_title(stent.first) for stent in stents)
        eluting, bare = (any(report.near(stent, kind) for stent in stents) for kind in ("drug-eluting", "bare-metal"))
        device = _value(_ELUTING if eluting else _PLAIN, max(placed or 1 + several, count + overlap)) if stents else "Z"
        for draft in mentions:
            code = f"027{_value(_ARTERIES, count or 1)}3{device}Z"
            counted = draft.settled(code, "46" if eluting or bare or not stents else "4", "arteries", str(count))
            yield counted if count else counted.unknown((f"027{value}" for value in _ARTERIES), _ASK)

    def _arteries(self, places: Sequence[Mention]) -> set[str]:
        """The most that one title or sentence treats. Titles add up, as each names another site."""
        sentences = {self._report.sentence(place): self._report.is_title(place.first) for place in places}
        named = {
            tokens: {words.meaning for words in among(self._vessels, tokens) if words.meaning.startswith("artery")}
            for tokens in sentences
        }
        titled = set[str]().union(*(names for tokens, names in named.items() if sentences[tokens]))
        return titled or next(filter(None, named.values()), set())

    def _count(self, pattern: re.Pattern[str], places: Sequence[Mention]) -> int | None:
        for tokens in dict.fromkeys(map(self._report.sentence, places)):
            if number := pattern.search(" ".join(self._report.forms[slice(*tokens)])):
                return _NUMBERS[number[1] or number[2]]
        return None

    def _named(self, kind: str) -> list[Mention]:
        return [words for words in self._vessels if words.meaning.startswith(kind)]

    @cached_property
    def _vessels(self) -> list[Mention]:
        """Grafts and arteries in text order, less those within a longer name or straight after one of an artery."""
        found: list[Mention] = []
        vessels = (words for words in self._report.found(None) if words.meaning.startswith(("graft ", "artery ")))
        for words in sorted(vessels, key=lambda words: (words.first, -words.end)):
            if found and words.first < found[-1].end:
                continue
            between = self._report.forms[found[-1].end : words.first] if found else ["."]
            # "The LAD diagonal" and "the marginal branch of the circumflex" are one artery each.
            is_same = _OF_ARTERY.issuperset(between) and found[-1].meaning[0] == words.meaning[0] == "a"
            found += [] if is_same else [words]
        return found


def _is_coronary(draft: Draft) -> bool:
    return draft.code[:4] in ("0210", "0270")
