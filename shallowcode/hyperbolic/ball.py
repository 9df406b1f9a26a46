"""The Poincaré ball. Points lie in the unit ball at every curvature, which only scales distances (equation 5.3)."""

import math

import numpy as np

from shallowcode.learn.arrays import Array
from shallowcode.learn.kernels import kernel, light_kernel

# Nearer to the rim, 1 - ‖x‖² keeps fewer than three digits.
LARGEST_NORM = 1 - 1e-13


@light_kernel
def _terms(points: Array, one: int, other: int) -> tuple[float, float, float]:
    """1 - ‖u‖², 1 - ‖v‖² and ‖u - v‖²."""
    first = second = gap = 0.0
    for axis in range(points.shape[1]):
        first += points[one, axis] ** 2
        second += points[other, axis] ** 2
        gap += (points[one, axis] - points[other, axis]) ** 2
    return 1 - first, 1 - second, gap


@light_kernel
def distance(points: Array, one: int, other: int) -> float:
    """Equation 5.1, in a form that is also exact for close points."""
    first, second, gap = _terms(points, one, other)
    return 2 * math.asinh(math.sqrt(gap / (first * second)))


@light_kernel
def add_gradient(points: Array, rows: Array, at: int, weight: float, gradients: Array) -> None:
    """Add the Euclidean gradient of `weight` times d(rows[0], rows[at]) to those two rows of `gradients`."""
    one, other = rows[0], rows[at]
    first, second, gap = _terms(points, one, other)
    if gap > 0:  # The distance has no gradient at zero.
        factor = 2 * weight / math.sqrt(gap * (gap + first * second))
        u_weight, v_weight = gap / first, gap / second
        for axis in range(points.shape[1]):
            u, v = points[one, axis], points[other, axis]
            gradients[0, axis] += factor * (u - v + u_weight * u)
            gradients[at, axis] += factor * (v - u + v_weight * v)


@kernel
def descend(points: Array, rows: Array, gradients: Array, rate: float) -> None:
    """Equation 5.8. A step is cut to half the way to the rim, since the thesis's overshoots it."""
    for at, row in enumerate(rows):
        room, length = 1.0, 0.0
        for axis in range(points.shape[1]):
            room -= points[row, axis] ** 2
            length += gradients[at, axis] ** 2
        size, norm = min(rate * room**2 / 4, room / 4 / math.sqrt(length)), 0.0
        for axis in range(points.shape[1]):
            points[row, axis] -= size * gradients[at, axis]
            norm += points[row, axis] ** 2
        if norm > LARGEST_NORM**2:
            points[row] *= LARGEST_NORM / math.sqrt(norm)


def distances(some: Array, others: Array) -> Array:
    """Equation 5.1 for all pairs at once. It loses digits for close points near the rim."""
    first, second = (some**2).sum(axis=1)[:, None], (others**2).sum(axis=1)
    gaps = (first + second - 2 * some @ others.T).clip(min=0)
    return 2 * np.arcsinh(np.sqrt(gaps / ((1 - first) * (1 - second))))


def log_map(points: Array) -> Array:
    """At the origin: each point's direction, with half its distance from there as length."""
    norms = np.linalg.norm(points, axis=1, keepdims=True)
    return points * np.arctanh(norms) / np.maximum(norms, np.finfo(float).tiny)
