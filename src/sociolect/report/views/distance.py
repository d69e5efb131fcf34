"""Distances between groups: neighbours, a heat map, a tree and a graph."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from sociolect.distance.result import Distances, Driver, Neighbour
from sociolect.distance.settings import METHODS, UNITS
from sociolect.report.summary import Block, Cell, Graph, Heatmap, Summary, Table, Tree

_MOST_ROWS = 60
_MOST_ROWS_IN_A_PAGE = 1000
_MOST_IN_HEATMAP = 300
_MOST_IN_GRAPH = 120
_MOST_IN_JSON_MATRIX = 1000
_HOW = {
    "cng": "An n-gram adds the square of its relative difference in frequency. 0 means equal profiles, and "
    "1 that they share no n-gram.",
    "rank": "An n-gram adds the difference of its two ranks. 0 means the same order, and 1 no shared n-gram.",
    "perplexity": "Each group's Witten-Bell language model reads the other's texts. The two directions are "
    "averaged, with more weight on the model that had more text.",
    "delta": "Frequencies are standardised over the groups, and their absolute differences averaged.",
    "cosine-delta": "Frequencies are standardised over the groups; the distance is 1 less their cosine.",
}

Neighbours = Mapping[str, list[Neighbour]]
Drivers = Mapping[tuple[str, str], list[Driver]]


def summarize(result: Distances) -> Summary:
    neighbours = {name: result.nearest(name) for name in result.names}
    drivers = {pair: result.drivers(*pair) for pair in result.pairs}
    blocks = [
        *_neighbour_tables(result, neighbours),
        *_charts(result, neighbours),
        *_driver_tables(result, drivers),
        *_checks(result),
    ]
    return Summary(
        title=f"Distances between {len(result.names):,} groups",
        finding=_finding(result, neighbours),
        blocks=blocks,
        method=_method(result),
        warnings=result.warnings,
        data=_data(result, neighbours, drivers),
    )


def _finding(result: Distances, neighbours: Neighbours) -> str:
    title = METHODS[result.setting.method].title
    gaps = {name: near[0].distance for name, near in neighbours.items() if near}
    if not gaps:
        return "No two groups share a frequent n-gram."
    first = min(gaps, key=gaps.__getitem__)
    pair = f"{first} and {neighbours[first][0].name}"
    if len(result.names) == 2:
        return f"The {title} between {pair} is {gaps[first]:.3f}."
    last = max(result.names, key=lambda name: gaps.get(name, np.inf))
    finding = f"By {title}, {pair} are closest ({gaps[first]:.3f}), and {last} is farthest from any other."
    if result.gold:
        agreed = sum(pair.agrees for pair in result.gold)
        finding += f" Of {len(result.gold):,} gold pairs, {agreed:,} hold ({result.agreement:.1%})."
    return finding


def _neighbour_tables(result: Distances, neighbours: Neighbours) -> Iterator[Table]:
    rows: list[list[Cell]] = []
    for at, (name, near) in enumerate(neighbours.items()):
        support = None if result.nearest_support is None or not near else float(result.nearest_support[at])
        nearest: list[Cell] = [near[0].name, near[0].distance] if near else [None, None]
        following = ", ".join(f"{other.name} {other.distance:.3f}" for other in near[1:])
        rows.append([name, *nearest, support, following, int(result.texts[at]), int(result.characters[at])])
    if len(rows) > _MOST_ROWS:
        rows.sort(key=lambda row: row[2] if isinstance(row[2], float) else np.inf)
    columns = ["group", "nearest", "distance", "support", "then", "texts", "characters"]
    shown = [at for at in range(len(columns)) if any(row[at] not in (None, "") for row in rows)]

    def table(title: str, some: list[list[Cell]], **options: Any) -> Table:
        return Table(
            title=title,
            columns=[columns[at] for at in shown],
            rows=[[row[at] for at in shown] for row in some],
            formats={"distance": ".3f", "support": ".0%"},
            **options,
        )

    caption = "Support is the share of resamples with the same nearest neighbour." if result.resamples else ""
    yield table("Nearest neighbours", rows[:_MOST_ROWS], caption=caption, total=len(rows))
    if rest := rows[_MOST_ROWS:]:
        yield table("The other groups", rest[:_MOST_ROWS_IN_A_PAGE], terminal=False, total=len(rest))


def _charts(result: Distances, neighbours: Neighbours) -> Iterator[Block]:
    from scipy.cluster.hierarchy import leaves_list

    names, title = result.names, METHODS[result.setting.method].title
    if len(names) < 3:
        return
    order = leaves_list(result.linkage)
    step = -(-len(order) // _MOST_IN_HEATMAP)
    order = order[::step]
    labels = [names[at] for at in order]
    yield Heatmap(
        title="All distances",
        caption="In the order of the tree." + (f" One group in {step} is shown." if step > 1 else ""),
        rows=labels,
        columns=labels,
        values=result.matrix[np.ix_(order, order)].tolist(),
        value_label=title,
    )
    yield Tree(
        title="Tree",
        caption="It shows likeness in writing, which need not be descent.",
        leaves=names,
        linkage=result.linkage.tolist(),
        support=() if result.support is None else result.support.tolist(),
        x_label=title,
    )
    closest = sorted(names, key=lambda name: neighbours[name][0].distance if neighbours[name] else np.inf)
    number = {name: at for at, name in enumerate(closest[:_MOST_IN_GRAPH])}
    edges = {
        (min(at, number[other.name]), max(at, number[other.name]), other.distance)
        for name, at in number.items()
        for other in neighbours[name][:2]
        if other.name in number
    }
    some = (
        f" Only the {len(number)} with the closest neighbours are shown." if len(number) < len(names) else ""
    )
    caption = "Each group is linked to its two nearest." + some
    yield Graph(title="Neighbour graph", caption=caption, nodes=list(number), edges=sorted(edges))


def _driver_tables(result: Distances, drivers: Drivers) -> Iterator[Table]:
    spaces = result.setting.unit == "chars"
    for at, ((a, b), found) in enumerate(drivers.items()):
        rates = [f"in {a}", f"in {b}"]
        if found:
            yield Table(
                title=f"What sets {a} and {b} apart",
                caption="Uses per million n-grams." + (" ␣ is a space." if spaces else ""),
                columns=["n-gram", "typical of", *rates],
                rows=[
                    [
                        one.ngram.replace(" ", "␣") if spaces else one.ngram,
                        one.favours,
                        one.rate_a,
                        one.rate_b,
                    ]
                    for one in found
                ],
                formats=dict.fromkeys(rates, ",.0f"),
                terminal=at == 0,
            )


def _checks(result: Distances) -> Iterator[Block]:
    if missed := [pair for pair in result.gold if not pair.agrees]:
        yield Table(
            title="Gold pairs that do not hold",
            columns=["group", "neighbour", "expected within", "found at"],
            rows=[[pair.a, pair.b, pair.within, pair.rank] for pair in missed[:_MOST_ROWS]],
            total=len(missed),
        )
    if stability := result.stability:
        settings = [str(setting) for setting in stability.settings]
        columns = ["setting", "Spearman", "same nearest", "gold pairs"][: 4 if result.gold else 3]
        rows = zip(
            settings, stability.spearman[0].tolist(), stability.same_nearest, stability.agreement, strict=True
        )
        yield Table(
            title="Stability",
            caption="How alike each setting and the first rank a group's neighbours, on average.",
            columns=columns,
            rows=[row[: len(columns)] for row in rows],
            formats={"Spearman": ".3f", "same nearest": ".0%", "gold pairs": ".1%"},
        )
        values = stability.spearman.tolist()
        yield Heatmap(
            title="Agreement of settings",
            rows=settings,
            columns=settings,
            values=values,
            value_label="Spearman",
        )


def _method(result: Distances) -> list[str]:
    setting = result.setting
    lines = [
        f"Measured by {METHODS[setting.method].title} over lower-case {UNITS[setting.unit]} n-grams of "
        f"length {setting.lengths}. {_HOW[setting.method]}"
    ]
    if setting.min_count:
        lines.append(
            f"A profile holds up to {setting.top:,} n-grams that its group used at least {setting.min_count} "
            "times, and rarer ones if it would be very short. A pair is cut to its shorter profile."
        )
    elif setting.top:
        lines.append(f"The {setting.top:,} n-grams that are most frequent in the average group are compared.")
    lines.append("The tree joins groups by average linkage.")
    if result.resamples:
        lines[-1] += (
            f" Support comes from {result.resamples} resamples of each group's text, drawn in stretches, "
            "or by author where a group has several."
        )
    return lines


def _data(result: Distances, neighbours: Neighbours, drivers: Drivers) -> dict[str, Any]:
    support = result.nearest_support
    return {
        "setting": asdict(result.setting),
        "names": result.names,
        "matrix": result.matrix.tolist() if len(result.names) <= _MOST_IN_JSON_MATRIX else None,
        "groups": [
            {
                "name": name,
                "texts": int(result.texts[at]),
                "characters": int(result.characters[at]),
                "neighbours": [asdict(other) for other in near],
                "support": None if support is None or not near else float(support[at]),
            }
            for at, (name, near) in enumerate(neighbours.items())
        ],
        "newick": result.newick,
        "resamples": result.resamples,
        "drivers": [
            {"a": a, "b": b, "ngrams": list(map(asdict, found))} for (a, b), found in drivers.items()
        ],
        "agreement": result.agreement,
        "gold": [asdict(pair) | {"agrees": pair.agrees} for pair in result.gold],
        "stability": result.stability
        and {
            "settings": [str(setting) for setting in result.stability.settings],
            "spearman": result.stability.spearman.tolist(),
            "same_nearest": result.stability.same_nearest,
            "agreement": result.stability.agreement,
        },
    }
