import base64
import io
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.image import imread
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.stats import norm

from sociolect.report.charts.svg import draw
from sociolect.report.charts.xy import density
from sociolect.report.summary import (
    Bars,
    Densities,
    Estimates,
    Graph,
    Heatmap,
    Lines,
    Scatter,
    Series,
    Strips,
    Tree,
)

pytestmark = pytest.mark.filterwarnings("error")
NAN, INF = float("nan"), float("inf")


def found(chart, tag):
    return ElementTree.fromstring(draw(chart, "c").svg).findall(f".//{{*}}{tag}")


def texts(chart):
    return [element.text for element in found(chart, "text")]


def pixels(chart):
    link = found(chart, "image")[0].get("{http://www.w3.org/1999/xlink}href")
    return imread(io.BytesIO(base64.b64decode(link.partition(",")[2])))


def charts_of(values):
    names = [f"n{index}" for index in range(len(values))]
    series = [Series("s", values, values, values, values, names)]
    return [
        Bars(title="", categories=names, groups=[Estimates("e", values, values, values)], reference=NAN),
        Lines(title="", series=series),
        Scatter(title="", series=series),
        Densities(title="", samples={"s": values, "none": []}),
        Heatmap(title="", rows=["r"], columns=names, values=[values]),
        Heatmap(title="", rows=["r"], columns=names, values=[values], diverging=True, percent=True),
    ]


@pytest.mark.parametrize("values", [[], [NAN, INF, None]])
def test_a_chart_without_values_is_not_drawn(values):
    others = [
        Bars(title="", categories=[], groups=[]),
        Scatter(title="", series=[]),
        Tree(title="", leaves=["a"], linkage=[]),
        Graph(title="", nodes=[], edges=[]),
        Strips(title="", rows=[("a", [])], legend=["x"]),
    ]
    assert [draw(chart, "c") for chart in charts_of(values) + others] == [None] * 11


@pytest.mark.parametrize("values", [[0], [-2.0, -2.0], [1e-12, NAN, 3e15, -INF]])
def test_awkward_values_are_drawn_without_a_warning(values):
    for chart in charts_of(values):
        assert "nan" not in texts(chart)


def test_a_log_axis_skips_what_it_cannot_place():
    assert "10" in texts(Lines(title="", series=[Series("", [0, 10], [1, 2])], log_x=True))


def test_drawing_neither_reads_nor_changes_matplotlibs_settings():
    chart = charts_of([1, 2, 3])[2]
    first = draw(chart, "c")
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "red", "text.usetex": True}):
        assert draw(chart, "c") == first
        assert (matplotlib.rcParams["font.size"], matplotlib.rcParams["svg.fonttype"]) == (30, "path")


def test_bars_state_their_values():
    chart = Bars(title="", categories=["$a_1$", "b"], groups=[Estimates("", [0.8312, 0.5])], percent=True)
    assert {"$a_1$", "b", "83.1%", "50.0%"} <= set(texts(chart))


def test_a_long_label_is_shortened_and_shown_whole_on_hover():
    name = "the start " + "x" * 80 + " the end"
    chart = Bars(title="", categories=[name], groups=[Estimates("", [1])])
    assert any(text.startswith("the start") and text.endswith("the end") for text in texts(chart))
    assert [title.text for title in found(chart, "title")] == [name]


def test_a_tree_lists_its_leaves_as_scipy_does():
    merges = linkage(np.random.default_rng(0).normal(size=(30, 3)), "average")
    chart = Tree(title="", leaves=[f"n{index}" for index in range(30)], linkage=merges)
    assert [text for text in texts(chart) if text[0] == "n"] == [f"n{leaf}" for leaf in leaves_list(merges)]


def test_a_large_tree_folds_and_accounts_for_every_leaf():
    merges = linkage(np.random.default_rng(0).normal(size=(500, 3)), "average")
    names = [text for text in texts(Tree(title="", leaves=["n"] * 500, linkage=merges)) if text[0] == "n"]
    assert len(names) == 120
    assert sum(1 + int(name[1:] or 0) for name in names) == 500


def test_a_heat_map_is_darkest_where_the_value_is_largest():
    image = pixels(Heatmap(title="", rows=["a", "b"], columns=["a", "b"], values=[[0, 9], [NAN, 4]]))
    assert image[0, 0, 0] > image[-1, -1, 0] > image[0, -1, 0]
    assert image[-1, 0, 3] == 0


def test_strips_give_each_of_24_codes_a_colour_of_its_own():
    chart = Strips(title="", rows=[("a", range(24))], legend=[f"code {code}" for code in range(24)])
    image = pixels(chart)
    assert len(np.unique(image[len(image) // 2], axis=0)) == 24
    assert set(chart.legend) <= set(texts(chart))


def test_thinning_a_scatter_plot_keeps_a_small_group_whole():
    many, few = np.arange(50_000.0), np.arange(40.0)
    chart = Scatter(title="", series=[Series("many", many, many), Series("few", few, few)])
    assert draw(chart, "c").notes == ["Showing 3,000 of 50,040 points."]
    assert 40 in [len(group.findall("{*}use")) for group in found(chart, "g")]


def test_each_point_of_a_crowd_is_named_on_hover():
    x = [NAN, *range(1, 100)]
    chart = Scatter(title="", series=[Series("", x, x, labels=[f"<{index}>" for index in range(100)])])
    points = sorted(found(chart, "use"), key=lambda point: float(point.get("x")))
    assert [point.findtext("{*}title") for point in points] == [f"<{index}>" for index in range(1, 100)]


def test_a_density_matches_the_distribution_and_keeps_its_mass():
    rng = np.random.default_rng(0)
    x, y = density(rng.normal(size=50_000), -5, 5)
    assert y == pytest.approx(norm.pdf(x), abs=0.015)
    assert density(rng.random(50_000), 0, 1)[1] == pytest.approx(1, abs=0.08)
