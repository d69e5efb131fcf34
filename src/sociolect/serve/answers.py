"""What the server answers, apart from how it is asked."""

from math import isnan
from typing import Any

import numpy as np

from sociolect.base.errors import InputError
from sociolect.features.posts import Posts
from sociolect.model.explain import explain
from sociolect.model.model import Answers, Asking, Model
from sociolect.model.rows import author_codes
from sociolect.report.views.explain import as_data
from sociolect.serve.schema import Explaining, Many, One, Predicting

Json = dict[str, Any]


def rows_of(request: One | Many) -> tuple[Posts, list[Json]]:
    """The rows of a request, and the fields that each one's result starts with."""
    if isinstance(request, One):
        texts = request.posts or [request.text or ""]
        return Posts(texts, np.array([0, len(texts)])), [{}]
    if request.authors is None:
        return Posts.of(request.texts), [{} for _ in request.texts]
    if len(request.authors) != len(request.texts):
        raise InputError(
            f"There are {len(request.texts)} texts and {len(request.authors)} authors. Give one for each."
        )
    owners = author_codes(list(request.authors))
    return Posts.of(request.texts, owners), [{"author": name} for name in dict.fromkeys(request.authors)]


def predictions(model: Model, posts: Posts, target: str | None, how: Predicting) -> list[Json]:
    target = target or model.targets[0]
    model.classifier(target)
    asking = Asking(only=tuple(how.only), open_set=how.open_set, always_label=how.always_label)
    answers = {name: _answers(own) for name, own in model.answers(posts, asking).items()}
    return [
        {"target": target, **answer}
        | ({"targets": {name: own[row] for name, own in answers.items()}} if len(answers) > 1 else {})
        for row, answer in enumerate(answers[target])
    ]


def _answers(answers: Answers) -> list[Json]:
    labels, results = list(map(str, answers.labels.values)), []
    for row, shares in enumerate(answers.labels.shares(answers.probabilities).round(6).tolist()):
        prediction, probability, note = answers.one(row)
        results.append(
            {
                "prediction": prediction,
                "probability": None if isnan(probability) else round(probability, 6),
                "note": note,
                "probabilities": dict(sorted(zip(labels, shares, strict=True), key=lambda pair: -pair[1])),
            }
        )
    return results


def explanations(model: Model, posts: Posts, target: str | None, how: Explaining) -> list[Json]:
    rows = (posts.take(np.array([row])) for row in range(len(posts)))
    results = [as_data(explain(model, row, target, how.label, against=how.against)) for row in rows]
    return [{name: value for name, value in result.items() if name != "beside"} for result in results]


def about(name: str, model: Model) -> Json:
    return {
        "name": name,
        "recipe": model.recipe.name,
        "unit": model.unit,
        "labels": {target: list(map(str, model.labels(target).values)) for target in model.targets},
        "held_out": {
            one.target: {key: one.card.get(key) for key in ("accuracy", "baseline", "split")}
            for one in model.classifiers
        },
    }
