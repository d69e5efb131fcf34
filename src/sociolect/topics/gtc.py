"""Graph-based topic clustering (Kosmajac 2020, section 4.5): phrases as centroids of word vectors."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError, listed
from sociolect.text.encode import encode, read_word_vectors, unit_rows
from sociolect.text.tags import DEFAULT_PIPELINE, tag
from sociolect.topics.clustering import adjacency, centred, centroids_of, k_means, nearest
from sociolect.topics.coder import Coder
from sociolect.topics.graph import word_graph
from sociolect.topics.pieces import Answers, Pieces
from sociolect.topics.repair import repaired
from sociolect.topics.settings import Settings
from sociolect.topics.words import STOP_WORDS, presence

_TAGGERS = {"en": DEFAULT_PIPELINE, "fr": "fr_core_news_sm"}
_LETTERS = {"NOUN": "N", "PROPN": "N", "ADJ": "J", "VERB": "V", "ADV": "R"}
# The thesis's five patterns, cut to three words. Its optional determiner would add nothing to a centroid.
_PHRASE = re.compile("JJN|J?NJ(?!N)|J?N|VN|RJ(?!N)|VR|J")
_ANY_WORD = re.compile("[^-]")  # for an answer with no such phrase: "walking"
_NEIGHBOURS = 15
_GAMMA = 1.0
_MOST_SOLVED_WHOLE = 500
_MARGIN = 0.01


@dataclass(frozen=True)
class _Phrase:
    answer: int
    language: str
    words: list[str]
    lemmas: list[str]


def read(answers: Answers, settings: Settings) -> Pieces:
    """The phrases that have a vector, and the word graph."""
    lemmas: list[list[str]] = [[] for _ in answers.texts]
    phrases: list[_Phrase] = []
    for language in dict.fromkeys(answers.languages):
        rows = [row for row, own in enumerate(answers.languages) if own == language]
        tagged = _tagged([answers.texts[row] for row in rows], language, settings)
        for row, (words, lemmas[row], letters) in zip(rows, tagged, strict=True):
            spans = [
                slice(*found.span()) for found in [*_PHRASE.finditer(letters)] or _ANY_WORD.finditer(letters)
            ]
            phrases += [_Phrase(row, language, words[span], lemmas[row][span]) for span in spans]
    phrases.sort(key=lambda phrase: phrase.answer)
    keys = [[f"{phrase.language} {lemma}" for lemma in phrase.lemmas] for phrase in phrases]
    known = _word_vectors(sorted(set(chain.from_iterable(keys))), settings) if keys else {}
    if not known:
        raise InputError(
            "No answer has a noun, verb or adjective with a word vector. Use the default method."
        )
    marks = presence(keys, list(known))
    kept = np.flatnonzero(marks.getnnz(axis=1))
    phrases = [phrases[row] for row in kept]
    owners = np.array([phrase.answer for phrase in phrases])
    return Pieces(
        owners,
        np.arange(len(kept)),
        answers.counts[owners],
        [phrase.words for phrase in phrases],
        [[" ".join(phrase.lemmas).replace("|", " ")] for phrase in phrases],
        unit_rows(marks[kept] @ unit_rows(np.array(list(known.values())))),
        word_graph(lemmas, answers.counts),
    )


def learner(sample: Pieces, settings: Settings) -> Callable[[int], Coder]:
    """What clusters the phrases into any number of topics. Every phrase of an answer counts as a mention."""
    centre, points = centred(sample)
    affinity = None if settings.k_means else _affinity(points)
    names = [terms[0] for terms in sample.terms]

    def fit(topics: int) -> Coder:
        space = points if affinity is None else _spectral(affinity, topics, settings.seed)
        labels = k_means(space, sample.counts, topics, settings.seed)
        centroids = centroids_of(points, labels, sample.counts)
        # A new phrase goes to the nearest centroid. A clustered one gets what it lacks to stay where it is.
        rows, near = np.arange(len(labels)), points @ centroids.T
        lack = near.max(axis=1) - near[rows, labels]
        weights = np.zeros_like(near)
        weights[rows, labels] = (lack + _MARGIN * (lack > 0)) * sample.sizes
        return Coder(centre, centroids, names, weights, mention=-1.0, floor=-1.0)

    return fit


def _tagged(
    texts: list[str], language: str, settings: Settings
) -> Iterator[tuple[list[str], list[str], str]]:
    """Each text's tokens, their lemmas, and a letter for each: its part of speech, or "-" for no content."""
    pipeline = {**_TAGGERS, **settings.taggers}.get(language)
    if pipeline is None:
        raise InputError(
            f"Some answers are in {language}, and gtc has taggers for {listed(_TAGGERS)}. "
            f"Name a spaCy pipeline with --tagger {language}=NAME, or use the default method."
        )
    texts = repaired(texts, language)
    tags = tag(texts, pipeline)
    for row, (text, parts, lemmas) in enumerate(
        zip(texts, tags.pos.lists(), tags.lemmas.lists(), strict=True)
    ):
        own = slice(tags.offsets[row], tags.offsets[row + 1])
        words = [text[start:end] for start, end in zip(tags.starts[own], tags.ends[own], strict=True)]
        letters = (
            _LETTERS.get(part, "?")
            if word[:1].isalpha() and word not in STOP_WORDS and "'" not in word
            else "-"
            for word, part in zip(words, parts, strict=True)
        )
        yield words, lemmas, "".join(letters)


def _word_vectors(keys: list[str], settings: Settings) -> dict[str, Array]:
    """A vector for each "language lemma" that has one."""
    languages, _, lemmas = zip(*(key.partition(" ") for key in keys), strict=True)
    if not settings.word_vectors:
        return dict(zip(keys, encode(lemmas, settings.encoder), strict=True))
    if missing := sorted(set(languages) - set(settings.word_vectors)):
        raise InputError(f"Some answers are in {listed(missing)}. Add --word-vectors {missing[0]}=FILE.vec.")
    files = {language: read_word_vectors(path, lemmas) for language, path in settings.word_vectors.items()}
    if len({len(vector) for file in files.values() for vector in file.values()}) > 1:
        raise InputError("The word vector files differ in their number of dimensions. Pass aligned files.")
    # The language of a one-word answer is a guess, so the other files stand in.
    other = {lemma: vector for file in files.values() for lemma, vector in file.items()}
    found = zip(keys, languages, lemmas, strict=True)
    return {key: files[language].get(lemma, other[lemma]) for key, language, lemma in found if lemma in other}


def _affinity(points: Array) -> Any:
    """The normalised Gaussian affinity of each phrase to its neighbours; all pairs would be quadratic."""
    from scipy.sparse import diags

    neighbours = nearest(
        lambda rows: points[rows] @ points.T, len(points), min(_NEIGHBOURS, 1 + len(points) // 4)
    )
    cosines = np.column_stack([np.einsum("ij,ij->i", points, points[column]) for column in neighbours.T])
    ties = adjacency(neighbours, np.exp(-_GAMMA * (2 - 2 * cosines.astype(np.float64))))
    degrees = np.asarray(ties.sum(axis=1)).ravel()
    # Without the added mean, each tiny island of phrases would take a topic (Qin and Rohe 2013).
    scale = diags((degrees + degrees.mean()) ** -0.5)
    return scale @ ties @ scale


def _spectral(affinity: Any, topics: int, seed: int) -> Array:
    """Unit rows of the leading eigenvectors."""
    from scipy.sparse.linalg import eigsh

    size = affinity.shape[0]
    if size <= max(_MOST_SOLVED_WHOLE, 2 * topics):
        return unit_rows(np.linalg.eigh(affinity.toarray())[1][:, -topics:])
    return unit_rows(
        eigsh(affinity, topics, which="LA", v0=np.random.default_rng(seed).random(size), tol=1e-6)[1]
    )
