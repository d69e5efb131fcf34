"""What all charts share: colours, margins, labels and legends.

Lengths are points, which the page shows as pixels. Margins come from an estimate of each label's width,
because the browser sets the text, in fonts that Matplotlib may not have.
"""

import math
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import NDArray
from rich.cells import cell_len

from sociolect.report.cells import MISSING, shown_of
from sociolect.report.summary import Chart
from sociolect.report.terminal import printable

type Floats = NDArray[np.float64]
type Key = tuple[str, dict[str, Any]]  # a legend entry: its name, and the look of its sample line

# report.css swaps these five for their dark versions.
INK, MUTED, AXIS, GRID, PAPER = "#1c2430", "#5b6675", "#aab3bf", "#e8ebef", "#ffffff"
# After Okabe and Ito's palette for colour-blind readers, without the two that vanish on white or black.
COLOURS = ("#2678bd", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8a8f98")
MARKERS = "osD^vP"
HALF, FULL = 430, 920
FONT = 12
LINE = 18
_LONGEST_LABEL = 34
_LARGEST = 1e100  # beyond this, an axis overflows


def floats(values: Any) -> Floats:
    """A copy in which everything that cannot be drawn is NaN."""
    array = np.array(values, dtype=np.float64)
    array[~(np.abs(array) < _LARGEST)] = np.nan
    return array


def number(value: float, percent: bool = False) -> str:
    """A short number for an axis or a bar.

    >>> number(0.8312), number(0.8312, percent=True), number(12345.0), number(2.5e6)
    ('0.831', '83.1%', '12,345', '2.5M')
    """
    if percent:
        return number(round(100 * value, 1)) + "%"
    if 1e6 <= abs(value) < 1e12:
        return number(value / 1e6) + "M"
    return format(value + 0.0, ",.0f" if 100 <= abs(value) < 1e6 else ".3g").replace("-", "−")


def numbers(values: Floats, percent: bool, digits: int) -> Callable[[float], str]:
    """A format that gives all of ``values`` the same decimals, and the largest about ``digits`` digits.

    >>> [*map(numbers(values := np.array([0.8, -0.125, np.nan]), False, 3), values)]
    ['0.800', '−0.125', '–']
    """
    found = abs(values[~np.isnan(values)]) * (100 if percent else 1)
    largest = found.max()
    decimals = max(digits - math.ceil(math.log10(largest or 1)), 0)
    if percent and largest >= 1:
        decimals = min(decimals, 1)
    elif not np.any(found % 1):
        decimals = 0

    def show(value: float) -> str:
        if math.isnan(value):
            return MISSING
        if largest >= 1e6 or decimals > 5:
            return number(value, percent)
        return format(value, f"z,.{decimals}{'%' if percent else 'f'}").replace("-", "−")

    return show


def shorten(label: str, most: int = _LONGEST_LABEL) -> str:
    """One line of at most ``most`` columns. The end stays, as names often differ only there.

    >>> shorten("a_very_long_account_017", 12)
    'a_very…t_017'
    """
    label = " ".join(printable(str(label)).split("\n"))
    keep = most
    short = label
    while len(short) > 2 * most or cell_len(short) > most:
        keep -= 1
        short = label[: keep - keep // 2] + "…" + label[len(label) - keep // 2 :]
    return short


def text_width(label: str, size: float = FONT, most: int = _LONGEST_LABEL) -> float:
    """A generous estimate of the width of ``label`` once shortened."""
    short = shorten(label, most)
    broad = sum(c.isupper() or c in "mw@" for c in short)
    vowel_signs = sum(unicodedata.category(c) == "Mc" for c in short)  # these take room but count no cell
    return size * (0.55 * cell_len(short) + 0.18 * broad + 0.4 * vowel_signs)


def widest(labels: Sequence[str], size: float = FONT, most: int = _LONGEST_LABEL) -> float:
    return max((text_width(label, size, most) for label in labels), default=0.0)


def look(index: int, **changes: Any) -> dict[str, Any]:
    """The colour and marker of a series, so that colour is never the only cue."""
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)], **changes}


def scale(axis: Axis, percent: bool = False, whole: bool = False) -> None:
    """Give an axis a few round ticks and a faint grid."""

    def tick(value: float, _: object) -> str:
        if abs(value) >= 1e6:
            return number(value, percent)
        text = f"{round(100 * value, 9) + 0.0:,g}%" if percent else f"{round(value, 12) + 0.0:,g}"
        return text.replace("-", "−")

    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole))
    axis.set_major_formatter(FuncFormatter(tick))
    axis.grid(True)


def _legend_places(names: Sequence[str], width: float) -> list[tuple[float, int]]:
    """The offset and row of each entry: on one line if they fit, or else down columns."""
    widths = [text_width(name) + 38 for name in names]
    if sum(widths) <= width:
        return [(4 + sum(widths[:index]), 0) for index in range(len(names))]
    columns = max(int(width // max(widths)), 1)
    rows = math.ceil(len(names) / columns)
    return [(4 + index // rows * width / columns, index % rows) for index in range(len(names))]


class Canvas:
    """One figure, with the notes and the hover texts that go with it."""

    def __init__(self) -> None:
        self.figure = Figure(dpi=72)
        self.notes: list[str] = []
        self.hovers: dict[str, list[str]] = {}

    def cap(self, items: Sequence[Any], most: int, things: str) -> list[Any]:
        """The first ``most`` items, with a note if there were more."""
        self.notes.append(shown_of(most, len(items), things))
        return list(items[:most])

    def axes(
        self,
        chart: Chart,
        width: float,
        height: float,
        *,
        left: float = 46,
        right: float = 16,
        top: float = 10,
        bottom: float = 24,
        keys: Sequence[Key] = (),
    ) -> Axes:
        """Axes ``height`` tall in a figure ``width`` wide, under a legend."""
        left += LINE * bool(chart.y_label)
        bottom += LINE * bool(chart.x_label)
        places = _legend_places([name for name, _ in keys], width)
        total = bottom + height + top + max((LINE * (row + 1) + 4 for _, row in places), default=0)
        self.figure.set_size_inches(width / 72, total / 72)
        points = self.figure.dpi_scale_trans
        for (name, style), (x, row) in zip(keys, places, strict=True):
            y = (total - 9 - LINE * row) / 72
            sample = (np.array([0, 9, 18]) + x) / 72
            self.figure.add_artist(Line2D(sample, [y] * 3, markevery=[1], transform=points, **style))
            self.label(self.figure, (x + 23) / 72, y, name, transform=points)
        inner = width - left - right
        titles = (
            (chart.x_label, left + inner / 2, 9, 0, inner + 2 * right),
            (chart.y_label, 8, bottom + height / 2, 90, height + 40),
        )
        for title, x, y, angle, room in titles:
            if title:
                most = int(room / 6.2)
                self.label(
                    self.figure,
                    x / 72,
                    y / 72,
                    title,
                    most,
                    transform=points,
                    ha="center",
                    rotation=angle,
                    color=MUTED,
                )
        return self.figure.add_axes((left / width, bottom / total, inner / width, height / total))

    def label(
        self, on: Axes | Figure, x: float, y: float, text: str, most: int = _LONGEST_LABEL, **style: Any
    ) -> Text:
        """Write users' text; if it has to be shortened, hovering shows more."""
        short = shorten(text, most)
        artist = on.text(x, y, short, **{"va": "center_baseline", "rotation_mode": "anchor", **style})
        if short != text:
            self.hover(artist, [text])
        return artist

    def hover(self, artist: Artist, texts: Sequence[str]) -> None:
        """Give a label, or each point of a series, a text that shows under the pointer."""
        artist.set_gid(name := f"hover{len(self.hovers)}")
        self.hovers[name] = [shorten(text, 300) for text in texts]

    def name_rows(
        self, axes: Axes, names: Sequence[str], size: float = FONT, step: int = 1, most: int = _LONGEST_LABEL
    ) -> None:
        """Put row 0 at the top, and name each ``step``-th row. Plain texts draw far faster than ticks."""
        axes.set_yticks([])
        axes.set_ylim(len(names) - 0.5, -0.5)
        gap = -7 / axes.bbox.width
        for row in range(0, len(names), step):
            self.label(
                axes, gap, row, names[row], most, transform=axes.get_yaxis_transform(), ha="right", size=size
            )


class NothingToDraw(Exception):
    """A chart has no values."""
