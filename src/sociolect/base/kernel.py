"""How every compiled kernel is declared."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numba.extending import register_jitable

from sociolect.base.progress import note

# A cast for kernels, where ``int`` leaves an unsigned number unsigned and mixing the two gives a float.
signed = cast(Callable[[Any], int], np.int64)


class _Cache(FunctionCache):
    """Numba's own first loads all that a compiler needs, which takes most of a second."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # on a full disk the kernel still runs
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]


def _compiled[F: Callable[..., Any]](function: F, **options: Any) -> F:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    made: Any = numba.njit(**options)(function)
    with suppress(RuntimeError):  # nowhere to keep the cache: a read-only install with no home folder
        made._cache = _Cache(function)  # type: ignore[no-untyped-call]
    return cast(F, made)


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile on first use, cache on disk, and release the interpreter lock."""
    return _compiled(function)


def bare_kernel[F: Callable[..., Any]](function: F) -> F:
    """A kernel that creates no array. With no references to count, calls and slices cost nothing."""
    return _compiled(function, _nrt=False)


def vector_kernel[F: Callable[..., Any]](function: F) -> F:
    """A bare kernel whose float sums may be reordered, so that they vectorise."""
    return _compiled(function, _nrt=False, fastmath={"reassoc", "contract", "nsz", "arcp"})


def inner[F: Callable[..., Any]](function: F) -> F:
    """A helper that only bare kernels call.

    It compiles several times faster than a kernel: once for all constant arguments, and with no Python entry.
    """
    return register_jitable(_nrt=False, error_model="numpy", no_cfunc_wrapper=True)(function)


@cache
def _announce() -> None:
    note("Compiling kernels for this machine. This happens once and takes a few seconds.")


class _Announcer(event.Listener):
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("sociolect."):
            _announce()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
