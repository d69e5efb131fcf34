"""Charts made of coloured cells: heat maps and strips."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize, PowerNorm, to_rgba

from sociolect.report.charts.canvas import (
    COLOURS,
    FONT,
    FULL,
    HALF,
    LINE,
    MUTED,
    Canvas,
    Floats,
    NothingToDraw,
    floats,
    number,
    numbers,
    text_width,
    widest,
)
from sociolect.report.summary import Heatmap, Strips

_MOST_SIDE = 500
_MOST_PRINTED = 400
_MOST_STRIPS = 60
_MOST_CODES_IN_A_STRIP = 240
_MOST_KEYS = 48
_SMALLEST_FONT = 10
_SHADES = 65
_SEQUENTIAL = ("#f4f8fc", "#bcd7ee", "#6aa8d8", "#2671b2", "#0c3563")
_DIVERGING = ("#8a4204", "#eda04a", "#f6f6f4", "#6aa8d8", "#0f4a85")
_FAMILY = 8  # no palette keeps more colours apart, so further codes come in families of shades
_FAMILIES = (
    ("#bfe6f5", "#3f97d3", "#1b3f9b"),
    ("#fbe58a", "#ee9a1c", "#963605"),
    ("#f7cfe4", "#c9679f", "#6e1f66"),
    ("#c5ead3", "#2fa57c", "#0b5240"),
)
SHADED = "shaded"  # marks what report.css turns over on a dark page


def _paint(axes: Axes, colours: Any, **style: Any) -> None:
    """Fill the axes with RGBA cells, enlarged so that they stay sharp in programs that smooth images."""
    rows, columns = colours.shape[:2]
    pixels = colours.repeat(max(1, 400 // rows), axis=0).repeat(max(1, 400 // columns), axis=1)
    left, right = axes.get_xlim()
    bottom, top = axes.get_ylim()
    axes.imshow(pixels, interpolation="none", aspect="auto", extent=(left, right, bottom, top), **style)
    axes.set_axis_off()


def _norm(chart: Heatmap, values: Floats) -> Normalize:
    low, high = np.nanmin(values), np.nanmax(values)
    if chart.diverging:
        reach = max(-low, high) or 1.0
        return Normalize(-reach, reach)
    if low == high:
        return Normalize(min(low, 0), max(high, 0) or (1.0 if low == 0 else 0.0))
    if _are_distances(values):
        # Each item's distance to itself would use up most of the scale.
        low = np.nanmin(values[~np.eye(len(values), dtype=bool)])
        return Normalize(low if low < high else 0, high)
    if values.size > _MOST_PRINTED and np.nanmedian(values) - low < 0.02 * (high - low):
        return PowerNorm(0.5, low, high)  # a large confusion matrix would show its diagonal alone
    return Normalize(low, high)


def _are_distances(values: Floats) -> bool:
    square = len(values) == values.shape[1] > 3
    return square and not values.diagonal().any() and np.allclose(values, values.T, equal_nan=True)


def _colour_key(canvas: Canvas, axes: Axes, chart: Heatmap, norm: Any, shades: Any) -> None:
    width, height = canvas.figure.bbox.size
    length = min(200, width - axes.bbox.x0 - 30)
    key = canvas.figure.add_axes((axes.bbox.x0 / width, 1 - 28 / height, length / width, 8 / height))
    _paint(key, shades(np.linspace(0, 1, _SHADES)[None], bytes=True), gid=SHADED)
    for at, side in ((0, "left"), (0.5, "center"), (1, "right")):
        value = number(round(float(norm.inverse(at)), 12), chart.percent)
        key.text(at, -1.6, value, ha=side, size=10, color=MUTED)
    canvas.label(key, 0, 2.3, chart.value_label, int((width - axes.bbox.x0) / 6), size=11, color=MUTED)


def _heatmap_axes(canvas: Canvas, chart: Heatmap, rows: list[str], columns: list[str]) -> Axes:
    """Named rows and columns, with cells as large as the page allows."""
    size = FONT if max(len(rows), len(columns)) <= 30 else _SMALLEST_FONT
    left = widest(rows, size) + 12
    margin = left + LINE * bool(chart.y_label) + 8
    if margin + 40 * len(columns) <= HALF:
        cell_width = min(90, (HALF - margin) / len(columns))
    else:
        cell_width = min(64, (FULL - margin) / len(columns))
    tallest = 40 if len(rows) <= 8 else 28
    cell_height = min(max(cell_width, size + 3 if len(rows) <= 80 else 0), tallest, 1100 / len(rows))
    longest = widest(columns, size)
    can_slant = len(columns) <= 30 and all(
        0.71 * text_width(name, size) < margin + index * cell_width for index, name in enumerate(columns)
    )
    angle = 0 if longest < cell_width - 4 else 45 if can_slant else 90
    width = margin + cell_width * len(columns)
    axes = canvas.axes(
        chart,
        max(width, HALF),
        cell_height * len(rows),
        left=left,
        right=8 + max(HALF - width, 0),
        top=52,
        bottom=max(24, 12 + longest * math.sin(math.radians(angle))),
    )
    row_step, column_step = (math.ceil((size + 1) / side) for side in (cell_height, cell_width))
    for step, things in ((row_step, "row"), (column_step, "column")):
        canvas.notes.append(f"One {things} in {step} is named." if step > 1 else "")
    canvas.name_rows(axes, rows, size, row_step)
    axes.set_xlim(-0.5, len(columns) - 0.5)
    below = len(rows) - 0.5 + (8 if angle else 12) / cell_height
    for index in range(0, len(columns), column_step):
        side = "right" if angle else "center"
        canvas.label(axes, index, below, columns[index], size=size, rotation=angle, ha=side)
    return axes


def _print_values(axes: Axes, values: Floats, percent: bool, darkness: Any) -> None:
    """Write each value in its cell, if all of them fit."""
    show = numbers(values, percent, 2)
    if widest([show(value) for value in values.flat], _SMALLEST_FONT) + 2 > axes.bbox.width / values.shape[1]:
        return
    for (row, column), value in np.ndenumerate(values):
        ink = "#fefefe" if darkness[row, column] > 0.66 else "#101820" if abs(value) > 0 else "#6c7683"
        axes.text(column, row, show(value), ha="center", va="center_baseline", size=11, color=ink, gid=SHADED)


def heatmap(canvas: Canvas, chart: Heatmap) -> None:
    rows = canvas.cap(chart.rows, _MOST_SIDE, "rows")
    columns = canvas.cap(chart.columns, _MOST_SIDE, "columns")
    values = floats([row[: len(columns)] for row in chart.values[: len(rows)]])
    if np.isnan(values).all():
        raise NothingToDraw
    axes = _heatmap_axes(canvas, chart, rows, columns)
    norm = _norm(chart, values)
    depth = norm(np.ma.masked_invalid(values))
    ramp: Sequence[str]
    if chart.diverging:
        ramp, darkness = _DIVERGING, abs(2 * depth - 1)
    elif _are_distances(values):
        ramp, darkness = _SEQUENTIAL[::-1], 1 - depth  # clusters should be what stands out
    else:
        ramp, darkness = _SEQUENTIAL, depth
    shades = LinearSegmentedColormap.from_list("", ramp, _SHADES)
    _paint(axes, shades(depth, bytes=True), gid=SHADED)
    _colour_key(canvas, axes, chart, norm, shades)
    if values.size <= _MOST_PRINTED:
        _print_values(axes, values, chart.percent, np.ma.filled(darkness, 0))


def _code_colour(code: int, count: int) -> tuple[float, float, float, float]:
    """A code has the same colour in every chart with as many codes."""
    if count < _FAMILY:
        return to_rgba(COLOURS[code])
    family, shade = divmod(code, _FAMILY)
    return LinearSegmentedColormap.from_list("", _FAMILIES[family % len(_FAMILIES)], _FAMILY)(shade)


def strips(canvas: Canvas, chart: Strips) -> None:
    rows = canvas.cap(chart.rows, _MOST_STRIPS, "strips")
    longest = max((len(codes) for _, codes in rows), default=0)
    if longest > _MOST_CODES_IN_A_STRIP:
        canvas.notes.append(f"Each strip stops after {_MOST_CODES_IN_A_STRIP} of up to {longest:,} steps.")
    grid = np.full((len(rows), min(longest, _MOST_CODES_IN_A_STRIP)), -1)
    for line, (_, codes) in zip(grid, rows, strict=True):
        line[: len(codes)] = codes[:_MOST_CODES_IN_A_STRIP]
    used = [code for code in np.unique(grid).tolist() if 0 <= code < len(chart.legend)]
    if not used:
        raise NothingToDraw
    colours = [_code_colour(code, len(chart.legend)) for code in used]
    keys = [
        (chart.legend[code], {"color": colour, "marker": "s", "ms": 11, "ls": ""})
        for code, colour in zip(used, colours, strict=True)
    ]
    names = [name for name, _ in rows]
    axes = canvas.axes(
        chart,
        FULL,
        20 * len(rows),
        left=widest(names) + 12,
        right=4,
        bottom=6,
        keys=canvas.cap(keys, _MOST_KEYS, "codes in the legend"),
    )
    canvas.name_rows(axes, names)
    pixels = np.zeros((len(rows), 10, grid.shape[1], 4), np.uint8)
    for code, colour in zip(used, colours, strict=True):
        row, column = np.nonzero(grid == code)
        pixels[row, 1:-1, column] = np.round(255 * np.array(colour))  # the clear edges part the strips
    _paint(axes, pixels.reshape(-1, grid.shape[1], 4))
