"""The charts and texts of an evaluation, which only a page shows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.evaluation.outcomes import Outcomes
from sociolect.evaluation.result import Evaluation, Judged
from sociolect.evaluation.scores import Scores
from sociolect.model.markers import in_context, markers
from sociolect.model.model import Model
from sociolect.report.summary import Bars, Block, Estimates, Facts, Heatmap, Lines, Passage, Passages, Series
from sociolect.report.views.evaluate_extras import curve_series
from sociolect.report.views.explain import chance
from sociolect.report.views.explain_markers import marker_name
from sociolect.stats.metrics import reliability
from sociolect.stats.ranking import Curve
from sociolect.stats.shares import shares

_MOST_IN_A_HEATMAP, _MOST_CURVES = 80, 6
_MOST_LABELS, _MARKERS, _SEARCHED_CHARS = 20, 4, 150_000
_MISTAKES, _MISTAKE_CHARS = 10, 400
_FEWEST_IN_A_BIN = 10


def charts(result: Evaluation, judged: Judged) -> Iterator[Block]:
    scores, outcomes = judged.scores, judged.scores.outcomes
    bounds = zip(*(scores.intervals[name] for name in ("accuracy", "macro_f1")), strict=True)
    yield Bars(
        title="Score against the baseline",
        categories=["accuracy", "macro F1"],
        groups=[
            Estimates("held out", [scores.accuracy, scores.macro_f1], *bounds),
            Estimates("majority baseline", [scores.baseline, scores.baseline_macro_f1]),
        ],
        percent=True,
    )
    yield _confusion(scores)
    sure = ~np.isnan(outcomes.confidence)
    if sure.any():
        sizes, stated, right = reliability(outcomes.confidence[sure], outcomes.right[sure])
        shown = sizes >= min(_FEWEST_IN_A_BIN, sizes.max())
        yield Lines(
            title="Reliability",
            caption="On the diagonal, a probability means what it says.",
            series=[Series("predictions", stated[shown].tolist(), right[shown].tolist())],
            x_label="probability given",
            y_label="share right",
            diagonal=True,
            percent=True,
        )
    if outcomes.probabilities is not None and judged.detection is None:
        yield _curves(scores)
    if len(judged.by_amount) > 1:
        yield _by_amount(result, judged)


def _by_amount(result: Evaluation, judged: Judged) -> Lines:
    amounts, accuracies = ([row[key] for row in judged.by_amount] for key in ("amount", "accuracy"))
    marks = (np.arange(row["rows"]) < round(row["accuracy"] * row["rows"]) for row in judged.by_amount)
    bins = [shares(own[:, None], np.ones(len(own))) for own in marks]
    low, high = [float(own.low[0]) for own in bins], [float(own.high[0]) for own in bins]
    return Lines(
        title="Score against amount of text",
        caption="The band is a 95% interval that takes rows as independent.",
        series=[Series("accuracy", amounts, accuracies, low, high)],
        x_label=result.model().classifier(judged.target).card["amount_unit"]
        if result.model
        else "characters",
        y_label="accuracy",
        log_x=True,
        percent=True,
    )


def _confusion(scores: Scores) -> Heatmap:
    counts, names = scores.confusion, [*scores.outcomes.labels.names, "(no label)"]
    sizes = counts.sum(axis=1)
    worst = np.argsort(counts.diagonal() - sizes, kind="stable")
    rows = np.sort(worst[sizes[worst] > 0][:_MOST_IN_A_HEATMAP])
    columns = np.union1d(
        rows, np.flatnonzero(counts[rows].sum(axis=0)) if len(counts) <= _MOST_IN_A_HEATMAP else rows
    )
    cut = f" These are the {len(rows)} labels with the most mistakes." * bool(
        len(rows) < np.count_nonzero(sizes)
    )
    return Heatmap(
        title="Confusion matrix",
        caption=f"Each row shows what became of one true label.{cut}",
        rows=[names[row] for row in rows],
        columns=[names[column] for column in columns],
        values=(counts[rows][:, columns] / sizes[rows, None]).tolist(),
        x_label="predicted",
        y_label="true",
        value_label="share of the true label",
        percent=True,
    )


def _curves(scores: Scores) -> Lines:
    outcomes = scores.outcomes
    names = [
        n for n, own in scores.per_label.items() if own.support and outcomes.known[outcomes.labels.find(n)]
    ]
    ranked = sorted(names, key=lambda name: -scores.per_label[name].f1)
    picked = np.unique(np.linspace(0, len(ranked) - 1, min(len(ranked), _MOST_CURVES)).round().astype(int))
    series = []
    for name in (ranked[place] for place in picked):
        label = outcomes.labels.find(name)
        if (chances := outcomes.chances(label)) is not None:
            series.append(curve_series(name, Curve.of(chances, outcomes.members[outcomes.truth, label])))
    return Lines(
        title="Precision and recall",
        caption=f"{len(series)} of {len(names)} labels, from the best to the worst."
        * (len(series) < len(names)),
        series=series,
        x_label="recall",
        y_label="precision",
        percent=True,
    )


def texts(result: Evaluation, judged: Judged) -> Iterator[Block]:
    if not len(result.texts):
        return
    outcomes, reader = judged.scores.outcomes, _Reader(result)
    if result.model and (found := list(_markers(result.model(), judged, reader))):
        yield Passages(
            title="Markers in context",
            caption="The features that favour each label most, where they occur in its texts.",
            items=found,
        )
    if mistakes := list(_mistakes(outcomes, reader)):
        yield Passages(
            title="The surest mistakes", caption="Wrong labels in the data show up here too.", items=mistakes
        )
    if result.model and (classifier := result.model().classifier(judged.target)).target == judged.target:
        yield model_card(result.model(), classifier.card, len(classifier.labels))


class _Reader:
    """The texts behind evaluated rows."""

    def __init__(self, result: Evaluation) -> None:
        self.texts = list(result.texts)
        self.authors = (
            list(result.authors) if result.unit == "author" and result.authors is not None else None
        )
        self.posts: dict[str | None, list[int]] = {}
        for post, author in enumerate(self.authors or ()):
            self.posts.setdefault(author, []).append(post)

    def author(self, place: int) -> str | None:
        return self.authors[place] if self.authors else None

    def of(self, places: Array, most: int) -> list[str]:
        """Up to about ``most`` characters, shared evenly among the rows."""
        found: list[str] = []
        for place in places.tolist():
            room = most / len(places)
            for post in self.posts[author] if (author := self.author(place)) else [place]:
                if room > 0 and (text := self.texts[post]):
                    found.append(text[: max(most // 10, _MISTAKE_CHARS)])
                    room -= len(found[-1])
        return found


def _markers(model: Model, judged: Judged, reader: _Reader) -> Iterator[Passage]:
    outcomes, found = judged.scores.outcomes, markers(model, judged.target, top=_MARKERS + 2).labels
    sizes = {
        name: own.support for name, own in judged.scores.per_label.items() if own.support and found.get(name)
    }
    for name in sorted(sorted(sizes, key=lambda name: -sizes[name])[:_MOST_LABELS]):
        places = outcomes.places[outcomes.members[outcomes.truth, outcomes.labels.find(name)]]
        own = reader.of(places[:: len(places) // 1000 + 1], _SEARCHED_CHARS)
        contexts = in_context(model, found[name], own, judged.target, width=35)
        shown = [(marker, some[0]) for marker, some in zip(found[name], contexts, strict=True) if some][
            :_MARKERS
        ]
        text, spans = "", []
        for _, context in shown:
            spans.append((len(text) + context.start, len(text) + context.end, 1.0))
            text += context.text.replace("\n", " ").replace("\r", " ") + "\n"
        if shown:
            listing = " · ".join(map(marker_name, found[name]))
            yield Passage(f"{name}: {listing}", text.rstrip(), spans)


def _mistakes(outcomes: Outcomes, reader: _Reader) -> Iterator[Passage]:
    wrong = np.flatnonzero(~outcomes.right & ~np.isnan(outcomes.confidence))
    names = outcomes.labels.names
    for row in wrong[np.argsort(-outcomes.confidence[wrong], kind="stable")[:_MISTAKES]]:
        who = f"{author}: " if (author := reader.author(outcomes.places[row])) else ""
        text = " / ".join(
            " ".join(text.split()) for text in reader.of(outcomes.places[[row]], _MISTAKE_CHARS)
        )
        yield Passage(
            f"{who}{names[outcomes.truth[row]]}, taken for {names[outcomes.predicted[row]]} "
            f"at {chance(outcomes.confidence[row])}",
            text[:_MISTAKE_CHARS] + "…" * (len(text) >= _MISTAKE_CHARS),
        )


def model_card(model: Model, card: dict[str, Any], classes: int) -> Facts:
    settings = model.recipe.text
    masked = [kind for kind in ("mentions", "urls", "emails", "hashtags") if kind not in settings.keep]
    masked += ["names"] * settings.mask_names + ["content words"] * settings.mask_content
    writers = f" by {card['authors']:,} authors" if card["authors"] else ""
    members = (
        f"{one['learner']} on {' and '.join(one['views'])}"
        + ("" if one["weight"] is None else f" ({one['weight']:.2f})")
        for one in card["members"]
    )
    items = [
        ("Recipe", f"{model.recipe.name}. {model.recipe.description}".strip()),
        ("Trained on", f"{card['texts']:,} texts{writers}, in {classes:,} classes"),
        ("Unit", f"one {model.unit}, typically of {card['median_characters']:,} characters"),
        ("Members", "; ".join(members)),
        ("Features", "; ".join(f"{name} {size:,}" for name, size in card["features"].items())),
        ("Rare features", f"cut by their number of {card['min_df_counts']}"),
        ("Masked", ", ".join(masked) or "nothing"),
        (
            "Its own estimate",
            f"accuracy {card['accuracy']:.1%}, macro F1 {card['macro_f1']:.1%}; {card['split']}",
        ),
        (
            "Limits",
            "A prediction is a statistical lead and no proof. Other sources of text need their own test.",
        ),
    ]
    return Facts(title="Model card", items=items, terminal=False)
