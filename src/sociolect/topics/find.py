"""Open answers into topics, and which groups mention which."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from sociolect.base.arrays import Array
from sociolect.base.columns import Column, as_names, as_texts, codes_of
from sociolect.base.errors import InputError, choose, listed
from sociolect.base.progress import note
from sociolect.text.encode import ENGLISH
from sociolect.topics.codebook import Codebook
from sociolect.topics.coder import NONE
from sociolect.topics.groups import compare_groups
from sociolect.topics.languages import reads_only_english
from sociolect.topics.methods import METHODS
from sociolect.topics.question import NO_TOPIC, Question, Study
from sociolect.topics.result import Topics
from sociolect.topics.settings import Settings
from sociolect.topics.survey import LONGEST, OTHER_LANGUAGE, Survey
from sociolect.topics.variables import MISSING, groups_of, respondents_of, weights_of
from sociolect.topics.words import cleaned, words_of

_MOST_QUESTIONS = 100
_MANY_WITHOUT_TOPIC = 0.25


def find_topics(
    texts: Column,
    *,
    topics: int | None = None,
    method: str | None = None,
    by: Mapping[str, Column] | Column | None = None,
    questions: Column | None = None,
    authors: Column | None = None,
    weights: Column | None = None,
    codebook: Codebook | str | os.PathLike[str] | None = None,
    encoder: str | os.PathLike[str] | None = None,
    vectors: Any = None,
    word_vectors: Mapping[str, str | os.PathLike[str]] | None = None,
    taggers: Mapping[str, str] | None = None,
    k_means: bool = False,
    sweep: Sequence[int] = (),
    reference: Column | None = None,
    always_label: bool = False,
    seed: int = 0,
) -> Topics:
    """Find the topics of open answers, and compare groups of respondents.

    ``method`` is ``sentences`` (the default), ``gtc``, ``lda``, ``btm`` or ``wntm``. Without ``topics`` the
    number is chosen, from ``sweep`` if that is given. ``codebook`` applies saved topics and learns none.

    ``by`` is a column of groups, or several as a dict or a frame. Each value of ``questions`` gets topics of
    its own. Rows that share one of ``authors`` are one respondent, and ``weights`` are survey weights.

    ``encoder`` is a model's name or folder; ``vectors`` are your own, a row for each text. For ``gtc``,
    ``word_vectors`` and ``taggers`` map a language code to a ``.vec`` file and a spaCy pipeline, and
    ``k_means`` replaces spectral clustering. Coherence is measured on the texts of ``reference``, or else on
    the answers. ``always_label`` gives an answer its nearest topic even if none fits.
    """
    rows = as_texts(texts)
    size = len(rows)
    book = Codebook.load(codebook) if isinstance(codebook, str | os.PathLike) else codebook
    asked = Settings(
        method or (book.method if book else "sentences"),
        topics,
        tuple(sweep),
        os.fspath(encoder or ""),
        word_vectors or {},
        taggers or {},
        k_means,
        always_label,
        seed,
    )
    _check(asked, book, vectors is not None)
    if not size:
        raise InputError("There are no answers. Pass at least one text.")
    respondents = np.arange(size) if authors is None else respondents_of(as_names(authors, "authors", size))
    weighing = np.ones(size) if weights is None else weights_of(_cells(weights, "weights", size), respondents)
    groups = {name: groups_of(name, _cells(column, name, size), respondents) for name, column in _named(by)}
    parts = _questions(questions, size, book)
    documents = None if reference is None else words_of(cleaned(as_texts(reference)))
    if documents is not None and not any(documents):
        raise InputError("The reference corpus has no words. Pass other texts, or leave it out.")

    survey = Survey.of(rows, vectors)
    settings = replace(asked, encoder=_encoder(asked, book, survey))
    if reads_only_english(settings.encoder):
        survey = survey.in_english()
    answered = {name: own for name, own in parts.items() if (survey.answer_of[own] != NONE).any()}
    if not answered:
        reasons = listed(f"{reason}: {count:,}" for reason, count in Counter(survey.notes).items())
        raise InputError(
            f"No row has an answer to code ({reasons}). Check that --text names the right column."
        )
    study = Study(survey, respondents, weighing, settings, documents)
    # The work is spread by in_threads. Sums in BLAS's own threads would depend on their number.
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded for the limit to reach it)

    with threadpool_limits(1):
        found = [
            study.question(name, own, book.schemes[name] if book else None) for name, own in answered.items()
        ]
        compared = compare_groups([question.coded for question in found], groups, respondents, weighing, seed)
    notes = np.array(survey.notes, object)
    for question in found:
        notes[question.coded.rows] = question.notes
    warnings = [*_warnings(study, found, book is not None), *compared.warnings]
    warnings += [f"Nobody answered {name}." for name in parts if name not in answered]
    facts = {
        "weighted": weights is not None,
        "from_codebook": book is not None,
        "on_reference": bool(documents),
    }
    return Topics(
        settings, survey.languages.used, found, compared, notes.tolist(), warnings=warnings, **facts
    )


def _check(settings: Settings, book: Codebook | None, own_vectors: bool) -> None:
    method = choose(METHODS, settings.method, "method")
    for number in [*settings.sweep, *([] if settings.topics is None else [settings.topics])]:
        if not isinstance(number, int | np.integer) or number < 1:
            raise InputError(f"The number of topics must be a whole number from 1, not {number!r}.")
    if book and book.method != settings.method:
        raise InputError(f"The codebook was made with the method {book.method}. Leave out --method.")
    unused = {
        "--encoder": settings.encoder and not method.uses_vectors,
        "--vectors": own_vectors and settings.method != "sentences",
        "--word-vectors": settings.word_vectors and settings.method != "gtc",
        "--tagger": settings.taggers and settings.method != "gtc",
        "--k-means": settings.k_means and settings.method != "gtc",
    }
    if flags := [flag for flag, given in unused.items() if given]:
        raise InputError(f"The method {settings.method} has no use for {listed(flags)}. Leave that out.")
    if settings.encoder and (own_vectors or settings.word_vectors):
        raise InputError("Pass --encoder or vectors of your own, not both.")


def _encoder(asked: Settings, book: Codebook | None, survey: Survey) -> str:
    if not METHODS[asked.method].uses_vectors:
        return ""
    own_vectors = survey.answers.vectors is not None or bool(asked.word_vectors)
    if book and own_vectors == bool(book.encoder):
        source = f"the encoder {book.encoder}" if book.encoder else "--vectors or --word-vectors"
        raise InputError(f"The codebook was made with {source}. Code this wave in the same way.")
    if own_vectors:
        return ""
    if book:
        if asked.encoder not in ("", book.encoder) and not os.path.isdir(asked.encoder):  # noqa: PTH112
            raise InputError(f"The codebook was made with the encoder {book.encoder}. Leave out --encoder.")
        return asked.encoder or book.encoder
    encoder = asked.encoder or survey.languages.encoder()
    if encoder not in (asked.encoder, ENGLISH):
        note(f"The answers are in {listed(survey.languages.used)}, so the encoder is {encoder}.")
    return encoder


def _cells(column: Column, name: str, size: int) -> list[str | None]:
    return [cell and (cell.strip() or None) for cell in as_names(column, name, size)]


def _named(by: Any) -> list[tuple[str, Column]]:
    if by is None:
        return []
    if isinstance(by, Mapping) or hasattr(by, "columns"):
        return [(str(name), by[name]) for name in getattr(by, "columns", by)]
    return [(str(getattr(by, "name", None) or "group"), by)]


def _questions(column: Column | None, size: int, book: Codebook | None) -> dict[str, Array]:
    """The rows of each question."""
    cells = [""] * size if column is None else [cell or MISSING for cell in _cells(column, "questions", size)]
    codes, names = codes_of(cells)
    if len(names) > _MOST_QUESTIONS:
        raise InputError(
            f"There are {len(names):,} different questions. Pass --question the column that names them."
        )
    if book and (unknown := [name for name in names if name not in book.schemes]):
        if "" in book.schemes or column is None:
            raise InputError(
                f"The codebook was made {'without' if '' in book.schemes else 'with'} --question. "
                "Do the same here."
            )
        raise InputError(
            f"The codebook has no topics for {listed(unknown)}, only for {listed(book.schemes)}. "
            "Leave the other questions out with --where."
        )
    return {name: np.flatnonzero(codes == code) for code, name in enumerate(names)}


def _warnings(study: Study, found: list[Question], from_codebook: bool) -> Iterator[str]:
    settings, languages = study.settings, study.survey.languages
    if cut := sum(len(text) > LONGEST for text in study.survey.texts):
        yield f"Answers that were read only up to {LONGEST:,} characters: {cut:,}. Split documents into rows."
    if aside := study.survey.notes.count(OTHER_LANGUAGE):
        yield (
            f"Answers that do not seem to be English were set aside: {aside:,}. {settings.encoder} "
            "reads only English; to code them, find topics with a multilingual --encoder."
        )
    elif languages.others and settings.encoder and "multilingual" not in settings.encoder.lower():
        yield f"The answers are in {listed(languages.used)}. Check that {settings.encoder} can read them."
    elif len(languages.used) > 1 and not METHODS[settings.method].uses_vectors:
        yield f"The answers are in {listed(languages.used)}. With {settings.method}, they share no topics."
    if from_codebook and (
        settings.sweep or settings.topics not in (None, *(len(q.scheme.coder) for q in found))
    ):
        yield "The codebook sets the topics, so --topics and --sweep were not used."
    for question in found:
        answers = f"answers to {question.name}" if question.name else "answers"
        if not from_codebook and len(question.topics) < (settings.topics or 0):
            count = len(question.topics)
            yield f"The {answers} are too few or too alike for {settings.topics} topics, and give {count}."
        if (share := question.uncoded.get(NO_TOPIC, 0) / question.coded.answered.sum()) > _MANY_WITHOUT_TOPIC:
            remedy = (
                "They may have moved on from the codebook" if from_codebook else "More topics may hold them"
            )
            yield f"No topic fits {share:.0%} of the {answers}. {remedy}."
