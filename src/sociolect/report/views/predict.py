"""The summary of a batch of predictions."""

from typing import TYPE_CHECKING, Any

from sociolect.base.errors import listed
from sociolect.report.summary import Bars, Block, Estimates, Later, Passage, Passages, Summary, Table
from sociolect.report.views.explain import chance, passages

if TYPE_CHECKING:
    from sociolect.features.posts import Posts
    from sociolect.model.model import Model
    from sociolect.model.predicting import Predicted

_LABELS, _BARS, _POSTS, _LONGEST = 20, 30, 2, 600
_ADAPTED = (
    "The model was adapted to this batch, so each label depends on the other rows. The highlighted evidence "
    "is that of the model before adaptation."
)


def _runner_up(model: Model, posts: Posts, chosen: list[Any]) -> str | None:
    """The nearest other label. Against the average of many labels, nearly every word would count as for."""
    answers = model.answers(posts)[model.targets[0]]
    shares = dict(zip(answers.labels.values, answers.labels.shares(answers.probabilities)[0], strict=True))
    others = [label for label in shares if label not in chosen]
    return str(max(others, key=shares.__getitem__)) if len(others) > 1 else None


def _samples(result: Predicted) -> list[Passage]:
    from sociolect.model.explain import explain

    target, shown = result.model.targets[0], []
    for (author, posts), answers in zip(result.sample, result.sample_answers, strict=True):
        label, probability, note = answers[target]
        names = label if isinstance(label, list) else [label]
        said = f"no label: {note}" if label is None else f"{'+'.join(map(str, names))}, {chance(probability)}"
        rival = None if note or label is None else _runner_up(result.model, posts, names)
        parts = [said, author, rival and f"evidence for {names[0]} rather than {rival}"]
        heading = " · ".join(filter(None, [*parts, "adapted" * result.asking.adapt]))
        if label is None or note:
            shown += [Passage(heading, text[:_LONGEST]) for text in posts.texts[:1]]
        else:
            found = explain(result.model, posts, target, names[0], against=rival)
            shown += passages(found, heading, _POSTS, _LONGEST)
    return shown


def summarize(result: Predicted) -> Summary:
    things, blocks = f"{result.unit}s", list[Block]()
    counts: dict[str, int] = dict(result.labels.get(target := result.model.targets[0], {}))
    labelled = sum(counts.values())
    finding = f"Labelled {labelled:,} of {result.rows:,} {things}."
    if labelled:
        commonest = max(counts, key=counts.__getitem__)
        finding += (
            f" The commonest predicted {target} is {commonest} ({counts[commonest] / result.rows:.0%})."
        )
    for name, sizes in result.labels.items():
        ranked = sizes.most_common()
        if ranked:
            blocks.append(
                Table(
                    title=f"Predicted {name}",
                    columns=["label", things, "share"],
                    rows=[[label, size, size / result.rows] for label, size in ranked[:_LABELS]],
                    formats={"share": ".1%"},
                    total=len(ranked),
                )
            )
            blocks.append(
                Bars(
                    title=f"Shares of {name}",
                    categories=[label for label, _ in ranked[:_BARS]],
                    groups=[Estimates("share", [size / result.rows for _, size in ranked[:_BARS]])],
                    percent=True,
                    x_label=f"share of {things}",
                )
            )
    if result.notes:
        title = "Labelled with no usable evidence" if result.asking.always_label else "Reasons for no label"
        blocks.append(Table(title=title, columns=["reason", things], rows=result.notes.most_common()))
    if result.sample:
        title = f"A sample of the {things}"
        blocks.append(Later(make=lambda: [Passages(title=title, items=_samples(result))]))
    card = (classifier := result.model.classifier(target)).card
    method = ["Shares count each row's one answer, so they lean toward labels that the model finds easy."]
    if "accuracy" in card:
        method.append(
            f"In training, held-out accuracy for {classifier.target} was {card['accuracy']:.0%} "
            f"({card['split']})."
        )
    if result.asking.only:
        method.append(f"Only these labels were allowed: {listed(result.asking.only, 40)}.")
    data: dict[str, Any] = {
        "unit": result.unit,
        "rows": result.rows,
        "labels": {name: dict(sizes.most_common()) for name, sizes in result.labels.items()},
        "notes": dict(result.notes),
        "adapted": result.asking.adapt,
    }
    return Summary("Predictions", finding, blocks, method, [_ADAPTED] * result.asking.adapt, data)
