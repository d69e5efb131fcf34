"""Labelled texts to evaluate on, as users give them: columns with one value per text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.columns import Column, as_list, as_names, as_texts
from sociolect.base.errors import InputError
from sociolect.evaluation.outcomes import Cells
from sociolect.model.dataset import Dataset, datasets
from sociolect.model.rows import author_codes


@dataclass(frozen=True)
class Sample:
    texts: list[str]
    targets: dict[str, list[Any]]
    authors: list[str | None] | None = None
    groups: list[str | None] | None = None
    folds: int | list[str | None] = 5
    test: Array | None = None  # marks the texts of a test file
    per: str | None = None
    separator: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)  # reposts, replies and times

    @classmethod
    def of(
        cls,
        texts: Column,
        labels: Column | Mapping[str, Column],
        authors: Column | None = None,
        groups: Column | None = None,
        folds: int | Column = 5,
        test: Column | None = None,
        per: str | None = None,
        separator: str | None = None,
        **fields: Column | None,
    ) -> Sample:
        strings = as_texts(texts)
        if not (size := len(strings)):
            raise InputError("There are no texts to evaluate on.")
        writers = None if authors is None else as_names(authors, "authors", size)
        return cls(
            strings,
            {name: as_list(column, "labels", size) for name, column in by_name(labels).items()},
            writers if writers and any(writers) else None,
            None if groups is None else as_names(groups, "groups", size),
            int(folds) if isinstance(folds, int | np.integer) else as_names(folds, "folds", size),
            None if test is None else np.array(as_list(test, "test marks", size), bool),
            per,
            separator,
            {name: as_list(column, name, size) for name, column in fields.items() if column is not None},
        )

    def rows(self, cuts: Sequence[Array] = ()) -> Rows:
        """The rows that get a label. An author whose texts differ in one of ``cuts`` gives several."""
        owners = np.arange(len(self.texts)) if self.authors is None else author_codes(self.authors)
        made = self._datasets(self.authors, self.per)
        of_text = owners if made[0].unit == "author" else np.arange(len(owners))
        if made[0].unit == "author" and cuts:
            pieces = author_codes(list(zip(owners.tolist(), *(cut.tolist() for cut in cuts), strict=True)))  # type: ignore[arg-type]
            if pieces.max() > owners.max():
                reason = f"{made[0].reason}; an author's texts on different sides of a split are scored apart"
                made, of_text = self._datasets(pieces.tolist(), "author"), pieces
                made = [replace(data, authors=owners[data.first], reason=reason) for data in made]
        truths = {}
        for data in made:
            cells, codes = Cells.of(self.targets[data.target], self.separator), np.full(len(data), -1)
            np.maximum.at(codes, of_text, cells.codes)
            if not cells.sets:
                raise InputError(f"No text has a label in {data.target!r}. Name the column of true labels.")
            if ((cells.codes != codes[of_text]) & (cells.codes >= 0)).any():  # in sets too rare to be classes
                if self.per == "author":
                    raise InputError(f"{data.target} varies within an author. Use the unit 'text'.")
                reason = f"{data.target} varies within an author"
                return replace(self, per="text").rows().because(reason)
            truths[data.target] = replace(cells, codes=codes)
        return Rows(made, truths)

    def _datasets(self, authors: list[Any] | None, per: str | None) -> list[Dataset]:
        return datasets(
            self.texts, self.targets, authors=authors, per=per, separator=self.separator, **self.fields
        )


@dataclass(frozen=True)
class Rows:
    """A dataset for each target, on shared rows."""

    targets: list[Dataset]
    truths: dict[
        str, Cells
    ]  # as the user gave them; a dataset's classes may stand in for rare sets of labels

    def because(self, reason: str) -> Rows:
        """With another reason for the unit."""
        return replace(self, targets=[replace(data, reason=reason) for data in self.targets])


def writers_of(data: Dataset) -> Array:
    """What intervals resample: authors, or rows where there are none or they are the target."""
    return np.arange(len(data)) if data.authors is None else data.authors


def by_name(columns: Any) -> dict[str, Column]:
    """One column, a dictionary of columns or a frame, as a dictionary."""
    if not (isinstance(columns, Mapping) or hasattr(columns, "columns")):
        return {str(getattr(columns, "name", None) or "label"): columns}
    if not (named := {str(name): columns[name] for name in getattr(columns, "columns", columns)}):
        raise InputError("There is no target. Pass at least one column of labels.")
    return named
