"""Table cells and highlighted passages, as every renderer shows them."""

import math
from numbers import Integral, Real

from sociolect.report.summary import Passage, Table

MISSING = "–"


def _is_number(cell: object) -> bool:
    return isinstance(cell, Real) and not isinstance(cell, bool)


def format_cell(cell: object, spec: str = "") -> str:
    """A cell as text. ``spec`` is for numbers alone.

    >>> [format_cell(cell) for cell in (12345, 0.25, 2e-7, True, None)], format_cell(0.25, ".1%")
    (['12,345', '0.250', '2.0e-07', 'yes', '–'], '25.0%')
    """
    if hasattr(cell, "item"):
        cell = cell.item()
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return MISSING
    if not isinstance(cell, int | float):
        return str(cell)
    if spec:
        return format(cell, spec)
    if isinstance(cell, Integral):
        return f"{cell:,}"
    return format(cell, ".1e" if 0 < abs(cell) < 0.0005 else ",.0f" if abs(cell) >= 1000 else ".3f")


def formatted_rows(table: Table, most: int | None = None) -> list[list[str]]:
    """The first ``most`` rows, as text."""
    specs = [table.formats.get(column, "") for column in table.columns]
    return [list(map(format_cell, row, specs, strict=False)) for row in table.rows[:most]]


def numeric_columns(table: Table, most: int | None = None) -> list[bool]:
    """Which columns hold numbers, and so align to the right."""
    rows = table.rows[:most]
    return [any(_is_number(row[index]) for row in rows) for index in range(len(table.columns))]


def shown_of(shown: int, total: int, things: str) -> str:
    """A sentence that says what was cut, or nothing."""
    return f"Showing {shown:,} of {total:,} {things}." if shown < total else ""


def segments(passage: Passage, most: int | None = None) -> list[tuple[str, float]]:
    """The first ``most`` characters in pieces, each with its weight from -1 to 1; plain text weighs 0.

    >>> segments(Passage("", "ye ken it", [(3, 6, -1.0), (0, 2, 4.0)]))
    [('ye', 1.0), (' ', 0.0), ('ken', -0.25), (' it', 0.0)]
    """
    text = passage.text[:most]
    spans = sorted(span for span in passage.spans if span[2] and math.isfinite(span[2]))
    strongest = max((abs(weight) for _, _, weight in spans), default=1.0)
    pieces, done = [], 0
    for start, end, weight in spans:
        start = max(start, done)
        pieces += [(text[done:start], 0.0), (text[start:end], float(weight / strongest))]
        done = max(start, end)
    pieces.append((text[done:], 0.0))
    return [piece for piece in pieces if piece[0]]
