"""Score a saved model, predictions made elsewhere, or a recipe by cross-validation."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from sociolect.base.columns import Column, as_list
from sociolect.base.errors import InputError, choose, listed
from sociolect.base.threads import use_threads
from sociolect.evaluation import audit as audits
from sociolect.evaluation.crossval import Setup, cross_validate, only_rows, outcomes_of, shortened
from sociolect.evaluation.detection import Detection
from sociolect.evaluation.giveaways import Giveaway, giveaways, warnings_of
from sociolect.evaluation.outcomes import Cells, Outcomes
from sociolect.evaluation.predictions import Predictions
from sociolect.evaluation.result import Evaluation, Judged
from sociolect.evaluation.sample import Rows, Sample, writers_of
from sociolect.evaluation.scores import Scores, score
from sociolect.evaluation.splitting import Plan, plans
from sociolect.features.posts import TextSettings
from sociolect.features.views import BEHAVIOURAL
from sociolect.model import stored
from sociolect.model.card import by_amount
from sociolect.model.dataset import Dataset
from sociolect.model.fitting import fit
from sociolect.model.model import Asking, Model
from sociolect.model.profiler import Profiler
from sociolect.model.recipe import Recipe, RecipeLike
from sociolect.stats.base_rate import check_base_rate


@dataclass(frozen=True)
class Questions:
    """What is asked of an evaluation, beside the usual figures."""

    asking: Asking = Asking()  # noqa: RUF009
    unseen: str | None = None
    label: str | None = None
    base_rate: float | None = None
    precision: float | None = None
    audit: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        check_base_rate(self.base_rate)
        if self.precision is not None and not 0 < self.precision <= 1:
            raise InputError(
                f"The wanted precision must lie between 0 and 1, such as 0.9; not {self.precision}."
            )
        if self.label is None and (self.base_rate or self.precision):
            raise InputError("A base rate or a wanted precision is that of one label. Name it with --label.")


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
    """Score ``model`` or ``predictions`` against ``labels``. With neither, cross-validate ``recipe`` by author.

    Columns have one value per text; ``labels`` may be a dictionary or a frame of several targets.
    ``predictions`` has a label for each text or each author, or is a table as ``sociolect predict`` writes.
    ``folds`` is a number (5 by default) or a column; ``groups`` are held out whole; ``test`` marks the texts to
    hold out in place of folds. ``unseen`` is the label that no prediction counts as. ``label`` adds the figures
    for finding that one label, at ``base_rate`` and for a wanted ``precision``. ``audit`` looks for leaks.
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
        warnings += _unseen_warnings(outcomes[0], questions.unseen)
        checks = audits.less_text(shares, outcomes, model.classifiers[0].gate.behavioural, seed)
        found = _giveaways(data, model.recipe.text) if questions.audit else []
        judged.append(
            _judged(outcomes[0], "a saved model on the given texts", found, seed, audit=list(checks))
        )
    notes = [
        "A model stores no authors or texts, so it is for you to ensure that these were not in its training data."
    ]
    notes += [
        "To audit with content masked or a group held out, give --target in place of the model."
    ] * questions.audit
    return _evaluation(judged, rows, sample, questions, model=lambda: model, notes=notes, warnings=warnings)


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
        found = _giveaways(data, TextSettings(keep=("hashtags", "mentions"))) if questions.audit else []
        judged.append(
            _judged(
                outcomes, "predictions made elsewhere, on a split that is not known", found, questions.seed
            )
        )
    return _evaluation(judged, rows, sample, questions, warnings=list(predictions.warnings))


def of_recipe(recipe: Recipe, sample: Sample, questions: Questions) -> Evaluation:
    if sample.test is not None and sample.folds != 0:
        raise InputError("Give either folds or a test set. To see both side by side, use compare.")
    made = plans(sample, questions.seed, recipe.blend.families, questions.unseen)
    rows = replace(made[0].rows, targets=[data for plan in made for data in plan.rows.targets])
    known = {str(value): value for data in rows.targets for value in data.labels.values}
    for label in (*questions.asking.only, *filter(None, [questions.label])):
        choose(known, label, "label")
    judged = {one.target: one for plan in made for one in _cross_validated(plan, recipe, sample, questions)}
    return _evaluation(
        [judged[target] for target in sample.targets],
        rows,
        sample,
        questions,
        model=cache(lambda: _whole_model(made, recipe, questions.seed)),
        notes=[f"Recipe: {recipe.name}.", *(note for plan in made for note in plan.notes)],
        warnings=[
            text
            for plan in made
            for data in plan.rows.targets
            for text in plan.warnings(data, questions.unseen)
        ],
    )


def _cross_validated(plan: Plan, recipe: Recipe, sample: Sample, questions: Questions) -> list[Judged]:
    targets, seed = plan.rows.targets, questions.seed
    found = {data.target: _giveaways(data, recipe.text) for data in targets}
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
            _judged(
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


def _giveaways(data: Dataset, settings: TextSettings) -> list[Giveaway]:
    return [] if settings.mask_content else giveaways(data, replace(data.posts, settings=settings))


def _judged(outcomes: Outcomes, split: str, found: list[Giveaway], seed: int, **more: Any) -> Judged:
    amounts = [] if outcomes.amounts is None else by_amount(outcomes.amounts, outcomes.right)
    return Judged(Scores.of(outcomes, seed), split, found, by_amount=amounts, **more)


def _unseen_warnings(outcomes: Outcomes, unseen: str | None) -> list[str]:
    values, has = (
        np.array(outcomes.labels.values, object),
        outcomes.members[np.unique(outcomes.truth)].any(axis=0),
    )
    if unseen is not None or not (novel := has & ~outcomes.known).any():
        return []
    if not (has & outcomes.known).any():
        raise InputError(
            f"The true labels ({listed(values[has], 5)}) and the model's ({listed(values[outcomes.known], 5)}) have "
            "none in common. Spell them alike, or name another column with --target."
        )
    rows = outcomes.members[:, novel].any(axis=1)[outcomes.truth]
    return [
        f"The model never saw the labels {listed(values[novel], 6)}. Their {rows.sum():,} rows count as wrong; "
        f"{np.mean(~outcomes.covered[rows]):.0%} got no label. With --open-set --unseen LABEL, no label is right for them."
    ]


def _evaluation(
    judged: list[Judged], rows: Rows, sample: Sample, questions: Questions, **more: Any
) -> Evaluation:
    if (label := questions.label) is not None:
        holders = [one for one in judged if label in one.scores.outcomes.labels.values] or judged[:1]
        how = label, questions.base_rate, questions.precision, questions.seed
        found = {one.target: Detection.of(one.scores.outcomes, *how) for one in holders}
        judged = [replace(one, detection=found.get(one.target)) for one in judged]
    warnings = [
        text for one in judged for text in warnings_of(one.target, one.giveaways, not questions.audit)
    ]
    notes = list(more.pop("notes", []))
    for data in rows.targets:
        if unlabelled := int((rows.truths[data.target].codes < 0).sum()):
            notes.append(f"Rows left out for lack of a true {data.target}: {unlabelled:,}.")
    notes += [f"No label counts as {questions.unseen}."] * (questions.unseen is not None)
    notes += [
        "Models adapted to their held-out texts, so a label depends on its batch."
    ] * questions.asking.adapt
    return Evaluation(
        tuple(judged),
        rows.targets[0].unit,
        rows.targets[0].reason,
        any(data.authors is not None for data in rows.targets),
        sample.texts,
        sample.authors,
        notes=notes,
        warnings=[*more.pop("warnings"), *warnings],
        adapted=questions.asking.adapt,
        audited=questions.audit,
        **more,
    )
