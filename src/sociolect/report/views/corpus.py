"""A built corpus: the funnel of its steps, and its labels."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from sociolect.base.errors import listed
from sociolect.corpus.build import Corpus
from sociolect.corpus.spelling import twins
from sociolect.corpus.steps.communities import SAMPLE_POSTS, SHARED
from sociolect.report.summary import Bars, Block, Cell, Estimates, Summary, Table

_MOST_ROWS = 40
_CLEANING = {
    "entities": "HTML entities and escapes decoded",
    "quotes": "quoted lines removed",
    "markup": "markup removed",
    "mentions": "leading mentions beyond two removed",
}
_JUDGED_BY_TEXT = ("templates", "short", "duplicates", "near duplicates", "language", "author's language")
Row = dict[str, Any]


def summarize(corpus: Corpus) -> Summary:
    steps, labels = _steps(corpus), _labels(corpus)
    first, last = steps[0], steps[-1]
    by = f" by {last['authors']:,} author{'s' * (last['authors'] != 1)}" if last["authors"] else ""
    finding = f"Of {first['rows']:,} posts, {last['rows']:,} rows{by} went to {listed(corpus.files)}."
    most = max(steps, key=lambda step: step["rows_removed"] or 0)
    if most["rows_removed"]:
        finding += f" The step '{most['step']}' removed the most: {most['rows_removed']:,}."
    communities = corpus.communities.head(SHARED + _MOST_ROWS).to_dicts()
    return Summary(
        title="Corpus",
        finding=finding,
        blocks=[*_funnel(corpus, steps), *_label_tables(corpus, labels), *_details(corpus, communities)],
        method=_method(corpus),
        warnings=[*corpus.warnings, *_warnings(corpus, steps, labels)],
        data={
            "files": corpus.files,
            "rows": last["rows"],
            "authors": last["authors"],
            "funnel": steps,
            "cleaned": dict(corpus.funnel.changed),
            "passed_over": corpus.passed,
            "target": corpus.target,
            "labels": labels,
            "communities": communities,
        },
    )


def _steps(corpus: Corpus) -> list[Row]:
    rows: list[Row] = []
    for name, step in corpus.funnel.steps.items():
        row: Row = {"step": name, "why": step.why, "rows": step.rows, "authors": len(step.authors.sorted())}
        row["rows_removed"] = rows[-1]["rows"] - step.rows if step.removes else None
        row["authors_removed"] = rows[-1]["authors"] - row["authors"] if rows else None
        rows.append(row)
    return rows


def _labels(corpus: Corpus) -> list[Row]:
    totals = Counter[str | None]()
    for (label, _), count in corpus.rows.items():
        totals[label] += count
    parts = ["train", *corpus.plan.shares] if corpus.plan.shares else []
    return [
        {"label": label, "rows": totals[label], "authors": corpus.authors[label]}
        | {part: corpus.rows.get((label, part), 0) for part in parts}
        for label in sorted(totals, key=lambda label: (-totals[label], label or ""))
    ]


def _funnel(corpus: Corpus, steps: list[Row]) -> Iterator[Block]:
    columns = {"step": "step", "rows_removed": "removed", "rows": "left"}
    if steps[0]["authors"]:
        columns |= {"authors_removed": "authors removed", "authors": "authors left"}
    columns["why"] = "why" if len(steps) > 1 else ""
    columns = {key: title for key, title in columns.items() if title}
    passed = "; ".join(f"{what}: {count:,}" for what, count in corpus.passed.items())
    yield Table(
        title="Funnel",
        caption=f"Before the first step, the reader passed over {passed}." if passed else "",
        columns=list(columns.values()),
        rows=[[step[key] for key in columns] for step in steps],
    )
    if len(steps) > 1:
        left = Estimates("rows left", [step["rows"] for step in steps])
        yield Bars(
            title="Rows left", categories=[step["step"] for step in steps], groups=[left], x_label="rows"
        )
    if changed := +corpus.funnel.changed:
        rows: list[list[Cell]] = [[_CLEANING[name], count] for name, count in changed.items()]
        yield Table(title="Cleaning", columns=["change", "posts"], rows=rows)


def _label_tables(corpus: Corpus, labels: list[Row]) -> Iterator[Block]:
    if labels and (corpus.target or corpus.plan.shares):
        hidden = {"label": not corpus.target, "authors": not any(corpus.authors.values())}
        keys = [key for key in labels[0] if not hidden.get(key)]
        yield Table(
            title="Labels" if corpus.target else "Split",
            columns=[corpus.target or key if key == "label" else key for key in keys],
            rows=[[row[key] for key in keys] for row in labels[:_MOST_ROWS]],
            total=len(labels),
        )
    if corpus.funnel.unmatched and not corpus.plan.pseudonyms:
        yield Table(
            title="Commonest values with no label",
            caption="Add them to the mapping to keep their posts.",
            columns=["column", "value", "posts"],
            rows=[[*key, count] for key, count in corpus.funnel.unmatched.most_common(8)],
        )


def _details(corpus: Corpus, communities: list[Row]) -> Iterator[Block]:
    if communities:
        own = corpus.communities.filter(corpus.communities["language"].is_in(corpus.plan.community_languages))
        yield Table(
            title="Communities that give a label",
            columns=own.columns[:3],
            rows=own[: _MOST_ROWS // 2, :3].rows(),
            total=own.height,
        )
        shared = corpus.communities.filter("shared")
        yield Table(
            title="Communities that the others are drawn from",
            columns=shared.columns[:3],
            rows=shared[:_MOST_ROWS, :3].rows(),
            total=shared.height,
            terminal=False,
        )
    steps = corpus.funnel.steps
    removed = [[name, text] for name in steps if name in _JUDGED_BY_TEXT for text in steps[name].examples]
    if removed and not corpus.plan.pseudonyms:
        yield Table(
            title="Examples of what was removed", columns=["step", "text"], rows=removed, terminal=False
        )


def _warnings(corpus: Corpus, steps: list[Row], labels: list[Row]) -> Iterator[str]:
    counts = {row["label"]: row["rows"] for row in labels if row["label"] is not None}
    if corpus.target != "author" and (alike := twins(counts)):
        pairs = listed((f"{usual!r} and {other!r}" for usual, other in alike), most=5)
        yield f"These labels look alike but count as different: {pairs}."
    if len(counts) == 1:
        yield f"Only one label is left, {next(iter(counts))!r}, and training needs two."
    for step in steps:
        if step["step"] == "one label" and step["authors_removed"] > step["authors"]:
            yield "Most authors were dropped for several labels. If labels belong to posts, pass --per text."
    if lacking := [row["label"] or "all" for row in labels if any(not row[p] for p in corpus.plan.shares)]:
        yield f"Too few authors to give each part of the split some: {listed(lacking)}."


def _method(corpus: Corpus) -> list[str]:
    plan, lines = corpus.plan, ["Steps ran in the order shown, so each counts only what reached it."]
    if plan.community_languages:
        lines.append(
            f"A community's language is that of {SAMPLE_POSTS} of its posts, and its members post there. "
            f"Others come from the {SHARED} communities in {plan.kept_language} with the most members."
        )
    if plan.shares and len(corpus.funnel.steps["read"].authors.sorted()):
        lines.append("The split is by author, within each label.")
    return lines
