"""Train on each split of a plan, and pool the answers."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from sociolect.base.arrays import Array, offsets_of, owners_of, ranges, run_sums
from sociolect.base.progress import task
from sociolect.evaluation.jobs import run_jobs
from sociolect.evaluation.outcomes import Cells, Outcomes
from sociolect.evaluation.sample import Rows, writers_of
from sociolect.evaluation.splitting import Plan, Split
from sociolect.features.posts import Posts
from sociolect.model.combining import HeldOut
from sociolect.model.counting import forget_scans
from sociolect.model.dataset import Dataset
from sociolect.model.excerpts import excerpts
from sociolect.model.fitting import fit
from sociolect.model.labels import Labels
from sociolect.model.members import Prepared, prepare
from sociolect.model.model import Answers, Asking, Model
from sociolect.model.recipe import Recipe
from sociolect.model.training import held_out


@dataclass(frozen=True)
class Setup:
    """How models are trained and asked."""

    recipe: Recipe
    asking: Asking = Asking()  # noqa: RUF009
    seed: int = 0
    shares: tuple[float, ...] = (1,)  # of each held-out row's text; there is a set of answers for each


def cross_validate(plan: Plan, setup: Setup) -> dict[str, list[HeldOut]]:
    """For each target and share of text, the answers of all splits in turn."""
    targets = plan.rows.targets
    if len(targets) == 1 and setup == Setup(setup.recipe, seed=setup.seed):
        with task("Counting"):
            prepared = prepare(targets[0], setup.recipe)
        forget_scans(prepared.posts)
        parts = run_jobs(on_shared_counts, (prepared, setup.seed), plan.splits, "Cross-validating")
        return {targets[0].target: [joined(parts)]}
    targets[0].keys  # noqa: B018  (made once, before the splits need them)
    forget_scans(targets[0].posts)
    folds = run_jobs(from_scratch, (targets, setup), plan.splits, "Cross-validating")
    return {
        data.target: [
            joined([fold[share][data.target] for fold in folds]) for share in range(len(setup.shares))
        ]
        for data in targets
    }


def on_shared_counts(shared: tuple[Prepared, int], split: Split) -> HeldOut:
    prepared, seed = shared
    return held_out(prepared, np.intersect1d(split.train, prepared.data.rows), split.test, seed)


def from_scratch(shared: tuple[list[Dataset], Setup], split: Split) -> list[dict[str, HeldOut]]:
    """As ``train`` and then ``predict`` would: open sets and adaptation must not know held-out n-grams."""
    targets, setup = shared
    posts, rows, dropped = _training_posts(targets[0], split)
    classes = {data.target: np.setdiff1d(data.truth[rows], [-1]) for data in targets}
    model = fit(
        [_part(data, posts, rows, classes[data.target]) for data in targets], setup.recipe, setup.seed
    ).model
    named = {str(value) for data in targets for value in data.labels.values}
    absent = named - {str(value) for target in model.targets for value in model.labels(target).values}
    asking = replace(setup.asking, only=tuple(label for label in setup.asking.only if label not in absent))
    return [
        {d.target: _among_all(answers[d.target], d, classes[d.target], split.test, dropped) for d in targets}
        for answers in shortened(model, targets[0].posts.take(split.test), asking, setup.shares, setup.seed)
    ]


def shortened(
    model: Model, posts: Posts, asking: Asking, shares: Sequence[float], seed: int
) -> list[dict[str, Answers]]:
    """The answers for whole rows, which is the first share, and then for excerpts of them."""
    whole, random = model.answers(posts, asking), np.random.default_rng(seed)
    amounts, by_posts = whole[model.targets[0]].amounts, model.classifiers[0].gate.behavioural
    sizes = (np.ceil(amounts * share).astype(np.int64) for share in shares[1:])
    rows = np.arange(len(posts))
    return [whole, *(model.answers(excerpts(posts, rows, size, by_posts, random), asking) for size in sizes)]


def outcomes_of(
    rows: Rows, data: Dataset, splits: Sequence[Split], held: HeldOut, unseen: str | None = None
) -> Outcomes:
    """``held`` holds the answers of ``splits``."""
    sizes = sum(
        np.bincount(data.truth[split.train] + 1, minlength=len(data.labels) + 1)[1:] for split in splits
    )
    return Outcomes.of(
        data.target,
        rows.truths[data.target].take(held.rows),
        Cells.of_classes(held.predicted, data.labels),
        writers_of(data)[held.rows],
        data.first[held.rows],
        probabilities=held.probabilities if held.probabilities.size else None,
        prior=np.asarray(sizes) / np.sum(sizes),
        amounts=held.amounts,
        unseen=unseen,
    )


def joined(parts: Sequence[HeldOut]) -> HeldOut:
    names = ("rows", "probabilities", "predicted", "amounts", "whole")
    arrays = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
    return HeldOut(**arrays, dropped=sum(part.dropped for part in parts))


class _TrainingSide(Dataset):
    def check(self, rows: Array) -> None:
        """A split may leave a class with one author, which is no fault of the data."""


def only_rows(data: Dataset, rows: Array) -> Dataset:
    """``data`` with its counts, but with labels on ``rows`` alone."""
    side = _TrainingSide(**{field.name: getattr(data, field.name) for field in fields(data)})
    return replace(side, truth=np.where(np.isin(np.arange(len(data)), rows), data.truth, -1))


def _training_posts(data: Dataset, split: Split) -> tuple[Posts, Array, int]:
    """The training posts that are not also held out, the rows left, and the number of posts dropped."""
    bounds = data.posts.rows
    held = data.keys[ranges(bounds[split.test], np.diff(bounds)[split.test])]
    training, copies = np.isin(owners_of(bounds), split.train), np.isin(data.keys, held)
    sizes = run_sums(training & ~copies, bounds)
    posts = data.posts.pick(np.flatnonzero(training & ~copies), offsets_of(sizes[sizes > 0]))
    return posts, np.flatnonzero(sizes), int((training & copies).sum())


def _part(data: Dataset, posts: Posts, rows: Array, classes: Array) -> Dataset:
    """Some rows as a dataset of their own, which knows only ``classes``."""
    values = {field.name: getattr(data, field.name) for field in fields(data)}
    values = {name: value[rows] if isinstance(value, np.ndarray) else value for name, value in values.items()}
    truth = np.where(data.truth[rows] >= 0, np.searchsorted(classes, data.truth[rows]), -1)
    if data.labels.members is None:
        labels = Labels(tuple(data.labels.values[code] for code in classes))
    else:
        labels = Labels(data.labels.values, data.labels.members[classes])
    return replace(_TrainingSide(**values), posts=posts, truth=truth, labels=labels)


def _among_all(answers: Answers, data: Dataset, classes: Array, rows: Array, dropped: int) -> HeldOut:
    probabilities = np.zeros((len(rows), len(data.labels)))
    probabilities[:, classes] = answers.probabilities
    predicted = np.append(classes, -1)[answers.chosen]
    return HeldOut(rows, probabilities, predicted, answers.amounts, np.ones(len(rows), bool), dropped)
