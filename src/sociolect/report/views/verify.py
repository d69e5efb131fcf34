"""One author or two: the ratio, how far to trust it, and the evidence in the texts."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from sociolect.authors.verification.case import Answer, Verification
from sociolect.authors.verification.evidence import Marked
from sociolect.authors.verification.impostors import ROUNDS
from sociolect.report.summary import Block, Facts, Lines, Passage, Passages, Series, Summary, Table

_TITLE = "Same author?"
_STEPS = (2, 10, 100, 1000, 10_000)
_STRENGTHS = ("no", "weak", "moderate", "moderately strong", "strong", "very strong")
_MOST_QUESTIONED, _MOST_KNOWN = 10, 3
_EXCERPT = 1200


def summarize(result: Verification) -> Summary:
    answer = result.answer
    if answer is None:
        data = dict.fromkeys(["likelihood_ratio", "log10_ratio"]) | {"note": result.note}
        return Summary(_TITLE, f"No answer. {result.note}", warnings=result.warnings, data=data)
    blocks = [*_facts(answer), *_evidence(answer), *_checks(answer)]
    return Summary(_TITLE, _finding(answer), blocks, _method(result, answer), result.warnings, _data(answer))


def _times(log10_ratio: float) -> str:
    """A ratio to two digits, as one of at least 1.

    >>> _times(3.09), _times(-0.4)
    ('1,200', '2.5')
    """
    return f"{float(f'{10 ** abs(log10_ratio):.2g}'):,g}"


def _ratio(log10_ratio: float) -> str:
    times = _times(log10_ratio)
    return f"1/{times}" if log10_ratio < 0 and times != "1" else times


def _strength(answer: Answer) -> str:
    return _STRENGTHS[bisect_right(_STEPS, 10 ** abs(answer.log10_ratio))]


def _finding(answer: Answer) -> str:
    if _strength(answer) == "no":
        return f"The texts support neither one author nor two: the ratio is {_ratio(answer.log10_ratio)}."
    cases, side = ["the known author wrote both", "someone else wrote the questioned text"], "one author"
    if answer.log10_ratio < 0:
        cases, side = cases[::-1], "two authors"
    about = "at least" if answer.log10_ratio in answer.calibration.bounds else "about"
    return (
        f"{_strength(answer).capitalize()} support for {side}. This degree of likeness is {about} "
        f"{_times(answer.log10_ratio)} times as likely if {cases[0]} as if {cases[1]}."
    )


def _as_strong(answer: Answer) -> tuple[int, int]:
    """How many mock cases of the opposite kind went at least as far as this case, and of how many."""
    if answer.log10_ratio >= 0:
        return int((answer.calibration.different >= answer.log10_ratio).sum()), len(
            answer.calibration.different
        )
    return int((answer.calibration.same <= answer.log10_ratio).sum()), len(answer.calibration.same)


def _facts(answer: Answer) -> Iterator[Block]:
    errors, (misled, pairs) = answer.errors, _as_strong(answer)
    low, high = map(_ratio, answer.interval)
    spread = "at its bound" if low == high else f"(95% interval {low} to {high})"
    yield Facts(
        title="The case",
        caption="The ratio weighs the texts alone. It is not the odds that the known author wrote them.",
        items=[
            ("Likelihood ratio", f"{_ratio(answer.log10_ratio)} {spread}"),
            ("Known author's rank", f"{answer.rank} of {answer.impostors + 1}"),
            ("Rounds won", f"{answer.wins:.0%} against all impostors"),
            ("Known text", f"{answer.known_characters:,} characters"),
            ("Questioned text", f"{answer.questioned_characters:,} characters"),
        ],
    )
    kind = "Two authors" if answer.log10_ratio >= 0 else "One author"
    yield Facts(
        title="Errors at these lengths",
        caption="Measured on mock cases from the background. A Cllr of 0 is perfect, and 1 is useless.",
        items=[
            ("Cllr", f"{errors.cllr:.2f}"),
            ("Equal error rate", f"{errors.equal_error_rate:.1%}"),
            ("One author, ratio under 1", f"{errors.misleading_same:.1%}"),
            ("Two authors, ratio over 1", f"{errors.misleading_different:.1%}"),
            (f"{kind}, as strong", f"{misled:,} of {pairs:,}"),
        ],
    )


def _passage(heading: str, marked: Marked) -> Passage:
    """A short text whole, or the stretch of a long one with most evidence."""
    if len(marked.text) <= _EXCERPT or not marked.spans:
        return Passage(heading, marked.text[:_EXCERPT], marked.spans)
    starts, _, weights = np.array(marked.spans).T
    sums = np.append(0, np.abs(weights).cumsum())
    best = np.argmax(sums[np.searchsorted(starts, starts + _EXCERPT)] - sums[:-1])
    start = marked.text.rfind(" ", 0, min(int(starts[best]), len(marked.text) - _EXCERPT)) + 1
    start = start if starts[best] - start < _EXCERPT else int(starts[best])
    spans = [
        (a - start, b - start, weight) for a, b, weight in marked.spans if start <= a < b <= start + _EXCERPT
    ]
    return Passage(
        f"{heading}, from character {start + 1:,} of {len(marked.text):,}",
        marked.text[start : start + _EXCERPT],
        spans,
    )


def _evidence(answer: Answer) -> Iterator[Block]:
    sides = (
        (
            "Questioned",
            answer.questioned,
            _MOST_QUESTIONED,
            "What the known author uses more, or less, than impostors.",
        ),
        (
            "Known",
            answer.known,
            _MOST_KNOWN,
            "What they share with the questioned text and impostors use less.",
        ),
    )
    for side, texts, most, caption in sides:
        some = f" The {most} of {len(texts):,} texts with most evidence." if len(texts) > most else ""
        yield Passages(
            title=f"{side} texts",
            caption=caption + some,
            items=[_passage(f"{side} text", text) for text in texts[:most]],
            terminal=side == "Questioned" and len(texts) <= _MOST_KNOWN,
        )
    if answer.markers:
        yield Table(
            title="Shared words and marks",
            caption="Any two writers share some. If these are names and topics, try --mask-content.",
            columns=["n-gram", "in questioned", "in known", "impostors who use it"],
            rows=[[one.ngram, one.questioned, one.known, one.impostors] for one in answer.markers],
            formats={"impostors who use it": ".0%"},
        )


def _checks(answer: Answer) -> Iterator[Block]:
    calibration = answer.calibration
    yield Table(
        title="Nearest impostors",
        caption=f"The known author scores {answer.score:.2f}.",
        columns=["author", "score"],
        rows=answer.rivals,
        formats={"score": ".2f"},
        terminal=False,
    )
    cuts = np.linspace(*calibration.bounds, 120)
    kinds = {"one author": calibration.same, "two authors": calibration.different}
    series = [
        Series(name, cuts.tolist(), (1 - np.searchsorted(np.sort(ratios), cuts) / len(ratios)).tolist())
        for name, ratios in kinds.items()
    ]
    yield Lines(
        title="Ratios of the mock cases",
        caption="A Tippett plot: the further apart the curves, the better the method works at these lengths.",
        series=[*series, Series("this case", [answer.log10_ratio] * 2, [0, 1])],
        x_label="log10 likelihood ratio",
        y_label="Cases with at least this ratio",
        percent=True,
    )


def _method(result: Verification, answer: Answer) -> list[str]:
    calibration = answer.calibration
    masked = " Content words are masked." if result.mask_content else " Topic counts as well as style."
    return [
        f"The impostors method (Koppel and Winter 2014): in {ROUNDS} rounds, each on a random half of the "
        f"character and word n-grams, the known author is set against {answer.impostors} background authors. "
        f"Reposts and quoted lines are not read.{masked}",
        f"The score is calibrated on {len(calibration.same):,} mock cases with one author and "
        f"{len(calibration.different):,} with two, at this case's lengths. So many can show ratios from "
        f"{_ratio(calibration.bounds[0])} to {_ratio(calibration.bounds[1])}.",
        "The ratio holds only if the background is of the same genre, period and subject as both texts, and "
        "no one imitated or disguised a style.",
    ]


def _data(answer: Answer) -> dict[str, Any]:
    plain = ("log10_ratio", "score", "wins", "rank", "impostors", "known_characters", "questioned_characters")
    return {
        "likelihood_ratio": 10**answer.log10_ratio,
        "interval": [10**end for end in answer.interval],
        "strength": _strength(answer),
        "note": None,
        **{name: getattr(answer, name) for name in plain},
        **asdict(answer.errors),
        "same_author_pairs": len(answer.calibration.same),
        "different_author_pairs": len(answer.calibration.different),
        "rivals": [{"author": name, "score": score} for name, score in answer.rivals],
        "markers": [asdict(marker) for marker in answer.markers],
        "evidence": [asdict(text) for text in answer.questioned],
    }
