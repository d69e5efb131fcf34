"""A recipe: which views of the text to read, which learners to fit on them, and how to blend those."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from sociolect.base.errors import InputError, choose, listed
from sociolect.features.posts import TextSettings
from sociolect.features.views import MEASURES, STREAMS
from sociolect.features.weighting import LOCAL_WEIGHTS, NORMS
from sociolect.learn.learners import learner
from sociolect.ngrams.vocabulary import LONGEST_NGRAM
from sociolect.text.scan import MASKABLE

FORMAT = 1
_FOLDER = Path(__file__).parent / "recipes"
_KEYS = {"scheme": "global"}  # a field's name in TOML, where Python reserves it


@dataclass(frozen=True)
class View:
    """N-grams of one stream, or one set of measures."""

    stream: str = ""
    measure: str = ""
    ngrams: tuple[int, ...] = (1, 1)
    min_df: int = 2
    min_count: int = 1

    @property
    def name(self) -> str:
        return self.stream or self.measure


@dataclass(frozen=True)
class Member:
    """One learner on the weighted features of some views."""

    learner: str
    views: tuple[str, ...]
    local: str = "tf"
    scheme: str = "none"
    norm: str = "none"
    balanced: bool = False
    select: str = ""
    top: int = 0
    when: str = "always"
    within_groups: bool = False
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Blending:
    """The inner split, and what is fitted on its held-out scores."""

    folds: int = 5
    enough: int = 2000  # held-out rows; further folds are skipped
    stacker: str = ""
    settings: dict[str, Any] = field(default_factory=dict)  # the stacker's
    families: bool = False
    groups: dict[str, Any] = field(default_factory=dict)  # label -> group, for members within groups


@dataclass(frozen=True)
class Recipe:
    name: str
    description: str
    text: TextSettings
    views: dict[str, View]
    members: tuple[Member, ...]
    blend: Blending

    @classmethod
    def of(cls, given: RecipeLike) -> Recipe:
        """A built-in recipe by name, a TOML file, or the same tables as a dictionary."""
        if isinstance(given, Recipe):
            return given
        if isinstance(given, Mapping):
            return cls.parse(given, "custom")
        path = built_in().get(os.fspath(given), Path(given))
        if not path.is_file():
            raise InputError(
                f"{given} is neither a file nor a recipe. Choose from: {listed(built_in(), 40)}."
            )
        try:
            return cls.parse(tomllib.loads(path.read_text("utf-8-sig")), path.stem)
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise InputError(f"The recipe {given} is not TOML in UTF-8: {error}.") from error

    @classmethod
    def parse(cls, table: Mapping[str, Any], name: str) -> Recipe:
        try:
            return _checked(_parsed(table, name))
        except InputError as error:
            raise InputError(f"In the recipe {name}: {error}") from error

    def to_table(self) -> dict[str, Any]:
        """What ``parse`` takes, without the settings that have their default."""
        table = {
            "format": FORMAT,
            "description": self.description,
            "text": _table(self.text),
            "views": {name: _table(view) for name, view in self.views.items()},
            "members": [_table(member) for member in self.members],
            "blend": _table(self.blend),
        }
        return {key: value for key, value in table.items() if value}

    def to_toml(self) -> str:
        import tomli_w

        table = self.to_table()
        members = "".join(
            "\n[[members]]\n" + tomli_w.dumps(member).replace("[settings]", "[members.settings]")
            for member in table.pop("members")
        )
        lines = (tomli_w.dumps(table) + members).replace("[\n    ", "[").replace(",\n    ", ", ")
        return lines.replace(",\n]", "]")

    def with_text(self, **settings: Any) -> Recipe:
        """This recipe with other ``[text]`` settings."""
        return _checked(replace(self, text=replace(self.text, **settings)))


type RecipeLike = Recipe | str | os.PathLike[str] | Mapping[str, Any]


def built_in() -> dict[str, Path]:
    """The file of each recipe that ships with the package."""
    return {path.stem: path for path in sorted(_FOLDER.glob("*.toml"), key=lambda path: path.stem)}


def _parsed(table: Mapping[str, Any], name: str) -> Recipe:
    if table.get("format", FORMAT) != FORMAT:
        raise InputError(f"Its format is {table['format']!r}, but this version reads {FORMAT}. Upgrade.")
    shapes = {"format": int, "description": str, "text": dict, "views": dict, "members": list, "blend": dict}
    for key, value in table.items():
        if not isinstance(value, choose(shapes, key, "part of a recipe called")):
            raise InputError(f"{key} has the wrong form. `sociolect recipes svm` prints an example.")
    return Recipe(
        name,
        table.get("description", ""),
        _built(TextSettings, table.get("text", {}), "[text]"),
        {key: _built(View, view, f"[views.{key}]") for key, view in table.get("views", {}).items()},
        tuple(_built(Member, row, f"member {n}") for n, row in enumerate(table.get("members", []), 1)),
        _built(Blending, table.get("blend", {}), "[blend]"),
    )


def _default(kind: Any) -> dict[str, Any]:
    return {f.name: f.default if f.default_factory is MISSING else f.default_factory() for f in fields(kind)}


def _built[T](kind: type[T], table: Any, place: str) -> T:
    """A dataclass from a TOML table, each value checked against the type of its default."""
    if not isinstance(table, Mapping):
        raise InputError(f"{place} must be a table.")
    examples = _default(kind) | ({"learner": "svm", "views": ("chars",)} if kind is Member else {})
    names, values = {_KEYS.get(name, name): name for name in examples}, {}
    for key, given in table.items():
        name = choose(names, key, f"setting of {place} called")
        example, value = examples[name], tuple(given) if isinstance(given, list) else given
        inner = int if name == "ngrams" else str
        if type(value) is not type(example) or (type(value) is tuple and set(map(type, value)) - {inner}):
            like = list(example) if isinstance(example, tuple) else example
            raise InputError(f"{key} in {place} takes a value like {like!r}, not {given!r}.")
        values[name] = value
    if missing := [name for name, value in _default(kind).items() if value is MISSING and name not in values]:
        raise InputError(f"{place} needs {listed(missing)}.")
    return kind(**values)


def _table(settings: Any) -> dict[str, Any]:
    values = {
        name: getattr(settings, name)
        for name, usual in _default(settings).items()
        if getattr(settings, name) != usual
    }
    return {_KEYS.get(name, name): list(v) if isinstance(v, tuple) else v for name, v in values.items()}


def _checked(recipe: Recipe) -> Recipe:
    from sociolect.features.global_weights import formula
    from sociolect.features.selection import SELECTIONS

    for kind in recipe.text.keep:
        choose(MASKABLE, kind, "kind of token to keep")
    for name, view in recipe.views.items():
        if bool(view.stream) == bool(view.measure):
            raise InputError(f"[views.{name}] needs either a stream or a measure.")
        choose(*((STREAMS, view.stream, "stream") if view.stream else (MEASURES, view.measure, "measure")))
        if len(view.ngrams) != 2 or not 1 <= view.ngrams[0] <= view.ngrams[1] <= LONGEST_NGRAM:
            raise InputError(f"ngrams in [views.{name}] runs from low to high, such as [1, 5].")
    if not recipe.members:
        raise InputError("It has no [[members]]. `sociolect recipes svm` prints an example.")
    for number, member in enumerate(recipe.members, 1):
        learner(member.learner, member.settings)
        if not member.views:
            raise InputError(f"Member {number} needs at least one view.")
        for name in member.views:
            choose(recipe.views, name, "view")
        choose(LOCAL_WEIGHTS, member.local, "local weight")
        choose(NORMS, member.norm, "norm")
        choose(dict.fromkeys(["always", "short", "long"]), member.when, "value of when called")
        formula(member.scheme)
        if member.select:
            choose({**SELECTIONS, "forest": None}, member.select, "way to select features")
        if bool(member.select) != (member.top > 0):
            raise InputError(f"Member {number} needs both select and top, or neither.")
    if recipe.blend.stacker:
        learner(recipe.blend.stacker, recipe.blend.settings)
    if recipe.blend.folds < 2:
        raise InputError("folds in [blend] must be at least 2.")
    return recipe
