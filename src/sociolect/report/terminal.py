"""A summary as terminal text or as JSON."""

import dataclasses
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import TYPE_CHECKING, Any, TextIO

from sociolect.report.cells import formatted_rows, numeric_columns, segments, shown_of
from sociolect.report.summary import Block, Facts, Passage, Passages, Summary, Table

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

# Control characters but tab and line feed, bidi overrides, lone surrogates and non-characters.
_CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202d\u202e\ud800-\udfff\ufffe\uffff"
_EMBEDDINGS = "\u202a-\u202c\u2066-\u2069"
_UNSAFE = re.compile(f"[{_CONTROLS}{_EMBEDDINGS}]")
_UNSAFE_ON_A_PAGE = re.compile(f"[{_CONTROLS}]")
_PIPED_WIDTH = 200
_NARROWEST_TEXT = 20
_GAP = 2
_STRONG = 0.5
_FAINT = 0.15  # weaker evidence would bracket nearly every word


def printable(text: str, *, page: bool = False) -> str:
    r"""``text`` with anything that could steer a terminal spelled out.

    On a ``page``, where their effect ends with the element, the marks that embed right-to-left text stay.

    >>> print(printable("\x1b[2Jone\r\ntwo\u202e"))
    \x1b[2Jone
    two\u202e
    """
    unsafe = _UNSAFE_ON_A_PAGE if page else _UNSAFE
    return unsafe.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, Iterable):
        return [_plain(item) for item in value]
    return str(value)


def to_json(summary: Summary) -> str:
    """The summary's data as strict JSON: a value that is not finite is null."""
    fields = dict(summary.data)
    fields.setdefault("finding", summary.finding)
    fields.setdefault("warnings", summary.warnings)
    text = json.dumps(_plain(fields), indent=2, ensure_ascii=False)
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _text(text: str, style: str = "") -> Text:
    from rich.text import Text

    return Text(printable(text), style)


def _grid(console: Console, rows: list[list[str]], numeric: list[bool], header: bool) -> Iterator[Text]:
    """Aligned columns. Only columns of words wrap, so a line may be wider than a narrow terminal."""
    cells = [[_text(re.sub(r"\r?\n|\t", " ", cell)) for cell in row] for row in rows]
    columns = list(zip(*cells, strict=False))
    widths = [max(1, *(cell.cell_len for cell in column)) for column in columns]
    words = [index for index, is_number in enumerate(numeric) if not is_number]
    for index in words:
        widths[index] = min(widths[index], console.width)
    while words and sum(widths) + _GAP * len(widths) > console.width:
        widest = max(words, key=widths.__getitem__)
        if widths[widest] <= _NARROWEST_TEXT:
            break
        widths[widest] -= 1
    for number, row in enumerate(cells):
        wrapped = [
            list(cell.wrap(console, width, overflow="fold")) for cell, width in zip(row, widths, strict=False)
        ]
        for depth in range(max(map(len, wrapped), default=0)):
            line = _text("", "dim" if header and not number else "")
            for lines, width, is_number in zip(wrapped, widths, numeric, strict=False):
                part = lines[depth] if depth < len(lines) else _text("")
                part.align("right" if is_number else "left", width)
                line += " " * _GAP
                line += part
            line.rstrip()
            yield line


def _evidence(passage: Passage, colour: bool) -> Text:
    line = _text("")
    if colour:
        for text, weight in segments(passage):
            style = "bright_blue" if weight > 0 else "yellow italic"
            style += " bold underline" if abs(weight) >= _STRONG else ""
            line += _text(text, style if abs(weight) >= _FAINT else "")
        return line
    for side, run in groupby(segments(passage), lambda piece: (piece[1] >= _FAINT) - (piece[1] <= -_FAINT)):
        text = "".join(text for text, _ in run)
        line += _text({0: text, 1: f"[+{text}+]", -1: f"[-{text}-]"}[side])
    return line


def _print_prose(console: Console, text: Text, indent: int = 0) -> None:
    # Piped sentences stay on one line, where grep finds them.
    lines = text.wrap(console, max(console.width - indent, 10)) if console.is_terminal else text.split()
    for line in lines:
        line.rstrip()
        console.print(_text(" " * indent) + line)


def _print_passages(console: Console, block: Passages) -> None:
    colour = console.color_system is not None and not console.no_color
    for passage in block.items:
        if passage.heading:
            _print_prose(console, _text(passage.heading, "dim"), _GAP)
        _print_prose(console, _evidence(passage, colour), 2 * _GAP)
    if any(passage.spans for passage in block.items):
        key = Passage("", "Evidence: for, against", [(10, 13, 1.0), (15, 22, -1.0)])
        _print_prose(console, _evidence(key, colour), _GAP)


def _print_block(console: Console, block: Block) -> None:
    lines: Iterable[Text] = ()
    cut = ""
    if isinstance(block, Facts) and block.items:
        lines = _grid(console, [list(map(str, item)) for item in block.items], [False, False], header=False)
    elif isinstance(block, Table) and len(block.rows):
        rows = [list(block.columns), *formatted_rows(block)]
        lines = _grid(console, rows, numeric_columns(block), header=True)
        cut = shown_of(len(block.rows), block.total or 0, "rows")
    elif not (isinstance(block, Passages) and block.items):
        return
    console.print()
    _print_prose(console, _text(block.title, "bold"))
    for line in lines:
        console.print(line)
    if isinstance(block, Passages):
        _print_passages(console, block)
    if note := f"{block.caption} {cut}".strip():
        _print_prose(console, _text(note, "dim"), _GAP)


def print_summary(summary: Summary, stream: TextIO) -> None:
    """Print the finding, the blocks that suit a terminal, the warnings and the method."""
    from rich.console import Console

    console = Console(file=stream, soft_wrap=True, width=None if stream.isatty() else _PIPED_WIDTH)
    _print_prose(console, _text(summary.finding, "bold"))
    for block in summary.blocks:
        if block.terminal:
            _print_block(console, block)
    for lines, prefix, style in ((summary.warnings, "warning: ", "yellow"), (summary.method, "", "dim")):
        if lines:
            console.print()
        for line in lines:
            _print_prose(console, _text(prefix + line, style))
