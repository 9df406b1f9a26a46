"""Several models on one corpus: their measures, by code frequency, and the differences between them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import accumulate, combinations
from typing import Any, NamedTuple

from shallowcode.evaluation.items import Pair, Spelling
from shallowcode.evaluation.measures import Compared, compared_by_measure, interval, prf
from shallowcode.evaluation.note_level import Ranking, rankings_of
from shallowcode.evaluation.summary import summary
from shallowcode.records import Label, ModelInfo, Note, whole_labels
from shallowcode.terminology.concepts import Terminology

_BANDS = {
    "unseen": range(1),
    "1-4": range(1, 5),
    "5-19": range(5, 20),
    "20-99": range(20, 100),
    "100+": range(100, 10**9),
}
_COMMONEST = 50
_DIFFERENCES = ("note_level", "procedures", "concepts", "mentions")


class Run(NamedTuple):
    """`seen` are the codes of its training labels, each with its number of notes if the model records that."""

    info: ModelInfo
    kind: str
    pairs: list[Pair]
    terminology: Terminology
    seen: Mapping[Label, int | None]
    cost: dict[str, Any]


class Comparison:
    """Codes are spelt by the largest of the models' terminologies, so that all are held to the same labels."""

    def __init__(self, runs: Mapping[str, Run], training: Sequence[Note]) -> None:
        self.runs = runs
        self.terminology = max(
            (run.terminology for run in runs.values()), key=lambda terminology: len(terminology.concepts)
        )
        self.spelling = Spelling(self.terminology)
        self.rankings = {name: rankings_of(run.pairs, self.spelling) for name, run in runs.items()}
        self._training = [
            self.spelling.codes(labels) for note in training if (labels := whole_labels(note)) is not None
        ]
        self._source, self._uses = self._frequencies()
        self._ranked = sorted(self._uses, key=lambda code: (-self._uses[code], code))

    def _frequencies(self) -> tuple[str, Counter[str]]:
        """Where each code's number of notes comes from, and those numbers."""
        if self._training:
            return "the training notes given", Counter(code for codes in self._training for code in codes)
        for name, run in self.runs.items():
            uses = {code: count for label, count in run.seen.items() if count for code in self.spelling.codes([label])}
            if uses:
                return f"the training notes of {name}", Counter(uses)
        name, run = next(iter(self.runs.items()))
        seen = self.spelling.codes(run.seen)
        labelled = Counter(code for note in self.rankings[name] for code in note.wanted)
        source = f"this corpus, where unseen means not in the training labels of {name}"
        return source, Counter({code: max(1, labelled[code]) for code in seen})

    def figures(self) -> dict[str, Any]:
        models = [
            {"name": name, "kind": run.kind, "version": run.info.version}
            | summary(run.pairs, self.spelling, run.seen, facts=run.kind != "deep")
            | {"by_frequency": self._by_frequency(self.rankings[name]), "cost": run.cost}
            for name, run in self.runs.items()
        ]
        found = {"models": models, "differences": list(self._differences()), "frequencies_from": self._source}
        return found | ({"guessing": self._guessing()} if self._training and self._uses else {})

    def _by_frequency(self, rankings: Sequence[Ranking]) -> dict[str, dict[str, float]]:
        codes = {code for ranking in rankings for code in (*ranking.wanted, *ranking.chosen)}
        bands: dict[str, Set[str]] = {f"{_COMMONEST} commonest": set(self._ranked[:_COMMONEST])}
        bands |= {name: {code for code in codes if self._uses[code] in uses} for name, uses in _BANDS.items()}
        scores = {
            name: prf([(ranking.wanted & band, ranking.chosen & band) for ranking in rankings])
            for name, band in bands.items()
        }
        return {name: figures for name, figures in scores.items() if figures["gold"]}

    def _guessing(self) -> dict[str, Any]:
        """Giving every note the commonest codes, as many as score best on the training notes."""
        wanted, found = [ranking.wanted for ranking in next(iter(self.rankings.values()))], {}
        for name, among in (("all", self._ranked), (f"{_COMMONEST} commonest", self._ranked[:_COMMONEST])):
            hits, band = list(accumulate(self._uses[code] for code in among)), set(among)
            size = max(range(1, len(among) + 1), key=lambda n: hits[n - 1] / (hits[-1] + n * len(self._training)))
            compared = [(codes if name == "all" else codes & band, set(among[:size])) for codes in wanted]
            found[name] = {"codes": size} | prf(compared)
        return found

    def _differences(self) -> Iterator[dict[str, Any]]:
        """Each model's lead in F1 over each earlier one, with its paired bootstrap interval."""
        compared: dict[str, dict[str, Compared]] = {}
        for name, run in self.runs.items():
            compared[name] = compared_by_measure(run.pairs, self.spelling, with_facts=run.kind != "deep")
            if any(ranking.wanted for ranking in self.rankings[name]):
                compared[name]["note_level"] = [(ranking.wanted, ranking.chosen) for ranking in self.rankings[name]]
        for measure in _DIFFERENCES:
            having = {name: by_measure[measure] for name, by_measure in compared.items() if measure in by_measure}
            for earlier, later in combinations(having, 2):
                lead = round(prf(having[later])["f1"] - prf(having[earlier])["f1"], 4)
                bounds = interval(having[later], having[earlier])
                yield {"measure": measure, "model": later, "against": earlier, "f1": lead, "interval": bounds}
