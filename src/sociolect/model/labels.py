"""Labels as classes. Where a text may have several labels, each set of them that recurs is a class."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError

_FEWEST_OF_A_SET = 5


@dataclass(frozen=True)
class Labels:
    values: tuple[Any, ...]  # sorted, as the user gave them
    members: Array | None = None  # (classes, values), 1 or 0, where a class is a set

    def __len__(self) -> int:
        """The number of classes."""
        return len(self.values if self.members is None else self.members)

    @cached_property
    def classes(self) -> list[Any]:
        """Each class as a prediction gives it: a label, or a list of them."""
        if self.members is None:
            return list(self.values)
        return [[self.values[value] for value in np.flatnonzero(row)] for row in self.members]

    @cached_property
    def names(self) -> list[str]:
        """Each class as text."""
        return ["+".join(map(str, c)) if isinstance(c, list) else str(c) for c in self.classes]

    def find(self, label: Any) -> int:
        """The place of a label that the user named."""
        from sociolect.base.errors import choose

        return choose({str(value): code for code, value in enumerate(self.values)}, str(label), "label")

    def shares(self, probabilities: Array) -> Array:
        """The probability of each label, from that of each class."""
        return probabilities if self.members is None else np.minimum(probabilities @ self.members, 1)


def label_set(value: Any, separator: str | None = None) -> frozenset[Any]:
    """The labels in one cell.

    >>> sorted(label_set("es + ca", "+")), sorted(label_set(["es", None]))
    (['ca', 'es'], ['es'])
    """
    if isinstance(value, str) and separator:
        value = [part.strip() for part in value.split(separator)]
    values = value if isinstance(value, list | tuple | set | frozenset | np.ndarray) else [value]
    return frozenset(_plain(label) for label in values if label is not None and label != "")


def encode(column: list[Any], separator: str | None = None) -> tuple[Array, Labels]:
    """The class of each cell, -1 for an empty one; and the classes."""
    cells = [tuple(cell) if isinstance(cell, list | set | np.ndarray) else cell for cell in column]
    sets = {cell: label_set(cell, separator) for cell in set(cells)}
    try:
        values = sorted(set().union(*sets.values()))
    except TypeError as error:
        raise InputError("The labels mix numbers and text. Give them all as strings.") from error
    place = {value: code for code, value in enumerate(values)}
    held = {cell: tuple(sorted(place[label] for label in labels)) for cell, labels in sets.items()}
    members = None
    classes: list[tuple[int, ...]] = [(code,) for code in range(len(values))]
    if any(len(codes) > 1 for codes in held.values()):
        held = _recurring(held, Counter(held[cell] for cell in cells))
        classes = sorted(set(held.values()) - {()})
        members = np.array([np.isin(np.arange(len(values)), codes) for codes in classes], np.float32)
    number = {codes: code for code, codes in enumerate(classes)} | {(): -1}
    codes = {cell: number[labels] for cell, labels in held.items()}
    return np.fromiter(map(codes.__getitem__, cells), np.int64, len(cells)), Labels(tuple(values), members)


def _recurring(
    held: dict[Any, tuple[int, ...]], sizes: Counter[tuple[int, ...]]
) -> dict[Any, tuple[int, ...]]:
    """A set too rare to learn stands for the largest common set within it that has its rarest label."""
    common = [codes for codes, size in sizes.items() if size >= _FEWEST_OF_A_SET]
    uses = Counter[int]()
    for codes, size in sizes.items():
        uses.update(dict.fromkeys(codes, size))

    def stand_in(codes: tuple[int, ...]) -> tuple[int, ...]:
        if len(codes) < 2:
            return codes
        rarest = min(codes, key=uses.__getitem__)
        within = [some for some in common if rarest in some and set(some) <= set(codes)]
        return max(within, key=len, default=(rarest,))

    return {cell: stand_in(codes) for cell, codes in held.items()}


def _plain(label: Any) -> Any:
    label = label.item() if isinstance(label, np.generic) else label
    return label if isinstance(label, str | int | float) else str(label)
