"""Adapting a model to local notes. Each step must prove itself on notes that it did not learn from."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from shallowcode.coder.adapted.steps import FactScores, Habits, Names, Scope, Step
from shallowcode.coder.model import Model, Taught
from shallowcode.learn.threshold import f1
from shallowcode.problems.selector import Selector
from shallowcode.training.adapting.codes import CodeLessons
from shallowcode.training.adapting.describing import described, limits_of
from shallowcode.training.adapting.facts import FactLessons
from shallowcode.training.adapting.local_notes import DEV, Coding, LocalNote, Tried, is_better
from shallowcode.training.adapting.names import NameLessons
from shallowcode.training.adapting.reindexing import reindexed
from shallowcode.training.adapting.start import fitted_of, local_notes
from shallowcode.training.cases import Parts, has_codes, labelled_cases
from shallowcode.training.folds import Trainer
from shallowcode.training.labels import Labels
from shallowcode.training.new_model import Trained, concepts_of, guideline_choices
from shallowcode.training.selector import fit_selector

log = logging.getLogger(__name__)


def adapt_model(
    base: Model, trainer: Trainer, labels: Sequence[Labels], dev: Sequence[Labels], *, own_index: bool = False
) -> Trained:
    """The base model with the steps that helped. Only one that is stored with its `own_index` may get another."""
    log.info("Coding the notes with the base model")
    groups = [*trainer.in_folds(labels), *([dev] if dev else [])]
    labelled = (trainer.label(base.index, group) for group in groups)
    parts: Parts = [(fold, base.classifiers.judge(fold.candidates).scores) for fold in labelled]
    training, held_out = (parts[:-1], parts[-1:]) if dev else (parts, [])
    run = _Adapting(Coding(base), training, held_out)
    before = run.scores()
    wanted = trainer.settings.guidelines
    if wanted is not None and guideline_choices(base.index.terminology, wanted) != [base.selector.guidelines]:
        trained = _with_new_selector(base, training, held_out, wanted, trainer.settings.seed)
        after = {"facts_f1": before["facts_f1"]} | trained.scores
        return trained._replace(scores=after, before={"codes_f1": before["codes_f1"]})

    kept = []
    if own_index and not base.selector.guidelines and run.has_all_facts():
        model, *split = reindexed(base, trainer, training, held_out)
        other = _Adapting(Coding(model), *split)
        if is_better(other.facts.tally(other.notes), run.facts.tally(run.notes)) and not other.loses_codes_to(run):
            kept = [f"{len(model.mentions) - len(base.mentions)} phrases in the index, and new scores for all facts"]
            base, run, training = model, other, split[0]

    log.info("Trying the notes' wording and senses")
    run.learn_facts(training)
    log.info("Trying their threshold and habits")
    for lessons in run.codes:
        run.learn_codes(lessons, guidelines=wanted)
    if base.selector.guidelines:  # Its selector knows the facts' scores as they were.
        run.try_facts(partial(run.facts.scores, late=True))
    seen = base.seen | concepts_of(labels, base.index.terminology) if kept or run.steps else base.seen
    model = replace(base, taught=partial(Taught, base.mentions, seen), adaptation=(*base.adaptation, *run.steps))
    return Trained(
        model,
        run.scores(),
        fitted_of(base, run.notes),
        before={name: before[name] for name in run.measured},
        kept=kept + [line for step in run.steps for line in described(step, base)],
        limits=limits_of((run.codes[-1] if run.codes else run.facts).coverage, has_codes=bool(run.codes)),
    )


class _Adapting:
    """`notes` are as the `steps` so far code them, each by steps that did not learn from it."""

    def __init__(self, coding: Coding, training: Parts, dev: Parts) -> None:
        notes = local_notes(coding, training, dev)
        self._coding, self.notes, self.steps = coding, notes, list[Step]()
        self.facts = FactLessons(coding, notes)
        kinds = {coding.classes.is_procedure(key) for note in notes if note.fold != DEV for key in note.codes or ()}
        # Procedures come first, since giving them means coding the notes again.
        self.codes = [CodeLessons(coding, notes, procedures=kind) for kind in sorted(kinds, reverse=True)]
        self._has_facts = any(note.labels.note.facts is not None for note in notes)
        self._by_name = dict(zip(("codes_f1", "procedures_f1"), reversed(self.codes), strict=False))
        self.measured = [*(["facts_f1"] if self._has_facts else []), *self._by_name]

    def scores(self) -> dict[str, float]:
        """Where the labels have no codes, or no facts, the one stands for the other."""
        found = {name: f1(lessons.tally(self.notes)) for name, lessons in self._by_name.items()}
        found = found or {"codes_f1": f1(fitted_of(self._coding.base, self.notes).tally)}
        return {"facts_f1": f1(self.facts.tally(self.notes))} | found

    def has_all_facts(self) -> bool:
        """Trees change every score, so they need labels that are of every code. Billed codes leave out many."""
        return self.facts.coverage.is_open and self._has_facts

    def loses_codes_to(self, other: "_Adapting") -> bool:
        pairs = zip(self.codes, other.codes, strict=True)
        return any(is_better(theirs.tally(other.notes), ours.tally(self.notes)) for ours, theirs in pairs)

    def learn_facts(self, training: Parts) -> None:
        folds, scores = [fold for fold, _ in training], [scores.final for _, scores in training]
        self.try_facts(NameLessons(self._coding, self.facts, folds, scores))
        self.try_facts(self.facts.senses)
        if not self._coding.base.selector.guidelines:
            self.try_facts(partial(self.facts.scores, late=False))

    def try_facts(self, learn: Callable[[list[LocalNote]], Names | FactScores | None]) -> None:
        """The facts must gain, and the codes not clearly lose."""
        tried = self._coding.tried(self.notes, learn)
        if not tried or not is_better(self.facts.tally(tried.notes), self.facts.tally(self.notes)):
            return
        if not any(is_better(lessons.tally(self.notes), lessons.tally(tried.notes)) for lessons in self.codes):
            self._keep(tried)

    def learn_codes(self, lessons: CodeLessons, *, guidelines: bool | None) -> None:
        # Notes that were picked by a diagnosis are no fair sample of procedures either, nor the other way round.
        if (scope := lessons.scope) is None or any(
            other.coverage.picked for other in self.codes if other is not lessons
        ):
            return

        def gains(tried: Tried, over: Sequence[LocalNote]) -> bool:
            return is_better(lessons.tally(tried.notes), lessons.tally(over))

        if not scope.procedures:
            siblings = self._coding.tried(self.notes, partial(lessons.siblings, scope))
            if siblings and gains(siblings, self.notes):
                self._keep(siblings)
        notes = self._with_procedures(scope) if scope.unasked else self.notes
        may_depart = self._coding.base.selector.guidelines and not guidelines
        ways = [partial(lessons.habits, scope, barred=may_depart), partial(lessons.threshold, scope)]
        best = None
        for learn in ways:  # A later way must be clearly better than an earlier one that helps.
            for tried in self._coding.variants(notes, learn, (_as_it_is, _unguided) if may_depart else (_as_it_is,)):
                if gains(tried, best.notes if best else self.notes):
                    best = tried
        if best:
            self._keep(best)

    def _with_procedures(self, scope: Scope) -> list[LocalNote]:
        read = (note.read for note in self.notes)
        wanted = [c._replace(procedures=True) if self._coding.classes.within(c, scope) else c for c in read]
        return self._coding.coded(self.notes, wanted)

    def _keep(self, tried: Tried) -> None:
        self.steps.append(tried.step)
        self.notes = tried.notes


def _as_it_is(step: Habits) -> Habits:
    return step


def _unguided(step: Habits) -> Habits:
    return replace(step, guidelines=False)


def _with_new_selector(base: Model, training: Parts, dev: Parts, guidelines: bool, seed: int) -> Trained:
    """Other rules propose other codes, of which the selector and its habits know nothing."""
    terminology, codes = base.index.terminology, has_codes(training)
    examples, checks = (labelled_cases(parts, base.classifiers, terminology, codes=codes) for parts in (training, dev))
    fitted = fit_selector(Selector(guidelines), base.index, examples, checks, seed)
    of_facts = tuple(step for step in base.adaptation if isinstance(step, Names | FactScores))
    kept = f"A new selector for all notes, {'with' if guidelines else 'without'} the guidelines, as you asked"
    # That a sentence names a procedure does not put it on an outpatient's claim.
    procedures = fitted.selector.procedures and (codes or not guidelines)
    model = replace(base, selector=replace(fitted.selector, procedures=procedures), adaptation=of_facts)
    return Trained(model, {"codes_f1": f1(fitted.tally)}, fitted, kept=[kept])
