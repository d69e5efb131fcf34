"""Fit the blend and its calibration on held-out scores, and judge them on rows that they did not see."""

from dataclasses import dataclass, replace

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError
from sociolect.features.tallies import Side
from sociolect.features.weighting import Weighting
from sociolect.learn.blend import Calibration, member_weights
from sociolect.learn.learners import Problem
from sociolect.learn.novelty import Novelty
from sociolect.model.classifier import Decision, Scored
from sociolect.model.folds import Fold, fits_each_class
from sociolect.model.members import Prepared, fit_sum
from sociolect.model.scoring import STACKED, Sum, stacked
from sociolect.stats.metrics import confusion, macro_f1
from sociolect.stats.splits import group_folds

_GROWTH = {"none": 1.0, "root": 0.5, "l2": 0.0}


@dataclass(frozen=True)
class Combination:
    weights: Array  # of the members
    stacker: Sum | None
    decision: Decision


@dataclass(frozen=True)
class HeldOut:
    """Answers for rows that no part of the answering model was fitted on."""

    rows: Array  # of the dataset
    probabilities: Array  # (rows, classes)
    predicted: Array  # a class, or -1
    amounts: Array  # characters, or posts for a behavioural recipe
    whole: Array  # false for an excerpt of its row
    dropped: int = 0  # training texts left out because they were also held out

    def take(self, some: Array) -> HeldOut:
        return replace(
            self, **{name: values[some] for name, values in vars(self).items() if name != "dropped"}
        )


def combine(prepared: Prepared, fold: Fold, prior: Array, seed: int) -> tuple[Combination, HeldOut]:
    """The combination fitted on all of ``fold``, and its answers cross-fitted by group."""
    data, fine = prepared.data, fold.scored.notes == 0
    if not (fine & fold.whole).any():
        raise InputError("No held-out row has usable text, so nothing can be checked. Add more data.")
    groups = data.split_groups(prepared.recipe.blend.families)[fold.rows]
    parts = group_folds(data.truth[fold.rows], groups, 2 if fold.whole.sum() > 1500 else 4, seed)
    # With one group held out, there is no other to fit on.
    splits = [
        (parts == part, rest if (rest := fine & (parts != part))[fold.whole].any() else fine)
        for part in range(parts.max() + 1)
    ]
    stacker = None
    if prepared.recipe.blend.stacker:
        scores = np.empty_like(fold.scored.scores[:1])
        for own, rest in splits:
            scores[0, own] = _stacker(prepared, fold, rest, seed).scores(stacked(fold.scored.scores[:, own]))
        stacker = _stacker(prepared, fold, fine, seed)
        fold = replace(fold, scored=replace(fold.scored, scores=scores))
    probabilities, predicted = np.empty(fold.scored.scores.shape[1:]), np.empty(len(fine), np.int64)
    for own, rest in splits:
        weights, decision = _fit(prepared, fold, rest, prior)
        probabilities[own], predicted[own] = answer(decision, blended(fold.scored.take(own), weights))
    held = HeldOut(fold.rows, probabilities, predicted, fold.scored.amounts, fold.whole, fold.dropped)
    weights, decision = _fit(prepared, fold, fine, prior)
    scored, truth = blended(fold.scored.take(fine), weights), data.truth[fold.rows[fine]]
    novelty = Novelty.fit(scored.scores, truth, scored.amounts, fold.whole[fine], decision.calibration)
    return Combination(weights, stacker, replace(decision, novelty=novelty)), held


def blended(scored: Scored, weights: Array) -> Scored:
    return replace(scored, scores=np.einsum("m,mnc->nc", weights.astype(np.float32), scored.scores))


def answer(decision: Decision, scored: Scored) -> tuple[Array, Array]:
    """Probabilities, and the class of each row or -1."""
    probabilities, notes = decision.probabilities(scored)
    return probabilities, np.where(
        notes == 0, decision.merits(scored.scores, probabilities).argmax(axis=1), -1
    )


def _fit(prepared: Prepared, fold: Fold, some: Array, prior: Array) -> tuple[Array, Decision]:
    data, whole = prepared.data, some & fold.whole
    truth, scale = data.truth[fold.rows], data.weights[fold.rows] + 1e-9
    weights = member_weights(fold.scored.scores[:, whole], truth[whole], scale[whole], prior)
    scored = blended(fold.scored.take(some), weights)
    class_bias = fits_each_class(prepared.recipe, prior)
    calibration = Calibration.fit(scored.scores, truth[some], scale[some], scored.amounts, prior, class_bias)
    growth = max(_GROWTH[member.norm] for member in prepared.recipe.members)
    calibration = replace(calibration, growth=0 if prepared.recipe.blend.stacker else growth)
    by_score = len(prepared.recipe.members) == 1 and prepared.recipe.members[0].when == "always"
    usual = float(np.quantile(fold.scored.shares[whole], 0.02))
    decision = Decision(calibration, prior, usual, 1 / (int(whole.sum()) + 2), by_score)
    if data.labels.members is not None:
        probabilities = decision.probabilities(scored.take(fold.whole[some]))[0]
        decision = replace(decision, gains=_gains(probabilities, truth[whole], data.labels.members))
    return weights, decision


def _gains(probabilities: Array, truth: Array, members: Array) -> Array:
    """A label is given once its probability passes a bar: the one with the best held-out macro F1."""

    def gains(bar: float) -> Array:
        earned: Array = (members - bar) @ members.T
        return earned

    def f1(bar: float) -> float:
        return macro_f1(confusion(truth, (probabilities @ gains(bar)).argmax(axis=1), len(members)), members)

    return gains(max((0.5, 0.45, 0.4, 0.35, 0.3), key=f1))


def _stacker(prepared: Prepared, fold: Fold, some: Array, seed: int) -> Sum:
    data, blend, rows = prepared.data, prepared.recipe.blend, some & fold.whole
    scores = stacked(fold.scored.scores[:, rows])[STACKED]
    how = Weighting.of_measures(scores.data.reshape(len(scores), -1))
    truth, weights = data.truth[fold.rows[rows]], data.weights[fold.rows[rows]] + 1e-9
    problem = Problem((Side.of(scores),), (how,), (None,), truth, len(data.labels), weights, seed)
    return fit_sum(problem, blend.stacker, blend.settings, [STACKED], [how])
