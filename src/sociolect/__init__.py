"""Learn from short texts who wrote them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sociolect.authors.profile import profile
    from sociolect.authors.verification.case import verify
    from sociolect.base.errors import InputError
    from sociolect.bots.find import find_bots
    from sociolect.cluster.client import Cluster
    from sociolect.corpus.source import read
    from sociolect.distance.matrix import distances
    from sociolect.evaluation.compare import compare
    from sociolect.evaluation.evaluate import evaluate
    from sociolect.features.weighter import TermWeighter
    from sociolect.model.profiler import Profiler, load
    from sociolect.ngrams.vectorizer import NgramVectorizer
    from sociolect.topics.find import find_topics

__version__ = "0.1.0"
__all__ = [
    "Cluster",
    "InputError",
    "NgramVectorizer",
    "Profiler",
    "TermWeighter",
    "compare",
    "distances",
    "evaluate",
    "find_bots",
    "find_topics",
    "load",
    "profile",
    "read",
    "verify",
]

# Names load on first use: Numba, Polars and scikit-learn together take seconds to import.
_HOMES = {
    "Cluster": "cluster.client",
    "InputError": "base.errors",
    "NgramVectorizer": "ngrams.vectorizer",
    "Profiler": "model.profiler",
    "TermWeighter": "features.weighter",
    "compare": "evaluation.compare",
    "distances": "distance.matrix",
    "evaluate": "evaluation.evaluate",
    "find_bots": "bots.find",
    "find_topics": "topics.find",
    "load": "model.profiler",
    "profile": "authors.profile",
    "read": "corpus.source",
    "verify": "authors.verification.case",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sociolect' has no attribute {name!r}")
    return getattr(import_module(f"sociolect.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
