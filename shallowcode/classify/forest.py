"""LightGBM's trees as arrays. Walking many rows at once without branching is faster than its own predictor."""

from typing import NamedTuple

import numpy as np

from shallowcode.arrays import Array, kernel, offsets

_BLOCK = 64
# The bits of a split's `decision_type`.
_DEFAULT_LEFT, _MISSING_IS_NAN = 2, 8


class Forest(NamedTuple):
    """By tree: `root` and `depth`. By node: the rest. A leaf is its own two `children`; only it has a `value`."""

    root: Array
    depth: Array
    feature: Array
    threshold: Array
    missing_right: Array
    children: Array
    value: Array


def forest_of(model: str) -> Forest:
    """From LightGBM's text format, for numerical splits."""
    blocks = model.partition("end of trees")[0].split("\nTree=")[1:]
    trees = [_tree(dict(line.split("=", 1) for line in block.splitlines() if "=" in line)) for block in blocks]
    roots = offsets(len(tree.value) for tree in trees)[:-1]
    shifted = (
        tree._replace(root=tree.root + at, children=tree.children + at) for tree, at in zip(trees, roots, strict=True)
    )
    forest = Forest._make(map(np.concatenate, zip(*shifted, strict=True)))
    return forest._replace(feature=forest.feature.astype(np.uint32), children=forest.children.astype(np.uint32))


def _tree(fields: dict[str, str]) -> Forest:
    """Splits first, then leaves. LightGBM numbers leaf `n` as `~n`, and a split after its parent."""
    feature, kind, left, right = (
        np.array(fields[name].split(), np.int64)
        for name in ("split_feature", "decision_type", "left_child", "right_child")
    )
    threshold, value = (np.array(fields[name].split(), np.float64) for name in ("threshold", "leaf_value"))
    splits, leaves = len(feature), len(value)
    children = np.stack([left, right], axis=1)
    children = np.where(children < 0, splits + ~children, children)
    depth = [0] * (splits + leaves)
    for node, (one, other) in enumerate(children.tolist()):
        depth[one] = depth[other] = depth[node] + 1
    missing_right = np.where(kind & _MISSING_IS_NAN, kind & _DEFAULT_LEFT == 0, threshold < 0)
    return Forest(
        np.zeros(1, np.int64),
        np.array([max(depth)]),
        np.pad(feature, (0, leaves)),
        np.pad(threshold, (0, leaves)),
        np.pad(missing_right, (0, leaves)),
        np.concatenate([children.ravel(), np.arange(splits, splits + leaves).repeat(2)]),
        np.pad(value, (splits, 0)),
    )


@kernel
def walk(forest: Forest, matrix: Array) -> Array:
    """The log-odds of each row of a (rows, features) matrix."""
    total = np.zeros(len(matrix))
    nodes = np.zeros(_BLOCK, np.uint32)
    for start in range(0, len(matrix), _BLOCK):
        block = matrix[start : start + _BLOCK].copy()
        for tree in range(len(forest.root)):
            nodes[:] = forest.root[tree]
            for _ in range(forest.depth[tree]):
                for row in range(len(block)):
                    node = nodes[row]
                    x = block[row, forest.feature[node]]
                    right = (x > forest.threshold[node]) | (np.isnan(x) & forest.missing_right[node])
                    nodes[row] = forest.children[node + node + np.uint32(right)]
            for row in range(len(block)):
                total[start + row] += forest.value[nodes[row]]
    return total
