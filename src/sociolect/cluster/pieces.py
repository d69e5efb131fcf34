"""A piece is a file that appears whole or not at all: records, the offset of each, and their number."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from sociolect.base.errors import InputError
from sociolect.base.files import atomic
from sociolect.cluster.codec import Chunks, decode


class UnfinishedError(InputError):
    """The job stopped through no fault of its input, so its pieces are worth keeping."""


def digest(chunks: Chunks) -> str:
    total = hashlib.sha256()
    for chunk in chunks:
        total.update(chunk)
    return total.hexdigest()[:40]


def write_piece(path: Path, records: Iterable[Chunks]) -> None:
    offsets = []
    try:
        with atomic(path) as partial, partial.open("wb") as file:
            for record in records:
                offsets.append(file.tell())
                file.writelines(record)
            file.write(np.array([*offsets, len(offsets)], "<i8").tobytes())
    except InputError as error:
        if isinstance(error.__cause__, OSError):
            raise UnfinishedError(
                f"Cannot write in {path.parent}: {error.__cause__.strerror}. Make room there, or name "
                "another folder with --scratch."
            ) from None
        raise


def read_piece(path: Path, number: int = 0) -> Any:
    """One record; -1 is the last."""
    with path.open("rb") as file:
        file.seek(-8, 2)
        count = int.from_bytes(file.read(8), "little")
        file.seek(-8 * (count + 1 - number % count), 2)
        file.seek(int.from_bytes(file.read(8), "little"))
        return decode(file)
