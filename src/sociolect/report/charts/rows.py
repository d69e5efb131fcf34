"""Charts with one named row for each item: bars, dots with whiskers, and trees."""

import numpy as np
from matplotlib.collections import LineCollection

from sociolect.report.charts.canvas import (
    AXIS,
    COLOURS,
    FULL,
    GRID,
    HALF,
    INK,
    MUTED,
    Canvas,
    NothingToDraw,
    floats,
    look,
    numbers,
    scale,
    widest,
)
from sociolect.report.summary import Bars, Tree

_MOST_CATEGORIES = 60
_MOST_GROUPS = 12
_MOST_BARS = 240
_MOST_LEAVES = 120
_LONGEST_CATEGORY = 64  # categories are often phrases, such as the name of a topic


def bars(canvas: Canvas, chart: Bars) -> None:
    groups = canvas.cap(chart.groups, _MOST_GROUPS, "groups")
    names = canvas.cap(chart.categories, min(_MOST_CATEGORIES, _MOST_BARS // max(len(groups), 1)), "rows")
    values = floats([group.values[: len(names)] for group in groups])
    if np.isnan(values).all():
        raise NothingToDraw
    several = len(groups) > 1
    left = widest(names, most=_LONGEST_CATEGORY) + 12
    swatch = {} if chart.dots else {"marker": "s", "ms": 9}
    styles = [look(index, ls="", **swatch) for index in range(len(groups))]
    show = numbers(values, chart.percent, 3)
    axes = canvas.axes(
        chart,
        HALF if left < 170 else left + 460,
        len(names) * (13 * len(groups) + 12),
        left=left,
        right=58,
        keys=[(group.name, style) for group, style in zip(groups, styles, strict=True) if several],
    )
    thickness = 13 / (13 * len(groups) + 12)
    for index, (group, row, style) in enumerate(zip(groups, values, styles, strict=True)):
        y = np.arange(len(names)) + (index - (len(groups) - 1) / 2) * thickness
        if chart.dots:
            axes.plot(row, y, zorder=3, **style)
        else:
            axes.hlines(y, 0, row, color=style["color"], lw=11 if several else 15).sticky_edges.x.append(0)
        if len(group.low) and len(group.high):
            low, high = floats(group.low[: len(names)]), floats(group.high[: len(names)])
            axes.hlines(y, low, high, color=style["color"] if chart.dots else INK, lw=1.3)
        # A column of their own keeps the figures clear of whiskers and of the reference line.
        for at, value in zip(y, row, strict=True):
            axes.text(
                1 + 54 / axes.bbox.width,
                at,
                show(value),
                transform=axes.get_yaxis_transform(),
                ha="right",
                va="center_baseline",
                size=11,
                color=MUTED,
            )
    if several:
        between = np.arange(1, len(names)) - 0.5
        axes.add_collection(
            LineCollection(
                [[(0, y), (1, y)] for y in between], colors=GRID, transform=axes.get_yaxis_transform()
            ),
            autolim=False,
        )
    if chart.reference is not None and np.isfinite(chart.reference):
        axes.axvline(chart.reference, color=MUTED, lw=1, ls=(0, (4, 3)))
    scale(axes.xaxis, chart.percent, whole=not chart.percent and not np.any(values % 1 > 0))
    canvas.name_rows(axes, names, most=_LONGEST_CATEGORY)


def tree(canvas: Canvas, chart: Tree) -> None:
    count = len(chart.leaves)
    merges = np.nan_to_num(floats(chart.linkage))
    if not len(merges):
        raise NothingToDraw
    children = merges[:, :2].astype(int).tolist()
    first_leaf = list(range(count))
    for one, _ in children:
        first_leaf.append(first_leaf[one])
    hidden = max(count - _MOST_LEAVES, 0)  # the earliest merges of a large tree fold into single rows
    if hidden:
        canvas.notes.append(f"The {count:,} leaves are folded into {_MOST_LEAVES} branches.")

    names: list[str] = []
    place: dict[int, tuple[float, float]] = {}
    waiting = [count + len(merges) - 1]
    while waiting:
        node = waiting.pop()
        if node >= count + hidden:
            waiting += reversed(children[node - count])
        else:
            more = f" +{merges[node - count, 3] - 1:,.0f}" if node >= count else ""
            place[node] = (0.0, len(names))
            names.append(chart.leaves[first_leaf[node]] + more)

    left = widest(names) + 12
    width = HALF if len(names) <= 15 and left < 150 else FULL * 0.85
    axes = canvas.axes(chart, width, len(names) * (22 if len(names) <= 25 else 17), left=left, right=28)
    support = floats(chart.support)
    forks, dashes = [], []
    for index in range(hidden, len(merges)):
        (x1, y1), (x2, y2) = (place[child] for child in children[index])
        x, y = place[count + index] = (merges[index, 2], (y1 + y2) / 2)
        forks.append([(x1, y1), (x, y1), (x, y2), (x2, y2)])
        share = support[index] if len(support) and index < len(merges) - 1 else np.nan
        dashes.append("dashed" if share < 0.5 else "solid")
        if not np.isnan(share):
            axes.annotate(
                f"{100 * share:.0f}", (x, y), (2.5, 2.5), textcoords="offset points", size=9, color=MUTED
            )
    colours = [AXIS if dash == "dashed" else COLOURS[0] for dash in dashes]
    axes.add_collection(LineCollection(forks, colors=colours, linestyles=dashes, linewidths=1.4))
    axes.set_xlim(0, 1.02 * merges[:, 2].max() or 1)
    scale(axes.xaxis)
    canvas.name_rows(axes, names)
    if not np.isnan(support).all():
        canvas.notes.append("Numbers give support in percent; dashed forks have less than half.")
