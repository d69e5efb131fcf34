"""Recipes, varied settings and predictions made elsewhere, side by side on identical splits."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import polars as pl

from sociolect.base.columns import Column
from sociolect.base.errors import InputError, choose
from sociolect.base.progress import track
from sociolect.base.result import Result
from sociolect.base.threads import use_threads
from sociolect.evaluation.crossval import joined, outcomes_of
from sociolect.evaluation.outcomes import Outcomes
from sociolect.evaluation.predictions import Predictions
from sociolect.evaluation.sample import Sample
from sociolect.evaluation.scores import METRICS
from sociolect.evaluation.splitting import TEST, Plan, Split, plans
from sociolect.evaluation.standings import CORRECTIONS, Standing, standings
from sociolect.evaluation.systems import Answered, answer_all
from sociolect.evaluation.variants import Variant, parse_vary, variants
from sociolect.model.counting import forget_scans
from sociolect.model.dataset import Dataset
from sociolect.model.members import prepare
from sociolect.model.recipe import Recipe, RecipeLike

USUAL_FOLDS = 10  # Wilcoxon's test needs 6 to reach 5% even once


@dataclass(frozen=True)
class Entry:
    """One system for one target."""

    name: str
    target: str
    settings: dict[str, str]
    baseline: str | None  # the system that it is tested against
    features: int | None  # on the training side of the test set, or the mean over folds
    folds: Standing | None
    test: Standing | None

    @property
    def standing(self) -> Standing:
        """On the test set, if there is one."""
        standing = self.test or self.folds
        assert standing is not None
        return standing


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    view: ClassVar[str] = "compare"

    entries: tuple[Entry, ...]
    metric: str
    correction: str
    unit: str
    splits: dict[str, str]  # by target, how the folds were made
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    def table(self) -> pl.DataFrame:
        """A row for each system, target, and set of rows that it was scored on."""
        rows = []
        for entry in self.entries:
            about = {"system": entry.name, "target": entry.target, "baseline": entry.baseline}
            for part, standing in (("folds", entry.folds), ("test", entry.test)):
                if standing is not None:
                    figures = {
                        key: value for key, value in vars(standing).items() if not isinstance(value, tuple)
                    }
                    ends = (*standing.interval, *standing.difference_interval)
                    figures |= dict(
                        zip(("low", "high", "difference_low", "difference_high"), ends, strict=True)
                    )
                    rows.append({**about, "on": part, "features": entry.features, **figures})
        return pl.DataFrame(rows, infer_schema_length=None).fill_nan(None)

    def to_markdown(self) -> str:
        return self._for_paper(latex=False)

    def to_latex(self) -> str:
        return self._for_paper(latex=True)

    def __repr__(self) -> str:
        return self.to_markdown()


@dataclass(frozen=True)
class Rules:
    metric: str = "macro_f1"
    correction: str = "holm"
    seed: int = 0

    def __post_init__(self) -> None:
        choose(METRICS, self.metric, "metric")
        choose(CORRECTIONS, self.correction, "correction")


def compare(
    texts: Column,
    labels: Column | Mapping[str, Column],
    *,
    recipes: Sequence[RecipeLike] | Mapping[str, RecipeLike] = (),
    vary: Sequence[str] | Mapping[str, Any] = (),
    predictions: Mapping[str, Any] | None = None,
    authors: Column | None = None,
    groups: Column | None = None,
    folds: int | Column = USUAL_FOLDS,
    test: Column | None = None,
    per: str | None = None,
    separator: str | None = None,
    metric: str = "macro_f1",
    correction: str = "holm",
    seed: int = 0,
    threads: int | None = None,
    **fields: Column | None,
) -> Comparison:
    """Score systems on identical folds, and test each against a baseline: the first one.

    ``recipes`` are crossed with ``vary``, such as ``{"global": ["none", "mi"], "learner": ["nb", "svm"]}``.
    ``predictions`` maps names to labels made elsewhere. ``test`` marks the texts of a test set, which the
    predictions are then for; with it, ``folds`` may be 0. ``correction`` is "holm", "fdr" or "none".
    The other arguments are those of ``evaluate``.
    """
    rules, given = Rules(metric, correction, seed), predictions or {}
    if isinstance(recipes, Mapping):
        named = {name: Recipe.of(recipe) for name, recipe in recipes.items()}
    else:
        names = recipe_names(
            [recipes] if isinstance(recipes, str | os.PathLike) else recipes, vary, len(given)
        )
        named = by_distinct_name([Recipe.of(recipe) for recipe in names])
    sample = Sample.of(texts, labels, authors, groups, folds, test, per, separator, **fields)
    with use_threads(threads):
        return compared(sample, systems_of(named, vary), given, rules)


def recipe_names(recipes: Sequence[Any], vary: Any, files: int) -> list[Any]:
    """The recipes asked for, and what it takes to have two systems."""
    if vary:
        return list(recipes) or ["svm"]
    if len(recipes) + files > 1:
        return list(recipes)
    return ["svm", "auto"] if list(recipes) == ["auto"] or not (recipes or files) else ["auto", *recipes]


def by_distinct_name(recipes: Sequence[Recipe]) -> dict[str, Recipe]:
    named: dict[str, Recipe] = {}
    for number, recipe in enumerate(recipes, 1):
        named[f"{recipe.name} ({number})" if recipe.name in named else recipe.name] = recipe
    return named


def systems_of(recipes: Mapping[str, Recipe], vary: Sequence[str] | Mapping[str, Any]) -> list[Variant]:
    return variants(recipes, parse_vary(vary)) if recipes else []


def compared(
    sample: Sample, systems: Sequence[Variant], predictions: Mapping[str, Any], rules: Rules
) -> Comparison:
    if len(systems) + len(predictions) < 2:
        raise InputError(
            "A comparison needs at least 2 systems. Add a recipe, a value to vary, or predictions."
        )
    among = None if sample.test is None else np.flatnonzero(sample.test)
    files = {name: Predictions.of(given, sample, name, among) for name, given in predictions.items()}
    if sample.per is None and any(own.unit == "text" for own in files.values()):
        sample = replace(sample, per="text")
    if systems:
        made = plans(sample, rules.seed, any(system.recipe.blend.families for system in systems))
    else:
        made = [_untrained(sample)]
    entries, dropped = {}, 0
    for plan in made:
        for data in plan.rows.targets:
            prepared = [prepare(data, system.recipe) for system in track(systems, "Counting")]
            forget_scans(data.posts)
            answers = answer_all(prepared, plan.splits, rules.seed, "Comparing") if systems else []
            entries[data.target] = _entries(plan, data, systems, answers, files, rules)
            dropped = max([dropped, *(sum(one.held.dropped for one in own) for own in answers)])
    data = made[0].rows.targets[0]
    notes = [f"Unit: one label per {data.unit} ({data.reason})."]
    notes += [
        f"Training texts dropped because they were also held out, summed over splits: {dropped:,}."
    ] * bool(dropped)
    warnings = [text for plan in made if systems for text in plan.warnings()]
    return Comparison(
        tuple(entry for target in sample.targets for entry in entries[target]),
        rules.metric,
        rules.correction,
        data.unit,
        {one.target: plan.folds for plan in made for one in plan.rows.targets},
        tuple(notes),
        (*warnings, *(text for own in files.values() for text in own.warnings)),
    )


def _untrained(sample: Sample) -> Plan:
    """With predictions alone, every row that they are for is a test row."""
    rows = sample.rows([] if sample.test is None else [sample.test])
    first = rows.targets[0].first
    tested = np.arange(len(first)) if sample.test is None else np.flatnonzero(sample.test[first])
    return Plan(rows, [Split(TEST, tested[:0], tested)], "", 0)


def _entries(
    plan: Plan,
    data: Dataset,
    systems: Sequence[Variant],
    answers: list[list[Answered]],
    files: Mapping[str, Predictions],
    rules: Rules,
) -> list[Entry]:
    names = [*(system.name for system in systems), *files]
    baselines = [*_baselines(systems), *[0] * len(files)]
    baselines[0] = None
    has_test, parts, features = any(split.fold == TEST for split in plan.splits), {}, []
    for is_test in (False, True):
        if not (places := [at for at, split in enumerate(plan.splits) if (split.fold == TEST) == is_test]):
            continue
        part = replace(plan, splits=[plan.splits[at] for at in places])
        outcomes: list[Outcomes] = [
            outcomes_of(plan.rows, data, part.splits, joined([own[at].held for at in places]))
            for own in answers
        ]
        if is_test == has_test:
            rows = np.concatenate([split.test for split in part.splits])
            outcomes += [own.outcomes(data, plan.rows.truths[data.target], rows) for own in files.values()]
        tested = baselines[: len(outcomes)]
        made = standings(outcomes, tested, part.folds_of(data), rules.metric, rules.correction, rules.seed)
        parts[is_test] = dict(enumerate(made))
        features = [round(np.mean([own[at].features for at in places])) for own in answers]
    return [
        Entry(
            name,
            data.target,
            systems[number].settings if number < len(systems) else {},
            None if baseline is None else names[baseline],
            features[number] if number < len(systems) else None,
            parts.get(False, {}).get(number),
            parts.get(True, {}).get(number),
        )
        for number, (name, baseline) in enumerate(zip(names, baselines, strict=True))
    ]


def _baselines(systems: Sequence[Variant]) -> list[int | None]:
    """The system that differs only in having the first value of the first key; for those, the very first."""
    heads: dict[tuple[str, ...], int] = {}
    found = [
        heads.setdefault(tuple(system.settings.values())[1:], number) for number, system in enumerate(systems)
    ]
    return [0 if head == number else head for number, head in enumerate(found)]
