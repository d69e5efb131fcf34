import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from browser import open_page  # noqa: F401
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from sociolect.authors.verification import fit, impostors
from sociolect.authors.verification.calibration import Calibration, Errors
from sociolect.authors.verification.case import verify
from sociolect.authors.verification.copies import without_copies
from sociolect.authors.verification.samples import Reading, Sample, line_up
from sociolect.base.threads import use_threads
from sociolect.features.posts import TextSettings
from sociolect.ngrams.sparse import Sparse
from sociolect.report.summary import summarize

SETTINGS = TextSettings()


@cache
def writings(author, letters="aeioubdgklmnrst"):
    """16 texts of about 200 characters. All authors have one vocabulary, and each has favourites."""
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list(letters), random.integers(2, 7))) for _ in range(400)]
    random = np.random.default_rng(author + 1)
    tastes = random.gamma(0.5, size=400) / np.arange(20, 420)
    return [" ".join(random.choice(words, 40, p=tastes / tastes.sum())) + "." for _ in range(16)]


def background(authors=24):
    return [t for a in range(authors) for t in writings(a)], [
        f"w{a}" for a in range(authors) for _ in range(16)
    ]


KNOWN, SAME, OTHER = writings(100)[:8], writings(100)[8:10], writings(101)[:2]


@cache
def usual():
    return verify(KNOWN, SAME, *background())


def lineup():
    authors = {f"w{a}": Sample.whole(writings(a), SETTINGS) for a in range(24)}
    return line_up(authors, Sample.whole(KNOWN, SETTINGS), Sample.whole(SAME, SETTINGS), 0)


def test_one_author_and_two():
    assert usual().likelihood_ratio >= 10 > 0.5 > verify(KNOWN, OTHER, *background()).likelihood_ratio
    answer = usual().answer
    assert (answer.rank, answer.impostors) == (1, 24) and answer.wins > 0.5 and answer.errors.cllr < 0.5
    assert answer.interval[0] <= answer.log10_ratio <= answer.interval[1] <= np.log10(24 * 23 / 2)


def test_mock_cases_have_the_lengths_of_the_case_and_share_no_text():
    mock = lineup()
    assert {sample.size for sample in mock.impostors} == {sum(len(text) + 1 for text in KNOWN)}
    assert {sample.size for sample in mock.probes} == {sum(len(text) + 1 for text in SAME)}
    texts = [text for sample in (*mock.impostors, *mock.probes) for text in sample.texts]
    assert len(texts) == len(set(texts))
    assert all(probe.texts[0] in writings(w) for probe, w in zip(mock.probes, mock.writers, strict=True))


def test_a_cut_text_is_not_read_past_the_cut():
    reading = Reading.of([Sample(("> not mine\none two three", "four"), np.array([7, 4]))], SETTINGS)
    assert reading.tokens.lists() == [["one", "two"], ["four"]]
    assert "".join(map(chr, reading.chars.symbols)) == " one two \0 four \0"


def test_new_authors_score_as_the_mock_cases_do():
    mock, new = lineup(), range(200, 230)
    known = [
        Sample.whole(writings(a)[:12], SETTINGS).cut(mock.impostors[0].size, np.random.default_rng(0))
        for a in new
    ]
    asked = [
        Sample.whole(writings(a)[12:], SETTINGS).cut(mock.probes[0].size, np.random.default_rng(0))
        for a in new
    ]
    values = impostors.score(mock, known, asked, SETTINGS, 0).values
    real, staged = values[-30:, 24:], values[:-30, :24]
    same, same_staged = np.eye(30, dtype=bool), mock.writers[:, None] == np.arange(24)
    assert real[same].mean() == pytest.approx(staged[same_staged].mean(), abs=0.5)
    assert real[~same].mean() == pytest.approx(staged[~same_staged].mean(), abs=0.15)
    assert real[~same].std() == pytest.approx(staged[~same_staged].std(), abs=0.15)


def test_standard_scores_leave_the_cell_out():
    random = np.random.default_rng(0)
    values, peers = random.normal(size=(3, 12)), random.random((3, 12)) < 0.7
    scores = impostors.standard(values, peers, 1)
    for row, column in np.ndindex(3, 12):
        others = values[row, peers[row] & (np.arange(12) != column)]
        assert scores[row, column] == pytest.approx((values[row, column] - others.mean()) / others.std())


def test_products_by_part_match_dense_ones():
    random = np.random.default_rng(0)
    texts, profiles, parts = random.poisson(0.5, (70, 30)), random.poisson(0.5, (30, 4)), np.arange(30) % 3
    out = np.zeros((70, 3, 4), np.float32)
    impostors._add_products(Sparse.of(texts), Sparse.of(profiles), parts.astype(np.uint8), out)
    for part in range(3):
        np.testing.assert_array_equal(out[:, part], texts[:, parts == part] @ profiles[parts == part])


def test_calibration_and_errors_match_scikit_learn_and_theory():
    writers = np.arange(1000) % 200
    same = writers[:, None] == np.arange(200)
    scores = np.random.default_rng(0).normal(size=same.shape) + 2 * same
    fitted = Calibration.fit(scores, writers, 0)
    peer = LogisticRegression(class_weight="balanced").fit(scores.reshape(-1, 1), same.ravel())
    np.testing.assert_allclose(fitted.line * np.log(10), [peer.intercept_[0], peer.coef_[0, 0]], atol=0.08)
    errors = Errors.of(fitted.same, fitted.different)
    assert errors.auc == pytest.approx(roc_auc_score(same.ravel(), scores.ravel()), abs=0.002)
    # Two unit normals, 2 apart: the equal error rate is 0.159, and Cllr 0.514.
    assert (errors.equal_error_rate, errors.cllr) == pytest.approx((0.159, 0.514), abs=0.03)


def test_scores_that_say_nothing_give_ratios_near_one():
    fitted = Calibration.fit(np.random.default_rng(0).normal(size=(400, 40)), np.arange(400) % 40, 0)
    assert np.abs(fitted.log_ratios(np.array([-2, 0, 2]))).max() < 0.15


def test_reposts_and_quotes_are_never_read():
    texts, authors = background()
    found = verify(
        [*KNOWN[:-1], f"> {OTHER[0]}\n{KNOWN[-1]}", f"RT @ann: {SAME[0]}"],
        [f"{SAME[0]}\n&gt; {KNOWN[0]}", SAME[1]],
        [*texts, f"> {KNOWN[1]}", SAME[1]],
        [*authors, "w0", "w1"],
        reposts=[False] * (len(texts) + 1) + [True],
    )
    assert (found.answer.score, found.warnings) == (usual().answer.score, usual().warnings)
    quoting = next(text for text in found.answer.questioned if "&gt;" in text.text)
    assert max(end for _, end, _ in quoting.spans) <= len(SAME[0])


@pytest.mark.parametrize("known", [KNOWN, " ".join(KNOWN)])
def test_copies_of_the_known_author_are_left_out(known):
    texts, authors = background()
    found = verify(
        known,
        SAME,
        texts + writings(100)[5:] * 2,
        authors + ["alias"] * 11 + ["named"] * 11,
        exclude=["named"],
    )
    assert found.answer.score == verify(known, SAME, texts, authors).answer.score
    assert "by name: named" in found.warnings[0] and "known text: alias" in found.warnings[1]


def test_a_passage_copied_from_the_questioned_text_is_no_evidence():
    planted = verify([*KNOWN[:-1], f"{KNOWN[-1]} {OTHER[0]} {OTHER[1]}"], OTHER, *background())
    assert planted.likelihood_ratio < 0.5 and "80 words" in planted.warnings[0]
    passage = "one two three four five six seven eight nine"
    assert without_copies([f"Say: {passage}! Ok.", "one two"], [passage.upper()]) == (
        ["Say: ! Ok.", "one two"],
        9,
    )


@pytest.mark.parametrize(
    ("known", "questioned", "others", "why"),
    [
        (KNOWN, "too short", background(), "questioned text has 9 characters"),
        (KNOWN, [], background(), "questioned text has 0 characters"),
        ([], SAME, background(), "known text has 0 characters"),
        (KNOWN, KNOWN, background(), "known text has 0 characters"),
        (KNOWN, SAME, background(19), "has 19"),
        (KNOWN, SAME, ([], []), "has 0"),
        (KNOWN, SAME, ([" ".join(writings(a)) for a in range(24)], range(24)), "two or more different texts"),
        (writings(1, "абвгдежз")[:8], writings(2, "абвгдежз")[:2], background(), "known text is unlike"),
        (KNOWN, writings(2, "абвгдежз")[:2], background(), "questioned text is unlike"),
    ],
)
def test_no_answer_says_why(known, questioned, others, why):
    found = verify(known, questioned, *others)
    assert found.likelihood_ratio is None and why in found.note and why in summarize(found).finding


def test_an_unusual_text_cannot_give_a_strong_ratio(monkeypatch):
    monkeypatch.setitem(fit.UNUSUAL, "known", -np.inf)
    found = verify(KNOWN, SAME, *background())
    assert found.likelihood_ratio == 10 and "unusual" in found.warnings[0]
    monkeypatch.setitem(fit.UNUSUAL, "known", np.inf)
    assert verify(KNOWN, SAME, *background()).likelihood_ratio > 10


def test_a_case_longer_than_the_background_is_cut():
    found = verify(writings(100)[:14] + writings(102), writings(100)[14:], *background())
    assert found.answer.known_characters < 2900 and "known characters" in found.warnings[0]


def test_threads_do_not_change_the_result():
    with use_threads(1):
        assert verify(KNOWN, SAME, *background()).answer.log10_ratio == usual().answer.log10_ratio


def test_evidence_points_at_a_habit_unless_content_is_masked():
    case = [f"{text} wxyzzy" for text in KNOWN], [f"Cafe\u0301 wxyzzy {SAME[0]}"]
    answer = verify(*case, *background()).answer
    (marked,) = answer.questioned
    start, end, _ = max(marked.spans, key=lambda span: span[2])
    assert marked.text[start:end] == "wxyzzy"
    assert (answer.markers[0].ngram, answer.markers[0].known, answer.markers[0].impostors) == ("wxyzzy", 8, 0)
    masked = verify(*case, *background(), mask_content=True).answer
    assert all("wxyzzy" not in marker.ngram for marker in masked.markers)


@pytest.mark.parametrize(
    ("log10_ratio", "words"),
    [(0.1, "neither"), (1.5, "Moderate support for one author"), (-0.5, "Weak support for two authors")],
)
def test_the_finding_puts_the_ratio_in_words(log10_ratio, words):
    assert (
        words in summarize(replace(usual(), answer=replace(usual().answer, log10_ratio=log10_ratio))).finding
    )


def write():
    texts, authors = background()
    pl.DataFrame({"text": texts + KNOWN, "who": authors + ["ann"] * 8}).write_csv("posts.csv")
    return ["--background", "posts.csv", "--author", "who"]


def test_command_takes_the_known_author_from_the_background(cli):
    flags = write()
    pl.DataFrame({"text": [*SAME, OTHER[0]], "repost": [False, False, True]}).write_csv("q.csv")
    data = json.loads(cli("verify", "posts.csv", "q.csv", *flags, "--known-author", "ann", "--json").out)
    assert data["score"] == usual().answer.score and data["cllr"] == usual().answer.errors.cllr
    for more, message in (
        ([], "Name one of them with --known-author"),
        (["--known-author", "x"], "no author 'x'"),
    ):
        refused = cli("verify", "posts.csv", "q.csv", *flags, *more)
        assert refused.status == 2 and message in refused.err


def test_report_highlights_text_and_keeps_it_text(cli, open_page):  # noqa: F811
    flags, hostile = write(), "<script>alert(1)</script>"
    Path("k.txt").write_text("\n".join(KNOWN))
    Path("q.txt").write_text(f"\t{SAME[0]}\n\t{SAME[1]} {hostile}")
    assert "support for one author" in cli("verify", "k.txt", "q.txt", *flags, "--report", "r.html").out
    with open_page(Path("r.html")) as page:
        assert hostile in page.inner_text("body") and page.locator("mark").count() > 20
