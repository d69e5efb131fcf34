"""Writes that either finish or leave nothing behind."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sociolect.base.errors import InputError


@contextmanager
def atomic(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path that replaces ``path`` only if the block finishes."""
    given = Path(path)
    if given.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if given.exists() and not given.is_file():  # a pipe or a device cannot be swapped
        yield given
        return
    target = given.resolve()
    scratch = target.with_name(f".{os.urandom(6).hex()}.{target.name}")
    try:
        scratch.touch(target.stat().st_mode & 0o777 | 0o600 if target.exists() else 0o666, exist_ok=False)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}. Nothing was changed.") from error
    finally:
        if scratch.exists():
            scratch.unlink()
