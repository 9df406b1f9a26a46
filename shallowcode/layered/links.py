"""The second layer: a classifier says which pieces of a sentence belong to one mention."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import networkx

from shallowcode.layered.pieces import Piece, Sentence

_MOST_APART = 6
_BIAS = "bias"


def _pairs(sentence: Sentence, pieces: Sequence[Piece]) -> Iterator[tuple[int, int, list[str]]]:
    stems = [token.word.stem for token in sentence.tokens]
    for one, left in enumerate(pieces):
        for other, right in enumerate(pieces[one + 1 : one + 1 + _MOST_APART], one + 1):
            between = stems[left.last + 1 : right.first]
            sizes = min(3, left.last - left.first), min(3, right.last - right.first)
            names = [_BIAS, f"apart={other - one}", f"words={len(between).bit_length()}", f"sizes={sizes}"]
            names += [f"left_size={sizes[0]}", f"right_size={sizes[1]}", f"gap={' '.join(between[:4])}"]
            names += [
                f"ends={stems[left.last]} {stems[right.last]}",
                f"left_end={stems[left.last]}",
                f"right_end={stems[right.last]}",
            ]
            parts = {
                "left": stems[left.first : left.last + 1],
                "right": stems[right.first : right.last + 1],
                "between": between[:20],
            }
            yield (
                one,
                other,
                names + [f"{part}={stem}" for part, part_stems in parts.items() for stem in sorted(set(part_stems))],
            )


def train_links(examples: Iterable[tuple[Sentence, list[Piece]]]) -> dict[str, float]:
    """A logistic regression's weights by feature. A corpus without split or overlapping mentions teaches none."""
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    rows, linked = [], []
    for sentence, pieces in examples:
        for one, other, names in _pairs(sentence, pieces):
            rows.append(dict.fromkeys(names, 1))
            linked.append(bool(pieces[one].owners & pieces[other].owners))
    if len(set(linked)) < 2:
        return {_BIAS: 1.0} if any(linked) else {}
    vectoriser = DictVectorizer()
    fitted = LogisticRegression(fit_intercept=False, max_iter=1000).fit(vectoriser.fit_transform(rows), linked)
    return dict(zip(vectoriser.feature_names_, fitted.coef_[0].round(4).tolist(), strict=True))


def mentions_in(sentence: Sentence, pieces: Sequence[Piece], weights: Mapping[str, float]) -> list[list[Piece]]:
    """Each largest set of pieces that are all linked to one another, so that two mentions can share a piece."""
    graph = networkx.empty_graph(len(pieces))
    graph.add_edges_from(
        (a, b) for a, b, names in _pairs(sentence, pieces) if sum(weights.get(name, 0) for name in names) > 0
    )
    return [[pieces[at] for at in clique] for clique in sorted(map(sorted, networkx.find_cliques(graph)))]
