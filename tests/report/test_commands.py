"""Each command's real report in Chromium, with hostile text in labels, authors, columns and n-grams."""

import pkgutil

import polars as pl
import pytest
from browser import open_page  # noqa: F401
from tiny_models import table

import sociolect
from sociolect.cli import commands

MARK = "<b>"  # short enough to survive where a chart or a cell cuts its text
HOSTILE = {
    "north": f"{MARK}</style><script>alert(1)</script>",
    "south": f"{MARK}\"'><img src=x onerror=alert(2)>",
    "west": f"{MARK}</svg>{{{{7*7}}}}$\\x$&lt;",
}
COLUMN = f"{MARK}</title>region"
TEXT = f"{MARK} the howdy <script>alert(3)</script> </style> مرحبا"
DATA, MODEL = "posts.csv", "model.sociolect"
COMMANDS = {
    "train": ["train", DATA, "--target", COLUMN, "-o", "new.sociolect"],
    "predict": ["predict", MODEL, DATA, "-o", "out.csv"],
    "predict-adapted": ["predict", MODEL, DATA, "-o", "out.csv", "--adapt", "--per", "author"],
    "evaluate": ["evaluate", DATA, "--model", MODEL, "--label", HOSTILE["south"]],
    "explain": ["explain", MODEL, TEXT, "--beside", MODEL],
    "explain-markers": ["explain", MODEL],
    "rank": ["rank", MODEL, DATA, "--label", HOSTILE["south"], "--base-rate", "0.1"],
    "verify": ["verify", "known.csv", "questioned.csv", "--background", "background.csv"],
    "compare": ["compare", DATA, "--target", COLUMN, "--recipe", "auto", "--recipe", "svm", "--folds", "2"],
    "tune": ["tune", DATA, "--target", COLUMN, "--budget", "1", "-o", "tuned.toml"],
    "corpus": ["corpus", DATA, "-o", "out.csv", "--target", COLUMN, "--balance"],
    "profile": ["profile", DATA, "--by", COLUMN],
    "distance": ["distance", DATA, "--by", COLUMN],
    "bots": ["bots", DATA],
    "topics": ["topics", DATA, "--topics", "3", "--method", "btm", "--by", COLUMN],
}
NO_USER_TEXT = {"demo", "recipes", "serve"}  # the server's page has a test of its own


def hostile(data):
    label = pl.col("region").replace(HOSTILE)
    return data.select(
        pl.col("text") + " " + label, author=pl.concat_str(label, pl.col("author")), **{COLUMN: label}
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, posts, many = tmp_path_factory.mktemp("hostile"), hostile(table()), hostile(table(60, 40))
    posts.write_csv(folder / DATA)
    sociolect.Profiler(per="text").fit(posts["text"], posts[COLUMN]).save(folder / MODEL)
    own = many.filter(author=many["author"][0])
    own.head(20).write_csv(folder / "known.csv")
    own.tail(20).write_csv(folder / "questioned.csv")
    many.filter(pl.col("author") != many["author"][0]).write_csv(folder / "background.csv")
    return folder


def test_every_command_is_covered():
    names = {module.name for module in pkgutil.iter_modules(commands.__path__)}
    assert names - NO_USER_TEXT <= set(COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_hostile_text_stays_text(name, folder, cli, monkeypatch, open_page):  # noqa: F811
    monkeypatch.chdir(folder)
    report = folder / f"{name}.html"
    outcome = cli(*COMMANDS[name], "--report", report)
    assert outcome.status == 0, outcome.err
    with open_page(report, phone=True) as page:
        assert MARK in page.text_content("main")
        assert page.locator("script, img, body style, [onerror]").count() == 0
        assert page.locator("b").count() == page.locator(".figures b").count()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
