"""Which language a text is in, by the model that py3langid ships.

py3langid walks its automaton in Python, one text at a time. The kernels here score the same tables.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl

from sociolect.base.arrays import Array, offsets_of, stretches
from sociolect.base.errors import InputError, listed
from sociolect.base.kernel import kernel
from sociolect.base.threads import in_threads
from sociolect.text.bulk import composed

_NOT_LANGUAGE = r"https? ?: ?//\S*|www\.\S+|\S*@[\w.]+|#\w+|\b[ur]/\w+|& ?\w+ ?;|^RT\b|[\p{So}\p{N}\p{Cc}]+"
_FEWEST_LETTERS = 2
_LONGEST = 10_000
_JOB_BYTES = 1 << 18
_LANES = 16
_UNIT = 1024  # the model has half floats; as whole numbers they stay as small
# Log odds added to the model's own, which treat every language as about equally likely. Without them a
# short informal English post often goes to a small language that borrows from English.
_ENGLISH_ODDS, _SMALL_ODDS = 6.0, -12.0


@dataclass(frozen=True)
class _Model:
    codes: list[str | None]
    moves: Array  # (rows * 256) the next state for a row and a byte
    rows: Array  # (states) where each state's row of moves starts
    features: Array  # (states) the feature that ends in each state, or -1
    weights: Array  # (features, languages), times _UNIT
    priors: Array  # (languages), times _UNIT


def identify_languages(texts: Sequence[str | None] | pl.Series) -> list[str | None]:
    """An ISO 639 code for each text, or None where there is nothing to go by.

    Links, mentions, hashtags, numbers and emoji are not read.

    >>> identify_languages(["WAT EEN MOOIE DAG IS HET VANDAAG", "https://example.org", None])
    ['nl', None, None]
    """
    model = _model()
    words = readable_words(pl.Series(texts, dtype=pl.String))
    data = np.frombuffer(words.str.join("").item().encode() if len(words) else b"", np.uint8)
    offsets = offsets_of(words.str.len_bytes().to_numpy())
    best = np.empty(len(words), np.int32)

    def score(job: tuple[int, int]) -> None:
        bounds = offsets[job[0] : job[1] + 1] - offsets[job[0]]
        content = data[offsets[job[0]] : offsets[job[1]]]
        lanes = bounds[np.searchsorted(bounds, np.linspace(0, bounds[-1], _LANES + 1))]
        found = np.zeros(len(content) + 1, np.int32)
        found[bounds] = 1
        _walk(content, lanes, model.moves, model.rows, model.features, found)
        _best_languages(found, bounds, model.weights, model.priors, best[job[0] : job[1]])

    in_threads(score, stretches(offsets, _JOB_BYTES))
    best[(~words.str.contains(rf"(?:\pL\PL*){{{_FEWEST_LETTERS}}}")).to_numpy()] = -1
    return [model.codes[index] for index in best.tolist()]


def readable_words(texts: pl.Series) -> pl.Series:
    """The part of each text that shows its language, composed and in lower case."""
    words = texts.fill_null("").str.slice(0, _LONGEST).str.replace_all(_NOT_LANGUAGE, " ")
    return composed(words.str.to_lowercase()).str.strip_chars()


def check_language(code: str) -> None:
    """Refuse a code that no text could be given."""
    known = sorted({code for code in _model().codes if code})
    if code not in known:
        raise InputError(f"There is no language code {code!r}. Choose from: {listed(known, most=200)}.")


@cache
def _model() -> _Model:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    shipped = LanguageIdentifier.from_model_file(MODEL_FILE)
    codes = list(shipped.nb_classes)
    # Languages with no two-letter code are the small ones.
    odds = [_ENGLISH_ODDS if code == "en" else _SMALL_ODDS if len(code) > 2 else 0 for code in codes]
    return _Model(
        [None if code == "zxx" else code for code in codes] + [None],
        np.asarray(shipped.tk_nextmove, np.uint32),
        np.asarray(shipped.tk_row, np.int64) << 8,
        np.asarray(shipped.tk_output, np.int32),
        (shipped.nb_ptc.astype(np.float32) * _UNIT).astype(np.int16),
        np.asarray((shipped.nb_pc + np.array(odds)) * _UNIT, np.float32),
    )


@kernel
def _walk(data: Array, lanes: Array, moves: Array, rows: Array, features: Array, ends: Array) -> None:
    """``ends`` comes with 1 where a text starts, and gets the feature that ends at each byte.

    Each step waits on memory, so several stretches of whole texts are walked in lockstep.
    """
    states = np.zeros(_LANES, np.uint32)
    longest = 0
    for lane in range(_LANES):
        longest = max(longest, lanes[lane + 1] - lanes[lane])
    for step in range(longest):
        for lane in range(_LANES):
            at = lanes[lane] + step
            if at < lanes[lane + 1]:
                states[lane] = moves[rows[0 if ends[at] else states[lane]] + data[at]]
                ends[at] = features[states[lane]]


@kernel
def _best_languages(ends: Array, offsets: Array, weights: Array, priors: Array, best: Array) -> None:
    """Naive Bayes on log(1 + count) of byte n-grams. ``best`` gets -1 for a text with no feature."""
    counts = np.zeros(len(weights), np.int32)
    seen = np.empty(len(weights) + 1, np.int32)
    scores = np.empty(len(priors), np.float32)
    for text in range(len(best)):
        found = 0
        for feature in ends[offsets[text] : offsets[text + 1]]:
            if feature >= 0:
                seen[found] = feature
                found += counts[feature] == 0
                counts[feature] += 1
        for language in range(len(priors)):
            scores[language] = priors[language]
        for feature in seen[:found]:
            count, row = counts[feature], weights[feature]
            amount = np.float32(np.log(2.0) if count == 1 else np.log(1.0 + count))
            counts[feature] = 0
            for language in range(len(row)):
                scores[language] += amount * np.float32(row[language])
        best[text] = scores.argmax() if found else -1
