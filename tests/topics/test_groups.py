import numpy as np
import pytest
from scipy.sparse import csr_matrix
from surveys import themed, vectors_of

from sociolect import InputError, find_topics
from sociolect.report.summary import summarize
from sociolect.topics.groups import Coded, compare_groups
from sociolect.topics.mixture import find_types
from sociolect.topics.separability import tell_apart
from sociolect.topics.variables import groups_of, weights_of


def coded(mentions):
    rows = np.arange(len(mentions))
    names = [f"t{at}" for at in range(mentions.shape[1])]
    return Coded("", names, rows, np.ones(len(rows), bool), mentions, csr_matrix((len(rows), 1)))


def test_a_real_difference_is_found_and_missing_or_tiny_groups_are_named():
    texts, themes = themed()
    groups = [None, "tiny", *np.where(themes == 0, "riders", "rest")[2:]]
    found = find_topics(texts, topics=3, vectors=vectors_of(themes), by={"kind": groups})
    assert found.groups.sizes.select("group", "respondents").rows() == [
        ("rest", 99),
        ("riders", 49),
        ("tiny", 1),
        ("(missing)", 1),
    ]
    shares = found.groups.shares
    assert shares.filter(group="riders")["differs"].all()
    assert not shares.filter(group="tiny")["differs"].any()
    assert shares.filter(group="(missing)")["p"].null_count() == 3
    assert found.groups.pairs.select("accuracy", "differs").rows() == [(1.0, True)]


def test_repeating_answers_adds_no_evidence():
    mentions = np.random.default_rng(0).random((40, 3)) < 0.4
    tables = []
    for people in (np.arange(40), np.tile(np.arange(40), 5)):
        by = {"g": (people % 2, ["a", "b"])}
        tables.append(compare_groups([coded(mentions[people])], by, people, np.ones(len(people)), 0).shares)
    assert tables[0].equals(tables[1])


def test_shares_are_weighted():
    by = {"g": (np.zeros(3, int), ["a"])}
    found = compare_groups(
        [coded(np.array([[1], [0], [1]], bool))], by, np.arange(3), np.array([3.0, 1, 0]), 0
    )
    assert (found.shares["share"].item(), found.sizes["respondents"].item()) == (0.75, 2)


def test_shuffled_groups_seldom_differ():
    random = np.random.default_rng(0)
    question, people = coded(random.random((240, 8)) < 0.3), np.arange(240)
    runs = (
        compare_groups(
            [question], {"g": (random.permutation(people % 3), list("abc"))}, people, np.ones(240), 0
        )
        for _ in range(100)
    )
    assert sum(run.shares["differs"].any() for run in runs) <= 8


def test_groups_with_the_same_words_cannot_be_told_apart():
    words = csr_matrix(np.random.default_rng(0).random((200, 40)) < 0.1)
    accuracy, p = tell_apart(words, np.arange(60), np.arange(60, 200), 0)
    assert abs(accuracy - 0.5) < 0.12
    assert p > 0.05


def test_types_of_respondent_are_found_only_where_they_exist():
    random = np.random.default_rng(0)
    chances = np.array([[0.8] * 3 + [0.1] * 3, [0.1] * 3 + [0.8] * 3])
    types = find_types(random.random((600, 6)) < chances[(np.arange(600) < 200) * 1], np.ones(600), 0)
    assert types.chances == pytest.approx(chances, abs=0.1)
    assert types.shares == pytest.approx([2 / 3, 1 / 3], abs=0.05)
    assert find_types(random.random((600, 6)) < 0.4, np.ones(600), 0) is None


def test_numbers_are_read_as_spreadsheets_write_them():
    people = np.arange(3)
    assert weights_of(["1,5", "0,25", "2"], people).tolist() == [1.5, 0.25, 2]
    assert groups_of("score", ["10", "9", "007"], people)[1] == ["9", "10", "007"]
    with pytest.raises(InputError, match="decimals or thousands"):
        weights_of(["1,500", "2,250", "1"], people)


def test_many_groups_get_a_heat_map_with_a_table():
    texts, themes = themed()
    found = find_topics(texts, topics=3, vectors=vectors_of(themes), by=np.arange(150) % 10)
    blocks = {block.title: block for block in summarize(found).blocks}
    assert np.array(blocks["Shares by group"].values) == pytest.approx(np.full((10, 3), 1 / 3))
    assert len(blocks["Shares by group, in figures"].rows) == 30
