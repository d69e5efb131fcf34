"""One case, from its texts to a likelihood ratio."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import compress, pairwise

import numpy as np

from sociolect.authors.verification import evidence, fit, samples
from sociolect.authors.verification.calibration import Calibration, Errors
from sociolect.authors.verification.copies import Copies, originals, without_copies
from sociolect.authors.verification.evidence import Marked, Marker
from sociolect.authors.verification.impostors import Scores, score
from sociolect.authors.verification.samples import NoAnswer, Sample, own_lengths
from sociolect.base.arrays import offsets_of
from sociolect.base.columns import Column, as_list, as_names, as_texts, codes_of
from sociolect.base.errors import listed
from sociolect.base.progress import task
from sociolect.base.result import Result
from sociolect.features.posts import Posts, TextSettings

_RIVALS = 5


@dataclass(frozen=True)
class Answer:
    """A ratio, with the mock cases behind it and the evidence in the texts."""

    log10_ratio: float
    interval: tuple[float, float]
    score: float
    wins: float  # the share of rounds in which the known author beat every impostor
    rank: int  # among the impostors, by score
    rivals: tuple[tuple[str, float], ...]  # the impostors with the highest scores
    impostors: int
    known_characters: int  # as used
    questioned_characters: int
    errors: Errors
    calibration: Calibration = field(repr=False)
    markers: tuple[Marker, ...] = field(repr=False)
    known: tuple[Marked, ...] = field(repr=False)
    questioned: tuple[Marked, ...] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Verification(Result):
    """Either an ``answer``, or a ``note`` that says why there is none."""

    view = "verify"

    answer: Answer | None
    note: str | None
    mask_content: bool
    warnings: tuple[str, ...]

    @property
    def likelihood_ratio(self) -> float | None:
        """How much likelier the likeness is if the known author wrote the text than if a stranger did."""
        return None if self.answer is None else float(10**self.answer.log10_ratio)


def verify(
    known: Column | str,
    questioned: Column | str,
    background: Column,
    authors: Column,
    *,
    reposts: Column | None = None,
    exclude: Iterable[str] = (),
    mask_content: bool = False,
    seed: int = 0,
) -> Verification:
    """Weigh whether the writer of the ``known`` texts wrote the ``questioned`` ones.

    ``background`` holds texts of the same kind by other ``authors``, and ``reposts`` marks those that are not
    their own. ``exclude`` names authors to leave out of it, such as the known one; an author who has copies
    of the case's texts is left out anyway. With ``mask_content``, only function words and punctuation count.
    """
    sides = [as_texts([side] if isinstance(side, str) else side) for side in (known, questioned)]
    texts = as_texts(background)
    names = as_names(authors, "authors", len(texts))
    passed = [False] * len(texts) if reposts is None else as_list(reposts, "reposts", len(texts))
    excluded = set(as_names([exclude] if isinstance(exclude, str) else exclude, "authors to exclude")) - {
        None
    }
    warnings = []
    if found := excluded.intersection(names):
        warnings.append(f"Left out of the background by name: {listed(sorted(map(str, found)))}.")
    if nameless := names.count(None):
        warnings.append(f"Left out background texts with no author: {nameless:,}.")
    rows = [
        row for row, name in enumerate(names) if name is not None and name not in found and not passed[row]
    ]
    posts = Posts.of([texts[row] for row in rows])
    settings = TextSettings()
    if mask_content:
        settings = Posts.of(posts.texts, settings=TextSettings(mask_content=True)).settled()
    try:
        with task("Reading the background"):
            own, asked = _case(sides[0], sides[1], settings, warnings)
            others = by_author(posts, [str(names[row]) for row in rows], sides, settings, warnings)
        with task("Comparing with impostors"):
            answer = _judged(own, asked, others, settings, seed, warnings)
    except NoAnswer as reason:
        return Verification(None, str(reason), mask_content, tuple(warnings))
    return Verification(answer, None, mask_content, tuple(warnings))


def _case(
    known: list[str], questioned: list[str], settings: TextSettings, warnings: list[str]
) -> tuple[Sample, Sample]:
    known, copied = without_copies(known, questioned)
    if copied:
        warnings.append(
            f"The known and the questioned text share passages. Left out of the known: {copied:,} words."
        )
    first = originals(Posts.of(questioned + known))
    asked = Sample.whole(list(compress(questioned, first)), settings)
    own = Sample.whole(list(compress(known, first[len(questioned) :])), settings)
    for what, sample, least in (
        ("questioned", asked, samples.SHORTEST_QUESTIONED),
        ("known", own, samples.SHORTEST_KNOWN),
    ):
        if sample.size < least:
            raise NoAnswer(
                f"The {what} text has {sample.size:,} characters, apart from reposts, quotes and copies, "
                f"and needs {least}. Add text."
            )
    return own, asked


def by_author(
    posts: Posts, names: list[str], sides: list[list[str]], settings: TextSettings, warnings: list[str]
) -> dict[str, Sample]:
    """The background without duplicates, and without copies of the known and the questioned texts."""
    if not names:
        return {}
    owners, authors = codes_of(names)
    scanned = posts.scanned()
    lengths = own_lengths(Posts(posts.texts, posts.rows, settings=settings, memo=posts.memo).scanned())
    usable = (lengths > 0) & originals(posts)
    for what, side in zip(("known", "questioned"), sides, strict=False):
        copies = Copies.of(side, scanned.words, owners)
        usable &= ~copies.texts & ~copies.authors[owners]
        if holders := [authors[at] for at in np.flatnonzero(copies.authors)]:
            warnings.append(f"Left out of the background, for having the {what} text: {listed(holders)}.")
    kept = np.flatnonzero(usable)
    kept = kept[np.argsort(owners[kept], kind="stable")]
    bounds, everything = offsets_of(np.bincount(owners[kept])), Sample(tuple(posts.texts), lengths)
    return {
        author: everything.take(kept[start:end])
        for author, (start, end) in zip(authors, pairwise(bounds), strict=False)
        if end > start
    }


def _most_provable(scores: Scores, warnings: list[str]) -> float:
    """The largest log10 ratio, either way, that a case this unlike the background can have."""
    most = np.inf
    for what, strange in (("known", scores.strange_columns[-1]), ("questioned", scores.strange_rows[-1])):
        if strange > fit.FOREIGN[what]:
            raise NoAnswer(
                f"The {what} text is unlike the background, so its language or genre would pass for a "
                "personal style. Use a background of the same kind of text."
            )
        if strange > fit.UNUSUAL[what]:
            most = fit.UNUSUAL_LOG10_RATIO
            warnings.append(
                f"The {what} text is unusual for this background, which may be style or genre. "
                f"So the ratio is held to a factor of {10**most:g}."
            )
    return most


def _judged(
    known: Sample,
    questioned: Sample,
    background: dict[str, Sample],
    settings: TextSettings,
    seed: int,
    warnings: list[str],
) -> Answer:
    sizes, rng = samples.fitted_sizes(background, known.size, questioned.size), np.random.default_rng(seed)
    for what, sample, size in zip(("known", "questioned"), (known, questioned), sizes, strict=True):
        if size < sample.size:
            why = "the limit" if size == samples.LONGEST else "as much as enough background authors can match"
            warnings.append(f"Used {size:,} of the {sample.size:,} {what} characters, which is {why}.")
    known, questioned = known.cut(sizes[0], rng), questioned.cut(sizes[1], rng)
    lineup = samples.line_up(background, known, questioned, seed)
    scores = score(lineup, [known], [questioned], settings, seed)
    most = _most_provable(scores, warnings)
    calibration = Calibration.fit(scores.values[:-1, :-1], lineup.writers, seed)
    *theirs, own = scores.values[-1].tolist()
    low, high = calibration.interval(own).clip(-most, most).tolist()
    return Answer(
        log10_ratio=float(calibration.log_ratios(np.array(own)).clip(-most, most)),
        interval=(low, high),
        score=own,
        wins=float(scores.wins[-1, -1]),
        rank=1 + sum(other >= own for other in theirs),
        rivals=tuple(sorted(zip(lineup.names, theirs, strict=True), key=lambda rival: -rival[1])[:_RIVALS]),
        impostors=len(theirs),
        known_characters=known.size,
        questioned_characters=questioned.size,
        errors=Errors.of(calibration.same, calibration.different),
        calibration=calibration,
        markers=evidence.markers(scores),
        known=evidence.marked(scores, known, settings, known=True),
        questioned=evidence.marked(scores, questioned, settings, known=False),
    )
