"""The one row that the command line explains."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sociolect.base.errors import InputError, listed
from sociolect.base.progress import warn
from sociolect.features.posts import Posts
from sociolect.model.model import Model
from sociolect.model.rows import posts_of

if TYPE_CHECKING:
    from sociolect.corpus.source import Source


def from_arguments(texts: list[str], encoding: str) -> Posts:
    """Texts as typed, where - stands for all of standard input."""
    for text in texts:
        if len(text) < 60 and "." in text.strip(".") and Path(text).is_file():
            warn(f"Explaining the words “{text}”. To explain that file's content, pass --data {text}.")
    return posts_of(
        [_piped(encoding) if text == "-" else text for text in texts], np.zeros(len(texts), np.int64)
    )


def from_table(source: Source, models: Sequence[Model]) -> Posts:
    """All rows of ``source``, which must be one author's."""
    from sociolect.model.tables import fields_of

    frame = source.read()
    if not frame.height:
        raise InputError(f"{source.name} has no rows to explain.")
    if "author" in frame and len(authors := frame["author"].unique(maintain_order=True)) > 1:
        column = source.restore(frame.select("author")).columns[0]
        raise InputError(
            f"{source.name} has posts of {len(authors):,} authors ({listed(authors, 3)}). "
            f"Pick one with --where {column}=NAME, or use `sociolect rank`."
        )
    fields = fields_of(frame, [model.recipe for model in models])
    return posts_of(frame["text"].fill_null("").to_list(), np.zeros(frame.height, np.int64), **fields)


def _piped(encoding: str) -> str:
    try:
        return sys.stdin.buffer.read().decode(encoding).removeprefix("\ufeff").rstrip("\r\n")
    except (UnicodeDecodeError, LookupError) as error:
        raise InputError(f"Standard input is not {encoding}: {error}. Name its --encoding.") from error
