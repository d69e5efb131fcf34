"""The word graph: which lemma follows which, and how often."""

import os
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import polars as pl

from sociolect.base.arrays import Array
from sociolect.base.files import atomic

_GRAPHML = "http://graphml.graphdrawing.org/xmlns"


def word_graph(lemmas: Sequence[Sequence[str]], counts: Array) -> pl.DataFrame:
    """The edges between neighbouring words. Punctuation and numbers part neighbours.

    >>> import numpy as np
    >>> word_graph([["good", "food", ",", "sleep"]], np.array([2])).rows()
    [('good', 'food', 2)]
    """
    edges: Counter[tuple[str, str]] = Counter()
    for words, count in zip(lemmas, counts.tolist(), strict=True):
        for pair in pairwise(words):
            if all(word[:1].isalpha() and word.isprintable() for word in pair):
                edges[pair] += count
    schema = {"source": pl.String, "target": pl.String, "count": pl.Int64}
    return pl.DataFrame([(*pair, count) for pair, count in edges.items()], schema, orient="row")


def write_graphml(edges: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write edges for Gephi, Cytoscape or NetworkX, with each count as the ``weight``."""
    from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

    root = Element("graphml", xmlns=_GRAPHML)
    for name, owner, kind in (("label", "node", "string"), ("weight", "edge", "long")):
        SubElement(root, "key", {"id": name, "for": owner, "attr.name": name, "attr.type": kind})
    graph = SubElement(root, "graph", edgedefault="directed")
    ids = {word: f"n{number}" for number, word in enumerate(sorted({*edges["source"], *edges["target"]}))}
    for word, node in ids.items():
        SubElement(SubElement(graph, "node", id=node), "data", key="label").text = word
    for source, target, count in edges.iter_rows():
        edge = SubElement(graph, "edge", source=ids[source], target=ids[target])
        SubElement(edge, "data", key="weight").text = str(count)
    indent(root)
    with atomic(path) as scratch:
        ElementTree(root).write(scratch, encoding="utf-8", xml_declaration=True)
