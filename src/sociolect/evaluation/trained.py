"""The result of training: the held-out answers that it made anyway, scored."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sociolect.evaluation.giveaways import giveaways_of, warnings_of
from sociolect.evaluation.outcomes import Cells, Outcomes
from sociolect.evaluation.result import Evaluation, Judged
from sociolect.evaluation.scores import Scores
from sociolect.model.card import by_amount
from sociolect.model.combining import HeldOut
from sociolect.model.fitting import Fit
from sociolect.model.members import Prepared
from sociolect.model.model import Model
from sociolect.model.tables import Labelled


@dataclass(frozen=True, repr=False)
class Training(Evaluation):
    view: ClassVar[str] = "train"

    path: str = ""


def trained(fit: Fit, labelled: Labelled, path: str | os.PathLike[str]) -> Training:
    """Nothing is fitted or counted again."""
    model, frame, data = fit.model, labelled.frame, labelled.targets[0]
    judged = {
        one.target: one
        for prepared, held in zip(fit.prepared, fit.held_out, strict=True)
        for one in _judged(model, prepared, held)
    }
    return Training(
        tuple(judged[target] for target in model.targets),
        data.unit,
        data.reason,
        any(one.authors is not None for one in labelled.targets),
        frame["text"],  # type: ignore[arg-type]
        frame.get_column("author", default=None),
        lambda: model,
        warnings=[text for one in judged.values() for text in warnings_of(one.target, one.giveaways)],
        path=os.fspath(path),
    )


def _judged(model: Model, prepared: Prepared, held: HeldOut) -> Iterator[Judged]:
    """A classifier's own target, then those that follow from it."""
    data, classifier = prepared.data, model.classifier(prepared.data.target)
    truth, chosen, prior = data.truth[held.rows], held.predicted, classifier.decision.prior
    coarser = [coarse for coarse in model.coarser if coarse.source == data.target]
    if coarser:
        merits = held.probabilities + sum(c.summed(held.probabilities)[:, c.of_class] for c in coarser)
        chosen = np.where(chosen >= 0, merits.argmax(axis=1), -1)
    rows, whole = held.rows[held.whole], held.whole
    for coarse in (None, *coarser):
        classes = np.append(np.arange(len(data.labels)) if coarse is None else coarse.of_class, -1)
        labels, probabilities = (coarse or data).labels, held.probabilities[whole]
        outcomes = Outcomes.of(
            (coarse or data).target,
            Cells.of_classes(classes[truth[whole]], labels),
            Cells.of_classes(classes[chosen[whole]], labels),
            rows if data.authors is None else data.authors[rows],
            data.first[rows],
            probabilities=probabilities if coarse is None else coarse.summed(probabilities),
            prior=prior if coarse is None else coarse.summed(prior),
        )
        yield Judged(
            Scores.of(outcomes),
            classifier.card["split"],
            () if coarse else giveaways_of(data, prepared.recipe, prepared.views.values()),
            by_amount=by_amount(held.amounts, classes[chosen] == classes[truth]),
            dropped_copies=held.dropped,
        )
