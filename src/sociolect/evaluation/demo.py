"""The demo: real text, an honest score, explained predictions, and files to go on with."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from sociolect.base.errors import InputError
from sociolect.base.result import Result
from sociolect.corpus.addresses import CREDIT, addresses
from sociolect.corpus.source import Source
from sociolect.corpus.write import write_table
from sociolect.evaluation.trained import Training, trained
from sociolect.model import stored
from sociolect.model.explain import Explanation, explain
from sociolect.model.fitting import fit
from sociolect.model.recipe import Recipe
from sociolect.model.rows import posts_of
from sociolect.model.tables import labelled

_SHOWN, _SHOWN_CHARS = 3, 200


@dataclass(frozen=True, repr=False)
class Demo(Result):
    view: ClassVar[str] = "demo"

    folder: Path
    training: Training
    examples: list[
        tuple[str, str, Explanation]
    ]  # a president who is new to the model, his era, and the answer
    credit: str = CREDIT

    @property
    def report(self) -> Path:
        return self.folder / "report.html"


def run_demo(folder: Path, seed: int = 0) -> Demo:
    """Learn in which era a president took office, from single paragraphs."""
    tables = dict(zip((folder / "train.csv", folder / "test.csv"), addresses(), strict=True))
    path = folder / "model.sociolect"
    _check_is_ours(folder, list(tables), path)
    folder.mkdir(parents=True, exist_ok=True)
    for file, frame in tables.items():
        write_table(frame, file)
    recipe, (train, test) = Recipe.of("auto"), tables.items()
    table = labelled(Source.of(train[0]), ["era"], [recipe], per="text")
    made = fit(table.targets, recipe, seed)
    stored.save(made.model, path)
    short = test[1].filter(test[1]["text"].str.len_chars() <= _SHOWN_CHARS)
    picked = short[(np.arange(_SHOWN) * 2 + 1) * short.height // (2 * _SHOWN)]
    examples = [
        (author, era, explain(made.model, posts_of([text])))
        for text, author, era in picked.select("text", "author", "era").rows()
    ]
    return Demo(folder, trained(made, table, path), examples)


def _check_is_ours(folder: Path, tables: list[Path], model: Path) -> None:
    """The demo's file names are common ones, so it replaces only what an earlier demo wrote."""
    earlier = all(
        file.is_file() and file.read_bytes().startswith(b"text,author,party,year,era") for file in tables
    )
    for file in (*tables, model, folder / "report.html"):
        if file.exists() and not earlier:
            raise InputError(f"{file} exists and is not the demo's. Name another folder with -o.")
