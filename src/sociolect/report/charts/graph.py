"""A neighbour graph whose labelled nodes do not overlap."""

from collections.abc import Sequence

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.patches import FancyBboxPatch

from sociolect.report.charts.canvas import (
    AXIS,
    COLOURS,
    FULL,
    HALF,
    PAPER,
    Canvas,
    Floats,
    NothingToDraw,
    text_width,
)
from sociolect.report.summary import Graph

_MOST_NODES = 120
_MOST_EDGES = 600
_NODE_HEIGHT = 20
_CLEARANCE = 12
_ROUNDS = 300


def _arrange(count: int, edges: Sequence[tuple[int, int, float]]) -> Floats:
    """Positions whose distances follow the shortest paths: stress majorisation from classical scaling."""
    paths = np.full((count, count), np.inf)
    for one, other, length in edges:
        paths[one, other] = paths[other, one] = length
    np.fill_diagonal(paths, 0)
    for via in range(count):
        paths = np.minimum(paths, paths[:, via, None] + paths[via])
    apart = np.isinf(paths)
    paths[apart] = max(0.6 * paths[~apart].max(), 3)
    centring = np.eye(count) - 1 / count
    sizes, directions = np.linalg.eigh(-0.5 * centring @ paths**2 @ centring)
    places = directions[:, -2:] * np.sqrt(abs(sizes[-2:])) + np.random.default_rng(0).normal(
        0, 0.1, (count, 2)
    )
    weights = (1 - np.eye(count)) / np.maximum(paths, 1) ** 2
    spring = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True)
    for _ in range(_ROUNDS):
        gaps = np.linalg.norm(places[:, None] - places, axis=2)
        pull = weights * paths / np.maximum(gaps, 1e-9)
        places = spring @ (np.diag(pull.sum(axis=1)) - pull) @ places
    along: Floats = places @ np.linalg.svd(places, full_matrices=False)[2].T  # the long side lies flat
    return along


def _separate(places: Floats, boxes: Floats, room: Floats) -> Floats:
    """Push overlapping boxes apart, each pair in the direction that takes least, within ``room``."""
    needed = (boxes[:, None] + boxes) / 2 + _CLEARANCE
    for _ in range(_ROUNDS):
        offsets = places[:, None] - places
        overlaps = needed - abs(offsets)
        clash = (overlaps > 1).all(axis=2) & ~np.eye(len(places), dtype=bool)
        least = overlaps == overlaps.min(axis=2, keepdims=True)
        push = (0.5 * np.sign(offsets) * overlaps * least * clash[..., None]).sum(axis=1)
        places = np.clip(places + push, boxes / 2 + 1, room - boxes / 2 - 1)
        if not clash.any():
            break
    return places


def graph(canvas: Canvas, chart: Graph) -> None:
    names = canvas.cap(chart.nodes, _MOST_NODES, "nodes")
    if not names:
        raise NothingToDraw
    links = [edge for edge in chart.edges if max(edge[:2]) < len(names) and np.isfinite(edge[2])]
    links = canvas.cap(sorted(links, key=lambda edge: edge[2]), _MOST_EDGES, "links, the shortest")
    # Ranks keep one remote node from squeezing all the others together.
    distances = [distance for *_, distance in links]
    ranks = np.searchsorted(distances, distances) / max(len(links) - 1, 1)
    edges = [(one, other, 1 + rank) for (one, other, _), rank in zip(links, ranks, strict=True)]

    boxes = np.array([(text_width(name, 11) + 14, _NODE_HEIGHT) for name in names])
    area = 5 * (boxes + _CLEARANCE).prod(axis=1).sum()
    width = HALF if area < HALF * 300 else FULL
    room = np.array([width - 8, max(area / width, 240)])
    places = _arrange(len(names), edges) if len(names) > 1 else np.zeros((1, 2))
    places = (places - (places.min(axis=0) + places.max(axis=0)) / 2) / np.maximum(np.ptp(places, axis=0), 1)
    places = _separate(room / 2 + places * (room - boxes.mean(axis=0) - 8), boxes, room)

    axes = canvas.axes(chart, width, room[1], left=4, right=4, bottom=4)
    axes.set(xlim=(0, room[0]), ylim=(0, room[1]))
    axes.set_axis_off()
    lines = [places[[one, other]] for one, other, _ in edges]
    axes.add_collection(LineCollection(lines, colors=COLOURS[0], linewidths=2.8 - 2.1 * ranks, alpha=0.6))
    for name, (x, y), (wide, tall) in zip(names, places, boxes, strict=True):
        corner = (x - wide / 2, y - tall / 2)
        shape = f"round,pad=0,rounding_size={tall / 2}"
        axes.add_artist(FancyBboxPatch(corner, wide, tall, shape, fc=PAPER, ec=AXIS, lw=0.8, zorder=2.5))
        canvas.label(axes, x, y + 1, name, size=11, ha="center")
    canvas.notes.append("Thicker links join closer neighbours." if links else "")
