"""A note's scored codes while the guidelines change them. Only a sure code changes another."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from shallowcode.codesets.icd10cm.tables import Patterns
from shallowcode.codesets.icd10cm.tabular import Tabular
from shallowcode.codesets.laterality import Laterality
from shallowcode.codesets.wording import Mention, within, wording_of
from shallowcode.problems.code_set import Codes
from shallowcode.problems.proposals import Case, Proposal
from shallowcode.records import Flag
from shallowcode.terminology.icd10cm import SYSTEM

# From this score a fact is believed, whether or not its code is chosen.
_SURE_FACT = 0.5
# No model scores a code that a rule reads from the note's words. This puts it among the chosen, but not the surest.
_STATED_SCORE = 0.75
# The most tokens between an effect and its "due to", in a cause after "due to", and in one before "induced".
_TO_LINK, _CAUSE_AFTER, _CAUSE_BEFORE = 5, 8, 4


class Reason(NamedTuple):
    message: str
    guideline: str

    def flag(self, kind: str, codes: Iterable[str] = ()) -> Flag:
        return Flag(kind=kind, message=self.message, guideline=self.guideline, codes=tuple(codes))


class Claim:
    """`proposals` are the ICD-10-CM ones by code, and `others` the rest. Those that score `sure` are chosen.

    No rule joins separate conditions into a code that is `never_presumed`.
    """

    def __init__(
        self, codes: Tabular, case: Case, proposals: Sequence[Proposal], sure: float, never_presumed: Codes = ()
    ) -> None:
        self.codes, self.case, self.sure, self.never_presumed = codes, case, sure, never_presumed
        self.wording = wording_of(case.document)
        self.proposals = {proposal.code: proposal for proposal in proposals if proposal.system == SYSTEM}
        self.others = [proposal for proposal in proposals if proposal.system != SYSTEM]
        self._places: dict[int, Mention] = {}

    @cached_property
    def laterality(self) -> Laterality:
        return self.wording.derived(Laterality)

    def chosen(self, among: Patterns | None = None) -> list[Proposal]:
        sure = self.sure
        return [p for p in self.proposals.values() if p.score >= sure and (among is None or p.code in among)]

    def is_barred(self, code: str) -> bool:
        """Whether local rules bar it. No rule joins others into such a code."""
        return self.case.is_barred is not None and self.case.is_barred(SYSTEM, code)

    def known(self, among: Patterns) -> list[int]:
        """The positions of the patient's sure facts, past or present, though their codes may not be chosen."""
        facts = self.case.facts
        return [at for at in self._sure_facts if facts[at].code in among and self.admits(self.place(at))]

    def admits(self, mention: Mention) -> bool:
        """Whether it is affirmed of the patient or, in an inpatient's note, suspected."""
        suspected = mention.assertion[:2] == ("possible", "patient")
        return mention.holds or (suspected and self.case.setting == "inpatient")

    def place(self, fact: int) -> Mention:
        if fact not in self._places:
            self._places[fact] = self.wording.place(self.case.facts[fact])
        return self._places[fact]

    def places(self, proposal: Proposal) -> list[Mention]:
        return list(map(self.place, proposal.facts))

    def sided(self, code: str, words: Mention) -> str:
        """The code with the side that stands by some words, if it has sides."""
        side = self.laterality.beside(words, self.wording.evidence(words).text)
        return self.codes.sides(code).get(side or "", code) if self.codes.has(code) else code

    def facts_within(self, first: int, end: int) -> Sequence[Mention]:
        """The sure facts that start among some tokens, whatever their assertion."""
        return within(self._sure_places, first, end)

    def causes(self, effect: Mention, links: Sequence[str] = ("due to", "from")) -> list[tuple[int, int]]:
        """The tokens that its sentence gives as the cause of something: "due to X", "X-induced"."""
        wording, found = self.wording, []
        # A fact's words may take in the link, as those of "neuropathy due" do.
        start = effect._replace(end=max(effect.first + 1, effect.end - 1))
        for link in (link for meaning in links for link in wording.after(start, meaning, _TO_LINK + 1)):
            is_denied = any(denial.distance(link) == 0 for denial in wording.near(link, "unrelated"))
            if not is_denied and not self.facts_within(effect.end, link.first):
                last = min(wording.around(effect)[1], link.end + _CAUSE_AFTER)
                stops = within(wording.found("no cause"), link.end, last)
                found.append((link.first, stops[0].first if stops else last))
        for link in wording.near(effect, "causing"):
            if link.first < effect.end and effect.first - link.end <= _CAUSE_BEFORE:
                found.append((max(wording.around(effect)[0], link.first - _CAUSE_BEFORE), link.first))
        return found

    def blamed(self, effect: Mention, mentions: Sequence[Mention]) -> list[Mention]:
        """Those of some mentions, in text order, that are given as its cause."""
        causes = self.causes(effect) if mentions else ()
        return [cause for tokens in causes for cause in within(mentions, *tokens) if self.admits(cause)]

    def add(self, code: str, reason: Reason, beside: Sequence[Proposal], words: Sequence[Mention] = ()) -> None:
        """A code that goes with others. Its evidence is the words, or without any the others' facts."""
        score = max((proposal.score for proposal in beside), default=1.0)
        facts = [] if words else [at for proposal in beside for at in proposal.facts]
        flag = reason.flag("companion", (proposal.code for proposal in beside))
        added = self.put(code, facts, flag, min(score, max(self.sure, _STATED_SCORE)) if words else score, words)
        if added and not added.facts and not added.words:
            added.words = tuple(evidence for proposal in beside for evidence in proposal.words)

    def confirm(self, doubted: Proposal, reason: Reason, beside: Sequence[Proposal]) -> None:
        """Choose a code that the selector did not, as others call for it."""
        score = min(max((proposal.score for proposal in beside), default=1.0), max(self.sure, _STATED_SCORE))
        self.put(doubted.code, [], reason.flag("companion", (proposal.code for proposal in beside)), score)

    def replace(self, olds: Sequence[Proposal], code: str, reason: Reason, words: Sequence[Mention] = ()) -> None:
        """One code in place of others, with their evidence and the best of their scores."""
        olds = [old for old in olds if old.code != code]
        facts, flag = [at for old in olds for at in old.facts], reason.flag("combination", (old.code for old in olds))
        if olds and (new := self.put(code, facts, flag, max(old.score for old in olds), words)):
            for old in (old for old in olds if old is not new):
                self.proposals.pop(old.code, None)
                new.flags += [flag for flag in old.flags if flag not in new.flags]
                new.words += tuple(evidence for evidence in old.words if evidence not in new.words)

    def drop(self, among: Patterns, cover: Proposal, reason: Reason) -> None:
        """Leave out the codes that another covers or forbids, and name the chosen ones on it."""
        self.leave_out([p for p in self.proposals.values() if p.code in among and p is not cover], cover, reason)

    def leave_out(self, dropped: Sequence[Proposal], cover: Proposal, reason: Reason) -> None:
        for proposal in dropped:
            self.proposals.pop(proposal.code, None)
        if named := [proposal.code for proposal in dropped if proposal.score >= self.sure]:
            cover.flags.append(reason.flag("covers", named))

    def put(
        self, code: str, facts: Sequence[int], flag: Flag, score: float, words: Sequence[Mention] = ()
    ) -> Proposal | None:
        """Add a code or strengthen it. One that this release lacks is passed over."""
        if (billable := self.codes.nearest(code)) is None:
            return None
        proposal = self.proposals.setdefault(billable, self.codes.proposal(billable, [], []))
        proposal.facts = sorted({*proposal.facts, *facts})
        proposal.score = max(proposal.score, score)
        proposal.words = tuple(dict.fromkeys((*proposal.words, *map(self.wording.evidence, words))))
        if flag not in proposal.flags:
            proposal.flags.append(flag)
        return proposal

    @cached_property
    def _sure_facts(self) -> list[int]:
        """Those that score well, and the best of each chosen code."""
        facts = self.case.facts
        chosen = {max(p.facts, key=lambda at: facts[at].score) for p in self.chosen() if p.facts}
        return [
            at for at, fact in enumerate(facts) if fact.system == SYSTEM and (fact.score >= _SURE_FACT or at in chosen)
        ]

    @cached_property
    def _sure_places(self) -> list[Mention]:
        return sorted(map(self.place, self._sure_facts), key=lambda place: place.first)
