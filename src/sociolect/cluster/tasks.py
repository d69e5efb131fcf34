"""What a worker runs. The scheduler imports this too, so nothing heavy loads until a task starts."""

import ctypes
import io
import platform
import threading
from functools import cache
from pathlib import Path
from typing import Any

from sociolect.base.errors import InputError
from sociolect.base.threads import use_threads

_MOST_OPEN = 2
_opened: dict[Path, Any] = {}  # what the tasks of a stage share, such as a model
_opening = threading.Lock()


@cache
def build() -> str:
    """Tells installs apart that could give different pieces. Polars' hash decides where an author goes."""
    import numpy as np
    import polars as pl

    from sociolect.cluster.pieces import digest

    source = [file.read_bytes() for file in sorted(Path(__file__).parent.parent.rglob("*.py"))]
    code = digest([*source, pl.Series(["author"]).hash().to_numpy().tobytes()])
    return f"sociolect {code[:8]}, Polars {pl.__version__}, NumPy {np.__version__}"


@cache
def _reuse_memory() -> None:
    """Raise glibc's limits to where it would take them by itself.

    Dask pins them low. Then every array is fresh from the system, and page faults take a quarter of a task.
    """
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold, libc = -1, -3, ctypes.CDLL(None)
        libc.mallopt(mmap_threshold, 32 << 20)
        libc.mallopt(trim_threshold, 64 << 20)


def make_piece(wanted: str, shared: Path, job: Path | bytes, piece: Path) -> None:
    """Write what a job yields. Doing so twice, as after a worker is lost, leaves the same one piece."""
    from sociolect.cluster.codec import decode, encode
    from sociolect.cluster.pieces import read_piece, write_piece

    if build() != wanted:
        raise InputError(
            f"A worker has {build()}, but this machine has {wanted}. "
            "Install the same versions everywhere, and restart the workers."
        )
    _reuse_memory()
    with _opening:
        if shared not in _opened:
            _opened[shared] = read_piece(_visible(shared))
        work, common = _opened[shared] = _opened.pop(shared)
        if len(_opened) > _MOST_OPEN:
            del _opened[next(iter(_opened))]
    own = decode(io.BytesIO(job)) if isinstance(job, bytes) else read_piece(job)
    with use_threads(1):  # Dask runs as many tasks at once as the worker has threads
        write_piece(piece, map(encode, work(common, own)))


def forget(folder: Path) -> None:
    """Drop what this worker holds of a finished job."""
    for path in list(_opened):
        if path.parent == folder:
            _opened.pop(path, None)


def _visible(path: Path) -> Path:
    try:
        path.open("rb").close()
    except OSError as error:
        raise InputError(
            f"A worker cannot read the scratch folder {path.parent}: {error.strerror}. With --scratch, name "
            "a folder that every machine has under that path, and run the workers as your own user."
        ) from None
    return path
