"""The two losses of one example. `rows` are a code, its ancestor and some other codes; `gradients` has a row for each.

`radius` is 1/√-K (equation 5.2).
"""

import math

import numpy as np

from shallowcode.hyperbolic.ball import add_gradient, distance
from shallowcode.learn.arrays import Array
from shallowcode.learn.kernels import kernel, light_kernel


@kernel
def contrastive(points: Array, rows: Array, radius: float, regularisation: float, gradients: Array) -> float:
    """Equation 5.12 with the minus sign that it lacks, and the L2 penalty on the ancestor of section 5.3.1."""
    logits = np.empty(len(rows) - 1)
    for at in range(1, len(rows)):
        logits[at - 1] = -radius * distance(points, rows[0], rows[at])
    weights = np.exp(logits - logits.max())
    total = weights.sum()
    loss = math.log(total) + logits.max() - logits[0]
    gradients[:] = 0
    for at in range(1, len(rows)):
        add_gradient(points, rows, at, radius * ((at == 1) - weights[at - 1] / total), gradients)
    for axis in range(points.shape[1]):
        loss += regularisation * points[rows[1], axis] ** 2
        gradients[1, axis] += 2 * regularisation * points[rows[1], axis]
    return loss


@light_kernel
def geometric(points: Array, rows: Array, radius: float, hops: Array, gradients: Array) -> float:
    """Equation 5.11 for the first code with each other one, which is `hops` away in the tree. It skips i = j."""
    loss = 0.0
    gradients[:] = 0
    for at in range(1, len(rows)):
        if hops[at] > 0:
            ratio = radius * distance(points, rows[0], rows[at]) / hops[at]
            loss += abs(ratio**2 - 1)
            add_gradient(points, rows, at, math.copysign(2 * ratio * radius / hops[at], ratio - 1), gradients)
    return loss
