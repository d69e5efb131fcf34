"""A table as Markdown or LaTeX, to paste into a paper."""

import re

from sociolect.report.cells import formatted_rows, numeric_columns
from sociolect.report.summary import Table
from sociolect.report.terminal import printable

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$]")
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these would be read as arguments of the line break before it.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "–": "--",
        "−": "$-$",
        "±": r"$\pm$",
        "×": r"$\times$",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
        "†": r"$^\dagger$",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
    }
)


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _latex(text: str) -> str:
    return _one_line(text).translate(_LATEX)


def to_markdown(table: Table) -> str:
    """A pipe table.

    >>> print(to_markdown(Table(title="", columns=["model", "F1"], rows=[["a|b", 0.5]])))
    | model | F1 |
    |:---|---:|
    | a\\|b | 0.500 |
    """
    header, *rows = (
        "| " + " | ".join(_MARKDOWN.sub(r"\\\g<0>", _one_line(cell)) for cell in row) + " |"
        for row in [table.columns, *formatted_rows(table)]
    )
    rule = "|" + "".join("---:|" if number else ":---|" for number in numeric_columns(table))
    return "\n".join([header, rule, *rows])


def to_latex(table: Table) -> str:
    """A floating table for the booktabs package, captioned with the title and the caption."""
    header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in [table.columns, *formatted_rows(table)])
    alignment = "".join("r" if number else "l" for number in numeric_columns(table))
    caption = _latex(". ".join(filter(None, [table.title.rstrip("."), table.caption])))
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{caption}}}",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            header,
            r"\midrule",
            *rows,
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
    )
