"""A chart as one SVG that works both inside a page and as a file of its own."""

import io
import re
import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

import matplotlib
from matplotlib.backends.backend_svg import FigureCanvasSVG

from sociolect.report import summary
from sociolect.report.charts import graph, grids, rows, xy
from sociolect.report.charts.canvas import AXIS, FONT, GRID, INK, MUTED, Canvas, NothingToDraw, shorten

_DRAW: dict[type, Callable[[Canvas, Any], None]] = {
    summary.Bars: rows.bars,
    summary.Tree: rows.tree,
    summary.Lines: xy.lines,
    summary.Scatter: xy.scatter,
    summary.Densities: xy.densities,
    summary.Heatmap: grids.heatmap,
    summary.Strips: grids.strips,
    summary.Graph: graph.graph,
}
_SETTINGS: Any = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"} | {
    "svg.fonttype": "none",
    "svg.hashsalt": "sociolect",
    "text.parse_math": False,
    "text.color": INK,
    "font.size": FONT,
    "figure.frameon": False,
    "image.composite_image": False,
    "axes.facecolor": "none",
    "axes.edgecolor": AXIS,
    "axes.axisbelow": True,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.color": GRID,
    "grid.linewidth": 1,
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
    **{
        f"{axis}tick.{key}": value
        for axis in "xy"
        for key, value in {"labelcolor": MUTED, "labelsize": 11, "major.size": 0, "major.pad": 6}.items()
    },
}
_SETTINGS_IN_USE = threading.Lock()  # Matplotlib keeps its settings for the whole process


@dataclass(frozen=True)
class Drawing:
    svg: str
    width: float
    notes: list[str]


def _tidy(source: str, canvas: Canvas, title: str, prefix: str) -> str:
    """Turn styles into attributes, which a strict page allows, and make ids unique among its charts."""
    root = ElementTree.fromstring(source)
    ids: dict[str, str] = {}

    def renamed(old: str) -> str:
        return ids.setdefault(old, f"{prefix}-{len(ids)}")

    for element in list(root.iter()):
        element.tag = element.tag.rpartition("}")[2]
        element.tail = None
        element.text = element.text if element.tag == "text" else None
        element[:] = [child for child in element if not child.tag.endswith(("}style", "}metadata"))]
        attributes = element.attrib
        for rule in filter(str.strip, attributes.pop("style", "").split(";")):
            key, _, value = map(str.strip, rule.partition(":"))
            attributes[key] = value
        attributes.pop("font-family", None)
        if link := attributes.pop("{http://www.w3.org/1999/xlink}href", ""):
            attributes["xlink:href"] = "#" + renamed(link[1:]) if link[0] == "#" else "".join(link.split())
        if clip := attributes.get("clip-path"):
            attributes["clip-path"] = f"url(#{renamed(clip[5:-1])})"
        for key in attributes.keys() & {"d", "x", "y"}:
            attributes[key] = re.sub(r"(\.\d\d)\d+", r"\1", " ".join(attributes[key].split()))
        name = attributes.pop("id", "")
        if name == grids.SHADED:
            attributes["class"] = name
        elif name in canvas.hovers:
            for target, text in zip(
                element.findall(".//{*}use") or [element], canvas.hovers[name], strict=False
            ):
                ElementTree.SubElement(target, "title").text = text
        elif name and element.tag in ("path", "clipPath"):
            attributes["id"] = renamed(name)
    width, height = canvas.figure.bbox.size
    root.attrib |= {
        "xmlns": "http://www.w3.org/2000/svg",
        "xmlns:xlink": "http://www.w3.org/1999/xlink",
        "width": f"{width:.0f}",
        "height": f"{height:.0f}",
        "font-family": "Helvetica, Arial, sans-serif",
        "stroke-linejoin": "round",
        "role": "img",
        "aria-label": shorten(title, 300),
    }
    return ElementTree.tostring(root, encoding="unicode")


def draw(chart: summary.Chart, prefix: str) -> Drawing | None:
    """Draw a chart, unless it has no values. Its ids start with ``prefix``."""
    source = io.StringIO()
    with _SETTINGS_IN_USE, matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        # The browser sets the text, so a script that Matplotlib's font lacks is no loss.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        canvas = Canvas()
        try:
            _DRAW[type(chart)](canvas, chart)
        except NothingToDraw:
            return None
        FigureCanvasSVG(canvas.figure).print_svg(source)  # type: ignore[no-untyped-call]
    svg = _tidy(source.getvalue(), canvas, chart.title, prefix)
    return Drawing(svg, canvas.figure.bbox.width, list(filter(None, canvas.notes)))
