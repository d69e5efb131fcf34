"""A summary as one offline page of bounded size."""

import base64
import hashlib
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from sociolect.report.cells import formatted_rows, numeric_columns, segments, shown_of
from sociolect.report.summary import Block, Chart, Facts, Later, Passage, Passages, Summary, Table
from sociolect.report.terminal import printable

# Sizes are bytes after a second escaping, which the page undergoes in a notebook.
_ROOM_FOR_BLOCKS = 2_500_000
_ROOM_FOR_A_LIST = 500_000
_MOST_BLOCKS = 80
_MOST_ITEMS = (200, 50, 10, 2)  # rows, facts or passages: the first of these that fits
_MOST_COLUMNS = 60
_MOST_SENTENCES = 20
_LONGEST_CELL = 400
_LONGEST_SENTENCE = 1000
_LONGEST_PASSAGE = 3000
_HALF_PAGE = 440
_FIGURE = re.compile(r"([-+−]?\d[\d.,]*%?)(?:\s+(.*))?", re.DOTALL)


def stylesheet() -> str:
    """The style of reports, for other pages to share."""
    return (files(__package__) / "templates" / "report.css").read_text(encoding="utf-8")


def direction(text: str) -> str:
    """The direction of most letters. A browser goes by the first, which in a post is often a Latin @name.

    >>> direction("@ali مرحبا بالجميع"), direction("He wrote שלום")
    ('rtl', 'ltr')
    """
    kinds = Counter(map(unicodedata.bidirectional, re.sub(r"@\w+|https?://\S+", "", text)))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


def _clip(text: object, most: int = _LONGEST_SENTENCE) -> str:
    text = str(text)
    return text if len(text) <= most else text[:most] + "…"


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else printable(str(value), page=True),
    )
    templates.filters["clip"] = _clip
    return templates


def _render(template: str, **fields: Any) -> Markup:
    return Markup(_templates().get_template(f"{template}.html").render(fields))


def _size(markup: str) -> int:
    return len(escape(str(markup)).encode())


def _facts(block: Facts, most: int) -> dict[str, Any]:
    items = [(_clip(name, _LONGEST_CELL), _clip(value)) for name, value in block.items[:most]]
    figures = [_FIGURE.fullmatch(value) for _, value in items]
    brief = len(items) <= 8 and all(len(value) <= 60 for _, value in items)
    notes = [shown_of(most, len(block.items), "entries")]
    if items and brief and sum(map(bool, figures)) >= 0.6 * len(items):
        tiles = [
            (name, *(figure.groups("") if figure else ("", value)))
            for (name, value), figure in zip(items, figures, strict=True)
        ]
        return {"kind": "figures", "items": tiles, "notes": notes}
    return {"kind": "facts", "items": items, "notes": notes}


def _table(block: Table, most: int) -> dict[str, Any]:
    header, *rows = (
        [_clip(cell, _LONGEST_CELL) for cell in row[:_MOST_COLUMNS]]
        for row in [block.columns, *formatted_rows(block, most)]
    )
    lengths = [max(map(len, column)) for column in zip(header, *rows, strict=False)]
    return {
        "kind": "table",
        "half": sum(lengths) + 3 * len(lengths) <= 54,
        "header": header,
        "items": rows,
        "classes": [
            "number" if numeric else "prose" if length > 40 else "word"
            for numeric, length in zip(numeric_columns(block, most), lengths, strict=False)
        ],
        "notes": [
            shown_of(len(rows), max(block.total or 0, len(block.rows)), "rows"),
            shown_of(_MOST_COLUMNS, len(block.columns), "columns"),
        ],
    }


def _mark(weight: float) -> str:
    """The class of a piece of evidence: its side, and its strength from 1 to 4."""
    return f"{'for' if weight > 0 else 'against'} s{math.ceil(4 * abs(weight))}" if weight else ""


def _passage(passage: Passage) -> dict[str, Any]:
    return {
        "heading": _clip(passage.heading, _LONGEST_CELL),
        "direction": direction(passage.text[:_LONGEST_PASSAGE]),
        "pieces": [(text, _mark(weight)) for text, weight in segments(passage, _LONGEST_PASSAGE)],
        "cut": shown_of(_LONGEST_PASSAGE, len(passage.text), "characters"),
    }


def _passages(block: Passages, most: int) -> dict[str, Any]:
    items = [_passage(passage) for passage in block.items[:most]]
    return {
        "kind": "passages",
        "items": items,
        "marked": any(mark for item in items for _, mark in item["pieces"]),
        "notes": [shown_of(most, len(block.items), "texts")],
    }


def _chart(block: Chart, name: str) -> dict[str, Any]:
    from sociolect.report.charts.svg import draw

    drawing = draw(block, name)
    if drawing is None:
        return {"kind": "chart", "items": [], "half": True, "notes": []}
    return {
        "kind": "chart",
        "items": [Markup(drawing.svg)],
        "half": drawing.width <= _HALF_PAGE,
        "link": "data:image/svg+xml;charset=utf-8," + quote(drawing.svg, safe=" =/:;,+()"),
        "file": "-".join(re.findall(r"\w+", block.title.lower()))[:60] or "chart",
        "notes": drawing.notes,
    }


_LISTS: dict[type, Any] = {Facts: _facts, Table: _table, Passages: _passages}


def _section(block: Block, name: str, room: int) -> Markup:
    """A block as markup; a list is cut until it fits its share of ``room``."""
    if isinstance(block, Chart):
        return _render("block", block=block, **_chart(block, name))
    for most in _MOST_ITEMS:
        section = _render("block", block=block, **_LISTS[type(block)](block, most))
        if _size(section) <= min(room, _ROOM_FOR_A_LIST):
            break
    return section


def _sentences(sentences: Sequence[str]) -> list[str]:
    cut = shown_of(_MOST_SENTENCES, len(sentences), "notes")
    return [_clip(sentence) for sentence in sentences[:_MOST_SENTENCES]] + [cut] * bool(cut)


def to_html(summary: Summary) -> str:
    """A page under 3 MB that runs no script and loads nothing. It says what it had to leave out."""
    sections, room = [], _ROOM_FOR_BLOCKS
    blocks = [
        one for block in summary.blocks for one in (block.make() if isinstance(block, Later) else [block])
    ]
    left_out = [block.title for block in blocks[_MOST_BLOCKS:]]
    for index, block in enumerate(blocks[:_MOST_BLOCKS]):
        section = _section(block, f"c{index}", room)
        if (size := _size(section)) <= room:
            sections.append(section)
            room -= size
        else:
            left_out.append(block.title)
    style = stylesheet()
    page = _render(
        "page",
        summary=summary,
        style=Markup(style),
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        warnings=_sentences(summary.warnings),
        sections=sections,
        left_out=left_out,
        method=_sentences(summary.method),
    )
    return str(page)


def to_inline_html(summary: Summary) -> str:
    """The page in a frame, so that neither it nor the notebook around it can restyle the other."""
    height = min(340 + 300 * len(summary.blocks), 760)
    return str(_render("frame", title=summary.title, page=to_html(summary), height=height))
