"""Search for a recipe within a time budget, and judge it on rows that the search never saw."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from time import monotonic
from typing import Any, ClassVar

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError, choose
from sociolect.base.extras import require
from sociolect.base.progress import task
from sociolect.base.result import Result
from sociolect.base.workers import workers
from sociolect.evaluation import space
from sociolect.evaluation.compare import Entry
from sociolect.evaluation.crossval import joined, outcomes_of
from sociolect.evaluation.outcomes import Outcomes
from sociolect.evaluation.sample import Sample
from sociolect.evaluation.scores import METRICS, score
from sociolect.evaluation.splitting import Plan, Split, plans
from sociolect.evaluation.standings import standings
from sociolect.evaluation.systems import answer_all
from sociolect.model.counting import Counted
from sociolect.model.dataset import Dataset
from sociolect.model.members import prepare
from sociolect.model.recipe import Recipe
from sociolect.stats.splits import group_folds

_ENOUGH_ROWS = 4000  # held out for a trial; further folds are skipped
_KEPT_ENTRIES = 150_000_000  # of counts, between trials
_BLEND_COST = 1.8  # of a blend with the best trials, against the start alone
_BLENDED = 2


@dataclass(frozen=True)
class Trial:
    description: str
    score: float
    seconds: float  # since the search began


@dataclass(frozen=True)
class Tuning(Result):
    view: ClassVar[str] = "tune"

    recipe: Recipe
    metric: str
    trials: tuple[Trial, ...]  # the first is the recipe that the search started from
    best: int
    unseen: tuple[
        Entry, ...
    ]  # the start and, unless that won, the winner, on rows that the search did not see
    unseen_rows: int
    unit: str
    split: str
    seconds: float
    warnings: tuple[str, ...] = ()
    path: str = ""


@dataclass
class _Search:
    plan: Plan
    splits: list[Split]
    metric: str
    seed: int
    began: float
    tried: list[tuple[Recipe, Trial]] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return monotonic() - self.began

    def scores(self, recipes: Sequence[Recipe], descriptions: Sequence[str]) -> list[float]:
        """Several recipes go to a worker each. With one, its splits do."""
        known = [recipe for recipe, _ in self.tried]
        new = [recipe for at, recipe in enumerate(recipes) if recipe not in [*known, *recipes[:at]]]
        shared, elsewhere = (self.plan, self.splits, self.metric, self.seed), workers.get()
        values = (
            elsewhere.map(_score, shared, new)
            if elsewhere and len(new) > 1
            else map(partial(_score, shared), new)
        )
        for recipe, value in zip(new, values, strict=True):
            self.tried.append((recipe, Trial(descriptions[recipes.index(recipe)], value, self.seconds)))
        return [next(trial.score for earlier, trial in self.tried if earlier == recipe) for recipe in recipes]


def _outcomes(plan: Plan, recipe: Recipe, splits: Sequence[Split], seed: int) -> Outcomes:
    data = plan.rows.targets[0]
    _forget_counts(data)
    answers = answer_all([prepare(data, recipe)], splits, seed, "Trying a recipe")[0]
    return outcomes_of(plan.rows, data, splits, joined([one.held for one in answers]))


def _score(search: tuple[Plan, list[Split], str, int], recipe: Recipe) -> float:
    plan, splits, metric, seed = search
    return score(_outcomes(plan, recipe, splits, seed), metric)


def tune(
    sample: Sample,
    start: Recipe,
    budget: float,
    trials: int | None = None,
    metric: str = "macro_f1",
    seed: int = 0,
) -> Tuning:
    """``sample`` has one target, and its test marks are a dev set. A tie goes to ``start``."""
    began = monotonic()
    choose(METRICS, metric, "metric")
    if not 0 < budget < np.inf:
        raise InputError(f"The budget must be a number of seconds above 0, not {budget}.")
    optuna = require("optuna", "tune")
    plan = plans(sample, seed, start.blend.families)[0]
    data = plan.rows.targets[0]
    guiding, unseen = divided(data, plan.splits, seed)
    search, suited = _Search(plan, guiding, metric, seed, began), prepare(data, start).recipe
    before = search.seconds
    search.scores([start], [start.name])
    cost = search.seconds - before
    # Time is kept back for the blend, and for the start and the winner on the unseen rows.
    until = budget - cost * (_BLEND_COST + (1 + _BLEND_COST) * max(len(unseen) / len(guiding), 0.5))
    _explore(optuna, search, start, until, trials)
    ranked = [recipe for recipe, _ in sorted(search.tried[1:], key=lambda pair: -pair[1].score)]
    if ranked:
        best_of = {recipe.members[0].learner: recipe for recipe in reversed(ranked)}
        found = [recipe for recipe in ranked if recipe in best_of.values()][:_BLENDED]
        blend = space.blend_of(replace(suited, text=start.text), found)
        search.scores([blend], [space.described(blend)])
    best = int(np.argmax([trial.score for _, trial in search.tried]))
    recipes = {start.name: start} | ({"tuned": search.tried[best][0]} if best else {})
    outcomes = [_outcomes(plan, recipe, unseen, seed) for recipe in recipes.values()]
    judged = standings(outcomes, [None, 0][: len(recipes)], np.zeros(len(outcomes[0])), metric, seed=seed)
    about = f"{METRICS[metric]} {judged[-1].score:.1%} on {len(outcomes[0]):,} {data.unit}s"
    short = f"The budget left no time to search. Give at least {before + 8 * cost + 1:.0f} seconds."
    return Tuning(
        replace(
            search.tried[best][0],
            description=f"Tuned for {data.target}: {about} that the search did not see.",
        ),
        metric,
        tuple(trial for _, trial in search.tried),
        best,
        tuple(
            Entry(name, data.target, {}, start.name if number else None, None, None, judged[number])
            for number, name in enumerate(recipes)
        ),
        len(outcomes[0]),
        data.unit,
        plan.folds or "the dev file, in two halves",
        search.seconds,
        (short,) * (not ranked),
    )


def _explore(optuna: Any, search: _Search, start: Recipe, until: float, trials: int | None) -> None:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=search.seed))
    for settings in space.FIRST_TRIALS:
        study.enqueue_trial(settings)
    first, done, rounds, elsewhere = search.seconds, 0, 0, workers.get()
    with task("Searching", max(round(until - first), 1)) as advance:
        while done != trials and (now := search.seconds) + (now - first) / max(rounds, 1) < until:
            width = elsewhere.slots if elsewhere else 1
            asked = [study.ask() for _ in range(width if trials is None else min(width, trials - done))]
            recipes = [space.suggest(trial, start) for trial in asked]
            for trial, value in zip(
                asked, search.scores(recipes, list(map(space.described, recipes))), strict=True
            ):
                study.tell(trial, value)
            done, rounds = done + len(asked), rounds + 1
            advance(round(search.seconds) - round(now))


def divided(data: Dataset, splits: list[Split], seed: int) -> tuple[list[Split], list[Split]]:
    """The splits that guide the search, and those for the estimate, whose authors the first never meet."""
    owners, unseen = data.owners, [split for split in splits if split.fold == splits[0].fold]

    def by_their_authors(some: list[Split]) -> Array:
        return np.isin(owners, owners[np.concatenate([split.test for split in some])])

    if len({split.fold for split in splits}) < 3 or by_their_authors(unseen).mean() > 0.5:
        rows = np.concatenate([split.test for split in splits])
        half = rows[group_folds(data.truth[rows] + 1, owners[rows], 2, seed) == 0]
        unseen = [replace(split, test=np.intersect1d(split.test, half)) for split in splits]
    hidden = by_their_authors(unseen)
    guiding, size = list[Split](), 0
    for split in splits:
        train, test = split.train[~hidden[split.train]], split.test[~hidden[split.test]]
        if len(test) and len(np.unique(data.truth[train])) > 1 and (size < _ENOUGH_ROWS or len(guiding) % 2):
            guiding.append(Split(split.fold, train, test))
            size += len(test)
    if not guiding:
        raise InputError(
            "There are too few authors or groups to search on some and check on others. Add more."
        )
    return guiding, [split for split in unseen if len(split.test)]


def _forget_counts(data: Dataset) -> None:
    """The oldest counts go once all of them together pass a bound."""
    kept = {key: value for key, value in list(data.posts.memo.items()) if isinstance(value, Counted)}
    while sum(len(value.counts.data) for value in kept.values()) > _KEPT_ENTRIES and len(kept) > 2:
        del kept[oldest := next(iter(kept))]
        data.posts.memo.pop(oldest, None)  # another trial on this worker may have been first
