"""Labels that are probably one label, typed in two ways."""

import re
import unicodedata
from difflib import SequenceMatcher

import polars as pl

from sociolect.base.errors import listed
from sociolect.base.progress import warn
from sociolect.corpus.columns import LABELS

_MOST_LABELS = 300
_SHORTEST_TYPO = 5


def twins(counts: dict[str, int]) -> list[tuple[str, str]]:
    """Pairs of a label and its likely variant: the same but for case, accents or spacing, or a rare typo.

    >>> twins({"Dutch": 90, "dutch": 5, "German": 80, "Germna": 1, "es-AR": 70, "es-ES": 3})
    [('Dutch', 'dutch'), ('German', 'Germna')]
    """
    pairs = []
    usual: dict[str, str] = {}
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        key = _skeleton(label)
        same = usual.get(key)
        if same is None and len(counts) <= _MOST_LABELS:
            common = (other for other in usual if counts[usual[other]] >= 5 * counts[label])
            same = next((usual[other] for other in common if _one_slip(key, other)), None)
        if same is None:
            usual[key] = label
        else:
            pairs.append((same, label))
    return pairs


def point_out_twins(labels: pl.Series) -> None:
    """Warn of labels that differ only by case or spelling."""
    values = (labels.explode() if labels.dtype == LABELS else labels).drop_nulls().cast(pl.String)
    if pairs := twins(dict(values.alias("label").value_counts().iter_rows())):
        shown = listed((f"{usual!r} and {other!r}" for usual, other in pairs), most=5)
        warn(f"These values of {labels.name} look alike but count as different labels: {shown}.")


def _skeleton(label: str) -> str:
    bare = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", label.casefold()))
    return re.sub(r"(?<=[^\W\d])[\s_.-]+", "", bare)


def _one_slip(a: str, b: str) -> bool:
    if min(len(a), len(b)) < _SHORTEST_TYPO or re.search(r"\d", a + b) or abs(len(a) - len(b)) > 1:
        return False
    return (
        sum(block.size for block in SequenceMatcher(None, a, b).get_matching_blocks())
        >= max(len(a), len(b)) - 1
    )
