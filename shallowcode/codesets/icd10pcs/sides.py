"""The side of a paired body part. ICD-10-PCS has no unspecified side, so one that is not given is asked for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from shallowcode.codesets.icd10pcs.anatomy import Anatomy, Place, part_of, regions_of
from shallowcode.codesets.icd10pcs.drafts import SURE, Draft, procedures
from shallowcode.codesets.icd10pcs.phrases import any_of
from shallowcode.codesets.icd10pcs.report import DIAGNOSES, Report, among, distance
from shallowcode.codesets.laterality import Laterality
from shallowcode.codesets.wording import Mention
from shallowcode.learn.memo import remembered
from shallowcode.records import Flag
from shallowcode.terminology.concepts import STEM

_OPPOSITE = {"right": "left", "left": "right"}
# The right and left of the heart, the colon and the liver are different parts, which a name tells apart.
_UNPAIRED = any_of("02.[67BCKL] 0D 0F B21")
_ASK = "Which side? The note does not say"
# A side qualifies what starts within this many tokens after it, or ends within this many before a trailing one.
_TOKENS_AFTER, _TOKENS_BEFORE = 5, 4
_ENDS = frozenset((",", ".", ";", ":", ")", "and", "or", "with", "was", "were", "is", "to", "in", "for", "on", "at"))
_TRAILING = frozenset((",", "(", ":", "-", "–", "on", "the", "of"))
# A side holds for the note if it is named this many times as often as the others together.
_MAJORITY = 3
# The account of an operation contradicts a side if it names only the other one, at least this often.
_IN_THE_STORY = 2


class _Target(NamedTuple):
    """What a side must qualify to count for a procedure: surely its `part` or a place it `names`, or its region."""

    part: str
    names: frozenset[Anatomy]
    regions: frozenset[str]

    def is_exactly(self, place: Place | None) -> bool:
        return place is not None and (self.part in place.anatomy.parts or place.anatomy in self.names)

    def is_near(self, place: Place | None) -> bool:
        return place is not None and bool(self.regions & place.anatomy.regions)


class Sides:
    def __init__(self, report: Report) -> None:
        self._report = report

    def settled(self, drafts: Sequence[Draft]) -> list[Draft]:
        """Two drafts where both sides were treated and no code says so."""
        found = [draft for draft in drafts if not self._is_paired(draft)]
        for mentions in procedures(filter(self._is_paired, drafts), lambda d: self._report.codes.found_as(d.code)):
            found += self._of_procedure(mentions)
        return found

    def _is_paired(self, draft: Draft) -> bool:
        return not draft.choices and bool(self._report.codes.sides(draft.code)) and not _UNPAIRED.match(draft.code)

    def _of_procedure(self, mentions: Sequence[Draft]) -> Iterator[Draft]:
        stated_sides = [self._stated(draft) for draft in mentions]
        sure = [
            (draft, side)
            for draft, side in zip(mentions, stated_sides, strict=True)
            if side and draft.fact.score >= SURE
        ]
        titled = {side for draft, side in sure if draft.is_title}
        stated = {side for _, side in sure}
        for draft, side in zip(mentions, stated_sides, strict=True):
            group = self._report.codes.sides(draft.code)
            votes = self._votes_for(self._target(draft)) if draft.is_done else []
            if draft.code[:STEM] == group.get("bilateral"):
                # Its name means both sides, unless a title says less.
                yield from self._sided(draft, titled if len(titled) == 1 else {"bilateral"})
            elif side:
                weighty = [*votes[:-1], *(rest for rest in votes[-1:] if rest.total() >= _IN_THE_STORY)]
                against = [counts for counts in weighty if set(counts) == {_OPPOSITE.get(side)}]
                differs = titled == {_OPPOSITE.get(side)} or (titled == {side} and _OPPOSITE.get(side) in stated)
                for sided in self._sided(draft, {side}):
                    yield self._in_conflict(sided) if differs or (against and len(titled or stated) < 2) else sided
            elif sides := titled or stated or _elected(votes):
                yield from self._sided(draft, sides)
            else:
                asked = draft.unknown(sorted(group.values(), key=lambda s: s != group["right"]), _ASK)
                yield self._in_conflict(asked) if _OPPOSITE.keys() <= set().union(*votes[:-1]) else asked

    def _sided(self, draft: Draft, sides: set[str]) -> Iterator[Draft]:
        """B4.3: both sides take the bilateral body part if there is one, and else a code each."""
        group = self._report.codes.sides(draft.code)
        side = next(iter(sides)) if len(sides) == 1 else "bilateral"
        for stem in [group[side]] if side in group else [group["right"], group["left"]]:
            yield draft.settled(stem + draft.code[STEM:], "", "side", side)

    def _in_conflict(self, draft: Draft) -> Draft:
        group = self._report.codes.sides(draft.code)
        others = tuple(group[side] for side in _OPPOSITE if draft.choices or group[side] != draft.code[:STEM])
        return draft.flagged(Flag(kind="conflict", message="The note gives this procedure both sides", codes=others))

    def _target(self, draft: Draft) -> _Target:
        part = part_of(self._report.codes.found_as(draft.code))
        if regions := regions_of(part):
            return _Target(part, frozenset(), regions)
        names = frozenset(place.anatomy for place in among(self._report.places, draft.place[:2]))
        return _Target(part, names, frozenset().union(*(anatomy.regions for anatomy in names)))

    def _stated(self, draft: Draft) -> str | None:
        """The side that its sentence gives to it, to its body part or, in a title, to nothing else."""
        target, mention, ranked = self._target(draft), draft.place, []
        for side in among(self._sides, self._report.sentence(mention)):
            place = self._qualified[side.first]
            is_within = mention.first <= side.first < mention.end
            adjoins = is_within or self._qualifies(side, mention) or self._trails(side, mention)
            if place and target.regions and not target.is_near(place):
                continue
            if adjoins or target.is_exactly(place) or (draft.is_title and (target.is_near(place) or not place)):
                key = (not adjoins, not target.is_exactly(place), side.first >= mention.end, distance(side, mention))
                ranked.append((key, side.meaning))
        return min(ranked)[1] if ranked else None

    @remembered
    def _votes_for(self, target: _Target) -> list[Counter[str]]:
        """The sides that each of `DIAGNOSES`, the titles and the rest give to a procedure's part of the body."""
        report = self._report
        exact, near = ([Counter[str]() for _ in range(len(DIAGNOSES) + 2)] for _ in range(2))
        for side in self._sides:
            place, section = self._qualified[side.first], report.section(side.first)
            if side.assertion.subject != "patient" or side.assertion.status == "absent":
                continue
            at = DIAGNOSES.index(section) if section in DIAGNOSES else -2 if report.is_title(side.first) else -1
            if report.is_of_now(side.first):
                exact[at][side.meaning] += target.is_exactly(place)
                near[at][side.meaning] += report.is_operative and (target.is_near(place) or (at == 0 and not place))
        return [+one or +other for one, other in zip(exact, near, strict=True)]

    @cached_property
    def _sides(self) -> list[Mention]:
        """Less those within a name, as in "left ventricle" and "was left"."""
        places, found = self._report.places, []
        for side in self._report.wording.derived(Laterality).sides:
            before = among(places, (side.first - _TOKENS_AFTER, side.end))
            if not any(place.end > side.first for place in before):
                found.append(side)
        return found

    @cached_property
    def _qualified(self) -> dict[int, Place | None]:
        """By a side's first token, the place that it is said of."""
        found: dict[int, Place | None] = {}
        for side in self._sides:
            first, end = self._report.sentence(side)
            after = among(self._report.places, (side.end, min(end, side.end + _TOKENS_AFTER)))
            before = among(self._report.places, (max(first, side.first - 2 * _TOKENS_BEFORE), side.first))
            fitting = [place for place in after[:1] if self._qualifies(side, place)]
            fitting += [place for place in before[-1:] if self._trails(side, place)]
            found[side.first] = fitting[0] if fitting else None
        return found

    def _qualifies(self, side: Mention, words: Mention | Place) -> bool:
        is_after = 0 <= words.first - side.end < _TOKENS_AFTER
        return is_after and _ENDS.isdisjoint(self._report.wording.forms(side.end, words.first))

    def _trails(self, side: Mention, words: Mention | Place) -> bool:
        """As in "nephrectomy, left" and "hernia on the left side"."""
        wording, end = self._report.wording, self._report.sentence(side)[1]
        is_last = side.end == end or (after := wording.document.form(side.end)) in _ENDS or after == "side"
        is_before = 0 <= side.first - words.end <= _TOKENS_BEFORE
        return is_last and is_before and _TRAILING.issuperset(wording.forms(words.end, side.first))


def _elected(votes: Sequence[Counter[str]]) -> set[str]:
    """The side on which the diagnoses and titles agree, or that the rest of the note nearly always names."""
    if headed := set().union(*votes[:-1]):
        return headed if len(headed) == 1 else set()
    rest = Counter({side: votes[-1][side] for side in _OPPOSITE}) if votes else Counter[str]()
    return {side for side, count in rest.items() if count and count >= _MAJORITY * (rest.total() - count)}
