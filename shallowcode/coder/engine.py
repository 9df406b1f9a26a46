"""A shallow model at work: from a batch of notes to their facts and codes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Protocol

from shallowcode.coder.coder import Found, Options
from shallowcode.coder.dating.dating import Dating
from shallowcode.coder.dating.moving import renumbered
from shallowcode.coder.encounters.joining import joined, setting_for
from shallowcode.coder.evidence import with_facts
from shallowcode.coder.local.names import LocalNames
from shallowcode.coder.local.never import Never
from shallowcode.coder.local.rules import Rules
from shallowcode.coder.model import Model
from shallowcode.coder.reasons import Reasons
from shallowcode.codesets.choice import selection_for
from shallowcode.facts.finder import FactFinder
from shallowcode.facts.retrieval.windows import LuceneRetriever
from shallowcode.notes.kind import given_kind
from shallowcode.problems.proposals import Case, Proposal, case_of
from shallowcode.problems.selector import Selection, chosen
from shallowcode.records import Code, Evidence, Fact, Note
from shallowcode.terminology.concepts import INPATIENT_SYSTEMS
from shallowcode.text.conventions import conventions_with


class SecondScorer(Protocol):
    """Rescores each note's proposals, may add to them, and puts the best first."""

    threshold: float

    def __call__(
        self,
        selection: Selection,
        notes: Sequence[Note],
        cases: Sequence[Case],
        proposals: Sequence[Sequence[Proposal]],
    ) -> list[list[Proposal]]: ...


class ShallowEngine:
    def __init__(self, model: Model, options: Options, second: SecondScorer | None = None) -> None:
        self._model, self._options, self._second = model, options, second
        retriever = LuceneRetriever(model.index) if options.retriever == "lucene" else None
        rules = (options.rules or Rules()).with_names(model.names)
        conventions = conventions_with(rules.headings, rules.cues, model.index.recipe.masks)
        self._finder = FactFinder(model.index, model.classifiers, retriever, conventions)
        self._selection = selection_for(model.selector, model.index, self._finder.encoder)
        self._adapted = None
        if model.adaptation:
            from shallowcode.coder.adapted.running import Adapted

            self._adapted = Adapted(model, self._finder, self._selection, explain=options.explain)
        self._names = LocalNames(rules, self._finder, self._selection, model.calendar) if rules.names else None
        self._never = Never(rules, model.index.terminology) if rules.never else None
        local = self._names.of_other_releases if self._names and self._names.has_other_releases else None
        self._dating = Dating(model.calendar, options.date, local) if model.calendar else None

    def __call__(self, notes: Sequence[Note]) -> Iterator[Found]:
        return iter(self._found(notes))

    def _found(self, notes: Sequence[Note]) -> list[Found]:
        by_note = self._cases(notes)
        alone = [cases[0] for cases in by_note if len(cases) == 1]
        selected = zip(alone, self._selection.select(alone) if alone else [], strict=True)
        settled = [
            joined(note, cases, self._selection) if len(cases) > 1 else next(selected)
            for note, cases in zip(notes, by_note, strict=True)
        ]
        cases, proposals = [case for case, _ in settled], [proposed for _, proposed in settled]
        if self._adapted:
            proposals = list(map(self._adapted.recoded, cases, proposals))
            cases = list(map(self._adapted.shown, cases))
        if self._second:
            proposals = self._second(self._selection, notes, cases, proposals)
        shown = map(self._dated, notes, cases, map(self._shown, cases, proposals))
        return [
            found._replace(kinds=[case.kind for case in cases]) if note.parts else found
            for note, cases, found in zip(notes, by_note, shown, strict=True)
        ]

    def _dated(self, note: Note, case: Case, found: Found) -> Found:
        """In another release a code may become several, or one that is barred."""
        if self._dating is None:
            return found
        found = self._dating.moved(note, found, lambda: case.document)
        found = self._never.applied(found) if self._never else found
        return found._replace(codes=renumbered(found.codes[: self._options.top]))

    def _cases(self, notes: Sequence[Note]) -> list[list[Case]]:
        """One for a note, and for an encounter one for each of its parts."""
        documents = [self._finder.encoder.read(part.text) for note in notes for part in note.parts or [note]]
        found = zip(documents, self._finder.find(documents, explain=self._options.explain), strict=True)
        by_note, kind = [], self._options.kind
        for note in notes:
            parts, setting = [(part, *next(found)) for part in note.parts or [note]], self._options.setting
            if note.parts and not setting:
                setting = setting_for(note.parts, [kind or given_kind(part) or read.kind for part, read, _ in parts])
            cases = [case_of(*part, setting, kind) for part in parts]
            if self._adapted:
                cases = list(map(self._adapted.read, cases))
            if self._dating:
                cases = [self._dating.completed(note, case) for case in cases]
            if self._never:
                cases = [case._replace(is_barred=self._never.bars) for case in cases]
            if self._names:
                cases = [self._names.added_to(case, explain=self._options.explain) for case in cases]
            by_note.append(list(map(self._selection.code_set.completed, cases)))
        return by_note

    @property
    def _least(self) -> float:
        threshold = self._options.threshold
        return (self._second or self._model.selector).threshold if threshold is None else threshold

    def _chosen(self, proposals: Sequence[Proposal]) -> list[Proposal]:
        if self._options.threshold is None:
            sure = chosen(proposals, self._least, self._model.selector.least_alone)
        else:
            sure = [proposal for proposal in proposals if proposal.score >= self._least]
        return self._allowed(sure)[: self._options.top]

    def _allowed(self, proposals: list[Proposal]) -> list[Proposal]:
        return self._never.allowed(proposals) if self._never else proposals

    def _sequence(self, case: Case, given: Sequence[Proposal]) -> dict[int, int]:
        """By a proposal's `id`. Diagnoses and procedures are numbered apart."""
        ordered = self._selection.ordered(case, given)
        counters = {True: count(1), False: count(1)}
        return {id(proposal): next(counters[proposal.system in INPATIENT_SYSTEMS]) for proposal in ordered}

    def _shown(self, case: Case, proposals: Sequence[Proposal]) -> Found:
        """The facts and codes that reach their thresholds. A code brings its best fact along, however weak."""
        given, threshold, offered = self._chosen(proposals), self._options.threshold, self._options.offered
        least_fact = self._model.classifiers.threshold if threshold is None else threshold
        listed = given
        if offered is not None:
            least_fact, taken = min(least_fact, offered), set(map(id, given))
            listed = given + self._allowed([p for p in proposals if id(p) not in taken and p.score >= offered])
        case, listed = with_facts(case, listed)
        facts, given = case.facts, listed[: len(given)]
        shown = {at for at, fact in enumerate(facts) if fact.score >= least_fact}
        shown.update(max(proposal.facts, key=lambda at: facts[at].score) for proposal in listed if proposal.facts)
        place = {at: number for number, at in enumerate(sorted(shown, key=lambda at: (facts[at].spans, at)))}
        sequence = self._sequence(case, given)
        codes = (
            Code(
                code=proposal.code,
                system=proposal.system,
                name=proposal.name,
                score=proposal.score,
                sequence=sequence.get(id(proposal)),
                evidence=tuple(_evidence(facts, proposal, place)),
                flags=(*proposal.flags, *remarks),
            )
            for proposal, remarks in zip(listed, self._selection.code_set.remarks(listed, given), strict=True)
        )

        def with_reasons() -> tuple[Fact, ...]:
            why_not = Reasons(self._selection, case, proposals, given, self._least, self._never)
            return tuple(replace(facts[at], not_coded=why_not(at)) for at in place)

        return Found(tuple(facts[at] for at in place), tuple(codes), case.kind, case.setting, with_reasons)


def _evidence(facts: Sequence[Fact], proposal: Proposal, place: dict[int, int]) -> Iterator[Evidence]:
    """`place` gives each shown fact's position in the record."""
    for at in proposal.facts:
        if at in place:
            yield Evidence(fact=place[at], spans=facts[at].spans, text=facts[at].text)
    for words in proposal.words:
        yield words if words.fact is None else replace(words, fact=place[words.fact])
