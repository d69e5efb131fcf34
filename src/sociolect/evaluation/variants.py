"""Recipes with settings varied, crossed into the systems that a comparison runs."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from sociolect.base.errors import InputError, choose
from sociolect.features.global_weights import GLOBAL_WEIGHTS, TABLE_2_21
from sociolect.features.weighting import LOCAL_WEIGHTS, NORMS
from sociolect.learn.learners import settings_of
from sociolect.model.recipe import Recipe

Table = dict[str, Any]
_ALIASES = dict.fromkeys(["weight", "weights", "weighting", "global_weight"], "global")
_ALIASES |= {"local_weight": "local", "learners": "learner"}
_SWITCH = ("false", "true")
# The values of a key that is named with none.
_USUAL: dict[str, Sequence[str]] = {
    "global": [
        w for name in GLOBAL_WEIGHTS for w in (("re:0.2", "re:0.5", "re:0.7") if name == "re" else (name,))
    ],
    "local": list(LOCAL_WEIGHTS),
    "norm": list(NORMS),
    "learner": ("nb", "logistic", "svm"),
    "balanced": _SWITCH,
    "mask_names": _SWITCH,
    "mask_content": _SWITCH,
    "spacing_alike": _SWITCH,
}
_OF_TEXT = ("mask_names", "mask_content", "spacing_alike", "keep", "language", "pipeline")
_OF_VIEWS = ("ngrams", "min_df", "min_count", "stream")
_OF_MEMBERS = ("global", "local", "norm", "balanced", "select", "top")


@dataclass(frozen=True)
class Variant:
    recipe: Recipe
    settings: dict[str, str]  # the value of each varied key, then the recipe if there are several

    @property
    def name(self) -> str:
        parts = (value if key == "recipe" else f"{key}={value}" for key, value in self.settings.items())
        return " ".join(parts) or self.recipe.name


def parse_vary(given: Sequence[str] | Mapping[str, Any]) -> dict[str, list[str]]:
    """Each key with its values; none stands for the usual ones.

    >>> parse_vary(["mask-names", "c=0.1, 1"]) == parse_vary({"mask_names": None, "c": [0.1, 1]})
    True
    """
    if isinstance(given, Mapping):
        listings = {key: [v] if isinstance(v, str | int | float) else v or () for key, v in given.items()}
        given = [f"{key}={','.join(map(_spelled, values))}" for key, values in listings.items()]
    axes: dict[str, list[str]] = {}
    for one in [given] if isinstance(given, str) else given:
        key, _, listing = one.partition("=")
        view, dot, key = key.strip().rpartition(".")
        key = view + dot + _ALIASES.get(key.replace("-", "_"), key.replace("-", "_"))
        values = [value.strip() for value in listing.split(",") if value.strip()]
        values = list(TABLE_2_21) if (key, values) == ("global", ["thesis"]) else values
        axes[key] = list(dict.fromkeys([*axes.get(key, ()), *(values or _USUAL.get(key, ()))]))
        if not axes[key] and key != "features":
            raise InputError(f"Give the values of {key!r} to compare, as in --vary {key}=A,B.")
    return axes


def variants(recipes: Mapping[str, Recipe], axes: Mapping[str, list[str]]) -> list[Variant]:
    """Every recipe with every combination of values. The first key varies slowest."""
    axes = {key: values or _feature_sets(next(iter(recipes.values()))) for key, values in axes.items()}
    made = []
    for *values, name in product(*axes.values(), recipes):
        settings, table = dict(zip(axes, values, strict=True)), recipes[name].to_table()
        # Views and the learner come first, as other settings apply to them.
        for key in sorted(settings, key=lambda key: key not in ("features", "learner")):
            _change(table, key, settings[key])
        made.append(
            Variant(Recipe.parse(table, name), settings | ({"recipe": name} if len(recipes) > 1 else {}))
        )
    return made


def _spelled(value: Any) -> str:
    if isinstance(value, tuple | list):
        return "-".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _value(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text.lower()}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def _lengths(text: str) -> list[int]:
    if not (found := re.fullmatch(r"(\d{1,2})(?:-(\d{1,2}))?", text)):
        raise InputError(f"{text!r} is no range of n-gram lengths. Write it as 3 or 1-5.")
    return [int(found[1]), int(found[2] or found[1])]


def _change(table: Table, key: str, text: str) -> None:
    view, _, setting = key.rpartition(".")
    members, value = table["members"], _value(text)
    if key in ("features", "learner") and len(members) > 1:
        raise InputError(
            f"{key} can be varied only in a recipe with one learner. Add one, such as --recipe svm."
        )
    if key == "features":
        table["views"] = _views(table["views"], text)
        members[0]["views"] = list(table["views"])
    elif key == "learner":
        if members[0]["learner"] != text:
            members[0] |= {"learner": text, "settings": {}}
    elif key in _OF_TEXT:
        kinds = [kind for kind in text.split("+") if kind != "none"]
        table.setdefault("text", {})[key] = kinds if key == "keep" else value
    elif setting in _OF_VIEWS:
        for own in [choose(table["views"], view, "view")] if view else table["views"].values():
            if "stream" in own:
                own[setting] = _lengths(text) if setting == "ngrams" else value
    elif key in _OF_MEMBERS:
        for member in members:
            member[key] = value
    else:
        for member in [member for member in members if key in settings_of(member["learner"])] or members:
            member["settings"] = {**member.get("settings", {}), key: value}


def _views(views: Mapping[str, Table], text: str) -> dict[str, Table]:
    """``words:1+chars:3-5`` as a view for each length, so that all combinations share their counts."""
    made = {}
    for part in text.split("+"):
        name, _, lengths = part.partition(":")
        view = views.get(name, {"stream": name})
        if not lengths:
            made[name] = dict(view)
            continue
        low, high = _lengths(lengths)
        made |= {f"{name}-{n}": {**view, "ngrams": [n, n]} for n in range(low, high + 1)}
    return made


def _feature_sets(recipe: Recipe) -> list[str]:
    """Each n-gram length of each view alone, then growing combinations, with words before characters."""
    alone, growing, whole = [], [], list[str]()
    for name, view in sorted(recipe.views.items(), key=lambda item: item[1].stream.endswith("chars")):
        low, high = view.ngrams
        for n in range(low, high + 1):
            alone.append(f"{name}:{n}" if view.stream else name)
            growing.append("+".join([*whole, alone[-1] if n == low else f"{name}:{low}-{n}"]))
        whole.append(growing[-1].rpartition("+")[2])
    return alone + growing[1:]
