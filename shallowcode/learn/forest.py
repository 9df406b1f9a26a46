"""LightGBM's trees as arrays, scored as in QuickScorer (Lucchese et al., 2015).

Every split of a tree is tested on a block of rows at once, which the processor does in vectors. A row that goes
right loses the leaves on the left, and it ends in the first leaf that it keeps.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from shallowcode.learn.arrays import Array, first_bit, offsets
from shallowcode.learn.kernels import light_kernel

MOST_LEAVES = 32

_BLOCK = 64
_ALL = np.uint32(0xFFFFFFFF)
# The bits of a split's `decision_type`.
_DEFAULT_LEFT, _MISSING_IS_NAN = 2, 8


class Forest(NamedTuple):
    """The splits of tree `t` are `starts[t]:starts[t + 1]`. `value` is (trees, leaves), from left to right.

    `kept` is the set of leaves that are not below a split's left side. Feature `f` has two columns: `2f` sends a
    missing value left, and `2f + 1` sends it right.
    """

    starts: Array
    column: Array
    threshold: Array
    kept: Array
    value: Array


def forest_of(model: str) -> Forest:
    """From LightGBM's text format, for numerical splits."""
    lines: defaultdict[str, list[str]] = defaultdict(list)
    for line in model.partition("end of trees")[0].split("\n"):
        name, _, values = line.partition("=")
        lines[name].append(values)

    def column(name: str, kind: type = np.int64) -> Array:
        return np.fromstring(" ".join(lines[name]), kind, sep=" ") if any(lines[name]) else np.empty(0, kind)

    if (leaves := column("num_leaves")).max() > MOST_LEAVES:
        raise ValueError(f"a tree has more than {MOST_LEAVES} leaves")
    starts, kind, exact = offsets(leaves - 1), column("decision_type"), column("threshold", np.float64)
    # Features are in single precision, so the greatest such number within a threshold parts them in the same way.
    threshold = exact.clip(-(largest := np.finfo(np.float32).max), largest).astype(np.float32)
    threshold[threshold > exact] = np.nextafter(threshold[threshold > exact], np.float32(-np.inf))
    missing_right = np.where(kind & _MISSING_IS_NAN, kind & _DEFAULT_LEFT == 0, exact < 0)
    kept, value = np.zeros(len(kind), np.uint32), np.zeros((len(leaves), MOST_LEAVES))
    forest = Forest(starts, (2 * column("split_feature") + missing_right).astype(np.uint32), threshold, kept, value)
    children = column("left_child"), column("right_child")
    _order_leaves(forest, *children, column("leaf_value", np.float64), np.zeros_like(kind), np.zeros_like(kind))
    return forest


@light_kernel
def _order_leaves(forest: Forest, left: Array, right: Array, values: Array, below: Array, first: Array) -> None:
    """Write `kept` and `value`. LightGBM numbers a tree's leaf `n` as `~n`, and a split after its parent.

    On the way, `below` counts each split's leaves, and `first` holds the place of its leftmost one.
    """
    starts, kept, value = forest.starts, forest.kept, forest.value
    for tree in range(len(starts) - 1):
        root, end = starts[tree], starts[tree + 1]
        value[tree, 0] = values[root + tree]
        for split in range(end - 1, root - 1, -1):
            for child in (left[split], right[split]):
                below[split] += 1 if child < 0 else below[root + child]
        for split in range(root, end):
            on_left = 1 if left[split] < 0 else below[root + left[split]]
            kept[split] = ~(((1 << on_left) - 1) << first[split])
            for child, place in ((left[split], first[split]), (right[split], first[split] + on_left)):
                if child < 0:
                    value[tree, place] = values[root + tree + ~child]
                else:
                    first[root + child] = place


def walk(forest: Forest, columns: Array) -> Array:
    """The log-odds of each row of a (features, rows) matrix."""
    total, leaves = np.zeros(columns.shape[1]), np.empty(_BLOCK, np.uint32)
    _add_trees(forest, columns, np.zeros((2 * len(columns), _BLOCK), np.float32), leaves, total)
    return total


@light_kernel
def _add_trees(forest: Forest, columns: Array, block: Array, leaves: Array, total: Array) -> None:
    """`block` and `leaves` are room for one block of rows."""
    for start in range(0, len(total), _BLOCK):
        size = min(_BLOCK, len(total) - start)
        for feature in range(len(columns)):
            for row in range(size):
                value = columns[feature, np.uint64(start + row)]
                block[2 * feature, row], block[2 * feature + 1, row] = value, np.inf if np.isnan(value) else value
        for tree in range(len(forest.value)):
            _fill_leaves(forest, forest.starts[tree], forest.starts[tree + 1], block, leaves)
            for row in range(size):
                total[np.uint64(start + row)] += forest.value[tree, np.uint64(first_bit(leaves[row]))]


@light_kernel
def _fill_leaves(forest: Forest, first: int, end: int, block: Array, leaves: Array) -> None:
    """Write the set of leaves that each row keeps after the splits `first:end`. Three at a time spare most stores."""
    for row in range(_BLOCK):
        leaves[row] = _ALL
    for split in range(first, end, 3):
        a, b, c = np.uint64(split), np.uint64(min(split + 1, end - 1)), np.uint64(min(split + 2, end - 1))
        of_a, of_b, of_c = forest.column[a], forest.column[b], forest.column[c]
        most_a, most_b, most_c = forest.threshold[a], forest.threshold[b], forest.threshold[c]
        kept_a, kept_b, kept_c = forest.kept[a], forest.kept[b], forest.kept[c]
        for row in range(_BLOCK):
            leaves[row] &= (
                (kept_a if block[of_a, row] > most_a else _ALL)
                & (kept_b if block[of_b, row] > most_b else _ALL)
                & (kept_c if block[of_c, row] > most_c else _ALL)
            )
