"""Train a whole model: every target, on shared counts."""

from dataclasses import dataclass

import numpy as np

from sociolect.base.progress import task
from sociolect.model.combining import HeldOut
from sociolect.model.counting import forget_scans
from sociolect.model.dataset import Dataset
from sociolect.model.members import Prepared, prepare
from sociolect.model.memory import fits_at_once, limit_of
from sociolect.model.model import Coarser, Model
from sociolect.model.recipe import Recipe
from sociolect.model.training import train


@dataclass(frozen=True)
class Fit:
    """A model, and for each of its classifiers what it was trained on and its held-out answers."""

    model: Model
    prepared: tuple[Prepared, ...]
    held_out: tuple[HeldOut, ...]


def fit(targets: list[Dataset], recipe: Recipe, seed: int = 0, memory: str | float | None = None) -> Fit:
    """A target that follows from a finer one gets no classifier of its own, so the two cannot disagree."""
    own: list[Dataset] = []
    coarser = []
    for data in sorted(targets, key=lambda data: -len(data.labels)):
        if coarse := next(filter(None, (_coarser(data, finer) for finer in own)), None):
            coarser.append(coarse)
        else:
            own.append(data)
    own.sort(key=lambda data: [other.target for other in targets].index(data.target))
    at_once = fits_at_once(own, recipe, limit_of(memory))
    with task("Counting"):
        prepared = tuple(prepare(data, recipe) for data in own)
    forget_scans(targets[0].posts)
    trained = [train(one, seed, at_once=at_once) for one in prepared]
    names, classifiers = tuple(data.target for data in targets), tuple(one.classifier for one in trained)
    model = Model(prepared[0].recipe, targets[0].unit, names, classifiers, tuple(coarser))
    return Fit(model, prepared, tuple(one.held_out for one in trained))


def _coarser(data: Dataset, finer: Dataset) -> Coarser | None:
    rows = data.rows
    if finer.attribution or data.labels.members is not None or finer.labels.members is not None:
        return None
    if len(data.labels) < 2 or (finer.truth[rows] < 0).any():
        return None
    of_class = np.full(len(finer.labels), -1)
    of_class[finer.truth[rows]] = data.truth[rows]
    nested = (of_class >= 0).all() and (of_class[finer.truth[rows]] == data.truth[rows]).all()
    return Coarser(data.target, finer.target, data.labels, of_class) if nested else None
