"""Charts with two numeric axes: lines, scatter plots and densities."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator
from matplotlib.transforms import Bbox

from sociolect.report.cells import shown_of
from sociolect.report.charts.canvas import (
    AXIS,
    HALF,
    Canvas,
    Floats,
    NothingToDraw,
    floats,
    look,
    number,
    scale,
    shorten,
    text_width,
)
from sociolect.report.summary import Densities, Lines, Scatter, Series

_MOST_LINES = 14
_MOST_CLOUDS = 21
_MOST_VERTICES = 400
_MOST_POINTS = 3000
_MOST_NAMES = 60
_MOST_MARKED = 25
_DASHES = ("-", (0, (5, 1.5)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)))
_BINS = 160


def _dashed(index: int) -> dict[str, Any]:
    return look(index, marker="", ls=_DASHES[index % len(_DASHES)])


def _points(series: Series, most: int, log_x: bool = False) -> tuple[Floats, Floats, Any, int]:
    """The x, y and indices of at most ``most`` evenly spaced drawable points, and how many there were."""
    x, y = floats(series.x), floats(series.y)
    drawable = np.flatnonzero(~np.isnan(x + y) & ((x > 0) | (not log_x)))
    kept = drawable[np.linspace(0, len(drawable) - 1, min(most, len(drawable))).round().astype(int)]
    return x[kept], y[kept], kept, len(drawable)


def _name_points(canvas: Canvas, axes: Axes, named: Sequence[tuple[float, float, str]]) -> None:
    """Name the points whose names fit without touching another."""
    if len(named) > _MOST_NAMES:
        return
    axes.autoscale_view()
    taken: list[Bbox] = []
    for x, y, name in named:
        across, up = axes.transData.transform((x, y))
        width = text_width(name, 10)
        for dx, dy in ((6, 7), (-6, 7), (6, -7), (-6, -7)):
            box = Bbox.from_bounds(across + dx - width * (dx < 0), up + dy - 6, width, 12)
            if axes.bbox.x0 <= box.x0 and box.x1 <= canvas.figure.bbox.x1 and not box.count_overlaps(taken):
                taken.append(box)
                at_x, at_y = axes.transData.inverted().transform((across + dx, up + dy))
                canvas.label(axes, at_x, at_y, name, size=10, ha="left" if dx > 0 else "right")
                break


def _named(series: Series, x: Floats, y: Floats, kept: Any) -> list[tuple[float, float, str]]:
    labels = [series.labels[index] for index in kept] if len(series.labels) else []
    return [point for point in zip(x, y, labels, strict=False) if point[2]]


def lines(canvas: Canvas, chart: Lines) -> None:
    series = canvas.cap(chart.series, _MOST_LINES, "lines")
    points = [_points(one, _MOST_VERTICES, chart.log_x) for one in series]
    if not any(total for *_, total in points):
        raise NothingToDraw
    if any(total > _MOST_VERTICES for *_, total in points):
        canvas.notes.append(f"Long lines are thinned to {_MOST_VERTICES} points.")
    styles = [
        look(index) if len(x) <= _MOST_MARKED else _dashed(index) for index, (x, *_) in enumerate(points)
    ]
    keys = [(one.name, style) for one, style in zip(series, styles, strict=True) if len(series) > 1]
    axes = canvas.axes(chart, HALF if len(series) <= 8 else 700, 230 if len(series) <= 8 else 320, keys=keys)
    if chart.diagonal:
        axes.plot([0, 1], [0, 1], color=AXIS, lw=1, ls=(0, (4, 3)))
    named = []
    for one, (x, y, kept, _), style in zip(series, points, styles, strict=True):
        if len(one.low) and len(one.high):
            low, high = floats(one.low)[kept], floats(one.high)[kept]
            axes.fill_between(x, low, high, color=style["color"], alpha=0.16, lw=0)
        axes.plot(x, y, **style)
        named += _named(one, x, y, kept)
    every_x = np.unique(np.concatenate([x for x, *_ in points]))
    scale(axes.xaxis, chart.percent and chart.diagonal, whole=not chart.diagonal and not np.any(every_x % 1))
    scale(axes.yaxis, chart.percent)
    if chart.log_x:
        axes.set_xscale("log")
        decades = np.log10(every_x[-1] / every_x[0])
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if decades < 2.5 else (1,), numticks=7))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
        axes.xaxis.set_minor_locator(NullLocator())
    _name_points(canvas, axes, named)


def scatter(canvas: Canvas, chart: Scatter) -> None:
    series = canvas.cap(chart.series, _MOST_CLOUDS, "groups")
    # Small groups stay whole, and large ones share what is left.
    sizes = np.array([len(one.x) for one in series])
    caps = np.arange(1, _MOST_POINTS + 1)
    each = caps[np.minimum(sizes[:, None], caps).sum(axis=0) <= _MOST_POINTS][-1]
    points = [_points(one, each) for one in series]
    shown = sum(len(x) for x, *_ in points)
    if not shown:
        raise NothingToDraw
    canvas.notes.append(shown_of(shown, sum(total for *_, total in points), "points"))
    styles = [look(index, ls="", mew=0, ms=7) for index in range(len(series))]
    keys = [(one.name, style) for one, style in zip(series, styles, strict=True) if len(series) > 1]
    small = shown <= 25 and len(series) <= 4
    axes = canvas.axes(chart, HALF if small else 820, 260 if small else 420, keys=keys)
    crowd: dict[str, Any] = {"ms": 4.5, "alpha": 0.6} if shown > 200 else {"alpha": 0.85}
    named = []
    for one, (x, y, kept, _), style in zip(series, points, styles, strict=True):
        if len(one.low) and len(one.high):
            axes.vlines(x, floats(one.low)[kept], floats(one.high)[kept], color=style["color"], lw=1)
        (cloud,) = axes.plot(x, y, **style | crowd)
        if len(one.labels):
            canvas.hover(cloud, [shorten(one.labels[index]) for index in kept])
        named += _named(one, x, y, kept)
    scale(axes.xaxis)
    scale(axes.yaxis)
    _name_points(canvas, axes, named)


def density(sample: Floats, low: float, high: float) -> tuple[Floats, Floats]:
    """A binned Gaussian estimate, reflected at both ends so that a bounded measure keeps all its mass."""
    counts, edges = np.histogram(sample, _BINS, (low, high))
    step = edges[1] - edges[0]
    spread = min(sample.std(), np.ptp(np.percentile(sample, [25, 75])) / 1.34 or np.inf)
    bandwidth = np.clip(
        0.9 * spread * len(sample) ** -0.2 / step, 1.5, _BINS / 4
    )  # Silverman's rule, in bins
    kernel = np.exp(-0.5 * (np.arange(-_BINS, _BINS + 1) / bandwidth) ** 2)
    smooth = np.convolve(np.pad(counts, _BINS, "symmetric"), kernel / kernel.sum(), "valid")
    return edges[:-1] + step / 2, smooth / (len(sample) * step)


def densities(canvas: Canvas, chart: Densities) -> None:
    samples = {
        name: floats(chart.samples[name]) for name in canvas.cap([*chart.samples], _MOST_LINES, "groups")
    }
    samples = {name: found for name, sample in samples.items() if len(found := sample[~np.isnan(sample)])}
    if not samples:
        raise NothingToDraw
    pooled = np.concatenate(list(samples.values()))
    low, high = pooled.min(), pooled.max()
    ends = np.array([np.percentile(sample, [1, 99]) for sample in samples.values()])
    if 0 < np.ptp(ends) < (high - low) / 2:
        low, high = ends.min(), ends.max()
        outside = np.count_nonzero((pooled < low) | (pooled > high))
        canvas.notes.append(f"Extreme values beyond the axis: {outside:,}.")
    if np.isclose(low, high, rtol=1e-9, atol=1e-12):
        room = max(abs(low), 1.0) / 2
        low, high = low - room, high + room
    styles = [_dashed(index) for index in range(len(samples))]
    axes = canvas.axes(
        chart, HALF, 170, left=16, keys=[*zip(samples, styles, strict=True)] * (len(samples) > 1)
    )
    for sample, style in zip(samples.values(), styles, strict=True):
        x, y = density(sample, low, high)
        if len(samples) <= 4:
            axes.fill_between(x, y, color=style["color"], alpha=0.16, lw=0)
        axes.plot(x, y, **style)
    axes.set(xlim=(low, high), ylim=(0, None), yticks=[])
    scale(axes.xaxis)
