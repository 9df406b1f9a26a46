"""The paper's tables 2 and 3: what each stage adds."""

from collections.abc import Sequence

import numpy as np

from shallowcode.coder.model import Model
from shallowcode.facts.retrieval.batch import Batch, Encoder
from shallowcode.facts.retrieval.inclusion import Ranking, retrieve
from shallowcode.facts.retrieval.index import Index
from shallowcode.facts.retrieval.windows import ArrayRetriever
from shallowcode.facts.stages import find_candidates
from shallowcode.learn.arrays import Array
from shallowcode.learn.threshold import f1
from shallowcode.text.tagging import Tagger
from shallowcode.training.folds import Labelled
from shallowcode.training.gold import passage_at, truth_of
from shallowcode.training.labels import Labels

_NOTES = 200


def stage_tables(model: Model, labels: Sequence[Labels]) -> dict[str, dict[str, float]]:
    """The recall of the labels among each sentence's retrieved codes, and concept F1 after each classifier."""
    index, classifiers, recipe = model.index, model.classifiers, model.index.recipe
    encoder = Encoder(index, Tagger(classifiers.settings.spacy) if classifiers.settings.spacy else None)
    rankings = {
        "search": Ranking(False, False, 0.0, recipe.descriptions_per_code),
        "inclusion_reranking": Ranking(True, False, 0.0, recipe.descriptions_per_code),
        "redundancy_penalty": Ranking(True, True, 0.0, recipe.descriptions_per_code),
        "as_coded": Ranking(True, recipe.redundancy_penalty, recipe.least_inclusion, recipe.descriptions_per_code),
    }
    retrieved: dict[str, list[bool]] = {name: [] for name in rankings}
    tallies: dict[str, list[Array]] = {"match_classifier": [], "overlap_classifier": [], "rejection_rules": []}
    for start in range(0, len(labels), _NOTES):
        chunk = labels[start : start + _NOTES]
        batch = encoder.encode([labelled.note.text for labelled in chunk])
        for name, ranking in rankings.items():
            retrieved[name] += _retrieved(batch, index, ranking, chunk)
        candidates = classifiers.screened(find_candidates(batch, index, ArrayRetriever(index)))
        fold, scores = Labelled(candidates, truth_of(candidates, chunk), chunk), classifiers.judge(candidates).scores
        least = classifiers.threshold
        for name, accepted in zip(
            tallies, (scores.match >= least, scores.final >= least, scores.accepted(least)), strict=True
        ):
            tallies[name].append(fold.tally(accepted))
    return {
        "retrieval_recall": {name: round(sum(hits) / max(1, len(hits)), 4) for name, hits in retrieved.items()},
        "concepts_f1": {name: round(f1(np.concatenate(parts)), 4) for name, parts in tallies.items()},
    }


def _retrieved(batch: Batch, index: Index, ranking: Ranking, labels: Sequence[Labels]) -> list[bool]:
    """For each label, whether its code is retrieved in its sentence or note."""
    rows = retrieve(batch.content, index, ArrayRetriever(index), ranking)
    found = set(zip(rows.passage.tolist(), index.descriptions.concept[rows.description].tolist(), strict=True))
    hits = []
    for note, note_labels in enumerate(labels):
        stretches = [(m.concept, m.spans[-1][1] - 1, m.spans[-1][1]) for m in note_labels.mentions] + list(
            note_labels.bags
        )
        for concept, start, end in stretches:
            first, last = passage_at(batch, note, start + 1), passage_at(batch, note, end)
            first = int(np.searchsorted(batch.note, note)) if first is None else first
            hits.append(last is not None and any((at, concept) in found for at in range(first, last + 1)))
    return hits
