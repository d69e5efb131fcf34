"""Score a saved model, predictions made elsewhere, or a recipe by cross-validation."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from sociolect.base.columns import Column, as_list
from sociolect.base.errors import InputError, choose, listed
from sociolect.base.threads import use_threads
from sociolect.evaluation import audit as audits
from sociolect.evaluation.crossval import Setup, cross_validate, only_rows, outcomes_of, shortened
from sociolect.evaluation.giveaways import giveaways, giveaways_of
from sociolect.evaluation.judging import Questions, evaluation_of, judged_of, unseen_warnings
from sociolect.evaluation.outcomes import Cells, Outcomes
from sociolect.evaluation.predictions import Predictions
from sociolect.evaluation.result import Evaluation, Judged
from sociolect.evaluation.sample import Rows, Sample, writers_of
from sociolect.evaluation.scores import score
from sociolect.evaluation.splitting import Plan, plans
from sociolect.features.posts import TextSettings
from sociolect.features.views import BEHAVIOURAL
from sociolect.model import stored
from sociolect.model.fitting import fit
from sociolect.model.model import Asking, Model
from sociolect.model.profiler import Profiler
from sociolect.model.recipe import Recipe, RecipeLike


def evaluate(
    texts: Column,
    labels: Column | Mapping[str, Column],
    *,
    model: Profiler | str | os.PathLike[str] | None = None,
    predictions: Any = None,
    recipe: RecipeLike | None = None,
    authors: Column | None = None,
    groups: Column | None = None,
    folds: int | Column | None = None,
    test: Column | None = None,
    per: str | None = None,
    separator: str | None = None,
    only: Sequence[Any] = (),
    open_set: bool = False,
    adapt: bool = False,
    always_label: bool = False,
    unseen: Any = None,
    label: Any = None,
    base_rate: float | None = None,
    precision: float | None = None,
    audit: bool = False,
    seed: int = 0,
    threads: int | None = None,
    times: Column | None = None,
    reposts: Column | None = None,
    replies: Column | None = None,
) -> Evaluation:
    """Score ``model`` or ``predictions`` against ``labels``, or else cross-validate ``recipe`` by author.

    Columns have one value per text; ``labels`` may be a dictionary or a frame of several targets.
    ``predictions`` has a label for each text or each author, or is a table as ``sociolect predict`` writes.
    ``folds`` is a number (5 by default) or a column; ``groups`` are held out whole; ``test`` marks the
    texts to hold out in place of folds. ``unseen`` is the label that no prediction counts as. ``label`` adds
    the figures for finding that one label, at ``base_rate`` and for a wanted ``precision``.
    ``audit`` looks for leaks.
    """
    check_mode(model, predictions, {"recipe": recipe, "groups": groups, "folds": folds, "test": test})
    folds = folds if folds is not None else 5 if test is None else 0
    fields = {"times": times, "reposts": reposts, "replies": replies}
    sample = Sample.of(texts, labels, authors, groups, folds, test, per, separator, **fields)
    asking = Asking(tuple(map(str, as_list(only, "only"))), open_set, adapt, always_label)
    unseen, label = (None if name is None else str(name) for name in (unseen, label))
    questions = Questions(asking, unseen, label, base_rate, precision, audit, seed)
    with use_threads(threads):
        if model is not None:
            return of_model(
                model._model if isinstance(model, Profiler) else stored.load(model), sample, questions
            )
        if predictions is not None:
            return of_predictions(Predictions.of(predictions, sample), sample, questions)
        return of_recipe(Recipe.of(recipe or "auto"), sample, questions)


def check_mode(model: object, predictions: object, training: Mapping[str, object]) -> None:
    if model is not None and predictions is not None:
        raise InputError(
            "Give either a model or predictions. To set several systems side by side, use compare."
        )
    given = [name for name, value in training.items() if value is not None]
    if given and (model is not None or predictions is not None):
        raise InputError(
            f"A model or predictions are scored as they are, so {listed(given)} cannot apply. Give one kind."
        )


def of_model(model: Model, sample: Sample, questions: Questions) -> Evaluation:
    if len(sample.targets) == len(model.targets) == 1:
        sources = dict(zip(sample.targets, model.targets, strict=True))
    else:
        sources = {
            t: choose({name: name for name in model.targets}, t, "target of the model")
            for t in sample.targets
        }
    rows = _rows(sample, model.unit, "as the model was trained")
    data, seed = rows.targets[0], questions.seed
    shares = audits.shares_for(sample, len(data)) if questions.audit else (1,)
    answers, judged, warnings = shortened(model, data.posts, questions.asking, shares, seed), [], []
    for data in rows.targets:
        source = sources[data.target]
        prior = model.classifier(source).decision.prior
        prior = next((coarse.summed(prior) for coarse in model.coarser if coarse.target == source), prior)
        outcomes = [
            Outcomes.of(
                source,
                rows.truths[data.target],
                Cells.of_classes(own.chosen, own.labels),
                writers_of(data),
                data.first,
                probabilities=own.probabilities,
                prior=prior,
                amounts=own.amounts,
                unseen=questions.unseen,
            )
            for own in (some[source] for some in answers)
        ]
        warnings += unseen_warnings(outcomes[0], questions.unseen)
        checks = audits.less_text(shares, outcomes, model.classifiers[0].gate.behavioural, seed)
        found = giveaways_of(data, model.recipe) if questions.audit else []
        judged.append(
            judged_of(outcomes[0], "a saved model on the given texts", found, seed, audit=list(checks))
        )
    notes = ["A model stores no authors or texts, so check yourself that it was not trained on these."]
    notes += [
        "To audit with content masked or a group held out, give --target in place of the model."
    ] * questions.audit
    return evaluation_of(judged, rows, sample, questions, model=lambda: model, notes=notes, warnings=warnings)


def of_predictions(predictions: Predictions, sample: Sample, questions: Questions) -> Evaluation:
    if questions.asking != Asking():
        raise InputError(
            "The predictions are already made. Give --only, --open-set and --adapt to predict instead."
        )
    rows, judged = _rows(sample, predictions.unit, "as the predictions are"), []
    for data in rows.targets:
        outcomes = predictions.outcomes(
            data, rows.truths[data.target], np.arange(len(data)), questions.unseen
        )
        found = giveaways(data, TextSettings(keep=("hashtags", "mentions"))) if questions.audit else []
        judged.append(
            judged_of(
                outcomes, "predictions made elsewhere, on a split that is not known", found, questions.seed
            )
        )
    return evaluation_of(judged, rows, sample, questions, warnings=list(predictions.warnings))


def of_recipe(recipe: Recipe, sample: Sample, questions: Questions) -> Evaluation:
    if sample.test is not None and sample.folds != 0:
        raise InputError("Give either folds or a test set. To see both side by side, use compare.")
    made = plans(sample, questions.seed, recipe.blend.families, questions.unseen)
    rows = replace(made[0].rows, targets=[data for plan in made for data in plan.rows.targets])
    known = {str(value): value for data in rows.targets for value in data.labels.values}
    for label in (*questions.asking.only, *filter(None, [questions.label])):
        choose(known, label, "label")
    judged = {one.target: one for plan in made for one in _cross_validated(plan, recipe, sample, questions)}
    return evaluation_of(
        [judged[target] for target in sample.targets],
        rows,
        sample,
        questions,
        model=cache(lambda: _whole_model(made, recipe, questions.seed)),
        notes=[f"Recipe: {recipe.name}."],
        warnings=[text for plan in made for text in plan.warnings(questions.unseen)],
    )


def _cross_validated(plan: Plan, recipe: Recipe, sample: Sample, questions: Questions) -> list[Judged]:
    targets, seed = plan.rows.targets, questions.seed
    found = {data.target: giveaways_of(data, recipe) for data in targets}
    shares = audits.shares_for(sample, len(targets[0])) if questions.audit else (1,)
    setup = Setup(recipe, questions.asking, seed, shares)
    answers = cross_validate(plan, setup)
    checks = audits.retrained(sample, plan, setup, questions.unseen) if questions.audit else {}
    by_posts, judged = any(view.name in BEHAVIOURAL for view in recipe.views.values()), []
    for data in targets:
        held = answers[data.target]
        outcomes = [outcomes_of(plan.rows, data, plan.splits, own, questions.unseen) for own in held]
        folds = plan.folds_of(data)
        judged.append(
            judged_of(
                outcomes[0],
                plan.folds or "the test set held out",
                found[data.target],
                seed,
                audit=[*checks.get(data.target, ()), *audits.less_text(shares, outcomes, by_posts, seed)],
                fold_scores=[score(outcomes[0], "macro_f1", folds == fold) for fold in np.unique(folds)],
                dropped_copies=held[0].dropped,
                shared_authors=plan.shared_authors,
            )
        )
    return judged


def _whole_model(made: list[Plan], recipe: Recipe, seed: int) -> Model:
    """Trained on every row that some split trained on."""
    targets = [
        only_rows(data, np.concatenate([split.train for split in plan.splits]))
        for plan in made
        for data in plan.rows.targets
    ]
    return fit(targets, recipe, seed).model


def _rows(sample: Sample, unit: str, reason: str) -> Rows:
    """In the unit asked for, else in ``unit`` where the labels allow it."""
    if sample.per is not None:
        return sample.rows()
    try:
        return replace(sample, per=unit).rows().because(reason)
    except InputError:
        return sample.rows()
