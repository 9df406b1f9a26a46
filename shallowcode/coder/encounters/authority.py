"""Which of an encounter's notes is believed where they differ.

On diagnoses the discharge summary outranks an operative report, and that the rest. On procedures those two swap.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from shallowcode.coder.encounters.rivals import answers, says_more
from shallowcode.problems.code_set import CodeSet
from shallowcode.problems.proposals import Case, Proposal
from shallowcode.records import Fact, Flag
from shallowcode.terminology.concepts import INPATIENT_SYSTEMS, Key

_SURE_FACT = 0.5
_NAMES = {"discharge": "The discharge summary", "operative": "The operative report"}
# Elsewhere an operative report's "no bleeding" speaks of the operation alone.
_CONCLUSIONS = ("diagnoses", "findings")


class Source:
    """One note with its scored codes. Those from the score `sure` are what it would be given."""

    def __init__(self, note_id: str, case: Case, proposals: Sequence[Proposal], code_set: CodeSet, sure: float) -> None:
        self.id, self.case, self.proposals, self._code_set = note_id, case, proposals, code_set
        self.sure = {(proposal.system, proposal.code): proposal for proposal in proposals if proposal.score >= sure}
        self._facts = [fact for fact in case.facts if fact.score >= _SURE_FACT and fact.subject == "patient"]

    def rank(self, system: str) -> int:
        order = ("discharge", "operative") if system in INPATIENT_SYSTEMS else ("operative", "discharge")
        return order.index(self.case.kind) + 1 if self.case.kind in order else 0

    def category(self, coded: Fact | Proposal) -> Key:
        return coded.system, self._code_set.traits(coded.system, coded.code).category

    @cached_property
    def named(self) -> set[Key]:
        """The categories of what it affirms or suspects."""
        facts = (fact for fact in self._facts if fact.status in ("present", "possible"))
        return {*map(self.category, facts), *map(self.category, self.sure.values())}

    @cached_property
    def denied(self) -> set[Key]:
        facts = (fact for fact in self._facts if fact.status == "absent" and self.category(fact) not in self.named)
        anywhere = self.case.kind != "operative"
        return {(f.system, f.code) for f in facts if anywhere or self.case.section_kind(f) in _CONCLUSIONS}

    @cached_property
    def replaced(self) -> set[Key]:
        """The categories of the preoperative diagnoses that a postoperative one took the place of."""
        by_section: defaultdict[str | None, list[Fact]] = defaultdict(list)
        for fact in self._facts if self.case.kind == "operative" else ():
            by_section[self.case.section_kind(fact)] += [fact] * (fact.status != "absent")
        after = by_section["diagnoses"]
        if not after or self._says_same:
            return set()
        guesses = (fact for fact in by_section["initial"] if not self._code_set.traits(fact.system, fact.code).lasting)
        return set(map(self.category, guesses)) - set(map(self.category, after))

    @property
    def _says_same(self) -> bool:
        """Whether a diagnosis section says "same", as in "Postoperative diagnosis: same, with adhesions"."""
        document = self.case.document
        return any(
            document.section_at(token).kind == "diagnoses"
            for token, (start, end) in enumerate(zip(document.tokens.start, document.tokens.end, strict=True))
            if document.text[start:end].lower() == "same"
        )


class Authority:
    def __init__(self, sources: Sequence[Source], code_set: CodeSet) -> None:
        self._code_set = code_set
        self._ranked = [source for source in sources if source.case.kind in _NAMES]
        self._discharges = [source for source in self._ranked if source.case.kind == "discharge"]
        clinicians = [source for source in sources if source.case.kind != "radiology"]
        self._by_clinicians = set[Key]().union(*(source.named for source in clinicians)) if clinicians else None
        self._denials = {(key, source.rank(key[0])): source for source in sources for key in source.denied}
        # By question and answer: the note of the highest rank that gives that answer.
        self._answers: defaultdict[str, dict[str, tuple[Source, Proposal]]] = defaultdict(dict)
        self._kin: defaultdict[Key, dict[str, tuple[Source, Proposal]]] = defaultdict(dict)  # By category and code.
        for source, proposal in sorted(_sure(sources), key=lambda pair: pair[0].rank(pair[1].system)):
            if source.case.kind != "radiology":
                self._kin[source.category(proposal)][proposal.code] = source, proposal
            for question, answer in answers(proposal):
                self._answers[question][answer] = source, proposal

    def objection(self, source: Source, proposal: Proposal) -> str | None:
        """Why a note's code is left out of its encounter's."""
        rank, category = source.rank(proposal.system), source.category(proposal)
        for other, rival in self._rivals(source, proposal):
            if other.rank(rival.system) > rank:
                return f"{_NAMES[other.case.kind]} gives {rival.code}"
        for other, finer in self._kin.get(category, {}).values():
            if (finer.system, finer.code) not in source.sure and says_more(finer, proposal):
                return f"Note {other.id} says more, and gives {finer.code}"
        if proposal.system in INPATIENT_SYSTEMS or any(category in other.named for other in self._discharges):
            return None
        if any(category in other.replaced for other in self._ranked):
            return "The postoperative diagnosis takes its place"
        higher = [other for other in self._ranked if other.rank(proposal.system) > rank]
        facts = [source.case.facts[at] for at in proposal.facts]
        if not any(category in other.named for other in higher):
            if denier := next((other for other in higher if other.denied & _keys(proposal, facts)), None):
                return f"{_NAMES[denier.case.kind]} denies it"
            if higher and facts and all(fact.status == "possible" for fact in facts):
                return "It was suspected earlier, and is not among the final diagnoses (II.H)"
        is_stay = source.case.setting == "inpatient" and self._by_clinicians is not None
        if is_stay and source.case.kind == "radiology" and category not in (self._by_clinicians or ()):
            return "Only a radiology report gives it (III.B)"
        return None

    def flags(self, source: Source, proposal: Proposal) -> Iterator[Flag]:
        """The flags of a sure code that is kept: other notes disagree, or the discharge summary lacks it."""
        code, rank = proposal.code, source.rank(proposal.system)
        for other, rival in self._rivals(source, proposal):
            verdict = ", and is outranked" if other.rank(rival.system) < rank else ""
            yield _conflict(f"Note {other.id} gives {rival.code} where another gives {code}{verdict}", rival.code)
        is_symptom = self._code_set.traits(proposal.system, code).symptom  # Those come and go.
        if not is_symptom and (denier := self._denials.get(((proposal.system, code), rank))):
            yield _conflict(f"Note {denier.id} denies {code}")
        is_missed = not any(source.category(proposal) in other.named for other in self._discharges)
        if self._discharges and is_missed and proposal.system not in INPATIENT_SYSTEMS:
            yield Flag(kind="source", message=f"{code} is not in the discharge summary")

    def _rivals(self, source: Source, proposal: Proposal) -> Iterator[tuple[Source, Proposal]]:
        """Other notes' codes that contradict this one. Two codes do not conflict if either note gives both."""
        for question, answer in answers(proposal):
            for other_answer, (other, rival) in self._answers.get(question, {}).items():
                has_both = (rival.system, rival.code) in source.sure or (proposal.system, proposal.code) in other.sure
                if other_answer != answer and other is not source and not has_both:
                    yield other, rival


def _sure(sources: Sequence[Source]) -> Iterator[tuple[Source, Proposal]]:
    return ((source, proposal) for source in sources for proposal in source.sure.values())


def _keys(proposal: Proposal, facts: Sequence[Fact]) -> set[Key]:
    return {(proposal.system, proposal.code), *((fact.system, fact.code) for fact in facts)}


def _conflict(message: str, *codes: str) -> Flag:
    return Flag(kind="conflict", message=message, codes=codes)
