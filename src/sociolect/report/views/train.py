"""A new model: its held-out estimate, and where it was saved."""

from dataclasses import replace

from sociolect.evaluation.trained import Training
from sociolect.report.summary import Summary
from sociolect.report.views import evaluate


def summarize(result: Training) -> Summary:
    assert result.model is not None
    summary, model = evaluate.summarize(result, brief=True), result.model()
    card = model.classifiers[0].card
    writers = f" by {card['authors']:,} authors" if card["authors"] else ""
    unused = [f"Rows not learned from, for lack of a label or of usable text: {card['unused_rows']:,}."]
    return replace(
        summary,
        title=f"A model of {', '.join(model.targets)}",
        method=[
            *summary.method,
            *unused * bool(card["unused_rows"]),
            f"Saved {result.path}: recipe {model.recipe.name}, trained on {card['texts']:,} texts{writers}.",
        ],
        data={
            **summary.data,
            "reason": result.reason,
            "model": result.path,
            "recipe": model.recipe.name,
            "cards": {classifier.target: classifier.card for classifier in model.classifiers},
        },
    )
