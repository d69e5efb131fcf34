"""Options that the commands which train or apply a model share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from sociolect.model.model import Asking
    from sociolect.model.recipe import Recipe

ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A file that `sociolect train` wrote.")]
Dev = Annotated[str | None, Option(metavar="FILE", help="Hold these rows out, in place of folds.")]
Group = Annotated[str | None, Option(metavar="COL", help="Keep rows with one value on one side of a split.")]
Folds = Annotated[str | None, Option(metavar="N|COL", help="A number of folds, or a column of your own.")]
Metric = Annotated[str, Option(metavar="macro_f1|accuracy", help="The score to go by.")]
Per = Annotated[str | None, Option(metavar="text|author", help="The unit that gets a label.")]
OneTarget = Annotated[str | None, Option(metavar="NAME", help="Which target, of a model with several.")]
Beside = Annotated[
    Path | None, Option(metavar="MODEL", help="Also ask this model, such as one trained with --mask-content.")
]
Separator = Annotated[str | None, Option(metavar="TEXT", help="Splits a cell such as es+ca into labels.")]


@dataclass(frozen=True)
class Masking:
    """Changes to the ``[text]`` table of a recipe."""

    keep: Annotated[
        list[str] | None, Option(metavar="KIND", help="Leave mentions, urls, emails or hashtags unmasked.")
    ] = None
    mask_names: Annotated[bool, Option("--mask-names", help="Mask named entities, with spaCy.")] = False
    mask_content: Annotated[bool, Option("--mask-content", help="Mask all but function words.")] = False
    pipeline: Annotated[str | None, Option(metavar="NAME", help="spaCy pipeline, by name or folder.")] = None

    def recipe(self, name: str) -> Recipe:
        from sociolect.model.recipe import Recipe

        changes = vars(self) | {"keep": _split(self.keep)}
        return Recipe.of(name).with_text(**{key: value for key, value in changes.items() if value})


@dataclass(frozen=True)
class Answering:
    """How a model chooses its labels."""

    only: Annotated[list[str] | None, Option(metavar="A,B", help="Only these labels can occur.")] = None
    open_set: Annotated[bool, Option("--open-set", help="Give no label where none seems to fit.")] = False
    adapt: Annotated[
        bool, Option("--adapt", help="Adapt to this batch; a label then depends on the other rows.")
    ] = False
    always_label: Annotated[bool, Option("--always-label", help="Give a label even with no evidence.")] = (
        False
    )

    def asking(self) -> Asking:
        from sociolect.model.model import Asking

        return Asking(_split(self.only), self.open_set, self.adapt, self.always_label)


def _split(values: list[str] | None) -> tuple[str, ...]:
    return tuple(part.strip() for value in values or () for part in value.split(",") if part.strip())
