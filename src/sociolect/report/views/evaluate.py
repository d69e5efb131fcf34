"""Held-out scores beside the baseline, per label, with the confusions and what may inflate them."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from math import isnan
from typing import Any

import numpy as np

from sociolect.evaluation.result import Evaluation, Judged
from sociolect.evaluation.scores import Scores
from sociolect.report.summary import Block, Cell, Facts, Later, Summary, Table
from sociolect.report.views.evaluate_extras import (
    audit_blocks,
    detection_blocks,
    extra_data,
    extra_finding,
    giveaway_blocks,
)

_FIGURES = (
    "accuracy",
    "macro_f1",
    "coverage",
    "log_loss",
    "calibration_error",
    "baseline",
    "baseline_macro_f1",
)
_MOST_LABELS = 30
_MOST_IN_A_MATRIX = 10
_MOST_CONFUSIONS = 8


def summarize(result: Evaluation, brief: bool = False) -> Summary:
    """With ``brief``, the terminal shows the headline figures alone."""
    blocks: list[Block] = []
    for judged in result.targets:
        own = [
            _headline(judged.scores),
            *detection_blocks(judged.detection),
            *audit_blocks(judged),
            Later(make=partial(_page, result, judged, "charts")),
            *(replace(table, terminal=table.terminal and not brief) for table in _tables(judged.scores)),
            *giveaway_blocks(judged, result.audited),
            Later(make=partial(_page, result, judged, "texts")),
        ]
        blocks += [_titled(block, result, judged) for block in own]
    by_target = {judged.target: _data(judged, result.audited) for judged in result.targets}
    return Summary(
        title=f"Evaluation of {', '.join(by_target)}",
        finding=" ".join(_finding(result, judged) for judged in result.targets),
        blocks=blocks,
        method=_method(result),
        warnings=result.warnings,
        data=by_target[result.targets[0].target]
        | {"unit": result.unit, "adapted": result.adapted, "method": _method(result)}
        | ({"targets": by_target} if len(by_target) > 1 else {}),
    )


def _page(result: Evaluation, judged: Judged, part: str) -> list[Block]:
    from sociolect.report.views import evaluate_page

    made = evaluate_page.charts(result, judged) if part == "charts" else evaluate_page.texts(result, judged)
    return [_titled(block, result, judged) for block in made]


def _titled(block: Block, result: Evaluation, judged: Judged) -> Block:
    return replace(block, title=f"{block.title}: {judged.target}") if len(result.targets) > 1 else block


def _finding(result: Evaluation, judged: Judged) -> str:
    scores, outcomes = judged.scores, judged.scores.outcomes
    right = "right" if outcomes.labels.members is None else "wholly right"
    rows, authors = f"{result.unit}s", len(np.unique(outcomes.authors))
    if result.unit == "author" and authors < len(outcomes):
        rows = f"profiles of {authors:,} authors"
    return (
        f"{'Adapted to the batch, the' if result.adapted else 'The'} predicted {judged.target} is {right} "
        f"for {scores.accuracy:.1%} of "
        f"{len(outcomes):,} held-out {rows} (macro F1 {scores.macro_f1:.1%}), against {scores.baseline:.1%} "
        f"for always answering {outcomes.labels.names[outcomes.majority]}.{extra_finding(judged)}"
    )


def _headline(scores: Scores) -> Facts:
    def figure(name: str, spec: str) -> str:
        low, high = scores.intervals[name]
        return f"{getattr(scores, name):{spec}} ({low:{spec}} to {high:{spec}})"

    items = [
        ("Accuracy", figure("accuracy", ".1%")),
        ("Macro F1", figure("macro_f1", ".1%")),
        ("Majority baseline", f"{scores.baseline:.1%} (macro F1 {scores.baseline_macro_f1:.1%})"),
        ("Coverage", f"{scores.coverage:.1%} got a label"),
    ]
    for title, name in (("Log loss", "log_loss"), ("Calibration error", "calibration_error")):
        if not isnan(getattr(scores, name)):
            items.append((title, figure(name, ".3f")))
    return Facts(title="Held-out scores", items=items)


def _tables(scores: Scores) -> Iterator[Table]:
    rows: list[list[Cell]] = [
        [
            name,
            own.precision,
            own.recall,
            own.f1,
            "{:.1%} to {:.1%}".format(*own.intervals["f1"]),
            own.support,
        ]
        for name, own in scores.per_label.items()
    ]
    columns = ["label", "precision", "recall", "F1", "F1 interval", "rows"]
    table = Table(title="Per label", columns=columns, rows=rows, formats=dict.fromkeys(columns[1:4], ".1%"))
    if len(rows) <= _MOST_LABELS:
        yield table
    else:
        rows = sorted(rows, key=lambda row: scores.per_label[str(row[0])].f1)
        yield replace(table, title="The weakest labels", rows=rows[:_MOST_LABELS], total=len(rows))
    names, counts = [*scores.outcomes.labels.names, "(no label)"], scores.confusion
    if len(counts) <= _MOST_IN_A_MATRIX:
        given = np.flatnonzero(np.append(np.ones(len(counts)), counts[:, -1].sum()))
        yield Table(
            title="Confusion",
            caption="Rows are true labels, and columns predicted ones.",
            columns=["", *(names[column] for column in given)],
            rows=[
                [name, *row[given].tolist()] for name, row in zip(names, counts, strict=False) if row.any()
            ],
        )
        return
    wrong = counts * (1 - np.eye(len(counts), len(counts) + 1, dtype=np.int64))
    pairs = np.column_stack(np.unravel_index(np.argsort(-wrong, None)[:_MOST_CONFUSIONS], wrong.shape))
    yield Table(
        title="Commonest confusions",
        columns=["true", "predicted", "rows", "share of true"],
        rows=[
            [names[a], names[b], int(wrong[a, b]), wrong[a, b] / counts[a].sum()]
            for a, b in pairs
            if wrong[a, b]
        ],
        formats={"share of true": ".1%"},
    )


def _method(result: Evaluation) -> list[str]:
    lines = [f"Unit: one label per {result.unit} ({result.reason})."]
    several = len({judged.split for judged in result.targets}) > 1
    for judged in result.targets:
        lines.append(f"Estimate{f' of {judged.target}' * several}: {judged.split}.")
    if dropped := max(judged.dropped_copies for judged in result.targets):
        lines.append(
            f"Training texts dropped because they were also held out, summed over splits: {dropped:,}."
        )
    if any(judged.scores.outcomes.labels.members is not None for judged in result.targets):
        lines.append(
            "A row may have several labels. Accuracy asks for all of them; macro F1 is over single labels."
        )
    resampled = "authors" if result.has_authors else "rows"
    lines.append(f"Intervals are 95%, from resampling {resampled}. A row with no label counts as wrong.")
    return list(dict.fromkeys([*lines, *result.notes]))


def _data(judged: Judged, audited: bool) -> dict[str, Any]:
    scores, outcomes = judged.scores, judged.scores.outcomes
    return {
        "target": judged.target,
        "rows": len(outcomes),
        **{name: getattr(scores, name) for name in _FIGURES},
        "intervals": dict(scores.intervals)
        | ({"average_precision": d.interval} if (d := judged.detection) else {}),
        "per_label": scores.per_label,
        "confusion": {
            "labels": outcomes.labels.names,
            "matrix": scores.confusion[:, :-1],
            "no_label": scores.confusion[:, -1],
        },
        "split": judged.split,
        "fold_macro_f1": judged.fold_scores,
        "dropped_copies": judged.dropped_copies,
        "shared_authors": judged.shared_authors,
        "unseen_labels": [
            name for name, known in zip(outcomes.labels.values, outcomes.known, strict=True) if not known
        ],
        "by_amount": judged.by_amount,
        "giveaways": [asdict(one) for one in judged.giveaways if one.is_glaring],
        **extra_data(judged, audited),
    }
