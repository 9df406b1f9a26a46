"""Loading a model of any kind."""

import datetime
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from shallowcode.coder.coder import RETRIEVERS, Coder, Engine, Options
from shallowcode.coder.dating.dating import with_dates, with_kept_release
from shallowcode.coder.engine import ShallowEngine
from shallowcode.coder.local.never import with_never
from shallowcode.coder.local.reading import GivenRules, read_rules
from shallowcode.coder.model import Model
from shallowcode.codesets.releases.calendar import Calendar, chosen_day
from shallowcode.errors import ShallowcodeError
from shallowcode.records import KINDS, SETTINGS, Label, ModelInfo
from shallowcode.store.manifest import FUSION, SHALLOW, kind_of
from shallowcode.store.models import DEFAULT_MODEL, load_model, locate
from shallowcode.store.releases import calendar_of, newest_info
from shallowcode.terminology.concepts import PCS, Concept, Terminology
from shallowcode.terminology.sources import read_sources


class Opened(NamedTuple):
    """`seen` gives the codes that training had labels for, each with its number of notes if the model records that."""

    kind: str
    info: ModelInfo
    terminology: Terminology
    seen: Callable[[], dict[Label, int | None]]
    engine: Callable[[Options], Engine]
    shallow: Model | None = None
    calendar: Calendar | None = None

    def coder(self, options: Options) -> Coder:
        if self.shallow is None and (options.explain or options.retriever != RETRIEVERS[0]):
            raise ShallowcodeError(f"--explain and --retriever are for shallow models, and this is a {self.kind} one")
        engine = self.engine(options)
        if self.calendar is None:
            engine = with_kept_release(engine, self.info.terminologies, options.date)
        return Coder(engine, self.info, options)


def load(
    name_or_dir: str | Path = DEFAULT_MODEL,
    *,
    setting: str | None = None,
    kind: str | None = None,
    explain: bool = False,
    retriever: str = "arrays",
    threshold: float | None = None,
    top: int | None = None,
    lexicon: str | Path | None = None,
    rules: GivenRules | None = None,
    date: datetime.date | str | None = None,
) -> Coder:
    """A coder for a built-in model or a model's folder. The options are those of `shallowcode code`."""
    options = Options(setting=setting, kind=kind, explain=explain, retriever=retriever, threshold=threshold, top=top)
    options = checked(replace(options, rules=read_rules(rules), date=chosen_day(date)))
    return open_model(name_or_dir, lexicon).coder(options)


def open_model(name_or_dir: str | Path, lexicon: str | Path | None = None, *, fused: bool = True) -> Opened:
    """Unless `fused`, a fused model is opened without its deep half."""
    kind = kind_of(folder := locate(name_or_dir))
    if kind not in _OTHER_KINDS:
        return _shallow(folder, Path(lexicon) if lexicon else None, fused)
    if lexicon:
        raise ShallowcodeError(f"--lexicon is for shallow models, and this is a {kind} one")
    return _OTHER_KINDS[kind](folder)


def _shallow(folder: Path, lexicon: Path | None, fused: bool) -> Opened:
    model, manifest = load_model(folder, lexicon=lexicon)
    second = None
    if fused and FUSION in manifest.files:
        from shallowcode.deep.fusion import load_second_scorer

        second = load_second_scorer(folder, model)
    terminology, engine = model.index.terminology, partial(ShallowEngine, model, second=second)
    info, seen = newest_info(manifest, model.calendar), lambda: _labels(terminology, model.seen)
    return Opened("fused" if second else SHALLOW, info, terminology, seen, engine, model, model.calendar)


def _labels(terminology: Terminology, positions: Iterable[int]) -> dict[Label, int | None]:
    concepts = map(terminology.concepts.__getitem__, positions)
    return dict.fromkeys(Label(code=concept.code, system=concept.system) for concept in concepts)


def _deep(folder: Path) -> Opened:
    from shallowcode.deep.scoring import DeepEngine
    from shallowcode.deep.store import load_deep

    model = load_deep(folder)
    concepts = (  # An ICD-9 code is found without its dot only if it is billable.
        Concept(code=target.code, system=target.system, name=target.name, billable=target.system != PCS or None)
        for target in model.targets
    )
    seen = {Label(code=target.code, system=target.system): target.uses or None for target in model.targets}
    terminology = Terminology(concepts, model.manifest.terminologies)
    calendar = calendar_of(model.manifest, folder, cache(lambda system: read_sources([system])))  # It lacks names.
    engine = partial(with_never, partial(with_dates, partial(DeepEngine, model), calendar), terminology, "deep")
    return Opened("deep", newest_info(model.manifest, calendar), terminology, seen.copy, engine, calendar=calendar)


def _layered(folder: Path) -> Opened:
    from shallowcode.layered.model import LayeredEngine, load_layered

    model, manifest = load_layered(folder)
    seen = partial(_labels, model.terminology, [at for at, _ in model.mentions])
    calendar = calendar_of(manifest, folder, cache(lambda system: read_sources([system])))
    dated = partial(with_dates, partial(LayeredEngine, model), calendar)
    engine = partial(with_never, dated, model.terminology, "layered")
    return Opened("layered", newest_info(manifest, calendar), model.terminology, seen, engine, calendar=calendar)


_OTHER_KINDS = {"deep": _deep, "layered": _layered}


def checked(options: Options) -> Options:
    if options.setting not in (None, *SETTINGS):
        raise ShallowcodeError(f"the setting is {' or '.join(SETTINGS)}, not {options.setting}")
    if options.kind not in (None, *KINDS):
        raise ShallowcodeError(f"the kind is one of {', '.join(KINDS)}, not {options.kind}")
    if options.retriever not in RETRIEVERS:
        raise ShallowcodeError(f"the retriever is {' or '.join(RETRIEVERS)}, not {options.retriever}")
    if options.threshold is not None and not 0 <= options.threshold <= 1:
        raise ShallowcodeError(f"the threshold lies from 0 to 1, not at {options.threshold}")
    if options.top is not None and options.top < 1:
        raise ShallowcodeError(f"top is at least 1, not {options.top}")
    return options
