"""Train one target: inner folds, the blend, and the final fit."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError
from sociolect.base.progress import task
from sociolect.base.threads import in_threads, use_threads
from sociolect.base.workers import workers
from sociolect.model.card import card_of
from sociolect.model.classifier import Classifier
from sociolect.model.combining import HeldOut, answer, blended, combine
from sociolect.model.counting import Training
from sociolect.model.evidence import Gate
from sociolect.model.folds import Fold, inner_folds, readers_of, run_fold, score_rows, side_of, usable
from sociolect.model.members import Fitted, Prepared, class_counts, fit_members
from sociolect.model.scoring import Stack, Sum

_NO_ROWS = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Trained:
    classifier: Classifier
    held_out: HeldOut  # from the inner folds, with excerpts
    side: Training  # of the final fit


@dataclass(frozen=True)
class _Fitting:
    """What the final fit and the inner folds share."""

    prepared: Prepared
    gate: Gate
    final: Training
    rows: Array
    test: Array
    held_rows: int  # in all folds
    seed: int

    def job(self, held: Array | None) -> Fold | list[Fitted] | None:
        """The fold that holds out these rows or, with None, the final members."""
        prepared, gate, seed = self.prepared, self.gate, self.seed
        if held is None:
            return fit_members(prepared, self.final, seed)
        side = side_of(prepared, gate, self.rows, np.concatenate([held, self.test]))
        return (
            run_fold(prepared, gate, side, held, len(held) / self.held_rows, seed) if len(side.rows) else None
        )


def train(
    prepared: Prepared,
    seed: int = 0,
    rows: Array | None = None,
    test: Array = _NO_ROWS,
    at_once: int | None = None,
) -> Trained:
    """Fit on ``rows``, by default all that have a label. Nothing of the rows ``test`` is learned.

    At most ``at_once`` folds are fitted side by side.
    """
    data, gate = prepared.data, Gate.of(prepared.posts, readers_of(prepared))
    final = side_of(prepared, gate, data.rows if rows is None else rows, test)
    if gate.behavioural and not len(final.rows):
        raise InputError(f"The recipe {prepared.recipe.name} needs authors with at least 20 posts each.")
    rows = np.setdiff1d(data.rows if rows is None else rows, test)
    if not len(test):
        data.check(usable(prepared, gate, rows))
    # Rows with nothing to read stay among the held-out ones, where they count as wrong.
    rows = np.union1d(final.rows, np.setdiff1d(rows, usable(prepared, gate, rows)))
    folds = inner_folds(prepared, rows, seed)

    with task(f"Fitting {data.target}", len(folds) + 1) as advance, steady_sums():

        def counted(made: Fold | list[Fitted] | None) -> Fold | list[Fitted] | None:
            advance(1)
            return made

        fitting = _Fitting(prepared, gate, final, rows, test, sum(map(len, folds)), seed)
        if elsewhere := workers.get():
            members, *results = map(counted, elsewhere.map(_Fitting.job, fitting, [None, *folds]))
        else:
            with use_threads(at_once):
                members, *results = in_threads(lambda held: counted(fitting.job(held)), [None, *folds])
        assert isinstance(members, list)
        if not (done := [fold for fold in results if isinstance(fold, Fold)]):
            raise InputError(
                "Every training text is also on the held-out side. Add distinct texts and authors."
            )
        sizes = np.bincount(data.truth[final.rows], data.weights[final.rows], len(data.labels))
        combination, held_out = combine(prepared, Fold.joined(done), sizes / sizes.sum(), seed)

    sums, weights = tuple(fitted.sum for fitted in members), combination.weights.tolist()
    scoring = Sum.blended(sums, weights) if combination.stacker is None else Stack(sums, combination.stacker)
    counts = class_counts(prepared, final, members)
    read = scoring.views | {gate.probe, *counts}
    readers = {name: reader for name, reader in readers_of(prepared).items() if name in read}
    card = card_of(prepared, final.rows, held_out, len(done), weights, gate.behavioural)
    classifier = Classifier(
        data.target, data.labels, readers, scoring, gate, combination.decision, counts, card
    )
    return Trained(classifier, held_out, final)


def held_out(prepared: Prepared, rows: Array, test: Array, seed: int = 0, calibrated: bool = True) -> HeldOut:
    """Train on ``rows`` and answer for ``test``, reusing the counts.

    Without ``calibrated``, a lone learner skips its inner folds: the same classes, but no real probabilities.
    """
    recipe, whole = prepared.recipe, np.ones(len(test), bool)
    lone = len(recipe.members) == 1 and recipe.members[0].when == "always" and not recipe.blend.stacker
    if calibrated or not lone or prepared.data.labels.members is not None:
        trained = train(prepared, seed, rows, test)
        side, classifier = trained.side, trained.classifier
        scored = blended(score_rows(prepared, classifier.gate, [classifier.scoring], side, test), np.ones(1))
        return HeldOut(test, *answer(classifier.decision, scored), scored.amounts, whole, side.dropped)
    gate = Gate.of(prepared.posts, readers_of(prepared))
    side = side_of(prepared, gate, rows, test)
    with steady_sums():
        scored = score_rows(prepared, gate, [fit_members(prepared, side, seed)[0].sum], side, test)
    predicted = np.where(scored.notes == 0, scored.scores[0].argmax(axis=1), -1)
    return HeldOut(test, np.zeros((len(test), 0)), predicted, scored.amounts, whole, side.dropped)


@contextmanager
def steady_sums() -> Iterator[None]:
    """Matrix products on one thread each: their rounding would otherwise depend on the thread count."""
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded before it can be limited)
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        yield
