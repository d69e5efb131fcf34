"""Systems side by side: scores, differences from a baseline with intervals, and significance."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isnan

import numpy as np

from sociolect.evaluation.compare import Comparison, Entry
from sociolect.evaluation.scores import METRICS
from sociolect.evaluation.standings import LEVEL, Standing
from sociolect.report.summary import Bars, Block, Cell, Estimates, Summary, Table
from sociolect.report.tables import to_latex, to_markdown

_ARROWS = {"better": "↑", "worse": "↓", None: ""}
_PARTS = {"test": "on the test set", "folds": "over the folds"}
_CORRECTED = {
    "holm": "corrected by Holm's method",
    "fdr": "corrected for the false discovery rate",
    "none": "with no correction",
}


def summarize(result: Comparison) -> Summary:
    grid, blocks = _grid(result), list[Block]()
    for part, title, entries in _groups(result):
        blocks.append(replace(listing(entries, part, result.metric, title), terminal=grid is None))
        blocks.append(differences(entries, part, result.metric, f"Differences {title}"))
    return Summary(
        title=f"Comparison of {len({entry.name for entry in result.entries}):,} systems",
        finding=" ".join(_finding(result, target) for target in result.splits),
        blocks=[*filter(None, [grid]), *blocks],
        method=_method(result),
        warnings=result.warnings,
        data={
            "metric": result.metric,
            "correction": result.correction,
            "unit": result.unit,
            "split": "; ".join(
                dict.fromkeys(split or "the test set held out" for split in result.splits.values())
            ),
            "systems": result.entries,
        },
    )


def for_paper(result: Comparison, latex: bool) -> str:
    """The tables that the terminal shows, as Markdown or LaTeX."""
    grid = _grid(result)
    tables = (
        [grid] if grid else [listing(own, part, result.metric, title) for part, title, own in _groups(result)]
    )
    if latex:
        return "\n\n".join(map(to_latex, tables))
    return "\n\n".join(f"{to_markdown(table)}\n\n{table.title}. {table.caption}" for table in tables)


def _groups(result: Comparison) -> Iterator[tuple[str, str, list[Entry]]]:
    for target in result.splits:
        for part, where in _PARTS.items():
            if entries := [
                entry for entry in result.entries if entry.target == target and getattr(entry, part)
            ]:
                yield part, f"for {target} {where}", entries


def _finding(result: Comparison, target: str) -> str:
    entries = [entry for entry in result.entries if entry.target == target]
    best = max(entries, key=lambda entry: entry.standing.score)
    own, where = best.standing, _PARTS["test" if best.test else "folds"]
    finding = f"For {target}, {best.name} has the highest {METRICS[result.metric]} {where}: {own.score:.2%}."
    if best.baseline is None:
        worse = sum(entry.baseline == best.name and entry.standing.verdict == "worse" for entry in entries)
        return f"{finding} It is the baseline; significantly worse than it: {worse} of {len(entries) - 1}."
    judged = "a significant gain" if own.verdict == "better" else "which is not significant"
    return f"{finding} That is {100 * own.difference:.2f} points above {best.baseline}, {judged}."


def _p(value: float) -> Cell:
    return None if isnan(value) else "<0.001" if value < 0.001 else f"{value:.3f}"


def listing(entries: Sequence[Entry], part: str, metric: str, title: str) -> Table:
    """A row for each system."""
    counted = len({entry.features for entry in entries}) > 1
    several = len({entry.baseline for entry in entries}) > 2
    rows = []
    for entry in entries:
        own: Standing = getattr(entry, part)
        low, high = (100 * end for end in own.difference_interval)
        rows.append(
            {
                "system": entry.name,
                METRICS[metric]: 100 * own.score,
                "interval": "{:.1f} to {:.1f}".format(*(100 * end for end in own.interval)),
                "against": entry.baseline if several else None,
                "difference": entry.baseline
                and f"{100 * own.difference:+.2f} ({low:+.2f} to {high:+.2f}) {_ARROWS[own.verdict]}".strip(),
                "McNemar p": _p(own.mcnemar_adjusted),
                "Wilcoxon p": _p(own.wilcoxon_adjusted),
                "features": entry.features if counted else None,
            }
        )
    columns = [column for column in rows[0] if any(row[column] is not None for row in rows)]
    return Table(
        title=f"Scores {title}",
        caption=f"In percent, against {'each baseline' if several else entries[0].name}. "
        "↑ ↓: significant by McNemar's test.",
        columns=columns,
        rows=[[row[column] for column in columns] for row in rows],  # type: ignore[misc]
        formats={METRICS[metric]: ".2f"},
    )


def differences(entries: Sequence[Entry], part: str, metric: str, title: str) -> Bars:
    tested: dict[str, Standing] = {entry.name: getattr(entry, part) for entry in entries if entry.baseline}
    ends = 100 * np.array([own.difference_interval for own in tested.values()]).reshape(-1, 2)
    return Bars(
        title=title,
        caption="Each system less its baseline, with a 95% interval that is not corrected for their number.",
        categories=[f"{name} {_ARROWS[own.verdict]}".strip() for name, own in tested.items()],
        groups=[Estimates("difference", [100 * own.difference for own in tested.values()], *ends.T.tolist())],
        reference=0,
        dots=True,
        x_label=f"points of {METRICS[metric]}",
    )


def _cell(entry: Entry) -> str:
    parts = [] if entry.test is None else [f"{100 * entry.test.score:.2f}{_ARROWS[entry.test.verdict]}"]
    if own := entry.folds:
        spread = f" ± {100 * np.std(own.fold_scores, ddof=1):.2f}" if own.fold_scores else ""
        marks = _ARROWS[own.verdict] + "†" * (own.wilcoxon_adjusted < LEVEL)
        parts.append(
            f"({100 * own.score:.2f}{spread}){marks}" if parts else f"{100 * own.score:.2f}{spread}{marks}"
        )
    return " ".join(parts)


def _grid(result: Comparison) -> Table | None:
    """Where two things vary: the first down the side, the rest and the targets along the top."""
    entries = result.entries
    keys, several = list(entries[0].settings), len(result.splits) > 1
    if not all(entry.settings for entry in entries) or len(keys) + several < 2:
        return None
    cells: dict[str, dict[str, Cell]] = {}
    counted = len({entry.features for entry in entries if entry.target == entries[0].target}) > 1
    for entry in entries:
        rest = (
            v if v[0].isalpha() and v not in ("true", "false") else f"{k}={v}"
            for k, v in entry.settings.items()
        )
        column = " ".join([*[entry.target] * several, *list(rest)[1:]])
        row = cells.setdefault(entry.settings[keys[0]], {})
        row[column] = _cell(entry)
        if counted:
            row[f"N {column}"] = entry.features
    first, metric = entries[0], METRICS[result.metric]
    shape = "the pooled folds ± their standard deviation"
    if first.test:
        shape = "the test set" + f", then in brackets on {shape}" * bool(first.folds)
    marks = "↑ ↓: significant by McNemar's test" + "; †: by Wilcoxon's" * bool(first.folds)
    return Table(
        title=f"{metric[0].upper()}{metric[1:]} by {' and '.join(keys)}",
        caption=f"In percent, on {shape}. Each cell is tested against the top of its column, and the top row "
        f"against its first cell. {marks}, {_CORRECTED[result.correction]}.{' N: features.' * counted}",
        columns=[keys[0], *next(iter(cells.values()))],
        rows=[[name, *row.values()] for name, row in cells.items()],
    )


def _method(result: Comparison) -> list[str]:
    lines = list(result.notes)
    lines += [f"Estimate{f' of {t}' * (len(result.splits) > 1)}: {s}." for t, s in result.splits.items() if s]
    tests = sum(entry.baseline is not None for entry in result.entries) // len(result.splits)
    lines.append(
        f"Tests are exact and two-sided, at 5%, {_CORRECTED[result.correction]} "
        f"({tests} for each target). McNemar's test compares the rows that each system gets right, and like "
        "the intervals it keeps an author's rows together."
    )
    if (own := result.entries[0].folds) and (folds := len(own.fold_scores)):
        weak = 2.0 ** (1 - folds) * (tests if result.correction == "holm" else 1) >= LEVEL
        lines.append(
            "Wilcoxon's test compares the scores of the folds."
            + " Here it cannot reach 5%; use more folds, or --correction fdr." * weak
        )
    return lines
