"""A labelled picture of an embedding in two dimensions."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import shorten

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Bbox

from shallowcode.hyperbolic.ball import log_map
from shallowcode.hyperbolic.graph import Closure, branch_sizes, spanning_parents
from shallowcode.learn.arrays import Array

_MOST_LABELS, _MOST_TRIED, _LONGEST_LABEL = 40, 300, 34


def draw(points: Array, closure: Closure, names: Sequence[str], path: Path) -> None:
    """The disc, and beside it the log map, which opens up the rim where most codes lie. Colours are top branches."""
    parents, sizes = spanning_parents(closure), branch_sizes(closure)
    is_top = (parents < 0) | (sizes[parents] > len(points) / 2)
    top = np.arange(len(points))
    while (rising := ~is_top[top] & (parents[top] >= 0)).any():
        top[rising] = parents[top[rising]]
    colours = colormaps["tab10"](np.unique(top, return_inverse=True)[1] % 10)
    tangents, below = log_map(points), np.flatnonzero(parents >= 0)
    views = {
        "Poincaré disc": points,
        "Distance from the origin to scale": tangents / np.linalg.norm(tangents, axis=1).max(),
    }
    with rc_context({"text.parse_math": False}):
        figure = Figure(figsize=(16, 8.3), dpi=110)
        for side, (title, places) in enumerate(views.items()):
            axes = figure.add_axes((side / 2, 0, 0.5, 0.96), xlim=(-1.1, 1.1), ylim=(-1.1, 1.1), aspect=1, title=title)
            axes.set_axis_off()
            axes.add_patch(Circle((0, 0), 1, fill=False, color="0.6", linewidth=0.6))
            edges = np.stack([places[below], places[parents[below]]], axis=1)
            axes.add_collection(LineCollection(list(edges), colors=colours[below], linewidths=0.4, alpha=0.4))
            dots = np.sqrt(sizes / sizes.max()) * 60 + min(12, 4000 / len(points))
            axes.scatter(places[:, 0], places[:, 1], s=dots, c=colours, linewidths=0)
            _label(axes, places, names, np.lexsort((-sizes, ~is_top | (sizes < sizes.max() / 100))))
        figure.savefig(path)


def _label(axes: Axes, places: Array, names: Sequence[str], order: Array) -> None:
    """Each label points inwards, and is left out if it would cover an earlier one."""
    boxes: list[Bbox] = []
    for at in order[:_MOST_TRIED]:
        (x, y), name = places[at], shorten(names[at], _LONGEST_LABEL, placeholder="…")
        text = axes.text(x, y + 0.012, name, size=8, ha="right" if x > 0.7 else "left" if x < -0.7 else "center")
        text.set_path_effects([withStroke(linewidth=2, foreground="white")])
        if (box := text.get_window_extent().padded(1)).count_overlaps(boxes):
            text.remove()
        else:
            boxes.append(box)
        if len(boxes) == _MOST_LABELS:
            return
