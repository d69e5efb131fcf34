"""Charts made of coloured cells: heat maps and strips."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize, PowerNorm, to_rgba_array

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
    known,
    number,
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
    if _is_zero_diagonal(values):
        # Each item's distance to itself would use up most of the scale.
        low = np.nanmin(values[~np.eye(len(values), dtype=bool)])
        return Normalize(low if low < high else 0, high)
    if values.size > _MOST_PRINTED and np.nanmedian(values) - low < 0.02 * (high - low):
        return PowerNorm(0.5, low, high)  # a large confusion matrix would show its diagonal alone
    return Normalize(low, high)


def _is_zero_diagonal(values: Floats) -> bool:
    return len(values) == values.shape[1] > 3 and not values.diagonal().any()


def _colour_key(canvas: Canvas, axes: Axes, chart: Heatmap, norm: Any, shades: Any) -> None:
    width, height = canvas.figure.bbox.size
    length = min(200, width - axes.bbox.x0 - 30)
    key = canvas.figure.add_axes((axes.bbox.x0 / width, 1 - 28 / height, length / width, 8 / height))
    _paint(key, shades(np.linspace(0, 1, _SHADES)[None], bytes=True), gid=SHADED)
    for at, side in ((0, "left"), (0.5, "center"), (1, "right")):
        value = number(round(float(norm.inverse(at)), 12), chart.percent)
        key.text(at, -1.6, value, ha=side, size=10, color=MUTED)
    canvas.label(key, 0, 2.3, chart.value_label, int((width - axes.bbox.x0) / 6), size=11, color=MUTED)


def heatmap(canvas: Canvas, chart: Heatmap) -> None:
    rows = canvas.cap(chart.rows, _MOST_SIDE, "rows")
    columns = canvas.cap(chart.columns, _MOST_SIDE, "columns")
    values = floats([row[: len(columns)] for row in chart.values[: len(rows)]])
    if np.isnan(values).all():
        raise NothingToDraw
    size = FONT if max(values.shape) <= 30 else _SMALLEST_FONT
    left = widest(rows, size) + 12
    margin = left + LINE * bool(chart.y_label)
    slanted = len(columns) <= 30
    right = 8
    cell_width = min(64, (FULL - margin - right) / len(columns))
    if margin + right + 40 * len(columns) <= HALF:
        cell_width = min(90, (HALF - margin - right) / len(columns))
    cell_height = min(cell_width, 44 if len(rows) <= 8 else 28)
    if len(rows) <= 80:
        cell_height = max(cell_height, size + 3)
    else:
        cell_height = min(cell_height, 1100 / len(rows))
    longest = widest(columns, size)
    slanted = slanted and all(
        0.71 * text_width(name, size) < margin + (index + 0.5) * cell_width
        for index, name in enumerate(columns)
    )
    angle = 0 if longest < cell_width - 4 else 45 if slanted else 90
    axes = canvas.axes(
        chart,
        margin + cell_width * len(columns) + right,
        cell_height * len(rows),
        left=left,
        right=right,
        top=52,
        bottom=22 + longest * math.sin(math.radians(angle)),
    )
    row_step, column_step = (math.ceil((size + 1) / side) for side in (cell_height, cell_width))
    if max(row_step, column_step) > 1:
        canvas.notes.append(f"There is room to name one label in {max(row_step, column_step)}.")
    canvas.name_rows(axes, rows, size, row_step)
    axes.set_xlim(-0.5, len(columns) - 0.5)
    below = len(rows) - 0.5 + (8 if angle else 12) / cell_height
    for index in range(0, len(columns), column_step):
        side = "right" if angle else "center"
        canvas.label(axes, index, below, columns[index], size=size, rotation=angle, ha=side)

    norm = _norm(chart, values)
    shades = LinearSegmentedColormap.from_list("", _DIVERGING if chart.diverging else _SEQUENTIAL, _SHADES)
    depth = norm(np.ma.masked_invalid(values))
    _paint(axes, shades(depth, bytes=True), gid=SHADED)
    _colour_key(canvas, axes, chart, norm, shades)
    if values.size <= _MOST_PRINTED and cell_width >= 30:
        darkness = abs(2 * depth - 1) if chart.diverging else depth
        for (row, column), value in np.ndenumerate(values):
            shown = (
                f"{value:.0%}"
                if chart.percent
                else number(value if value % 1 == 0 or abs(value) < 0.005 else round(value, 2))
            )
            axes.text(
                column,
                row,
                shown if known(value) else "–",
                ha="center",
                va="center_baseline",
                size=11 if cell_width >= 44 else _SMALLEST_FONT,
                **_cell_ink(value, darkness[row, column]),
            )


def _cell_ink(value: float, darkness: float) -> dict[str, Any]:
    if not known(value):
        return {"color": MUTED}
    return {"color": "#fefefe" if darkness > 0.66 else "#101820" if value else "#78828e", "gid": SHADED}


def _code_colours(used: list[int], count: int) -> Any:
    """RGBA for each used code. Shades spread over the codes of a family that occur."""
    if count < _FAMILY:
        return to_rgba_array([COLOURS[code] for code in used])
    colours = []
    for code in used:
        kin = [other for other in used if other // _FAMILY == code // _FAMILY]
        shades = LinearSegmentedColormap.from_list("", _FAMILIES[code // _FAMILY % len(_FAMILIES)])
        colours.append(shades(kin.index(code) / (len(kin) - 1) if len(kin) > 1 else 0.5))
    return np.array(colours)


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
    colours = _code_colours(used, len(chart.legend))
    keys = [
        (chart.legend[code], {"color": tuple(colour), "marker": "s", "ms": 11, "ls": ""})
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
        pixels[row, 1:-1, column] = np.round(255 * colour)  # the clear edges part the strips
    _paint(axes, pixels.reshape(-1, grid.shape[1], 4))
