"""The plain summary of a result, and the blocks that it is made of.

A view builds one ``Summary``; the terminal, JSON and HTML renderers know nothing else. Every string may
hold users' text, so each renderer escapes all of them. Views pass capped samples, never whole inputs.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from sociolect.base.result import Result

type Cell = str | int | float | bool | None


@dataclass(frozen=True, kw_only=True)
class Block:
    title: str
    caption: str = ""
    terminal: bool = True  # False keeps a block for the page alone; charts never reach the terminal


@dataclass(frozen=True, kw_only=True)
class Facts(Block):
    """Named values, such as headline figures or a model card."""

    items: Sequence[tuple[str, str]]


@dataclass(frozen=True, kw_only=True)
class Table(Block):
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    formats: Mapping[str, str] = field(default_factory=dict)  # column -> format spec, such as ".1%"
    total: int | None = None  # rows in the whole result, where these are a sample


@dataclass(frozen=True)
class Passage:
    """A text with evidence: (start, end, weight) spans that do not overlap. A positive weight is "for"."""

    heading: str
    text: str
    spans: Sequence[tuple[int, int, float]] = ()


@dataclass(frozen=True, kw_only=True)
class Passages(Block):
    items: Sequence[Passage]


@dataclass(frozen=True)
class Series:
    """Points of one colour. ``low`` and ``high`` bound ``y``; ``labels`` name the points."""

    name: str
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] = ()
    high: Sequence[float] = ()
    labels: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Chart(Block):
    x_label: str = ""
    y_label: str = ""


@dataclass(frozen=True)
class Estimates:
    """One value for each category, with its interval where there is one."""

    name: str
    values: Sequence[float]
    low: Sequence[float] = ()
    high: Sequence[float] = ()


@dataclass(frozen=True, kw_only=True)
class Bars(Chart):
    """Horizontal bars, or dots with whiskers, for each category."""

    categories: Sequence[str]
    groups: Sequence[Estimates]
    reference: float | None = None  # a line to compare with: a baseline, or zero
    percent: bool = False
    dots: bool = False


@dataclass(frozen=True, kw_only=True)
class Lines(Chart):
    series: Sequence[Series]
    log_x: bool = False
    diagonal: bool = False
    percent: bool = False  # y is a share


@dataclass(frozen=True, kw_only=True)
class Scatter(Chart):
    series: Sequence[Series]


@dataclass(frozen=True, kw_only=True)
class Densities(Chart):
    samples: Mapping[str, Sequence[float]]


@dataclass(frozen=True, kw_only=True)
class Heatmap(Chart):
    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Sequence[float]]
    value_label: str = ""
    diverging: bool = False
    percent: bool = False


@dataclass(frozen=True, kw_only=True)
class Tree(Chart):
    """A dendrogram from a SciPy linkage matrix, with the support of each merge from 0 to 1."""

    leaves: Sequence[str]
    linkage: Sequence[Sequence[float]]
    support: Sequence[float] = ()


@dataclass(frozen=True, kw_only=True)
class Graph(Chart):
    nodes: Sequence[str]
    edges: Sequence[tuple[int, int, float]]  # two nodes and the distance between them


@dataclass(frozen=True, kw_only=True)
class Strips(Chart):
    """Sequences of codes as rows of colour. ``legend[code]`` says what a code means."""

    rows: Sequence[tuple[str, Sequence[int]]]
    legend: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Later(Block):
    """Blocks for the page alone that take time to make, so they are made only when a page is drawn."""

    make: Callable[[], Iterable[Block]]
    title: str = ""
    terminal: bool = False


@dataclass(frozen=True)
class Summary:
    title: str
    finding: str  # a sentence or two that a reader can stop after
    blocks: Sequence[Block] = ()
    method: Sequence[str] = ()  # how it was measured
    warnings: Sequence[str] = ()
    data: Mapping[str, Any] = field(default_factory=dict)  # the fields of --json


def summarize(result: Result) -> Summary:
    """The summary of any result."""
    view: Callable[[Any], Summary] = import_module(f"sociolect.report.views.{result.view}").summarize
    return view(result)
