import random
from collections import Counter
from itertools import pairwise
from math import log

import numpy as np
import pytest
from accounts import person, program, sentence

from sociolect.base.threads import use_threads
from sociolect.features import marks, rhythm
from sociolect.features import timelines as module
from sociolect.features.behaviour import behaviour, fingerprint, fingerprint_diversity
from sociolect.features.families import account_families
from sociolect.features.posts import Posts, TextSettings
from sociolect.features.timelines import CODE_NAMES, timelines


def posts_of(*accounts, **fields):
    owners = np.repeat(np.arange(len(accounts)), [len(texts) for texts in accounts])
    return Posts.of([text for texts in accounts for text in texts], owners, **fields)


def letters(posts):
    return "".join(map(chr, fingerprint(posts).source.symbols)).split("\0")[:-1]


def habits(texts, **fields):
    measures = behaviour(posts_of(texts, **fields))
    return dict(zip(measures.names, measures.values[0], strict=True))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Plain words, mail to ann@example.org", "post"),
        ("A #tag and https://example.org", "post + # + link"),
        ("Spaced https : //example.org", "post + link"),
        ("Thanks to @ann", "post + @"),
        ("@ann yes", "reply + @"),
        ("RT @ann: @bo look #here", "repost + # + @"),
        ("RT if you agree", "post"),
    ],
)
def test_codes_from_the_text(text, name):
    assert CODE_NAMES[timelines(posts_of([text])).codes[0]] == name


def test_the_worked_example_of_the_thesis_is_f():
    assert letters(posts_of(["#news https://example.org"] * 20)) == ["F" * 20]


def test_platform_fields_count_before_the_text():
    flags = {"reposts": np.array([1, 0, 0, 1], bool), "replies": np.array([0, 1, 0, 1], bool)}
    codes = timelines(posts_of(["", "yes", "@ann hello", "both"], **flags)).codes
    assert [CODE_NAMES[code] for code in codes] == ["repost", "reply", "post + @", "repost"]


def test_time_order_with_undated_posts_last_and_blank_ones_out():
    texts, times = ["#late", "@undated hi", " ", *["early"] * 18], np.array([99, np.nan, 0, *range(18)])
    assert letters(posts_of(texts, times=times)) == ["A" * 18 + "BS"]


def test_masking_does_not_change_the_fingerprint():
    masked = TextSettings(mask_content=True)
    assert letters(posts_of(person(1), settings=masked)) == letters(posts_of(person(1)))


def test_under_twenty_posts_give_nothing():
    posts = posts_of(person(1, 19), person(2, 20), [""] * 30)
    assert [len(row) for row in letters(posts)] == [0, 20, 0]
    for measures in (behaviour(posts), fingerprint_diversity(posts)):
        assert np.isnan(measures.values).all(axis=1).tolist() == [True, False, True]


def test_diversity_equals_the_formulas():
    posts = posts_of(person(3, 60))
    (codes,) = letters(posts)
    counts = Counter(codes[i : i + n] for n in range(1, 5) for i in range(len(codes) - n + 1)).values()
    total, types, spectrum = sum(counts), len(counts), Counter(counts)
    assert fingerprint_diversity(posts).values[0] == pytest.approx(
        [
            1e4 * (sum(m * m * v for m, v in spectrum.items()) - total) / total**2,
            -sum(m / total * log(m / total) for m in counts),
            1 / sum((m / total) ** 2 for m in counts),
            100 * log(total) / (1 - spectrum[1] / types),
            spectrum[2] / types,
        ]
    )


def test_repeats_equal_a_slow_count():
    chance = np.random.default_rng(0)
    offsets, rows = np.append(0, chance.integers(0, 4, 400).cumsum()), np.array([0, 5, 5, 400])
    keys, kinds = chance.integers(0, 200, offsets[-1]) << 12, chance.integers(0, 2, offsets[-1], np.uint8)
    sets = [
        [{key for key in keys[a:b][kinds[a:b] == kind] if key} for a, b in pairwise(offsets)]
        for kind in (0, 1)
    ]

    def slow(posts):
        again = sum(len(own & set().union(*posts[:at][-marks.MEMORY :])) for at, own in enumerate(posts))
        return again / (sum(map(len, posts)) or np.nan)

    expected = [[slow(of_kind[a:b]) for of_kind in sets] for a, b in pairwise(rows)]
    np.testing.assert_allclose(marks.repeats(keys, kinds, offsets, rows, 2), expected)


def test_patterns_equal_a_slow_count():
    chance = random.Random(0)
    texts = chance.choices(["plain", "#tag"], k=50)
    again = [any(texts[i : i + 3] == texts[j : j + 3] for j in range(i - 8, i)) for i in range(8, 48)]
    assert habits(texts)["repeated_patterns"] == pytest.approx(np.mean(again))


def test_templates_show_whatever_numbers_and_links_fill_them():
    found = habits([f"Quake of size {n} near the coast https://example.org/{n}" for n in range(20)])
    assert found["repeated_posts"] == found["repeated_layouts"] == found["repeated_hosts"] == 0.95
    assert found["repeated_links"] == found["replies"] == 0


def test_an_account_is_measured_alike_in_any_company(monkeypatch):
    accounts = [person(seed, 20 + seed) for seed in range(12)]
    alone = np.concatenate([behaviour(posts_of(texts)).values for texts in accounts])
    monkeypatch.setattr(module, "_JOB_POSTS", 70)
    with use_threads(2):
        np.testing.assert_array_equal(behaviour(posts_of(*accounts)).values, alone)


def test_rhythm_tells_a_clock_from_chance_and_reads_nothing_into_dates():
    clock, dates = np.arange(200) * 1800.0 + 7, np.arange(200) * 86_400.0
    chance = np.random.default_rng(0).exponential(1800, 200).cumsum()
    values = rhythm.rhythm(np.concatenate([clock, chance, dates]), np.array([0, 200, 400, 600]))
    assert values[:2, :2] == pytest.approx(np.array([[1, -1], [0, 0]]), abs=0.1)
    assert np.isnan(values[2, :3]).all()


def test_families_join_copies_but_not_strangers_with_one_post_in_common():
    viral, pool = sentence(random.Random(0), 30, 30), person(99, 30)
    strangers = [[*person(seed), viral, viral] for seed in range(6)]
    copies = [person(seed, 10) + pool for seed in (20, 21, 22)]
    families = account_families(posts_of(*strangers, *copies, program(1), ["hi"]))
    assert families.tolist() == [0, 1, 2, 3, 4, 5, 6, 6, 6, 7, 8]


def with_jargon(seed, dialect):
    chance = random.Random(seed)
    return [f"{text} #tag{chance.choice(dialect)}" for text in person(seed, 20)]


def test_families_join_accounts_with_the_same_rare_words():
    accounts = [with_jargon(seed, range(15 * (seed // 3), 15 * (seed // 3) + 12)) for seed in range(120)]
    families = account_families(posts_of(*accounts)).reshape(40, 3)
    assert len(np.unique(families[:, 0])) == 40
    assert (families == families[:, :1]).all(axis=1).mean() > 0.6


def test_a_chain_of_shared_jargon_does_not_make_everyone_one_family():
    accounts = [
        [*person(seed, 5), " ".join(f"#t{n}" for n in range(10 * seed, 10 * seed + 20))]
        for seed in range(100)
    ]
    assert np.bincount(account_families(posts_of(*accounts))).max() <= 11
