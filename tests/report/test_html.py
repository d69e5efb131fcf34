from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from browser import open_page  # noqa: F401
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform

from sociolect.report import summary as blocks
from sociolect.report.html import to_html, to_inline_html
from sociolect.report.summary import Passage, Passages, Series, Summary, Table

# ruff: noqa: F811
MARKUP = [
    "<script>alert(1)</script>",
    "</style></svg><img src=x>",
    "\"' onload=x &amp; {{7}} $x^$",
    "_中文 عربي हिन्दी",
]


def every_block(text):
    named = {"title": text, "caption": text}
    axes = named | {"x_label": text, "y_label": text}
    series = [Series(text, [1, 2], [1, 3], [0, 2], [2, 4], [text, text])] * 2
    two = [text, text]
    return Summary(
        text,
        text,
        [
            blocks.Facts(**named, items=[(text, text)]),
            blocks.Later(make=lambda: [blocks.Facts(**named, items=[(text, f"1 {text}")])]),
            Table(**named, columns=two, rows=[[text, 1.5]]),
            Passages(**named, items=[Passage(text, text, [(1, 4, 1.0), (5, 9, -1.0)])]),
            blocks.Bars(**axes, categories=two, groups=[blocks.Estimates(text, [1, 2])] * 2),
            blocks.Lines(**axes, series=series),
            blocks.Scatter(**axes, series=series),
            blocks.Densities(**axes, samples={text: [1, 2, 4], "other": [2, 3]}),
            blocks.Heatmap(**axes, rows=two, columns=two, values=[[1, 2], [3, 4]], value_label=text),
            blocks.Tree(**axes, leaves=two, linkage=[[0, 1, 0.5, 2]], support=[1.0]),
            blocks.Graph(**axes, nodes=two, edges=[(0, 1, 0.5)]),
            blocks.Strips(**axes, rows=[(text, [0, 1])], legend=two),
        ],
        [text],
        [text],
    )


@pytest.fixture
def saved(tmp_path):
    def save(page):
        path = tmp_path / "report.html"
        path.write_text(page, encoding="utf-8")
        return path

    return save


def test_the_sample_has_every_kind_of_block():
    kinds = {*blocks.Block.__subclasses__(), *blocks.Chart.__subclasses__()} - {blocks.Chart}
    assert set(map(type, every_block("").blocks)) == kinds


@pytest.mark.parametrize("text", MARKUP)
def test_users_text_stays_text(open_page, saved, text):
    with open_page(saved(to_html(every_block(text)))) as page:
        assert page.locator("script, img, [onload], body style").count() == 0
        assert page.title() == text
        for place in (".finding", ".block h2", ".caption", "dt", "th", ".text", "h3", "li", "footer p"):
            assert set(page.locator(place).all_text_contents()) == {text}, place
        plots = page.locator(".plot svg").all()
        assert len(plots) == 8
        assert all(text in plot.locator("text").all_text_contents() for plot in plots)


def test_control_characters_and_blank_strings_break_nothing():
    assert (
        "a\\x00\\x1b\\u202e\\ud800\\uffff"
        in to_html(every_block("a\x00\x1b\u202e\ud800\uffff\r\nb")).encode().decode()
    )
    assert to_html(every_block("")).count("<svg") == 8


def test_the_page_forbids_scripts_even_if_one_got_in(open_page, saved):
    page = to_html(Summary("Title", "Found.")).replace(
        "<main>", "<script>document.title = 'ran'</script><main>"
    )
    with pytest.raises(AssertionError, match="Content Security Policy"), open_page(saved(page)) as opened:
        assert opened.title() == "Title"


def test_a_dark_page_saves_a_light_chart(open_page, saved):
    with open_page(saved(to_html(every_block("Scots 中文"))), dark=True) as page:
        label = page.locator(".plot text", has_text="Scots").first
        assert label.evaluate("text => getComputedStyle(text).fill") == "rgb(230, 234, 240)"
        with page.expect_download() as download:
            page.get_by_text("Save as SVG").first.click()
        assert download.value.suggested_filename.endswith(".svg")
        labels = ElementTree.parse(download.value.path()).findall(".//{*}text")
    assert ("Scots 中文", "#1c2430") in [(label.text, label.get("fill")) for label in labels]


def test_a_phone_never_scrolls_the_page_sideways(open_page, saved):
    with open_page(saved(to_html(every_block("long" * 40))), phone=True) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_right_to_left_text_runs_from_the_right_with_its_evidence(open_page, saved):
    passage = Passage("", "@ali مرحبا يا \u2066صديقي\u2069", [(5, 10, 1.0), (11, 13, -0.4)])
    with open_page(saved(to_html(Summary("", "", [Passages(title="", items=[passage])])))) as page:
        first, second = page.locator(".text mark.for"), page.locator(".text mark.against")
        assert (first.text_content(), second.text_content()) == ("مرحبا", "يا")
        assert first.bounding_box()["x"] > second.bounding_box()["x"] > 550
        assert page.locator(".text").text_content() == passage.text


def test_labels_of_49_languages_neither_collide_nor_leave_their_chart(open_page, saved):
    names = [
        f"{name} {index}"
        for index, name in enumerate(
            ["Scots", "Swiss German", "العربية", "हिन्दी", "中文", "MALAY", "Urdu"] * 7
        )
    ]
    distances = pdist(np.random.default_rng(0).normal(size=(49, 4)))
    square = squareform(distances)
    edges = [(one, other, square[one, other]) for one in range(49) for other in square[one].argsort()[1:4]]
    charts = [
        blocks.Heatmap(title="", rows=names, columns=names, values=square),
        blocks.Tree(title="", leaves=names, linkage=linkage(distances, "average")),
        blocks.Graph(title="", nodes=names, edges=edges),
    ]
    with open_page(saved(to_html(Summary("", "", charts)))) as page:
        for plot in page.locator(".plot svg").all():
            frame, *boxes = plot.evaluate(
                "svg => [svg, ...svg.querySelectorAll('text')].map(e => e.getBoundingClientRect().toJSON())"
            )
            assert len(boxes) >= 49
            assert all(frame["left"] <= box["left"] and box["right"] <= frame["right"] for box in boxes)
            assert all(box["bottom"] <= frame["bottom"] + 1 for box in boxes)
            for a, b in combinations(boxes, 2):
                across = min(a["right"], b["right"]) - max(a["left"], b["left"])
                down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
                assert min(across, down) < 4  # a box is a little taller than its letters


def test_a_notebook_and_its_report_keep_their_own_styles(open_page, saved):
    host = "<meta charset=utf-8><style>p { color: red !important }</style><p class=finding>Cell</p>"
    with open_page(saved(host + to_inline_html(every_block(MARKUP[2])))) as page:
        style = "p => [getComputedStyle(p).color, getComputedStyle(p).fontSize]"
        inner = page.frame_locator("iframe").locator(".finding")
        assert inner.text_content() == MARKUP[2]
        assert inner.evaluate(style) == ["rgb(28, 36, 48)", "26px"]
        assert page.locator(".finding").evaluate(style) == ["rgb(255, 0, 0)", "16px"]


def test_huge_blocks_are_cut_and_say_so():
    million = np.arange(1_000_000)
    names = [f"author {index}" for index in range(700)]
    page = to_html(
        Summary(
            "",
            "",
            [
                Table(title="", columns=["n"], rows=million[:, None]),
                Passages(title="", items=[Passage("", "x" * 10_000)] * 1000),
                blocks.Lines(title="", series=[Series("", million, million)]),
                blocks.Heatmap(title="", rows=names, columns=names, values=np.eye(700)),
                blocks.Strips(title="", rows=[("a", million % 2)] * 100, legend=["a", "b"]),
            ],
        )
    )
    for note in ("200 of 1,000,000 rows", "3,000 of 10,000 characters", "50 of 1,000 texts", "thinned"):
        assert note in page
    assert "500 of 700 rows" in page and "60 of 100 strips" in page
    assert len(page.encode()) < 1_000_000


def test_no_summary_outgrows_three_megabytes():
    text = '"' * 5000
    table = Table(title=text, caption=text, columns=[text] * 5, rows=[[text] * 5] * 10)
    summary = Summary(text, text, [table] * 100, [text] * 100, [text] * 100)
    page = to_inline_html(summary)
    assert 2_500_000 < len(page.encode()) < 3_000_000
    assert "Left out to keep this page small" in page


def test_the_same_summary_gives_the_same_page():
    assert to_html(every_block("a")) == to_html(every_block("a"))
