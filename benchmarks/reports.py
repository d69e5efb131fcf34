"""The time and size of a report, on generated summaries. Each case runs in a new process.

python benchmarks/reports.py
"""

import subprocess
import sys
import time

import numpy as np

from sociolect.report.summary import (
    Bars,
    Densities,
    Estimates,
    Heatmap,
    Lines,
    Passage,
    Passages,
    Scatter,
    Series,
    Summary,
    Table,
)


def blocks(rows: int, labels: int) -> list:
    rng = np.random.default_rng(0)
    names = [f"author {index}" for index in range(labels)]
    x, y = rng.normal(size=(2, rows))
    confusion = rng.poisson(20 / labels, (labels, labels)) + 50 * np.eye(labels)
    passage = Passage("author 1", "some words " * 20, [(at, at + 4, at - 90.0) for at in range(0, 220, 11)])
    return [
        Bars(title="Bars", categories=names, groups=[Estimates("F1", rng.random(labels))]),
        Heatmap(title="Confusion", rows=names, columns=names, values=confusion),
        Lines(title="Curve", series=[Series("all", np.sort(x), np.sort(y))]),
        Scatter(title="Map", series=[Series("all", x, y)]),
        Densities(title="Densities", samples={"x": x, "y": y}),
        Table(title="Rows", columns=["x", "y"], rows=np.column_stack([x, y])),
        Passages(title="Texts", items=[passage] * rows),
    ]


def measure(rows: int, labels: int) -> None:
    summary = Summary("Benchmark", "A finding.", blocks(rows, labels))
    start = time.perf_counter()
    from sociolect.report.html import to_html

    size = len(to_html(summary).encode())
    print(f"| {rows:,} | {labels} | {time.perf_counter() - start:.2f} s | {size / 1e6:.2f} MB |")


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(*map(int, sys.argv[1:]))
    else:
        print("| Rows | Labels | Time, with imports | Size |\n|---:|---:|---:|---:|", flush=True)
        for case in ("100 6", "10000 49", "1000000 500"):
            subprocess.run([sys.executable, __file__, *case.split()], check=True)
