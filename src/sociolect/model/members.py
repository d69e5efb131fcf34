"""Fit a recipe's members on one training side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sociolect.base.arrays import Array, offsets_of
from sociolect.base.columns import codes_of
from sociolect.base.errors import InputError
from sociolect.features.posts import Posts
from sociolect.features.selection import largest, select
from sociolect.features.tallies import Side
from sociolect.features.views import QUOTED
from sociolect.features.weighting import Weighting
from sociolect.learn.bayes import COUNTING
from sociolect.learn.confusions import confused_groups
from sociolect.learn.learners import Linear, Problem, learner
from sociolect.model.counting import Counted, Training, counted, scans_apart
from sociolect.model.dataset import Dataset
from sociolect.model.evidence import Extent, extent_of
from sociolect.model.recipe import Member, Recipe
from sociolect.model.scoring import Opaque, Sum, Term
from sociolect.ngrams.sparse import Sparse
from sociolect.ngrams.table import Table

LONG_CHARS = 1000  # the median row at which members for long rows take over


@dataclass(frozen=True)
class Prepared:
    """A dataset as one recipe reads it."""

    data: Dataset
    recipe: Recipe  # with its text settings settled, and only the members and views that suit the data
    posts: Posts
    views: dict[str, Counted]
    extent: Extent


@dataclass(frozen=True)
class Fitted:
    member: Member
    sum: Sum
    counts: Sparse | None  # for each class, where the learner was fitted on the counts of one view


def prepare(data: Dataset, recipe: Recipe) -> Prepared:
    """Count what ``recipe`` reads, unless an earlier recipe or target already has."""
    data.split_groups(recipe.blend.families)  # made now, while no counts take up memory
    data.keys  # noqa: B018  (made while the scan is at hand)
    posts = replace(data.posts, settings=recipe.text)
    posts = replace(posts, settings=posts.settled())
    extent = posts.once((Extent, posts.settings), lambda: extent_of(posts))
    recipe = replace(suited(recipe, extent, data.rows, data.unit), text=posts.settings)
    order = sorted(recipe.views, key=lambda name: scans_apart(recipe.views[name]))
    made = {name: counted(data, posts, recipe.views[name]) for name in order}
    return Prepared(data, recipe, posts, {name: made[name] for name in recipe.views}, extent)


def suited(recipe: Recipe, extent: Extent, rows: Array, unit: str) -> Recipe:
    """``recipe`` with only the members and views that suit these rows."""
    regime = "long" if np.median(extent.chars[rows] if len(rows) else 0) >= LONG_CHARS else "short"
    quoting = unit == "author" and np.mean(extent.quoted > 0) >= 0.2
    unread = {name for name, view in recipe.views.items() if view.stream in QUOTED and not quoting}
    members = [
        replace(member, views=read)
        for member in recipe.members
        if member.when in ("always", regime) and (read := tuple(v for v in member.views if v not in unread))
    ]
    if not members:
        raise InputError(f"No member of the recipe {recipe.name} suits this data, whose rows are {regime}.")
    views = {name: view for name, view in recipe.views.items() if any(name in m.views for m in members)}
    return replace(recipe, views=views, members=tuple(members))


def fit_members(prepared: Prepared, side: Training, seed: int) -> list[Fitted]:
    """Each member in turn. Members with the same features share them."""
    problems: dict[Any, Problem] = {}
    fitted = []
    for member in prepared.recipe.members:
        if member.within_groups:
            fitted.append(Fitted(member, _within_groups(prepared, side, member, seed), None))
            continue
        # Counts are the evidence for these learners, so the root scales only their scores.
        counting = member.learner in COUNTING and member.norm == "root"
        features = replace(member, learner="", settings={}, norm="none" if counting else member.norm)
        if (key := repr(features)) not in problems:
            problems[key] = _problem(prepared, side, features, seed)
        problem = problems[key]
        norms = [replace(how, norm="root") if counting else how for how in problem.weightings]
        made = fit_sum(problem, member.learner, member.settings, member.views, norms)
        counts = None
        if counting and len(member.views) == 1 and member.local == "tf":
            sums = problem.class_sums()
            counts = sums.with_data(sums.data / problem.weightings[0].weights[sums.indices])
        fitted.append(Fitted(member, made, counts))
    return fitted


def _within_groups(prepared: Prepared, side: Training, member: Member, seed: int) -> Sum:
    """One learner for each group of classes, on that group's rows. Other members tell the groups apart."""
    data, given = prepared.data, prepared.recipe.blend.groups
    labels, classes = data.truth[side.rows], len(data.labels)
    if given:
        groups = codes_of([str(given.get(name, [name])) for name in data.labels.names])[0]
    else:
        groups = confused_groups(side.sides[member.views[0]], labels, classes, seed)
    total = Sum((), (), np.zeros(classes, np.float32))
    for own in (np.flatnonzero(groups == group) for group in np.unique(groups)):
        if 1 < len(own) < classes and np.isin(labels, own).any():
            problem = _problem(prepared, side, member, seed, own)
            made = fit_sum(problem, member.learner, member.settings, member.views, problem.weightings)
            if made.others:
                raise InputError(f"within_groups needs a linear learner, and {member.learner} is not one.")
            spread = (np.eye(len(own)) - 1 / len(own)).astype(np.float32)
            terms = tuple(replace(t, table=_widened(t.table, spread, own, classes)) for t in made.terms)
            bias = np.bincount(own, made.bias @ spread, classes)
            total = Sum.blended([total, Sum(terms, (), bias)], [1, 1])
    return total


def _widened(table: Table, spread: Array, own: Array, classes: int) -> Table:
    """A group's table, centred so that it leaves the group's own standing alone, among all classes."""
    weights, rows = Sparse.of((table.rows(np.arange(len(table))) @ spread).T), np.zeros(classes, np.int64)
    rows[own] = np.diff(weights.indptr)
    return Table.of_classes(replace(weights, indptr=offsets_of(rows)), np.zeros(classes))


def class_counts(prepared: Prepared, side: Training, fitted: list[Fitted]) -> dict[str, Sparse]:
    """What adaptation adds to: the counts of the counting members or, without any, of one plain view."""
    made = {one.member.views[0]: one.counts for one in fitted if one.counts is not None}
    streams = {view.stream: name for name, view in prepared.recipe.views.items()}
    plain = [streams[stream] for stream in ("words", "tokens", "chars", "cased-chars") if stream in streams]
    if made or not plain:
        return made
    return {plain[0]: _problem(prepared, side, Member("nb", (plain[0],)), 0).class_sums()}


def fit_sum(
    problem: Problem,
    name: str,
    settings: Mapping[str, Any],
    views: Sequence[str],
    weightings: Sequence[Weighting],
) -> Sum:
    """The named learner, fitted, as a sum over ``views``."""
    made = learner(name, settings)(problem)
    if not isinstance(made, Linear):
        return Sum((), (Opaque(tuple(views), tuple(weightings), made),), np.zeros(problem.classes))
    parts = zip(views, weightings, problem.bounds[:-1], problem.bounds[1:], strict=True)
    return Sum(tuple(Term(view, how, made.table.part(a, b)) for view, how, a, b in parts), (), made.bias)


def _problem(
    prepared: Prepared, side: Training, member: Member, seed: int, only: Array | None = None
) -> Problem:
    """With ``only``, the problem of just those classes. Its n-grams are still cut on the whole side."""
    data, whole = prepared.data, tuple(side.sides[name] for name in member.views)
    labels, weights, classes, sides = data.truth[side.rows], data.weights[side.rows], len(data.labels), whole
    if only is not None:
        some = np.isin(labels, only)
        labels, weights, classes = np.searchsorted(only, labels[some]), weights[some], len(only)
        sides = tuple(replace(own, rows=own.rows[some], owners=own.owners[some]) for own in whole)
    if member.balanced:
        sizes = np.bincount(labels, weights, classes)
        weights = weights * sizes.sum() / (np.count_nonzero(sizes) * sizes[labels])
    readers = [prepared.views[name].reader for name in member.views]
    weightings = []
    for reader, own, cut in zip(readers, sides, whole, strict=True):
        if reader.vocabulary is None:
            values = own.take(np.arange(len(own.rows))).data.reshape(len(own.rows), -1)
            weightings.append(
                Weighting.of_measures(values, values.shape[1] ** -0.5 if member.norm != "none" else 1)
            )
            continue
        _, owners, totals = cut.tallies
        keep = (owners >= max(reader.view.min_df, 1)) & (totals >= reader.view.min_count)
        if member.select:
            keep &= _selected(own, keep, member, labels, classes, seed)
        weightings.append(Weighting.fit(own, labels, classes, member.local, member.scheme, member.norm, keep))
    vocabularies = tuple(reader.vocabulary for reader in readers)
    return Problem(sides, tuple(weightings), vocabularies, labels, classes, weights, seed)


def _selected(side: Side, keep: Array, member: Member, labels: Array, classes: int, seed: int) -> Array:
    """The ``top`` n-grams of one view."""
    if member.select == "frequency":
        return largest(side.tallies[2] * keep, member.top)
    how = Weighting(member.local, keep.astype(np.float32), "none")
    problem = Problem((side,), (how,), (None,), labels, classes, np.ones(len(labels)), seed)
    if member.select == "forest":
        from sociolect.learn.trees import forest_importance

        return largest(np.where(keep, forest_importance(problem), -1), member.top)
    return select(
        member.select, member.top, problem.class_sums().to_dense().T, np.bincount(labels, minlength=classes)
    )
