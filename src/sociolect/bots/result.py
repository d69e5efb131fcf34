"""The outcome of a search for automated accounts."""

from dataclasses import dataclass, field

import polars as pl

from sociolect.base.result import Result
from sociolect.bots.groups import Group
from sociolect.corpus.write import attach
from sociolect.features.diversity import NAMES

_FIELDS = ("author", "posts", "score", "reasons", "group", "note", *NAMES)


@dataclass(frozen=True, eq=False)
class Bots(Result):
    """Accounts from the most to the least automated-looking, and groups of accounts that are alike."""

    view = "bots"

    accounts: pl.DataFrame = field(repr=False)  # the output fields, the measures behind the score, and strip
    constants: pl.DataFrame = field(repr=False)  # the user's columns, in the same order
    groups: tuple[Group, ...] = field(repr=False)
    loose: bool
    loosely_alike: int  # accounts in no group that the loose setting would put in one
    warnings: tuple[str, ...]

    def table(self) -> pl.DataFrame:
        """One row per account: the output fields, then the input's columns that are constant within each."""
        if not self.constants.width:
            return self.accounts.select(_FIELDS)
        table = attach(self.constants, {name: self.accounts[name] for name in _FIELDS})
        return table[[*_FIELDS, *table.columns[: self.constants.width]]]
