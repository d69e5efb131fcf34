import io
import json
from collections import Counter
from dataclasses import replace
from unicodedata import normalize

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pipeline import needs_pipeline
from tiny_models import MARKS, fitted, model, posts_by, recipe, table

import sociolect
from sociolect.features.posts import Posts
from sociolect.features.views import STREAMS
from sociolect.model.explain import accuracy_at

TAGGED = ["pos", "universal-pos", "lemmas"]
AWKWARD = [
    normalize("NFD", "The CAFÉ , naïve @ann https://example.org/a?b=1 bairn"),
    "שלום, مرحبا! 東京大阪 😀 do n't\n> northern news\r\nwe was runing",
    "RT @bo: southern news",
    "",
]


def centred_score(profiler, texts, label):
    classifier = profiler.model_.classifiers[0]
    scores = classifier.score(profiler.model_.reading(Posts(texts, np.array([0, len(texts)])))).scores[0]
    return scores[classifier.labels.find(label)] - scores.mean()


def check(profiler, texts, label="south"):
    found = profiler.explain(texts, label=label)
    parts = [found.bias, *(one.weight for one in found.spans + found.measures)]
    assert found.method == "sum"
    assert sum(parts) == pytest.approx(
        centred_score(profiler, texts, label), abs=2e-4 * (1 + np.abs(parts).sum())
    )
    ends = Counter()
    for span in found.spans:
        assert span.text == texts[span.post][span.start : span.end] and span.text.strip()
        assert span.start >= ends[span.post]
        ends[span.post] = span.end
    assert all(texts[one.post][one.start : one.end] in one.example for one in found.ngrams)
    return found


def test_contributions_add_up_for_every_kind_of_view():
    streams = [name for name in STREAMS if name not in TAGGED]
    profiler = fitted(recipe(("ridge", *streams, "measure:style", "measure:behaviour")))
    found = check(profiler, AWKWARD + posts_by("south1"))
    assert {one.view for one in found.measures} == {"style", "behaviour", "fingerprint"}
    assert {term.view for term in profiler.model_.classifiers[0].scoring.terms} >= set(streams)
    check(profiler, [""])


@needs_pipeline
def test_tags_and_masked_names_point_into_the_original_text():
    data = table().head(150)
    how = recipe(("ridge", "chars", *TAGGED), text={"mask_names": True})
    texts = [f"{text} said Barack Obama." for text in data["text"]]
    profiler = sociolect.Profiler(how).fit(texts, data["region"])
    found = check(profiler, [normalize("NFD", "At the café we met Barack  Obama, howdy"), *AWKWARD])
    assert {"Barack  Obama", "howdy"} <= {span.text for span in found.spans}


@pytest.mark.parametrize("kind", ["author", "text", "masked"])
@given(st.lists(st.sampled_from([*" \n>@#.,'é\u0301\u200d\x00😀東ש", "RT @", "howdy", "http://a.b", "the"])))
def test_contributions_add_up_for_any_text(kind, pieces):
    check(model(kind), ["".join(pieces)])


def test_a_words_weight_is_its_share_of_each_ngram_that_covers_it():
    profiler = fitted(recipe(("ridge", "chars")), per="text")
    classifier, words = profiler.model_.classifiers[0], ["howdy", "a", "road", "a", "lassie"]
    (term,), reader, read = classifier.scoring.terms, classifier.readers["chars"], f" {' '.join(words)} "
    counts = reader.count(profiler.model_.reading(Posts.of([read])))
    weights = term.table.rows(counts.indices)
    each = term.weighting.apply(counts).data * (weights[:, 1] - weights.mean(axis=1)) / counts.data
    expected = np.zeros(len(words))
    for ngram, worth in zip(reader.vocabulary.names(counts.indices), each, strict=True):
        for start in (at for at in range(len(read)) if read.startswith(ngram, at)):
            letters = [at for at in range(start, start + len(ngram)) if read[at] != " "] or [start + 1]
            for at in letters:
                expected[min(read[:at].count(" ") - 1, len(words) - 1)] += worth / len(letters)
    assert [span.weight for span in profiler.explain(read, label="south").spans] == pytest.approx(
        expected, abs=1e-5
    )


@pytest.mark.parametrize("word", ["Howdy", normalize("NFD", "MAÑANA"), "مرحبا", "大阪"])
def test_the_strongest_evidence_is_the_word_as_it_was_written(word):
    text = normalize("NFD", "é @someone_long https://example.org/long  the ") + word + " road"
    found = model("text").explain(text)
    best = max(found.spans, key=lambda span: span.weight)
    assert found.label == found.prediction == "south"
    assert text.index(word) <= best.start < best.end <= text.index(word) + len(word)
    assert found.ngrams[0].example in word
    assert found.probability == pytest.approx(model("text").predict_proba([text]).max(), abs=1e-5)


def test_quoted_evidence_is_marked_and_unread_quotes_give_none():
    texts = ["the bairn\n> southern news", "RT @bo: southern news"]
    found = check(fitted(recipe(("ridge", "tokens", "quoted-tokens"))), texts)
    assert {span.text for span in found.spans if not span.quoted} == {"the", "bairn"}
    assert [span.post for span in found.spans if span.quoted and span.text == "southern"] == [0, 1]
    assert "quoted or reposted" in found._repr_html_()
    assert [span.text for span in model("text").explain(texts).spans] == ["the", "bairn"]


def test_against_another_label_is_the_difference_of_the_two():
    north, west = (model("text").explain("a bairn hella", label=label) for label in ("north", "west"))
    both = model("text").explain("a bairn hella", label="north", against="west")
    differences = [one.weight - other.weight for one, other in zip(north.spans, west.spans, strict=True)]
    assert [span.weight for span in both.spans] == pytest.approx(differences, abs=1e-4)


def test_a_label_finds_its_target():
    found = model("nested").explain(posts_by("west2"), label="new")
    assert (found.target, found.prediction) == ("origin", "new")
    assert found.bias + sum(span.weight for span in found.spans) == pytest.approx(found.score, abs=1e-3)
    assert found.score > 0


def test_one_of_several_labels_is_explained():
    data = table()
    labels = [[region, "loud"] if "!" in text else [region] for text, region in data["text", "region"].rows()]
    found = sociolect.Profiler().fit(data["text"], labels).explain("the road ! howdy", label="south")
    assert max(found.spans, key=lambda span: span.weight).text == "howdy"


def test_a_stack_is_explained_by_hiding_each_word():
    found = model("stack").explain("the howdy road")
    assert found.method == "occlusion" and "occlusion" in found._repr_html_()
    assert max(found.spans, key=lambda span: span.weight).text == "howdy"
    assert sum(span.weight for span in found.spans) + found.unassigned == pytest.approx(found.score)


def test_occlusion_equals_scoring_without_the_word():
    profiler = fitted(
        replace(
            how := recipe(("random-forest", "words")),
            views={"words": replace(how.views["words"], ngrams=(1, 1))},
        ),
        per="text",
    )
    words = ["the", "howdy", "road", "howdy", "bairn"]
    whole = centred_score(profiler, [" ".join(words)], "south")
    weights = Counter()
    for span in profiler.explain(" ".join(words), label="south").spans:
        weights[span.text] += span.weight
    assert weights["howdy"] > 0
    for word in words:
        without = centred_score(profiler, [" ".join(other for other in words if other != word)], "south")
        assert weights[word] == pytest.approx(whole - without, abs=1e-5)


def test_accuracy_is_that_of_the_nearest_length():
    bins = [{"amount": 40, "rows": 50, "accuracy": 0.3}, {"amount": 400, "rows": 60, "accuracy": 0.9}]
    found = [accuracy_at({"by_amount": bins, "split": "by author"}, amount) for amount in (5, 100, 200, 9000)]
    assert [(one.accuracy, one.outside) for one in found] == [
        (0.3, "shorter"),
        (0.3, ""),
        (0.9, ""),
        (0.9, "longer"),
    ]


def test_markers_are_the_words_that_mark_a_label_and_do_not_overlap():
    from sociolect.model.markers import in_context

    for kind in ("text", "author"):
        for label, found in model(kind).explain().labels.items():
            first = [marker.text.strip("␣") for marker in found[:4]]
            sources = [
                next(word for word in MARKS[label] + ["<url>"] if text in word or word in text)
                for text in first
            ]
            assert len(set(sources)) >= 3, first
    texts = ["nothing", "x " * 80 + "Oh HOWDY, there" + " y" * 80, "howdy"]
    howdy = [
        marker for marker in model("text").explain(label="south").labels["south"] if marker.text == "howdy"
    ]
    ((context,),) = in_context(model("text").model_, howdy, texts)
    assert (context.post, context.text[context.start : context.end]) == (1, "HOWDY") and len(
        context.text
    ) < 120


def test_the_command(cli, monkeypatch):
    model("author").save("m"), model("masked").save("masked"), table().write_csv("posts.csv")
    assert "[+howdy+]" in cli("explain", "m", "the howdy road").out
    assert "bairn" in cli("explain", "m").out
    assert "No region is given: no words" in cli("explain", "m", "").out
    found = json.loads(
        cli(
            "explain", "m", "--data", "posts.csv", "--where", "author=west2", "--beside", "masked", "--json"
        ).out
    )
    alone = model("masked").explain(posts_by("west2"), label="west")
    assert found["prediction"] == "west" and found["beside"]["masked"]
    assert found["beside"]["probability"] == pytest.approx(alone.probability)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\ufeffmañana\r\n".encode())))
    assert [span["text"] for span in json.loads(cli("explain", "m", "-", "--json").out)["spans"]] == [
        "mañana"
    ]
    assert "--data posts.csv" in cli("explain", "m", "posts.csv").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a", "--label", "east"], "north, south, west"),
        (["a", "--target", "age"], "region"),
        (["a", "--label", "west", "--against", "west"], "cannot be against"),
        (["--data", "posts.csv"], "--where author=NAME"),
        (["--where", "author=west2"], "--data"),
        (["--against", "west"], "need a text"),
    ],
)
def test_bad_usage_names_the_remedy(cli, arguments, message):
    model("author").save("m"), table().write_csv("posts.csv")
    outcome = cli("explain", "m", *arguments)
    assert outcome.status == 2 and message in outcome.err
