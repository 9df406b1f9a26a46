"""The codes that a note might be given, each with the facts that speak for it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from math import nan
from types import MappingProxyType
from typing import NamedTuple

from shallowcode.notes.kind import given_kind
from shallowcode.notes.patient import Patient, given_patient
from shallowcode.notes.setting import setting_of
from shallowcode.problems.patient import patient_of
from shallowcode.records import Evidence, Fact, Flag, Note, Span
from shallowcode.text.document import Document

_WEAK, _SURE = 0.4, 0.6


class Case(NamedTuple):
    """A note with its facts, the weak ones too.

    `procedures` says whether its procedures are coded. `questions` holds, by a fact's position, what its code assumes.
    `local_names` are the spans of the facts that a user's own names gave, whose sense nothing changes.
    `is_barred` tells, by its system and code, one that local rules bar.
    """

    document: Document
    facts: Sequence[Fact]
    kind: str
    setting: str
    procedures: bool
    questions: Mapping[int, list[Flag]] = MappingProxyType({})
    patient: Patient = Patient()
    local_names: frozenset[Span] = frozenset()
    is_barred: Callable[[str, str], bool] | None = None

    @property
    def age(self) -> float:
        """In years, or NaN, as a feature takes it."""
        return nan if self.patient.age is None else self.patient.age

    @property
    def text(self) -> str:
        return self.document.text

    def section_kind(self, fact: Fact) -> str | None:
        return self.document.section_at(self.document.tokens_in(fact.spans[-1])[-1]).kind


def case_of(
    note: Note, document: Document, facts: Sequence[Fact], setting: str | None = None, kind: str | None = None
) -> Case:
    """What is given overrules what is read. Without any setting, a discharge summary is an inpatient's.

    An operative report's diagnoses then follow the rules for outpatients, but its procedures are coded too.
    """
    kind, given = kind or given_kind(note) or document.kind, setting or setting_of(note)
    setting = given or ("inpatient" if kind == "discharge" else "outpatient")
    procedures = setting == "inpatient" or (not given and kind == "operative")
    return Case(document, facts, kind, setting, procedures, patient=patient_of(document, given_patient(note)))


class Fit(NamedTuple):
    """The ranker's chance that a code is the right one of its family, and some of its features for that code."""

    chance: float = nan
    is_first: float = nan
    cover: float = nan
    near: float = nan
    missing: float = nan
    matched: float = nan
    explained: float = nan
    title_cover: float = nan
    title_denied: float = nan
    contradicted: float = nan
    left_out: float = nan
    least_stated: float = nan
    invented: float = nan
    longest_anywhere: float = nan

    @property
    def is_partial(self) -> bool:
        """Whether the note lacks a word of each of the code's names."""
        return self.missing > 0 and not self.longest_anywhere


_NO_FIT = Fit()


@dataclass(slots=True)
class Proposal:
    """`facts` are positions in the case's facts.

    `words` are further evidence that is no fact: a drug's name, or what a deep model attended to.
    Of a note's codes, the one with the highest `precedence` is likeliest to stand first.
    """

    code: str
    system: str
    name: str
    facts: list[int]
    flags: list[Flag] = field(default_factory=list)
    score: float = 0.0
    words: tuple[Evidence, ...] = ()
    precedence: float = 0.0
    fit: Fit = _NO_FIT

    def copy(self) -> "Proposal":
        """With lists of its own."""
        facts, flags = list(self.facts), list(self.flags)
        return Proposal(
            self.code, self.system, self.name, facts, flags, self.score, self.words, self.precedence, self.fit
        )

    def absorb(self, other: "Proposal") -> None:
        self.facts = sorted({*self.facts, *other.facts})
        self.score = max(self.score, other.score)


def merged(proposals: Iterable[Proposal]) -> list[Proposal]:
    """One for each code, with all their facts and flags."""
    found: dict[tuple[str, str], Proposal] = {}
    for proposal in proposals:
        first = found.setdefault((proposal.system, proposal.code), proposal)
        if first is not proposal:
            first.facts += proposal.facts
            first.flags += [flag for flag in proposal.flags if flag not in first.flags]
            first.words += tuple(words for words in proposal.words if words not in first.words)
            first.fit = proposal.fit if proposal.fit.chance > first.fit.chance else first.fit
    for proposal in found.values():
        proposal.facts = sorted(set(proposal.facts)) if len(proposal.facts) > 1 else proposal.facts
    return list(found.values())


def is_done(fact: Fact) -> bool:
    """Whether a procedure was carried out on the patient, and not long ago."""
    return fact.status == "present" and fact.subject == "patient" and not fact.historical


def offered(case: Case) -> list[tuple[int, Fact]]:
    """The facts that may become codes, with their positions: all but the weak ones that lost words to a sure one."""
    sure: defaultdict[str, list[Span]] = defaultdict(list)
    weak: defaultdict[str, list[int]] = defaultdict(list)
    for at, fact in enumerate(case.facts):
        if fact.score >= _SURE:
            sure[fact.type] += fact.spans
        elif fact.score < _WEAK:
            weak[fact.type].append(at)
    found = dict(enumerate(case.facts))
    for kind in weak.keys() & sure.keys():
        starts, ends = zip(*sorted(sure[kind]), strict=True)
        furthest = [0, *accumulate(ends, max)]
        for at in weak[kind]:
            for start, end in found[at].spans:
                if furthest[bisect_left(starts, end)] > start:
                    del found[at]
                    break
    return list(found.items())


def as_mentioned(case: Case) -> list[Proposal]:
    """Each fact's own code, whatever its status: the selector learns whether a corpus codes what is denied."""
    return merged(Proposal(fact.code, fact.system, fact.name, [at]) for at, fact in offered(case))
