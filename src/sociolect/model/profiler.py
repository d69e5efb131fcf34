"""The estimator that Python users meet."""

import inspect
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.columns import Column, as_list, as_names, as_texts
from sociolect.base.errors import InputError, choose
from sociolect.base.threads import use_threads
from sociolect.features.posts import Posts
from sociolect.model import stored
from sociolect.model.labels import label_set
from sociolect.model.model import Answers, Asking, Model
from sociolect.model.recipe import Recipe, RecipeLike
from sociolect.model.rows import author_codes, posts_of

if TYPE_CHECKING:
    from sociolect.model.explain import Explanation
    from sociolect.model.markers import Markers


class Profiler:
    """Learns a label of texts or of their authors, and predicts it with calibrated probabilities.

    ``recipe`` is a built-in name, a TOML file or its tables as a dictionary. ``per`` is "text" or "author",
    and by default follows the data. ``keep`` names what is left unmasked, of "mentions", "urls", "emails"
    and "hashtags". ``separator`` splits a label such as "es+ca" into several. ``memory``, such as "4GB", is
    what the process may take while it trains.

    It follows scikit-learn's contract without importing it, so that loading and predicting start fast.
    """

    def __init__(
        self,
        recipe: RecipeLike = "auto",
        *,
        per: str | None = None,
        keep: Sequence[str] = (),
        separator: str | None = None,
        seed: int = 0,
        threads: int | None = None,
        memory: str | float | None = None,
    ) -> None:
        self.recipe = recipe
        self.per = per
        self.keep = keep
        self.separator = separator
        self.seed = seed
        self.threads = threads
        self.memory = memory

    def fit(
        self,
        X: Column,
        y: Column | Mapping[str, Column],
        *,
        authors: Column | None = None,
        groups: Column | None = None,
        dev: Column | None = None,
        sample_weight: Column | None = None,
        times: Column | None = None,
        reposts: Column | None = None,
        replies: Column | None = None,
    ) -> Profiler:
        """Learn the labels ``y`` of the texts ``X``. For several targets, ``y`` is a dictionary or a frame.

        Every other argument has one value per text. ``authors`` and ``groups`` are kept whole in every split;
        ``dev`` marks the rows to hold out in place of folds. A row with no label is not learned from.
        """
        from sociolect.model.dataset import datasets
        from sociolect.model.fitting import fit

        recipe = Recipe.of(self.recipe)
        if self.keep:
            recipe = recipe.with_text(keep=(self.keep,) if isinstance(self.keep, str) else tuple(self.keep))
        with use_threads(self.threads):
            targets = datasets(
                X,
                _targets(y),
                authors=authors,
                groups=groups,
                dev=dev,
                weights=sample_weight,
                per=self.per,
                separator=self.separator,
                times=times,
                reposts=reposts,
                replies=replies,
            )
            self.model_: Model = fit(targets, recipe, self.seed, self.memory).model
        return self

    @property
    def classes_(self) -> Any:
        """The labels, in the order of ``predict_proba``'s columns."""
        model = self.model_
        return _one_or_all({target: _array(list(model.labels(target).values)) for target in model.targets})

    @property
    def card_(self) -> Any:
        """The training data's summary and the held-out estimate, with how it was made."""
        model = self.model_
        return _one_or_all({c.target: {"unit": model.unit, **c.card} for c in model.classifiers})

    def predict(self, X: Column, *, authors: Column | None = None, **how: Any) -> Any:
        """A label for each text. A model of authors, given ``authors``, labels those in order of appearance.

        It is None where there is no usable evidence. ``how`` takes ``only`` (the labels that can occur),
        ``open_set``, ``adapt``, ``always_label`` and ``per``; and ``times``, ``reposts`` and ``replies``.
        """
        return _one_or_all({t: _array(a.predictions) for t, a in self._answers(X, authors, **how).items()})

    def predict_proba(self, X: Column, *, authors: Column | None = None, **how: Any) -> Any:
        """(rows, labels): calibrated probabilities, and the training shares where there is no evidence."""
        answers = self._answers(X, authors, **how)
        return _one_or_all({t: a.labels.shares(a.probabilities) for t, a in answers.items()})

    def explain(
        self,
        text: str | Column | None = None,
        *,
        label: Any = None,
        target: str | None = None,
        against: Any = None,
        beside: Profiler | None = None,
        **fields: Column | None,
    ) -> "Explanation | Markers":  # noqa: UP037  (imported late, and inspect.signature would evaluate it)
        """The evidence in a text, or in a list of one author's posts; with no text, each label's markers.

        The evidence is for ``label``, by default the model's answer, rather than for ``against``, by default
        any label. ``beside`` is a second model to ask, such as one trained with content masked. ``fields``
        are ``times``, ``reposts`` and ``replies`` as in ``fit``.
        """
        from sociolect.model.explain import explain
        from sociolect.model.markers import markers

        with use_threads(self.threads):
            if text is None:
                return markers(self._model, target, label)
            texts = as_texts([text] if isinstance(text, str) else text)
            posts = posts_of(texts, np.zeros(len(texts), np.int64), **fields)
            second = None if beside is None else beside._model
            return explain(self._model, posts, target, label, against=against, beside=second)

    def score(self, X: Column, y: Column, sample_weight: Column | None = None) -> float:
        """Accuracy text by text, for the first target. No label counts as wrong."""
        predicted = next(iter(self._answers(X, None).values())).predictions
        pairs = zip(predicted, as_list(y, "labels", len(predicted)), strict=True)
        right = [
            ours is not None and label_set(ours) == label_set(true, self.separator) for ours, true in pairs
        ]
        return float(np.average(right, weights=None if sample_weight is None else list(sample_weight)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as one file, which ``sociolect.load`` and the command line read."""
        stored.save(self._model, path)

    @property
    def _model(self) -> Model:
        if "model_" not in vars(self):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError("This Profiler is not fitted yet. Call fit, or use sociolect.load.")
        return self.model_

    def _answers(
        self,
        texts: Column,
        authors: Column | None,
        *,
        only: Sequence[Any] = (),
        open_set: bool = False,
        adapt: bool = False,
        always_label: bool = False,
        per: str | None = None,
        **fields: Column | None,
    ) -> dict[str, Answers]:
        asking = Asking(
            tuple(map(str, as_list(only, "only"))) if len(only) else (), open_set, adapt, always_label
        )
        joined = choose({"text": False, "author": True}, per or self._model.unit, "unit")
        with use_threads(self.threads):
            return self._model.answers(_posts(texts, authors if joined else None, **fields), asking)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Profiler:
        for name, value in params.items():
            choose(self.get_params(), name, "parameter")
            setattr(self, name, value)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        inputs = InputTags(one_d_array=True, two_d_array=False, string=True)
        return Tags(
            "classifier", TargetTags(required=True), classifier_tags=ClassifierTags(), input_tags=inputs
        )

    def __repr__(self) -> str:
        usual = Profiler().get_params()
        return f"Profiler({', '.join(f'{k}={v!r}' for k, v in self.get_params().items() if v != usual[k])})"


def load(path: str | os.PathLike[str]) -> Profiler:
    """Open a model that ``Profiler.save`` or ``sociolect train`` wrote."""
    model = stored.load(path)
    profiler = Profiler(model.recipe, per=model.unit)
    profiler.model_ = model
    return profiler


def _posts(texts: Column, authors: Column | None, **fields: Column | None) -> Posts:
    if authors is None:
        return posts_of(texts, None, **fields)
    strings = as_texts(texts)
    return posts_of(strings, author_codes(as_names(authors, "authors", len(strings))), **fields)


def _targets(y: Any) -> dict[str, Column]:
    if isinstance(y, Mapping) or hasattr(y, "columns"):
        if not (targets := {str(name): y[name] for name in getattr(y, "columns", y)}):
            raise InputError("There is no target. Pass at least one column of labels.")
        return targets
    return {str(getattr(y, "name", None) or "label"): y}


def _one_or_all(by_target: dict[str, Any]) -> Any:
    return next(iter(by_target.values())) if len(by_target) == 1 else by_target


def _array(values: list[Any]) -> Array:
    """Numbers as numbers, which scikit-learn's metrics need; anything else as objects."""
    if values and all(isinstance(value, int | float) for value in values):
        return np.array(values)
    return np.fromiter(values, object, len(values))
