"""Global term weights (Kosmajac 2020, Table 2.3 and section 2.6): one small function per formula.

The formulas set one class against the rest. A term gets its largest value over the classes, or their
sum for ``euclid`` and ``cng``. A count that a formula cannot take at zero is raised to one half.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError, choose
from sociolect.base.kernel import bare_kernel
from sociolect.base.threads import in_threads

_BLOCK_CELLS = 1 << 15
_RARE = 32  # documents


@dataclass(frozen=True)
class Cells:
    """Documents with a term (``df``) and in a class (``pos``), of ``n``; ``a`` are both. Arrays broadcast."""

    a: Array
    df: Array
    pos: Array
    n: float

    @property
    def neg(self) -> Array:
        return self.n - self.pos

    @property
    def b(self) -> Any:
        """In the class, without the term."""
        return self.pos - self.a

    @property
    def c(self) -> Any:
        """Outside the class, with the term."""
        return self.df - self.a

    @property
    def d(self) -> Any:
        """Outside the class, without the term."""
        return self.neg - self.c

    @property
    def p(self) -> Any:
        """The chance of the class given the term, were both sides equally large."""
        return self.a / self.pos / (self.a / self.pos + self.c / self.neg)


def _some(count: Any) -> Any:
    return np.maximum(count, 0.5)


def _xlog(x: Any) -> Any:
    return x * np.log2(np.maximum(x, 1e-300))


def _entropy(p: Any) -> Any:
    return -_xlog(p) - _xlog(1 - p)


def _none(t: Cells) -> Any:
    return np.ones_like(t.df)


def _idf(t: Cells) -> Any:
    return np.log2(t.n / t.df)


def _idf_smooth(t: Cells) -> Any:
    return np.log((1 + t.n) / (1 + t.df)) + 1


def _idf_p(t: Cells) -> Any:
    return np.log2(_some(t.n - t.df) / t.df)


def _bm25(t: Cells) -> Any:
    return np.log2((t.n - t.df + 0.5) / (t.df + 0.5))


def _ig(t: Cells) -> Any:
    joint = _xlog(t.a) + _xlog(t.b) + _xlog(t.c) + _xlog(t.d)
    return (joint - _xlog(t.df) - _xlog(t.n - t.df) - _xlog(t.pos) - _xlog(t.neg) + _xlog(t.n)) / t.n


def _gr(t: Cells) -> Any:
    return _ig(t) / _entropy(t.pos / t.n)


def _mi(t: Cells) -> Any:
    return np.log2(np.maximum(t.a / t.pos, t.c / t.neg) * t.n / t.df)


def _mi_prime(t: Cells) -> Any:
    return np.log2(2 * np.maximum(t.p, 1 - t.p))


def _chi2(t: Cells) -> Any:
    return t.n * (t.a * t.d - t.b * t.c) ** 2 / (t.pos * t.neg * t.df * _some(t.n - t.df))


def _delta(t: Cells) -> Any:
    return np.log2(t.neg * _some(t.a) / (t.pos * _some(t.c)))


def _delta_sm(t: Cells) -> Any:
    return np.log2(t.neg * (t.a + 0.5) / (t.pos * (t.c + 0.5)))


def _delta_sm2(t: Cells) -> Any:
    return np.log2(_some(t.d) * (t.a + 0.5) / (_some(t.b) * (t.c + 0.5)))


def _delta_bm25(t: Cells) -> Any:
    return np.log2((t.d + 0.5) * (t.a + 0.5) / ((t.b + 0.5) * (t.c + 0.5)))


def _rf(t: Cells) -> Any:
    return np.log2(2 + t.a / np.maximum(1, t.c))


def _ne(t: Cells) -> Any:
    return 1 - _entropy(t.p)


def _re(t: Cells, b0: float = 0.5) -> Any:
    return b0 + (1 - b0) * _ne(t)


def _euclid(t: Cells) -> Any:
    return (t.a / t.pos - t.c / t.neg) ** 2


def _cng(t: Cells) -> Any:
    return cng_terms(t.a / t.pos, t.c / t.neg)


def cng_terms(f: Any, g: Any) -> Any:
    """What an n-gram with the frequencies ``f`` and ``g`` adds to the CNG distance (Keselj et al. 2003)."""
    return (2 * (f - g) / (f + g)) ** 2


GLOBAL_WEIGHTS: dict[str, Callable[..., Any]] = {
    "none": _none,
    "idf": _idf,
    "idf_smooth": _idf_smooth,
    "idf_p": _idf_p,
    "bm25": _bm25,
    "ig": _ig,
    "gr": _gr,
    "mi": _mi,
    "mi_prime": _mi_prime,
    "chi2": _chi2,
    "delta": _delta,
    "delta_sm": _delta_sm,
    "delta_sm2": _delta_sm2,
    "delta_bm25": _delta_bm25,
    "rf": _rf,
    "ne": _ne,
    "re": _re,
    "euclid": _euclid,
    "cng": _cng,
}
UNSUPERVISED = frozenset({"none", "idf", "idf_smooth", "idf_p", "bm25"})
TABLE_2_21 = (
    *("none", "idf", "bm25", "ig", "gr", "mi", "mi_prime", "chi2", "delta_sm", "delta_sm2", "delta_bm25"),
    *("rf", "ne", "re:0.2", "re:0.5", "re:0.7", "euclid", "cng"),
)
_SUMMED = frozenset({"euclid", "cng"})
_DEFINED_WHEN_UNSEEN = frozenset({"none", "idf_smooth"})


def formula(name: str) -> Callable[[Cells], Any]:
    """The function that ``name`` stands for, or an error. ``re`` may carry its floor, as in ``re:0.2``."""
    if not name.startswith("re:"):
        return choose(GLOBAL_WEIGHTS, name, "global weight")
    floor = name.removeprefix("re:")
    if not floor.replace(".", "", 1).isdecimal() or float(floor) > 1:
        raise InputError(f"The global weight {name!r} needs a number from 0 to 1, as in 're:0.5'.")
    return partial(_re, b0=float(floor))


def global_weights(name: str, class_df: Array, class_sizes: Array) -> Array:
    """One weight per feature, from (features, classes) document frequencies and the documents per class.

    Weights are finite magnitudes: a sign changes nothing in a linear model, and naive Bayes cannot take one.

    >>> global_weights("mi", np.array([[2, 0], [1, 1]]), np.array([2, 2])).tolist()
    [1.0, 0.0]
    """
    weigh, present = formula(name), np.flatnonzero(class_sizes)
    if name not in UNSUPERVISED and len(present) < 2:
        raise InputError(f"The global weight {name!r} compares classes, but there is one class. Use 'idf'.")
    sizes = np.asarray(class_sizes, np.float64)[present, None]
    summed, weights = name in _SUMMED, np.empty(len(class_df), np.float32)
    by_class = class_df.T if len(present) == class_df.shape[1] else class_df.T[present]
    by_class = np.ascontiguousarray(by_class, np.float32)
    df = by_class.sum(axis=0, dtype=np.float64)

    def values(a: Array, df: Array) -> Array:
        with np.errstate(divide="ignore", invalid="ignore"):  # only for counts that no term has
            return np.broadcast_to(weigh(Cells(a, df, sizes, sizes.sum())), (len(sizes), len(df)))

    def work(terms: Array) -> None:
        each = values(by_class[:, terms].astype(float), df[terms])
        weights[terms] = each.sum(axis=0) if summed else each.max(axis=0)

    # Most terms are rare, and those have few different counts: so each formula is worked out once for them.
    table = values(np.arange(_RARE**2)[None] % float(_RARE), np.arange(_RARE**2) // float(_RARE))
    weights[:] = 0 if summed else -np.inf
    _look_up(table.astype(np.float32), by_class, (df * (df < _RARE)).astype(np.uint32), summed, weights)
    common, step = np.flatnonzero(df >= _RARE), max(_BLOCK_CELLS // max(len(present), 1), 1)
    in_threads(work, (common[start : start + step] for start in range(0, len(common), step)))
    return np.where((df > 0) | (name in _DEFINED_WHEN_UNSEEN), np.abs(weights), np.float32(0))


@bare_kernel
def _look_up(table: Array, by_class: Array, df: Array, summed: bool, out: Array) -> None:
    """Combine ``table[class, df * _RARE + a]`` over the classes."""
    for label in range(len(table)):
        values, counts = table[label], by_class[label]
        for term in range(len(out)):
            value = values[np.uint32(df[term] * _RARE + np.uint32(min(counts[term], np.float32(df[term]))))]
            out[term] = out[term] + value if summed else max(out[term], value)
