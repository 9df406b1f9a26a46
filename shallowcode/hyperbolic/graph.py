"""A hierarchy's transitive closure, and distances in it that need no table of all pairs."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from shallowcode.errors import ShallowcodeError
from shallowcode.learn.arrays import Array, offsets, owners
from shallowcode.learn.kernels import light_kernel

MOST_PAIRS = 20_000_000


class Closure(NamedTuple):
    """Each code's ancestors, nearest first, with the `hops` up to them. `depth` counts the hops to its nearest root."""

    starts: Array
    ancestors: Array
    hops: Array
    depth: Array


def closure_of(parents: Sequence[Sequence[int]]) -> Closure:
    lines, pairs = [], 0
    for at in range(len(parents)):
        lines.append(_hops_above(at, parents))
        if (pairs := pairs + len(lines[-1])) > MOST_PAIRS:
            raise ShallowcodeError(f"the hierarchy has more than {MOST_PAIRS:,} pairs of a code and an ancestor")
    depth = [min((hops for ancestor, hops in line.items() if not parents[ancestor]), default=0) for line in lines]
    ancestors, hops = chain.from_iterable(lines), chain.from_iterable(line.values() for line in lines)
    return Closure(offsets(map(len, lines)), *(np.fromiter(values, np.int64) for values in (ancestors, hops, depth)))


def _hops_above(at: int, parents: Sequence[Sequence[int]]) -> dict[int, int]:
    hops, queue = {at: 0}, [at]
    for child in queue:
        for parent in parents[child]:
            if parent not in hops:
                hops[parent] = hops[child] + 1
                queue.append(parent)
    del hops[at]
    return hops


def spanning_parents(closure: Closure) -> Array:
    """Each code's parent with the most ancestors, or -1. A cycle's edges are left out."""
    counts, child = np.diff(closure.starts), owners(closure.starts)
    edges = np.flatnonzero((closure.hops == 1) & (counts[closure.ancestors] < counts[child]))
    edges = edges[np.lexsort((-counts[closure.ancestors[edges]], child[edges]))]
    children, first = np.unique(child[edges], return_index=True)
    found = np.full(len(counts), -1)
    found[children] = closure.ancestors[edges[first]]
    return found


def branch_sizes(closure: Closure) -> Array:
    """Each code with its descendants."""
    return 1 + np.bincount(closure.ancestors, minlength=len(closure.depth))


@light_kernel
def hops_up(closure: Closure, code: int, ancestor: int) -> int:
    """0 for the code itself, and -1 for a code that is no ancestor."""
    for at in range(closure.starts[code], closure.starts[code + 1]):
        if closure.ancestors[at] == ancestor:
            return closure.hops[at]
    return 0 if code == ancestor else -1


@light_kernel
def tree_distance(closure: Closure, one: int, other: int) -> int:
    """The shortest way up to a common ancestor and down again. Separate roots count as siblings."""
    shortest = hops_up(closure, other, one)
    if shortest < 0:
        shortest = closure.depth[one] + closure.depth[other] + 2
    for at in range(closure.starts[one], closure.starts[one + 1]):
        down = hops_up(closure, other, closure.ancestors[at])
        if down >= 0:
            shortest = min(shortest, closure.hops[at] + down)
    return shortest
