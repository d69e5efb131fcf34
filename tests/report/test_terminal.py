import io
import json
import re
import subprocess
import sys
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from sociolect.report.cells import segments
from sociolect.report.summary import Facts, Lines, Passage, Passages, Summary, Table
from sociolect.report.terminal import print_summary, printable, to_json

NASTY = "[bold red]x[/] :smile: \x1b]0;title\x07\x9b2J\u202e\ud800"
EVIDENCE = Passages(
    title="Why", items=[Passage("Scots", "ye ken the way", [(0, 2, 2), (3, 6, -1), (7, 10, 0.01)])]
)


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE", "COLUMNS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")


def shown(*blocks, stream=None, finding="Found.", **fields):
    stream = stream or io.StringIO()
    print_summary(Summary("Title", finding, blocks, **fields), stream)
    return stream.getvalue()


@given(st.text(st.characters(max_codepoint=0x2100)))
def test_printable_leaves_no_control_character_and_keeps_lines(text):
    safe = printable(text)
    assert {c for c in safe if unicodedata.category(c) == "Cc"} <= {"\n", "\t"}
    assert safe.count("\n") == text.count("\n")


def test_printable_keeps_every_script_and_its_joiners():
    text = "می‌خواهم हिन्दी 中文 👩‍👩‍👧"
    assert printable(text) == text


def test_importing_the_module_does_not_import_rich():
    code = "import sys, sociolect.report.terminal; sys.exit('rich' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_json_is_strict_and_holds_plain_values():
    @dataclass
    class Interval:
        low: float

    data = {
        "array": np.array([[1.5, np.nan]]),
        "scalars": (np.int64(3), np.bool_(True), np.float32("inf")),
        "nested": {np.int64(1): Interval(float("nan"))},
        "path": Path("a.csv"),
    }
    assert json.loads(to_json(Summary("", "Found.", warnings=["w"], data=data))) == {
        "array": [[1.5, None]],
        "scalars": [3, True, None],
        "nested": {"1": {"low": None}},
        "path": "a.csv",
        "finding": "Found.",
        "warnings": ["w"],
    }


def test_json_is_safe_to_print_and_loses_nothing():
    text = to_json(Summary("", NASTY, warnings=["w"], data={"warnings": []}))
    assert printable(text) == text
    assert json.loads(text) == {"finding": NASTY, "warnings": []}


def test_piped_output_in_full():
    table = Table(
        title="Labels",
        columns=["label", "recall", "texts"],
        rows=[["中文", 0.5, np.int64(12345)], ["Scots", np.nan, 7]],
        formats={"recall": ".1%"},
        total=9,
    )
    hidden = Facts(title="Card", items=[("a", "b")], terminal=False)
    empty = Table(title="Empty", columns=["a"], rows=[])
    chart = Lines(title="Curve", series=[])
    assert shown(table, hidden, empty, chart, EVIDENCE, warnings=["Few texts."], method=["Five folds."]) == (
        "Found.\n\n"
        "Labels\n"
        "  label  recall   texts\n"
        "  中文    50.0%  12,345\n"
        "  Scots       –       7\n"
        "  Showing 2 of 9 rows.\n\n"
        "Why\n"
        "  Scots\n"
        "    [+ye+] [-ken-] the way\n"
        "  Evidence: [+for+], [-against-]\n\n"
        "warning: Few texts.\n\n"
        "Five folds.\n"
    )


def test_users_text_is_never_markup():
    blocks = [
        Facts(title=NASTY, caption=NASTY, items=[(NASTY, NASTY)]),
        Table(title=NASTY, columns=[NASTY], rows=[[NASTY]]),
        Passages(title=NASTY, items=[Passage(NASTY, NASTY)]),
    ]
    assert shown(*blocks, finding=NASTY, warnings=[NASTY], method=[NASTY]).count(printable(NASTY)) == 13


def test_a_terminal_gets_colour_unless_it_asks_for_none(monkeypatch):
    coloured = shown(EVIDENCE, stream=Terminal())
    assert re.search(r"\x1b\[[\d;]+mye\x1b", coloured) and "[+" not in coloured
    monkeypatch.setenv("NO_COLOR", "1")
    assert "[+ye+]" in shown(EVIDENCE, stream=Terminal())


@pytest.mark.parametrize("columns", [12, 60])
def test_a_narrow_terminal_wraps_words_and_keeps_digits(monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    table = Table(title="T", columns=["text", "a", "b"], rows=[["word " * 30, 123456789012, 0.987]])
    text = re.sub(r"\x1b\[[\d;]*m", "", shown(table, stream=Terminal()))
    assert "123,456,789,012  0.987" in text
    assert text.count("word") == 30
    assert max(map(cell_len, text.splitlines())) <= 60


@given(st.text(max_size=20), st.lists(st.tuples(st.integers(0, 25), st.integers(0, 25), st.floats())))
def test_segments_always_spell_the_text(text, spans):
    pieces = segments(Passage("", text, spans))
    assert "".join(piece for piece, _ in pieces) == text
    assert all(-1 <= weight <= 1 for _, weight in pieces)
