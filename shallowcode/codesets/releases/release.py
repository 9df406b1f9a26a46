"""One release of one code set: which codes it has, their names, and what it codes in place of the others."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property

from shallowcode.codesets.icd10cm.tabular import SEVENTH
from shallowcode.codesets.releases.changes import Change, Changes
from shallowcode.terminology.concepts import PCS, STEM, Concept, Terminology
from shallowcode.terminology.icd10cm import SYSTEM

# The first day of each built-in terminology's own release.
BASES = {SYSTEM: "2026-04-01", PCS: "2023-10-01"}
_APPROACHES = {
    "0": "open",
    "3": "percutaneous",
    "4": "percutaneous endoscopic",
    "7": "through an opening",
    "8": "endoscopic through an opening",
}
# What a 7th character adds to a title. Elsewhere that place is one more axis of the code's own name.
EXTENSION = re.compile(r", (?:(?:initial|subsequent) encounter.*|sequela|not applicable.*|(?:other )?fetus ?\d?)$")
_OCTOBER = "10-01"


def fiscal_year(day: str) -> int:
    return int(day[:4]) + (day[5:] >= _OCTOBER)


def name_of(start: str) -> str:
    """October's release is named for its fiscal year, and one in between for its month.

    >>> name_of("2026-10-01"), name_of("2026-04-01")
    ('FY2027', '2026-04')
    """
    return f"FY{fiscal_year(start)}" if start[5:] == _OCTOBER else start[:7]


class Release:
    """It holds from the day `start`, at most until `end`. Of its `tables` and `titles`, the first with a code counts.

    `base` gives the built-in terminology, which is asked only for the codes that no table has, and for names.
    """

    def __init__(
        self,
        system: str,
        start: str,
        tables: Sequence[Changes],
        base: Callable[[], Terminology],
        titles: Callable[[], Mapping[str, str]] = dict,
    ) -> None:
        self.system, self.start, self.name, self.end = system, start, name_of(start), f"{fiscal_year(start)}-09-30"
        self._tables, self._base, self.titles = tables, base, cache(titles)

    def change(self, code: str) -> Change | None:
        for table in self._tables:
            if change := table.get(code):
                return change
        return None

    def changes_in(self, group: str) -> Iterable[Change]:
        """Those of the codes that share their first three characters."""
        return {change.code: change for table in self._tables[::-1] for change in table.in_group(group)}.values()

    def changes(self) -> Iterable[Change]:
        return {change.code: change for table in self._tables[::-1] for change in table}.values()

    def has(self, code: str) -> bool:
        """Whether the code is billable in this release."""
        if change := self.change(code):
            return change.holds_on(self.start)
        return (concept := self.concept(code)) is not None and bool(concept.billable)

    def lacks(self, code: str) -> bool:
        """Whether it is a code of other releases only."""
        return (change := self.change(code)) is not None and not change.holds_on(self.start)

    def concept(self, code: str) -> Concept | None:
        """As the base has it."""
        base = self._base()
        return None if (at := base.position.get((self.system, code))) is None else base.concepts[at]

    def instead_of(self, code: str) -> tuple[str, ...]:
        """What is coded for a code of any release, when no more is known. It is nothing if no code said that yet."""
        return self._on(self.start, code)

    def in_base(self, code: str) -> tuple[str, ...]:
        return self._on(BASES[self.system], code)

    def _on(self, day: str, code: str) -> tuple[str, ...]:
        if (change := self.change(code)) is None or change.holds_on(day):
            return (code,)
        others = change.former if day < change.since else change.successors[:1]
        return tuple(dict.fromkeys(found for other in others for found in self._on(day, other)))

    @cached_property
    def newer(self) -> Mapping[str, Sequence[Change]]:
        """The codes that this release has and the base lacked, by the base's code for each."""
        found: defaultdict[str, list[Change]] = defaultdict(list)
        for change in self.added_codes():
            for code in self.in_base(change.code)[:1]:
                found[code].append(change)
        return dict(found)

    def added_codes(self) -> Iterator[Change]:
        """Those that began after the base."""
        later = self._tables[::-1] if self.start > BASES[self.system] else ()
        changes = {change.code: change for table in later for change in table.begun_after(BASES[self.system])}
        return (change for change in changes.values() if change.holds_on(self.start))

    def title(self, code: str) -> str | None:
        """The official title if the user's releases or the base have it, and else the project's own name."""
        if title := self.titles().get(code):
            return title
        if concept := self.concept(code):
            return concept.name
        if (change := self.change(code)) is None:
            return None
        if self.system == PCS:
            approach = _APPROACHES.get(code[STEM]) if code[0] in "013X" else None
            return f"{change.name}, {approach}" if approach else change.name
        # A code that was split kept its title as a category.
        stem = self.concept(code[:SEVENTH].rstrip("X."))
        like = next(filter(None, map(self.concept, self.in_base(code))), None)
        extension = like and len(code) > SEVENTH and EXTENSION.search(like.name)
        return (change.name or (stem.name if stem else code)) + (extension[0] if extension else "")
