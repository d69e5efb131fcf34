"""The summary of one explanation."""

from collections import defaultdict
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from sociolect.report.summary import Bars, Block, Cell, Estimates, Facts, Passage, Passages, Summary, Table

if TYPE_CHECKING:
    from sociolect.model.explain import Explanation

_LABELS, _POSTS, _ROWS = 8, 6, 10
_LONGEST = 3000
_FAINT = 0.1  # of a text's strongest weight; marking less would colour every word
QUOTED = "someone else's words, quoted or reposted"
OCCLUSION = (
    "Part of this model is not linear, so its evidence comes from occlusion: each distinct word (in a long "
    "text, the commonest) or measure is hidden in turn, and its weight is how far the score falls. Such "
    "weights need not add up to the score."
)
BESIDE = (
    "The second answer comes from a separate model with a calibration of its own. If a model that reads no "
    "content words is much less sure, the first answer may rest on topic."
)


def chance(probability: float) -> str:
    """A probability that never reads as certainty.

    >>> [chance(probability) for probability in (0.5, 0.9999, 0.004, 0.0)]
    ['50%', 'over 99%', 'under 1%', 'under 1%']
    """
    return "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"


def second_name(masked: bool) -> str:
    """What to call the model that is shown beside another."""
    return "content masked" if masked else "second model"


def passages(
    found: Explanation, heading: str = "", most: int = _POSTS, longest: int = _LONGEST
) -> list[Passage]:
    """The texts with their evidence. Of many posts, those that say most for the label come first."""
    spans: dict[int, list[Any]] = defaultdict(list)
    for span in found.spans:
        spans[span.post].append(span)
    order = list(range(len(found.texts)))
    if len(order) > most:
        order.sort(key=lambda post: -sum(span.weight for span in spans[post]))
    shown = []
    for post in order[:most]:
        text, own = found.texts[post], spans[post]
        start, end = _strongest_stretch(own, longest) if len(text) > longest else (0, len(text))
        parts = [heading, f"post {post + 1:,} of {len(found.texts):,}" * (len(found.texts) > 1)]
        parts.append(f"characters {start + 1:,} to {end:,} of {len(text):,}" * (end - start < len(text)))
        if quoted := [span for span in own if span.quoted]:
            parts.append(QUOTED if len(quoted) == len(own) else f"from “{quoted[0].text}”: {QUOTED}")
        own = [span for span in own if start <= span.start and span.end <= end]
        least = _FAINT * max((abs(span.weight) for span in own), default=0)
        marks = [(s.start - start, s.end - start, s.weight) for s in own if abs(s.weight) >= least]
        shown.append(Passage(" · ".join(filter(None, parts)), text[start:end], marks))
    return shown


def _strongest_stretch(spans: list[Any], longest: int) -> tuple[int, int]:
    """The run of spans within ``longest`` characters that has the most evidence."""
    best, stretch, total, first = 0.0, (0, longest), 0.0, 0
    for last, span in enumerate(spans):
        total += abs(span.weight)
        while first < last and span.end - spans[first].start > longest:
            total, first = total - abs(spans[first].weight), first + 1
        if total > best:
            best, stretch = total, (spans[first].start, min(span.end, spans[first].start + longest))
    return stretch


def _finding(found: Explanation) -> str:
    answer = (
        "+".join(map(str, found.prediction)) if isinstance(found.prediction, list) else str(found.prediction)
    )
    if found.prediction is None:
        return f"No {found.target} is given: {found.note}."
    sentences = [f"The predicted {found.target} is {answer}"]
    if answer in found.probabilities:
        sentences[0] += f", with a probability of {chance(found.probabilities[answer])}"
    if found.label != answer:
        sentences.append(f"The probability of {found.label} is {chance(found.probability)}")
    if other := found.beside:
        opening = "With content masked" if other.masked else "By the second model"
        sentences.append(
            f"{opening}, {found.label} has {'no evidence' if other.note else chance(other.probability)}"
        )
    if (held := found.held_out) and not held.outside:
        sentences.append(
            f"On held-out text of about this length ({held.amount:,} {found.amount_unit}), "
            f"the model was right {held.accuracy:.0%} of the time"
        )
    return ". ".join(sentences) + "."


def _probabilities(found: Explanation) -> list[Block]:
    likeliest = list(found.probabilities.items())[:_LABELS]
    labels = [label for place, (label, share) in enumerate(likeliest) if place < 3 or share >= 0.005]
    labels += [label for label in (found.label, found.against) if label and label not in labels]
    groups = [Estimates("probability", [found.probabilities[label] for label in labels])]
    if other := found.beside:
        values = [other.probabilities.get(label, float("nan")) for label in labels]
        groups.append(Estimates(second_name(other.masked), values))
    rows: list[list[Cell]] = [[label, *(g.values[k] for g in groups)] for k, label in enumerate(labels)]
    return [
        Table(
            title="Probabilities",
            columns=["label", *(group.name for group in groups)],
            rows=rows,
            formats={group.name: ".1%" for group in groups},
            total=len(found.probabilities),
        )
    ]


def _strongest_words(found: Explanation) -> Block:
    totals: dict[str, float] = defaultdict(float)
    for span in found.spans:
        totals[span.text.lower() + " (quoted)" * span.quoted] += span.weight
    words = sorted(sorted(totals, key=lambda word: -abs(totals[word]))[:_ROWS], key=lambda w: -totals[w])
    return Bars(
        title="Strongest words",
        categories=words,
        groups=[Estimates("weight", [totals[word] for word in words])],
        reference=0,
        x_label=f"weight for {found.label}",
    )


def _features(found: Explanation) -> list[Block]:
    blocks: list[Block] = []
    for side, sign in (("for", 1), ("against", -1)):
        if rows := [
            (n.ngram, n.view, n.example + " (quoted)" * n.quoted, n.count, n.weight)
            for n in found.ngrams
            if n.weight * sign > 0
        ]:
            columns = ["n-gram", "of", "first in", "times", "weight"]
            title = f"N-grams {side} {found.label}"
            blocks.append(Table(title=title, columns=columns, rows=rows, formats={"weight": "+.3f"}))
    if found.measures:
        blocks.append(
            Table(
                title="Measures and patterns",
                columns=["name", "of", "value", "weight"],
                rows=[[m.name, m.view, m.value, m.weight] for m in found.measures[:_ROWS]],
                formats={"weight": "+.3f", "value": ".4g"},
                total=len(found.measures),
            )
        )
    return blocks


def _sum(found: Explanation) -> Facts:
    parts = {
        "own words": sum(span.weight for span in found.spans if not span.quoted),
        "quoted or reposted words": sum(span.weight for span in found.spans if span.quoted),
        "measures and patterns": sum(measure.weight for measure in found.measures),
        "bias": found.bias,
        "not assigned by occlusion": found.unassigned,
    }
    items = [("score", found.score), *((name, value) for name, value in parts.items() if value)]
    return Facts(title="How the score adds up", items=[(name, f"{value:+.3f}") for name, value in items])


def _warnings(found: Explanation) -> list[str]:
    if not (held := found.held_out) or not held.outside or found.note:
        return []
    return [
        f"At {found.amount:,} {found.amount_unit}, this is much {held.outside} than the texts that the model "
        f"was checked on, so its probability is untested. At {held.amount:,} {found.amount_unit} the model "
        f"was right {held.accuracy:.0%} of the time."
    ]


def as_data(found: Explanation) -> dict[str, Any]:
    """The fields of ``--json`` and of the server's answer."""
    lists = {name: [vars(one) for one in getattr(found, name)] for name in ("spans", "ngrams", "measures")}
    data = vars(found) | lists | {"probability": found.probability}
    data["held_out"] = found.held_out and asdict(found.held_out)
    data["beside"] = found.beside and as_data(found.beside)
    del data["texts"]
    return data | {"finding": _finding(found), "warnings": _warnings(found)}


def summarize(found: Explanation) -> Summary:
    rival = f"that of {found.against}" if found.against else "the average of all classes"
    blocks: list[Block] = []
    if found.note is None:
        title = f"Evidence for {found.label}" + (f" rather than {found.against}" if found.against else "")
        if found.spans:
            blocks.append(Passages(title=title, items=passages(found)))
        if (other := found.beside) and other.spans and other.note is None:
            blocks.append(Passages(title=f"{title}: {second_name(other.masked)}", items=passages(other)))
        blocks += _probabilities(found)
        blocks += [_strongest_words(found)] if found.spans else []
        blocks += [*_features(found), _sum(found)]
    method = [f"The score is that of {found.label} before calibration, less {rival}."]
    if found.ngrams:
        method[0] += (
            " Each n-gram's weight is shared among the words that it covers; ␣ is the edge of a word."
        )
    method += [OCCLUSION] * (found.method == "occlusion") + [BESIDE] * bool(found.beside)
    if held := found.held_out:
        method.append(f"The accuracy is over {held.rows:,} held-out texts or excerpts ({held.split}).")
    return Summary(
        "Explanation", _finding(found), blocks, method if blocks else (), _warnings(found), as_data(found)
    )
