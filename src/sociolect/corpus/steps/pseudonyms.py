"""Names replaced by keyed pseudonyms: the same for one key, and out of reach of guessing without it."""

import hashlib
import os
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from sociolect.base.errors import InputError
from sociolect.base.progress import note
from sociolect.corpus.columns import LABELS, folded
from sociolect.text.bulk import where_found

_SHORTEST_KEY = 16
_NAMING = re.compile(
    r"(input_)*((author|user|account)([_.]?(id(_str)?|name|fullname|screen_name))?|handle|screen_?name|acct|did"
    r"|e_?mail|permalink)"
)
_POINTING = ("id", "links")  # in an export, they lead straight back to the account
# Mentions, the start of an e-mail address, and the accounts in links to posts.
_NAMED = re.compile(
    r"(?<![\w.+-])[\w.+-]+(?=@\w[\w-]*\.\w)|(?<!\w)(@|u/|reddit\.com/user/)\w(?:[\w.-]*\w)?"
    r"|(?<!\w)((?:twitter|x)\.com/|bsky\.app/profile/)[\w.:/-]*\w"
)
_MAY_NAME = r"@|u/|\.com/|bsky\.app/"


@dataclass(frozen=True)
class Pseudonyms:
    key: bytes = field(repr=False)

    @classmethod
    def from_file(cls, path: Path) -> Pseudonyms:
        """With the key in a file, which is made if there is none."""
        try:
            if not path.exists():
                with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                    file.write(secrets.token_hex(32) + "\n")
                note(f"Wrote a new key to {path}. Keep it secret, and pass it again for the same pseudonyms.")
            secret = path.read_bytes().strip()
        except OSError as error:
            raise InputError(f"Cannot use the key file {path}: {error.strerror}.") from None
        if len(secret) < _SHORTEST_KEY:
            raise InputError(f"The key in {path} is short enough to guess. Name a new file to have one made.")
        return cls(hashlib.blake2b(secret).digest())

    def of(self, name: str) -> str:
        return "u" + hashlib.blake2b(name.encode(), digest_size=8, key=self.key).hexdigest()

    def apply(self, frame: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
        """``frame`` with pseudonyms in the named columns, and for the accounts that its texts name."""
        texts = where_found(frame["text"], _MAY_NAME, self._texts)
        return frame.with_columns(texts, *(self._column(frame[name]) for name in names))

    def _texts(self, texts: pl.Series) -> pl.Series:
        return pl.Series([_NAMED.sub(self._named, text) for text in texts])

    def _named(self, found: re.Match[str]) -> str:
        sign = found[1] or found[2] or ""
        return sign + self.of(found[0].removeprefix(sign))

    def _column(self, column: pl.Series) -> pl.Series:
        listed = column.dtype == LABELS
        old = (column.explode(empty_as_null=False) if listed else column).drop_nulls().unique()
        new = pl.Series([self.of(name) for name in old], dtype=pl.String)
        return column.list.eval(pl.element().replace(old, new)) if listed else column.replace(old, new)


def naming_columns(columns: Sequence[str], export: bool) -> list[str]:
    """The columns that name an account.

    >>> naming_columns(["text", "author", "User ID", "id", "age"], export=False)
    ['author', 'User ID']
    """
    return [name for name in columns if _NAMING.fullmatch(folded(name)) or (export and name in _POINTING)]
