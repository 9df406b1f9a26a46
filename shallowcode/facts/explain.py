"""Why each fact was accepted: its description, its strongest features, and the rivals that lost."""

import numpy as np

from shallowcode.facts.candidates import Candidates
from shallowcode.facts.overlap import SUBSUMED
from shallowcode.facts.rejection import rejecting
from shallowcode.facts.stages import Classifiers, Judgement
from shallowcode.learn.arrays import Array
from shallowcode.learn.classifier import Classifier
from shallowcode.learn.table import Table
from shallowcode.records import Contribution, Explanation, Overruled

_FEATURES = 3
_RIVALS = 5


def explanations(
    candidates: Candidates, classifiers: Classifiers, judgement: Judgement, rows: Array
) -> dict[int, Explanation]:
    features = _strongest("match", classifiers.match, judgement.match_table, np.arange(len(candidates)), rows)
    contested = _strongest("overlap", classifiers.overlap, judgement.overlap_table, judgement.contested, rows)
    overruled = _overruled(candidates, classifiers, judgement)
    return {
        row: Explanation(
            description=candidates.index.texts[candidates.clusters.description[row]],
            features=features[row] + contested.get(row, ()),
            overruled=tuple(overruled.get(row, {}).values())[:_RIVALS],
        )
        for row in rows.tolist()
    }


def _strongest(
    stage: str, classifier: Classifier, table: Table, clusters: Array, wanted: Array
) -> dict[int, tuple[Contribution, ...]]:
    """`clusters` names the cluster of each row of `table`."""
    rows = np.flatnonzero(np.isin(clusters, wanted))
    names, values, weights = classifier.contributions(table.take(rows))
    return {
        cluster: tuple(
            Contribution(
                classifier=stage,
                feature=names[column],
                value=None if np.isnan(values[at, column]) else round(float(values[at, column]), 3),
                weight=round(float(weights[at, column]), 3),
            )
            for column in np.argsort(-abs(weights[at]), kind="stable")[:_FEATURES]
        )
        for at, cluster in enumerate(clusters[rows].tolist())
    }


def _overruled(
    candidates: Candidates, classifiers: Classifiers, judgement: Judgement
) -> dict[int, dict[int, Overruled]]:
    """For each cluster, by concept and best first, the rivals that are no facts."""
    match, final, overlaps = judgement.scores
    concept, concepts = candidates.clusters.concept, candidates.index.terminology.concepts
    rejected = np.flatnonzero(rejecting(overlaps, final, final >= classifiers.threshold))
    rule = {overlaps.one[at]: "subsumed" if overlaps.overlap[at] == SUBSUMED else "ancestor" for at in rejected}
    lost = ~judgement.scores.accepted(classifiers.threshold)[overlaps.other]
    pairs = np.flatnonzero(lost & (concept[overlaps.one] != concept[overlaps.other]))
    found: dict[int, dict[int, Overruled]] = {}
    for at in pairs[np.argsort(-match[overlaps.other[pairs]], kind="stable")]:
        row, rival = int(overlaps.one[at]), int(overlaps.other[at])
        stage = "overlap classifier" if match[rival] >= classifiers.threshold else "match classifier"
        loser = concepts[concept[rival]]
        by = f"{rule[rival]} rule" if rival in rule else stage
        overruled = Overruled(code=loser.code, name=loser.name, score=round(float(final[rival]), 4), by=by)
        found.setdefault(row, {}).setdefault(concept[rival], overruled)
    return found
