"""A constructive start, from nested caps of the sphere.

The points that are nearer to cos(a)·p than to the origin form a half-space, whose rim is the cap of angle a round the
direction p. Children get disjoint caps inside their parent's, clear of its direction. So the codes nearer to a code
than the origin are just its ancestors, and a tree's closure MAP is 1 for as long as float64 tells the caps apart.
"""

from collections import defaultdict
from functools import cache

import numpy as np
from scipy.spatial import KDTree

from shallowcode.hyperbolic.ball import LARGEST_NORM
from shallowcode.hyperbolic.graph import Closure, branch_sizes, spanning_parents
from shallowcode.learn.arrays import Array

# The share of its room that a cap takes, so that no distances tie.
_FILL = 0.95
_MOST_ROUNDS, _MOST_PAIRS = 100, 10_000_000


def construct(closure: Closure, dim: int, random: np.random.Generator) -> Array:
    """(codes, dim). A code with several parents is placed under one of them."""
    children: defaultdict[int, list[int]] = defaultdict(list)
    for child, parent in enumerate(spanning_parents(closure).tolist()):
        children[parent].append(child)
    sizes, spread = branch_sizes(closure), cache(lambda count, axes: _spread(count, axes, random))
    directions, caps = np.zeros((len(sizes), dim)), np.zeros(len(sizes))

    roots = children[-1]
    queue = list(children[roots[0]] if len(roots) == 1 else roots)  # A lone root stays at the origin.
    if dim == 2:
        directions[queue], caps[queue] = _arcs(np.array([1.0, 0.0]), np.pi, sizes[queue])
    else:
        directions[queue], sines = spread(len(queue), dim)
        caps[queue] = np.arcsin(sines) * _FILL
    for parent in queue:
        if siblings := children.get(parent):
            if dim == 2:
                directions[siblings], caps[siblings] = _arcs(directions[parent], caps[parent], sizes[siblings])
            else:
                around, sines = spread(len(siblings), dim - 1)
                turned = around[:, random.permutation(dim - 1)] * random.choice((-1, 1), dim - 1)
                directions[siblings], caps[siblings] = _ring(directions[parent], caps[parent], turned, sines)
            queue += siblings
    lengths = np.linalg.norm(directions, axis=1).clip(min=0.5)
    return directions * (np.cos(caps).clip(max=LARGEST_NORM) / lengths)[:, None]


def _spread(count: int, axes: int, random: np.random.Generator) -> tuple[Array, Array]:
    """Unit vectors that have repelled each other, and the sine of half the angle from each to its nearest."""
    found = random.normal(size=(count, axes))
    found /= np.linalg.norm(found, axis=1, keepdims=True)
    rounds = min(_MOST_ROUNDS, _MOST_PAIRS // count**2) if count > 1 else 0
    for done in range(rounds):
        gaps = (2 - 2 * found @ found.T).clip(min=1e-12) + 9 * np.eye(count)
        nearest = gaps.min(axis=1, keepdims=True)
        weights = (nearest / gaps) ** 6
        found += (1 - done / rounds) / 2 * (found - weights @ found / weights.sum(axis=1, keepdims=True))
        found /= np.linalg.norm(found, axis=1, keepdims=True)
    return found, (KDTree(found).query(found, k=2)[0][:, 1] / 2).clip(max=1)


def _ring(centre: Array, cap: float, around: Array, sines: Array) -> tuple[Array, Array]:
    """The directions and caps of children that lie `around` their parent's direction, all at one angle from it."""
    mirror = centre.copy()
    mirror[0] += np.copysign(1, centre[0])
    across = np.pad(around, ((0, 0), (1, 0)))
    across -= np.outer(across @ mirror, 2 * mirror / (mirror @ mirror))
    angle = cap / (1 + sines.max())
    return np.cos(angle) * centre + np.sin(angle) * across, np.arcsin(np.sin(angle) * sines) * _FILL


def _arcs(centre: Array, cap: float, sizes: Array) -> tuple[Array, Array]:
    """In the disc, the children on each side of their parent share that side by the sizes of their branches."""
    angles, caps = np.zeros(len(sizes)), np.zeros(len(sizes))
    left = np.cumsum(sizes) - sizes / 2 < sizes.sum() / 2
    for side, start in ((left, -cap), (~left, 0)):
        caps[side] = cap / 2 * sizes[side] / max(1, sizes[side].sum())
        angles[side] = np.arctan2(centre[1], centre[0]) + start + 2 * np.cumsum(caps[side]) - caps[side]
    return np.column_stack([np.cos(angles), np.sin(angles)]), caps * _FILL
