"""Predictions made elsewhere, matched to the texts that they are for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from sociolect.base.arrays import Array
from sociolect.base.columns import as_list
from sociolect.base.errors import InputError, listed
from sociolect.corpus.columns import as_text, find
from sociolect.evaluation.outcomes import Cells, Outcomes
from sociolect.evaluation.sample import Sample, by_name, writers_of
from sociolect.model.dataset import Dataset
from sociolect.model.rows import author_codes


@dataclass(frozen=True)
class Predictions:
    """For each text of a sample, what was predicted for it or for its author."""

    labels: dict[str, Cells]  # by target
    confidence: dict[str, Array]
    unit: str
    warnings: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, given: Any, sample: Sample, name: str = "The predictions", among: Array | None = None
    ) -> Predictions:
        """From a table as ``predict`` writes, or a label for each text or author, of the texts ``among``."""
        among = np.arange(len(sample.texts)) if among is None else among
        table = {key: as_list(column, "predictions") for key, column in by_name(given).items()}
        if not hasattr(given, "columns") and not hasattr(given, "keys"):
            table = {"prediction": next(iter(table.values()))}
        lone = len(sample.targets) == 1
        columns = {target: label_column(list(table), target, lone, name) for target in sample.targets}
        confidence = {target: _confidence(table, column, name) for target, column in columns.items()}
        if "text" in columns.values() or _are_probabilities(table.get("text", ["none"])):
            table = {**table, "": table["text"]}
            columns = {target: "" if column == "text" else column for target, column in columns.items()}
            del table["text"]
        found, unit = _matched(table, sample, among, name)
        rows = np.full(len(sample.texts), -1)
        rows[among] = found
        labels = {}
        for target, column in columns.items():
            cells = Cells.of([_trimmed(cell) for cell in table[column]], sample.separator)
            labels[target] = replace(cells, codes=np.append(cells.codes, -1)[rows])
        missing = int((found < 0).sum())
        warnings = (f"{name}: {missing:,} texts have no row there, and count as wrong.",) * bool(missing)
        return cls(
            labels, {t: np.append(values, np.nan)[rows] for t, values in confidence.items()}, unit, warnings
        )

    def outcomes(self, data: Dataset, truth: Cells, rows: Array, unseen: str | None = None) -> Outcomes:
        if data.unit == "author" and self.unit == "text":
            raise InputError(
                "The predictions are per text, so they cannot be scored per author. Use --per text."
            )
        places, predicted = data.first[rows], self.labels[data.target]
        true, given = (frozenset().union(*cells.used) for cells in (truth, predicted))
        if given and not true & given:
            raise InputError(
                f"The predictions ({listed(sorted(given), 5)}) share no label with {data.target} "
                f"({listed(sorted(true), 5)}). Spell them alike, or name another column with --target."
            )
        return Outcomes.of(
            data.target,
            truth.take(rows),
            predicted.take(places),
            writers_of(data)[rows],
            places,
            confidence=self.confidence[data.target][places],
            unseen=unseen,
        )


def label_column(columns: Sequence[str], target: str | None, lone: bool, name: str) -> str:
    """The column that holds the predictions of ``target``, which is the only target if ``lone``."""
    wanted = [f"prediction_{target}", *["prediction", "predicted", "pred"] * lone]
    if not any(
        column.startswith("prediction") for column in columns
    ):  # or the next may be a copy of the truth
        wanted += [target or "label", *["label"] * lone]
    rest = [column for column in columns if column not in ("text", "author", "probability", "lang")]
    wanted += (rest if len(rest) == 1 else ["text"] * (list(columns) == ["text"])) * lone
    if found := next(filter(None, (find(columns, one) for one in wanted)), None):
        return found
    raise InputError(
        f"{name} has no column {wanted[lone]!r}. Its columns are {listed(columns)}. Rename the predicted one."
    )


def _trimmed(cell: Any) -> Any:
    return cell.strip() if isinstance(cell, str) else cell


def _numbers(column: list[Any]) -> pl.Series:
    return pl.Series([None if cell is None else str(cell) for cell in column], dtype=pl.String).cast(
        pl.Float64, strict=False
    )


def _are_probabilities(column: list[Any]) -> bool:
    """Whether a column of texts is empty, or holds what fastText prints after a label."""
    filled = [cell for cell in column[:1000] if cell]
    return all(str(cell).replace(" ", "").replace(".", "").replace("e-", "").isdecimal() for cell in filled)


def _confidence(table: dict[str, list[Any]], column: str, name: str) -> Array:
    own = find(
        table,
        column.replace("prediction", "probability") if column.startswith("prediction") else "probability",
    )
    if own is None:
        printed = column != "text" and _are_probabilities(table.get("text", ["none"]))
        return (
            _numbers(table["text"]).clip(0, 1).to_numpy() if printed else np.full(len(table[column]), np.nan)
        )
    values = _numbers(table[own]).to_numpy()
    for row in np.flatnonzero(~((values >= 0) & (values <= 1))).tolist():
        if table[own][row] is not None:
            raise InputError(
                f"{name}, row {row + 1}: {own} is {table[own][row]!r}. Give a number from 0 to 1."
            )
    return values


def _matched(table: dict[str, list[Any]], sample: Sample, among: Array, name: str) -> tuple[Array, str]:
    """For each of the texts ``among``, its row of ``table`` or -1; and the unit of the predictions."""
    size, texts = len(next(iter(table.values()))), [sample.texts[text] for text in among.tolist()]
    authors = None if sample.authors is None else [sample.authors[text] for text in among.tolist()]
    if "text" in table and authors and set(table["text"]) & set(authors) and "author" not in table:
        table = {"author": table["text"]}  # a line format has only one place for a key
    if authors and "author" in table and not any(table.get("text", ())):
        named = {str(author): row for row, author in enumerate(table["author"]) if author is not None}
        if len(named) == sum(author is not None for author in table["author"]):
            found = np.array([-1 if author is None else named.get(author, -1) for author in authors])
            nameless = [row for row, author in enumerate(table["author"]) if author is None]
            if len(nameless) == authors.count(None):
                found[[author is None for author in authors]] = nameless
            if (found < 0).all():
                raise InputError(f"{name} names none of the authors of the texts, such as {authors[0]!r}.")
            return found, "author"
    if "text" in table and any(texts):
        return _by_text(table["text"], texts, name), "text"
    if size == len(texts):
        if authors and "author" in table and [a and str(a) for a in table["author"]] != authors:
            raise InputError(
                f"{name} lists the authors in another order than the texts. Keep the order, or add the texts."
            )
        return np.arange(size), "text"
    if authors and size == (owners := author_codes(authors)).max() + 1:
        return owners, "author"
    raise InputError(
        f"{name}: there are {size:,} predictions for {len(texts):,} texts. "
        "Give one for each text in the same order, or add a column text or author to match them by."
    )


def _by_text(theirs: list[Any], ours: list[str], name: str) -> Array:
    """Only letters and digits count, as formats escape or flatten the rest. Copies pair up in order."""

    def keyed(texts: list[Any]) -> pl.DataFrame:
        keys = as_text(pl.Series("key", texts, strict=False)).fill_null("").str.replace_all(r"[\W_]+", "")
        return keys.to_frame().with_row_index().with_columns(copy=pl.int_range(pl.len()).over("key"))

    joined = keyed(ours).join(keyed(theirs), ["key", "copy"], "left", maintain_order="left")
    found = joined["index_right"].cast(pl.Int64).fill_null(-1).to_numpy()
    if (found < 0).mean() > 0.5:
        raise InputError(
            f"{name} is for other texts: {(found < 0).sum():,} of {len(ours):,} are not in it. "
            "Name the file that was predicted, or drop the column of texts to match by position."
        )
    return found
