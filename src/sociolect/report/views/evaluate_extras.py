"""The parts of an evaluation that are asked for: one label's ranking, and the audit."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sociolect.evaluation.detection import Detection
from sociolect.evaluation.giveaways import Giveaway
from sociolect.evaluation.result import Judged
from sociolect.report.summary import Bars, Block, Cell, Estimates, Facts, Lines, Series, Table
from sociolect.stats.ranking import Curve

_POINTS = 100
_MOST_TOKENS, _TOKENS_OF_A_LABEL = 40, 3


def extra_finding(judged: Judged) -> str:
    finding = ""
    if found := judged.detection:
        finding += f" Ranking by {found.label} has an average precision of {found.average_precision:.1%}."
    for check in judged.audit:
        if check.name == "content_masked":
            finding += f" With content words masked, macro F1 is {check.scores.macro_f1:.1%}."
    return finding


def curve_series(name: str, curve: Curve, base_rate: float | None = None) -> Series:
    """At most about 200 points: for even steps of recall, the first and the last threshold that give it."""
    steps = np.unique(curve.recall[np.searchsorted(curve.recall, np.linspace(1e-9, 1, _POINTS))])
    kept = np.union1d(
        np.searchsorted(curve.recall, steps), np.searchsorted(curve.recall, steps[:-1], "right") - 1
    )
    return Series(name, curve.recall[kept].tolist(), curve.precision(base_rate)[kept].tolist())


def detection_blocks(found: Detection | None) -> Iterator[Block]:
    if found is None:
        return
    low, high = found.interval
    items = [
        ("Average precision", f"{found.average_precision:.1%} ({low:.1%} to {high:.1%})"),
        ("By chance", f"{found.rate:.1%} of rows have it"),
    ]
    series, rate = [curve_series("in these rows", found.curve)], found.base_rate or found.rate
    if found.base_rate:
        name = f"at a base rate of {100 * found.base_rate:g}%"
        items.append((f"Average precision {name}", f"{found.curve.average_precision(found.base_rate):.1%}"))
        series.append(curve_series(name, found.curve, found.base_rate))
    yield Facts(title=f"Finding {found.label}", items=items)
    yield Lines(
        title=f"Precision and recall for {found.label}",
        series=series,
        x_label="recall",
        y_label="precision",
        percent=True,
    )
    yield Table(
        title="Precision among the first k",
        columns=["k", "precision"],
        rows=list(found.precision_at_k.items()),
        formats={"precision": ".1%"},
    )
    reached = {one.wanted_precision: one for one in found.thresholds}
    rows: list[list[Cell]] = [
        [
            wanted,
            t.threshold_at_base_rate,
            t.recall,
            t.hits_per_1000,
            t.false_alarms_per_1000,
            t.most_false_alarms_per_1000,
        ]
        if (t := reached.get(wanted))
        else [wanted, "not reached", None, None, None, None]
        for wanted in found.wanted
    ]
    columns = ["wanted precision", "threshold", "recall", "hits", "false alarms", "at worst"]
    scale = "rank --base-rate" if found.base_rate else "rank"
    yield Table(
        title="Thresholds",
        caption=f"Hits and false alarms are per 1,000 screened, of whom {1000 * rate:.3g} have the label; "
        f"at worst is the end of a 95% interval. Thresholds apply to the probabilities of `{scale}`. "
        "They were chosen on these rows, so expect a little less.",
        columns=columns,
        rows=rows,
        formats=dict(zip(columns, [".0%", ".3g", ".1%", ".1f", ".1f", ".1f"], strict=True)),
    )


def _named(giveaways: Sequence[Giveaway]) -> list[Giveaway]:
    """The strongest, with no label crowding out the others."""
    seen, ranked = Counter[str](), []
    for one in giveaways:
        seen[one.label] += 1
        if seen[one.label] <= _TOKENS_OF_A_LABEL:
            ranked.append((seen[one.label], -one.strength, one))
    kept = {one for *_, one in sorted(ranked, key=lambda row: row[:2])[:_MOST_TOKENS]}
    return [one for one in giveaways if one in kept]


def audit_blocks(judged: Judged) -> Iterator[Block]:
    if judged.audit:
        names = ["as evaluated", *(check.description for check in judged.audit)]
        scores = [judged.scores, *(check.scores for check in judged.audit)]
        bounds = [own.intervals["macro_f1"] for own in scores]
        changes = [None, *(100 * (own.macro_f1 - judged.scores.macro_f1) for own in scores[1:])]
        yield Table(
            title="Audit",
            columns=["condition", "accuracy", "macro F1", "interval", "change in F1"],
            rows=[
                [name, own.accuracy, own.macro_f1, f"{low:.1%} to {high:.1%}", change]
                for name, own, (low, high), change in zip(names, scores, bounds, changes, strict=True)
            ],
            formats={"accuracy": ".1%", "macro F1": ".1%", "change in F1": "+.1f"},
        )
        yield Bars(
            title="What survives",
            caption="The line is the majority baseline.",
            categories=names,
            groups=[Estimates("macro F1", [own.macro_f1 for own in scores], *zip(*bounds, strict=True))],
            reference=judged.scores.baseline_macro_f1,
            x_label="macro F1",
            percent=True,
        )


def giveaway_blocks(judged: Judged, audited: bool) -> Iterator[Block]:
    if tokens := _named([one for one in judged.giveaways if audited or one.is_glaring]):
        yield Table(
            title="Tokens that give the label away",
            caption="Each is a rule of its own: rows that use the token often enough get the label.",
            columns=["token", "label", "precision", "recall"],
            rows=[[one.token, one.label, one.precision, one.recall] for one in tokens],
            formats={"precision": ".0%", "recall": ".0%"},
            terminal=audited,
        )


def extra_data(judged: Judged, audited: bool) -> dict[str, Any]:
    data: dict[str, Any] = {}
    if found := judged.detection:
        curve = curve_series("", found.curve)
        data |= {
            "label": found.label,
            "average_precision": found.average_precision,
            "base_rate": found.base_rate,
            "average_precision_at_base_rate": found.base_rate
            and found.curve.average_precision(found.base_rate),
            "precision_at_k": found.precision_at_k,
            "precision_recall_curve": {"recall": curve.x, "precision": curve.y},
            "thresholds": found.thresholds,
        }
    if audited:
        data["audit_tokens"] = _named(judged.giveaways)
        data["audit"] = {
            check.name: {
                "description": check.description,
                "accuracy": check.scores.accuracy,
                "macro_f1": check.scores.macro_f1,
                "intervals": {name: check.scores.intervals[name] for name in ("accuracy", "macro_f1")},
            }
            for check in judged.audit
        }
    return data
