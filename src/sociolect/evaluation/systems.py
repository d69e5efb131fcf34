"""Many recipes on the same splits, sharing counts, training sides and weighted features."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.threads import thread_count
from sociolect.evaluation.jobs import run_jobs
from sociolect.evaluation.splitting import Split
from sociolect.model.combining import HeldOut
from sociolect.model.counting import Training
from sociolect.model.evidence import Gate
from sociolect.model.folds import readers_of, score_rows, side_of
from sociolect.model.members import Prepared, fit_members
from sociolect.model.scoring import Stack, Sum
from sociolect.model.training import held_out, steady_sums

_MOST_TOGETHER = 4  # learners whose weights are held at once


@dataclass(frozen=True)
class Answered:
    """One system's labels for one split."""

    held: HeldOut
    features: int  # that passed the cuts on the training side


def answer_all(
    systems: Sequence[Prepared], splits: Sequence[Split], seed: int, name: str
) -> list[list[Answered]]:
    """For each system, its answers in each split. There are no probabilities: those cost inner folds."""
    together: dict[Hashable, list[int]] = {}
    for number, prepared in enumerate(systems):
        together.setdefault(_features_key(prepared) or number, []).append(number)
    batches = [
        own[at : at + _MOST_TOGETHER]
        for own in together.values()
        for at in range(0, len(own), _MOST_TOGETHER)
    ]
    # A split is cut into several jobs where that evens out the threads' work.
    cuts = min(thread_count() if len(splits) % thread_count() else 1, len(batches))
    jobs = [(split, batches[cut::cuts]) for split in splits for cut in range(cuts)]
    answers: list[list[Answered]] = [[] for _ in systems]
    for done in run_jobs(answer_split, (systems, seed), jobs, name, threaded=True):
        for number, answered in done.items():
            answers[number].append(answered)
    return answers


def answer_split(
    shared: tuple[Sequence[Prepared], int], job: tuple[Split, list[list[int]]]
) -> dict[int, Answered]:
    """Each batch of the job holds the numbers of systems that differ in their learner alone."""
    (systems, seed), (split, batches) = shared, job
    rows, answers = np.intersect1d(split.train, systems[0].data.rows), dict[int, Answered]()
    sides: dict[Hashable, tuple[Gate, Training]] = {}
    for batch in batches:
        prepared = systems[batch[0]]
        if (key := _views_key(prepared)) not in sides:
            gate = Gate.of(prepared.posts, readers_of(prepared))
            sides = {key: (gate, side_of(prepared, gate, rows, split.test))}
        gate, side = sides[key]
        if _features_key(prepared):
            members = tuple(systems[number].recipe.members[0] for number in batch)
            made = _lone(
                replace(prepared, recipe=replace(prepared.recipe, members=members)),
                gate,
                side,
                split.test,
                seed,
            )
        else:
            made = [
                replace(
                    held_out(prepared, rows, split.test, seed), probabilities=np.zeros((len(split.test), 0))
                )
            ]
        features = _features(prepared, side)
        answers |= {number: Answered(held, features) for number, held in zip(batch, made, strict=True)}
    return answers


def _views_key(prepared: Prepared) -> Hashable:
    return prepared.recipe.text, tuple(prepared.recipe.views.items())


def _features_key(prepared: Prepared) -> Hashable | None:
    """The same for lone learners on the same features. None where the label depends on inner folds."""
    recipe, member = prepared.recipe, prepared.recipe.members[0]
    if len(recipe.members) > 1 or member.when != "always" or recipe.blend.stacker or member.within_groups:
        return None
    if prepared.data.labels.members is not None:
        return None
    return _views_key(prepared), repr(replace(member, learner="", settings={}))


def _lone(prepared: Prepared, gate: Gate, side: Training, test: Array, seed: int) -> list[HeldOut]:
    """The labels that each member gives by itself."""
    with steady_sums():
        sums: list[Sum | Stack] = [fitted.sum for fitted in fit_members(prepared, side, seed)]
        scored = score_rows(prepared, gate, sums, side, test)
    labels = np.where(scored.notes == 0, scored.scores.argmax(axis=2), -1)
    none, whole = np.zeros((len(test), 0)), np.ones(len(test), bool)
    return [HeldOut(test, none, own, scored.amounts, whole, side.dropped) for own in labels]


def _features(prepared: Prepared, side: Training) -> int:
    total = 0
    for name, counted in prepared.views.items():
        view, size = counted.reader.view, counted.counts.width
        if view.stream:
            _, owners, totals = side.sides[name].tallies
            size = int(((owners >= max(view.min_df, 1)) & (totals >= view.min_count)).sum())
            size = min(
                size, max(member.top or size for member in prepared.recipe.members if name in member.views)
            )
        total += size
    return total
