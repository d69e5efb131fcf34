"""The recipes that ``tune`` searches: one learner on some views, and blends of the best with ``auto``."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sociolect.model.recipe import Member, Recipe, View

_WEIGHTS = ("idf_smooth", "none", "mi", "mi_prime", "rf", "cng")
_EXTRAS = {"function-words": View("function-words", ngrams=(1, 3)), "shapes": View("shapes", ngrams=(1, 4))}
# The one setting of each learner that matters most, and its range.
_SETTINGS = {
    "svm": ("c", 0.02, 5.0),
    "logistic": ("c", 0.3, 50.0),
    "ridge": ("alpha", 0.03, 10.0),
    "nb": ("alpha", 0.003, 1.0),
    "language-model": ("strength", 0.3, 30.0),
}
_USUAL = {"cased": False, "longest": 5, "words": "tokens", "longest_words": 2, "extra": "none", "norm": "l2"}
_USUAL |= {"local": "log", "global": "idf_smooth", "balanced": True}
# Known good starts, so that a short search is no blind one.
FIRST_TRIALS: tuple[dict[str, Any], ...] = (
    {**_USUAL, "learner": "svm", "svm": 0.5},
    {**_USUAL, "learner": "ridge", "ridge": 0.3, "cased": True},
    {**_USUAL, "learner": "nb", "nb": 0.05, "global": "mi", "local": "binary"},
)


def suggest(trial: Any, start: Recipe) -> Recipe:
    """One learner, drawn by an Optuna trial. Views come from a short list, so trials share counts."""
    pick = trial.suggest_categorical
    name = pick("learner", list(_SETTINGS))
    key, low, high = _SETTINGS[name]
    settings = {key: float(f"{trial.suggest_float(name, low, high, log=True):.2g}")}
    stream = "cased-chars" if pick("cased", [False, True]) else "chars"
    views = {stream: View(stream, ngrams=(1, trial.suggest_int("longest", 3, 6)))}
    if name == "language-model":
        member = Member(name, (stream,), norm="root", settings=settings)
        return replace(start, name="tuned", views=views, members=(member,))
    if (words := pick("words", ["tokens", "words", "none"])) != "none":
        views[words] = View(words, ngrams=(1, trial.suggest_int("longest_words", 1, 3)))
    if (extra := pick("extra", ["none", *_EXTRAS])) != "none":
        views[extra] = _EXTRAS[extra]
    local, scheme = pick("local", ["log", "tf", "binary", "bm25"]), pick("global", _WEIGHTS)
    member = Member(
        name, tuple(views), local, scheme, pick("norm", ["l2", "root"]), pick("balanced", [True, False])
    )
    return replace(start, name="tuned", views=views, members=(replace(member, settings=settings),))


def blend_of(start: Recipe, found: Sequence[Recipe]) -> Recipe:
    """``start`` with the members of ``found`` added."""
    views, members = dict(start.views), list(start.members)
    for recipe in found:
        names = {}
        for name, view in recipe.views.items():
            same = (other for other, known in views.items() if known == view)
            names[name] = next(same, f"{name}-{view.ngrams[1]}" if name in views else name)
            views[names[name]] = view
        members += [
            replace(member, views=tuple(names[name] for name in member.views)) for member in recipe.members
        ]
    return replace(start, name="tuned", views=views, members=tuple(members))


def described(recipe: Recipe) -> str:
    """A recipe in a line."""
    if len(recipe.members) > 1:
        return "a blend of " + ", ".join(dict.fromkeys(member.learner for member in recipe.members))
    member = recipe.members[0]
    settings = "".join(f" {key}={value:g}" for key, value in member.settings.items())
    views = ", ".join(f"{view.name} {view.ngrams[0]}-{view.ngrams[1]}" for view in recipe.views.values())
    weights = f"{member.local} × {member.scheme}, {member.norm}{', balanced' * member.balanced}"
    return f"{member.learner}{settings} on {views}; {weights}"
