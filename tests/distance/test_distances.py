import csv
import json
from collections import Counter
from functools import cache
from itertools import combinations
from math import exp, log
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from browser import open_page  # noqa: F401
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr

from sociolect import InputError, distances
from sociolect.base.threads import use_threads
from sociolect.distance.checks import spearman
from sociolect.distance.settings import METHODS


@cache
def dialects():
    """Two families of two; the members of a family share most of their words."""
    random, texts, groups = np.random.default_rng(0), [], []

    def words(count):
        return ["".join(random.choice(list("aeioubdgklmnrst"), random.integers(2, 7))) for _ in range(count)]

    shared, zipf = words(10), 1 / np.arange(2, 122)
    for family in "ab":
        common = words(80)
        for member, size in (("1", 70), ("2", 50)):
            lexicon = shared + common + words(30)
            texts += [" ".join(random.choice(lexicon, 10, p=zipf / zipf.sum())) for _ in range(size)]
            groups += [family + member] * size
    return texts, groups


def counted(lengths):
    counts = {}
    for text, group in zip(*dialects(), strict=True):
        padded = f" {text} "
        ngrams = (padded[at : at + n] for n in lengths for at in range(len(padded) - n + 1))
        counts.setdefault(group, Counter()).update(ngrams)
    return counts


@pytest.mark.parametrize("method", ["cng", "rank"])
@pytest.mark.parametrize("top", [50, 10**6])
def test_profile_distances_follow_the_definition(method, top):
    found = distances(*dialects(), method=method, ngrams=(2, 3), top=top, min_count=1, bootstrap=0)
    counts = counted([2, 3])
    for a, b in combinations(counts, 2):
        cut = min(top, len(counts[a]), len(counts[b]))
        one, other = (sorted(counts[g], key=lambda x, g=g: (-counts[g][x], x))[:cut] for g in (a, b))
        both = set(one) & set(other)
        if method == "cng":
            pairs = [(counts[a][x] / counts[a].total(), counts[b][x] / counts[b].total()) for x in both]
            shared = sum((2 * (f - g) / (f + g)) ** 2 for f, g in pairs)
            expected = (shared + 8 * (cut - len(both))) / (8 * cut)
        else:
            expected = (
                sum(abs(one.index(x) - other.index(x)) for x in both) + cut * (cut - len(both))
            ) / cut**2
        assert found.between(a, b) == pytest.approx(expected, abs=1e-5)
        assert found.measure.parts(*map(found.names.index, (a, b))).sum() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("method", "metric", "scale"), [("delta", "cityblock", 9), ("cosine-delta", "cosine", 1)]
)
def test_deltas_follow_the_definition(method, metric, scale):
    counts = counted([1])
    shares = np.array([[own[x] / own.total() for x in sorted(counts["a1"])] for own in counts.values()])
    shares = shares[:, np.argsort(-shares.sum(axis=0))[:9]]
    z = (shares - shares.mean(axis=0)) / shares.std(axis=0, ddof=1)
    found = distances(*dialects(), method=method, unit="chars", ngrams=1, top=9, bootstrap=0)
    np.testing.assert_allclose(found.matrix, cdist(z, z, metric) / scale, atol=1e-4)


def test_perplexity_follows_witten_bell():
    counts, alphabet = counted([1, 2, 3]), sorted(counted([1])["a1"])

    @cache
    def chance(model, context, symbol):
        shorter = chance(model, context[1:], symbol) if context else 1 / len(alphabet)
        seen = [n for x in alphabet if (n := counts[model][context + x])]
        return (
            (counts[model][context + symbol] + len(seen) * shorter) / (sum(seen) + len(seen))
            if seen
            else shorter
        )

    def surprises(model, group):
        texts = [f" {text} " for text, own in zip(*dialects(), strict=True) if own == group]
        return [-log(chance(model, t[max(at - 2, 0) : at], t[at])) for t in texts for at in range(len(t))]

    of_b, of_a = surprises("a1", "b2"), surprises("b2", "a1")
    expected = exp(np.average([np.mean(of_b), np.mean(of_a)], weights=[len(of_a), len(of_b)]))
    found = distances(*dialects(), method="perplexity", ngrams=3, bootstrap=0)
    assert found.between("a1", "b2") == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("unit", ["chars", "words"])
@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_the_families(method, unit):
    found = distances(*dialects(), method=method, unit=unit, bootstrap=10)
    assert [found.nearest(name)[0].name for name in found.names] == ["a2", "a1", "b2", "b1"]
    assert found.support.min() >= 0.9 and np.array_equal(found.matrix, found.matrix.T)
    drivers = found.drivers("a1", "b1", 3)
    assert [(one.favours, one.rate_a > one.rate_b) for one in drivers] == [("a1", True)] * 3 + [
        ("b1", False)
    ] * 3


def test_an_arbitrary_split_has_little_support():
    texts = dialects()[0][:70]
    assert np.median(distances(texts, np.arange(70) % 7, bootstrap=40).support[:-1]) < 0.7


def test_threads_do_not_change_the_result():
    with use_threads(1):
        alone = distances(*dialects(), bootstrap=10)
    with use_threads(3):
        assert distances(*dialects(), bootstrap=10).newick == alone.newick


def test_reposts_quotes_and_rows_without_a_group_are_not_read():
    texts, groups = dialects()
    more = ["RT @x: zzz qqq", "> zzz qqq", "zzz qqq", "zzz qqq", None]
    reposts = [False] * len(texts) + [False, False, True, False, False]
    found = distances(texts + more, [*groups, "a1", "a1", "a1", None, "c"], reposts=reposts, bootstrap=0)
    np.testing.assert_array_equal(found.matrix, distances(texts, groups, bootstrap=0).matrix)
    assert len(found.warnings) >= 3 and "no usable text: c" in " ".join(found.warnings)


def test_a_sample_evens_out_the_sizes():
    assert np.abs(distances(*dialects(), sample=1000, bootstrap=0).characters - 1000).max() <= 1


def test_whole_authors_are_resampled():
    texts, groups = dialects()
    found = distances(texts, groups, authors=np.arange(len(texts)) % 6, bootstrap=5)
    assert np.diff(found.measure.counts.firsts).tolist() == [6] * 4


def test_gold_pairs_and_stability():
    gold = [("a1", "a2"), ("a1", "b1", 1), ("b1", "a1", 3), ("a1", "zz")]
    found = distances(*dialects(), gold=gold, against=True, bootstrap=0)
    assert [pair.agrees for pair in found.gold] == [True, False, True] and "zz" in found.warnings[-1]
    assert found.stability.same_nearest == (1.0,) * 7


def test_spearman_matches_scipy():
    one, other = np.random.default_rng(0).integers(0, 9, (2, 7, 7))
    rows = [spearmanr(np.delete(one[g], g), np.delete(other[g], g))[0] for g in range(7)]
    assert spearman([one, other])[0, 1] == pytest.approx(np.mean(rows))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "euclid"}, "no distance"),
        ({"ngrams": "4-2"}, "n-gram lengths"),
        ({"method": "perplexity", "top": 5}, "no setting"),
        ({"pairs": [("a1", "x")]}, "no group 'x'"),
        ({"gold": [("x", "y")]}, "No gold pair"),
        ({"gold": pl.DataFrame({"x": ["a1"], "y": ["a2"]})}, "header"),
        ({"unit": "words", "ngrams": 11}, "too short"),
        ({"against": ["cng:chars:3:x"]}, "Cannot read"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(InputError, match=message):
        distances(*dialects(), **options)


@pytest.mark.parametrize(
    ("texts", "groups"), [([], []), (["ab", "cd"], ["a", "a"]), (["ab", "!!"], ["a", "b"])]
)
def test_two_groups_are_needed(texts, groups):
    with pytest.raises(InputError, match="two groups"):
        distances(texts, groups)


def write(names=()):
    texts, groups = dialects()
    pl.DataFrame({"text": texts, "variety": [dict(names).get(g, g) for g in groups]}).write_csv("d.csv")


def test_command_writes_table_tree_and_json(cli):
    write({"b2": "it's b"})
    Path("gold.csv").write_text("a,b,within\na1,a2,1\nb1,a1,1\n")
    flags = ["-o", "out.csv", "--tree", "t.nwk", "--gold", "gold.csv", "--against", "rank", "--json"]
    data = json.loads(cli("distance", "d.csv", "--by", "variety", *flags).out)
    rows = list(csv.DictReader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert len(rows) == 12 and list(rows[0]) == ["a", "b", "distance"]
    assert float(rows[0]["distance"]) == pytest.approx(data["matrix"][0][1])
    assert data["agreement"] == 0.5 and Path("t.nwk").read_text() == data["newick"] + "\n"
    assert "'it''s b'" in data["newick"]


@pytest.mark.parametrize("flags", [["--by", "nope"], ["--by", "variety", "--tree", "d.csv"]])
def test_command_refuses_and_writes_nothing(cli, flags):
    write()
    assert cli("distance", "d.csv", "-o", "out.csv", *flags).status == 2
    assert [path.name for path in Path().iterdir()] == ["d.csv"]


def test_report_keeps_names_as_text(cli, open_page):  # noqa: F811
    hostile = "</style><script>alert(1)</script>"
    write({"a1": hostile})
    assert "closest" in cli("distance", "d.csv", "--by", "variety", "--stability", "--report", "r.html").out
    with open_page(Path("r.html")) as page:
        assert hostile in page.inner_text("body") and page.locator("svg").count() >= 4
