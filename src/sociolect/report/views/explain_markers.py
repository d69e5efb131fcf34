"""The summary of a model's markers."""

from typing import TYPE_CHECKING

from sociolect.report.summary import Block, Summary, Table

if TYPE_CHECKING:
    from sociolect.model.markers import Marker, Markers

_PLAIN = ("chars", "cased-chars", "words", "tokens", "function-words", "shapes")
METHOD = (
    "A marker's strength is the lead of its weight for this label over its weight for any other, with common "
    "features favoured over rare ones. Of overlapping n-grams one is shown; ␣ is the edge of a word."
)


def marker_name(marker: Marker) -> str:
    """A marker with its kind, where that is not plain text of the author's own."""
    return marker.text + (
        " (quoted)" if marker.quoted else "" if marker.kind in _PLAIN else f" ({marker.kind})"
    )


def summarize(found: Markers) -> Summary:
    blocks: list[Block] = []
    for title, by_label, name in (
        ("Markers", found.labels, marker_name),
        ("Measures", found.measures, lambda marker: marker.text),
    ):
        rows = [[label, "  ·  ".join(map(name, some))] for label, some in by_label.items() if some]
        if rows:
            blocks.append(Table(title=title, columns=[found.target, "strongest first"], rows=rows))
    firsts = [f"“{some[0].text}” for {label}" for label, some in found.labels.items() if some][:3]
    finding = f"These mark each {found.target} most strongly" + (
        f", such as {', '.join(firsts)}." if firsts else "."
    )
    warnings = ["Part of this model is not linear. The markers show only its linear part."] * (
        not found.complete
    )
    if not blocks:
        finding, warnings = "This model has no weights to read markers from. Give a text to explain.", []
    method = [
        METHOD,
        "Markers describe the training data: names and topics show what its writers wrote about.",
    ]
    if any(marker.kind == "shapes" for some in found.labels.values() for marker in some):
        method.append(
            "x stands for any content word, Xx for a capitalised one, X for one in capitals, 9 for a number."
        )
    fields = ("text", "kind", "strength", "quoted")
    data = {
        key: {label: [{f: getattr(m, f) for f in fields} for m in some] for label, some in by_label.items()}
        for key, by_label in (("markers", found.labels), ("measures", found.measures))
    }
    return Summary(
        "Markers", finding, blocks, method if blocks else (), warnings, {"target": found.target, **data}
    )
