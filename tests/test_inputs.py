"""Inputs that break other tools, through each command that they could break."""

import json
import random
import re
import unicodedata
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import sociolect
from sociolect.cli.app import main
from sociolect.corpus.write import write_table
from sociolect.features.posts import Posts
from sociolect.ngrams.sparse import Sparse

# Labels and ids that other tools turn into missing values or numbers.
WORDS = {
    "NA": "the house was green and we never left because of rain café",
    "no": "het huis is groen en wij gaan nooit weg door regen één",
    "007": "das haus ist grün und wir gehen nie fort wegen schnee 한국",
}
LABELS, FIRST_ID = list(WORDS), 1234567890123456789
SCRIPTS = {
    "hi": ["मुझे किताबें पढ़ना पसंद है", "आज मौसम अच्छा है", "वह घर आ गया"],
    "bn": ["আমি বই পড়তে ভালোবাসি", "আজ আবহাওয়া ভালো", "সে ও আমি বাড়ি যাব"],
    "te": ["నాకు పుస్తకాలు చదవడం ఇష్టం", "ఈ రోజు వాతావరణం బాగుంది", "ఆ ఇల్లు పెద్దది"],
    "th": ["ฉันชอบอ่านหนังสือ", "วันนี้อากาศดีมาก", "เขากลับบ้านแล้ว"],
    "zh": ["我喜欢看书", "今天天气很好", "他已经回家了"],
    "ja": ["ほんをよむのがすきです", "きょうはいいてんきです", "かれはうちにかえりました"],
}
EMPTY = ["", None, "https://a.example/x", "😀🎉", "ሰላም ለዓለም"]
HOSTILE = ["=1+1", "<script>alert(1)</script>", "\x1b[31mred\x1b]0;title\x07"]
MODEL = "{model}"
# How each command reads DATA, which has the columns text, author and l1.
COMMANDS = {
    "train": ["DATA", "--target", "l1", "--recipe", "svm", "-o", "new.sociolect"],
    "predict": [MODEL, "DATA", "-o", "OUT"],
    "evaluate": ["DATA", "--model", MODEL],
    "compare": ["DATA", "--target", "l1", "--recipe", "svm", "--vary", "learner=svm,nb", "--folds", 2],
    "explain": [MODEL, "--data", "DATA", "--where", f"author={FIRST_ID}"],
    "rank": [MODEL, "DATA", "--label", "NA", "-o", "OUT"],
    "corpus": ["DATA", "--target", "l1", "--drop", "near-duplicates", "-o", "OUT"],
    "profile": ["DATA", "--by", "l1", "-o", "OUT"],
    "distance": ["DATA", "--by", "l1", "--bootstrap", 0, "-o", "OUT"],
    "bots": ["DATA", "-o", "OUT"],
    "topics": ["DATA", "--method", "btm", "--topics", 3, "--by", "l1", "-o", "OUT"],
}
SLOW = {"tune": ["DATA", "--target", "l1", "--budget", 1, "-o", "new.toml"]}
ROW_FOR_ROW = ["predict", "topics"]


def posts(words=WORDS, authors=12, each=22):
    chance, labels = random.Random(0), list(words)
    rows = [
        (" ".join(chance.choices(words[label].split(), k=8)), str(FIRST_ID + author), label)
        for _ in range(each)
        for author in range(authors)
        for label in [labels[author % len(labels)]]
    ]
    return pl.DataFrame(rows, ["text", "author", "l1"], orient="row")


def with_texts(texts, frame=None):
    """The usual posts after some others by the first author."""
    frame = posts() if frame is None else frame
    return pl.concat([frame[[0] * len(texts)].with_columns(text=pl.Series(texts, dtype=pl.String)), frame])


def changed(change):
    return posts().with_columns(text=pl.Series([change(text) for text in posts()["text"]]))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    write_table(posts(), folder / "a.csv")
    with pytest.raises(SystemExit) as stopped:
        main(
            [
                "train",
                str(folder / "a.csv"),
                "--target",
                "l1",
                "--per",
                "text",
                "-o",
                str(folder / "m.sociolect"),
            ]
        )
    assert not stopped.value.code
    return folder / "m.sociolect"


@pytest.fixture
def run(cli, model, tmp_path):
    """Run a command on a frame saved as CSV. The outcome has ``table``, what it wrote."""

    def command(name, frame, *options, out="out.jsonl", status=0):
        write_table(frame, tmp_path / "data.csv")
        places = {"DATA": "data.csv", "OUT": out, MODEL: model}
        parts = (COMMANDS | SLOW)[name]
        outcome = cli(name, *(places.get(part, part) for part in parts), *options)
        assert outcome.status == status, outcome.err
        if out.endswith(".jsonl") and "OUT" in parts and not status:
            outcome.table = pl.DataFrame(
                map(json.loads, (tmp_path / out).read_bytes().splitlines()), infer_schema_length=None
            )
        return outcome

    return command


def findings(outcome):
    """What a command found, without its copy of the texts."""
    if hasattr(outcome, "table"):
        return outcome.table.drop("text", strict=False).rows()
    return re.findall(r'"(?:accuracy|macro_f1|log_loss|prediction|probability)": ([^,\n]+)', outcome.out)


@pytest.mark.parametrize("name", COMMANDS)
def test_final_line_breaks_and_decomposed_letters_change_nothing(run, name):
    plain = findings(run(name, posts(), "--json"))
    assert (
        findings(run(name, changed(lambda text: unicodedata.normalize("NFD", text) + "\n"), "--json"))
        == plain
    )
    assert plain


@pytest.mark.parametrize("name", [*ROW_FOR_ROW, "corpus"])
def test_a_line_break_inside_a_text_leaves_one_row(run, name):
    frame = with_texts(["the house\nwas green", "we never\r\n\r\nleft"])
    assert run(name, frame).table["text"][:3].to_list() == frame["text"][:3].to_list()


@pytest.mark.parametrize(("name", "field"), [("predict", "prediction"), ("topics", "topic")])
def test_a_text_with_no_evidence_keeps_its_place_with_a_note(run, name, field):
    table = run(name, with_texts(EMPTY)).table
    assert table.height == len(EMPTY) + posts().height
    assert table[field][: len(EMPTY)].to_list() == [None] * len(EMPTY)
    assert table["note"][: len(EMPTY)].null_count() == 0


@pytest.mark.parametrize("name", ["rank", "bots"])
def test_an_author_with_no_evidence_keeps_a_row(run, name):
    silent = pl.DataFrame({"text": EMPTY, "author": "silent", "l1": "NA"})
    table = run(name, pl.concat([silent, posts()])).table
    assert table.height == 13
    assert table.filter(author="silent")["note"][0]


def test_texts_with_no_evidence_count_as_wrong(run):
    scores = json.loads(run("evaluate", with_texts(EMPTY), "--json").out)
    assert scores["accuracy"] == scores["coverage"] == pytest.approx(264 / 269)


@pytest.mark.parametrize("name", ["train", "explain", "corpus", "profile", "distance"])
def test_texts_with_no_evidence_stop_nothing(run, name):
    assert "007" in run(name, with_texts(EMPTY), "--json").out


def test_capitals_give_the_same_label(run):
    assert run("predict", changed(str.upper)).table["prediction"].to_list() == posts()["l1"].to_list()
    assert findings(run("distance", changed(str.upper))) == findings(run("distance", posts()))
    shouted = pl.DataFrame(
        {"text": ["WE SHOULD LEAVE BEFORE THE RAIN", "WE GAAN WEG VOORDAT HET REGENT"], "l1": "x"}
    )
    assert run("corpus", shouted, "--language", "nl").table["text"].to_list() == [shouted["text"][1]]


def scripts():
    return posts({code: " ".join(lines) for code, lines in SCRIPTS.items()}, authors=18, each=4)


def test_every_script_is_learned(run, tmp_path):
    run("train", scripts(), "--per", "text")
    model = sociolect.load(tmp_path / "new.sociolect")
    assert list(model.predict([lines[0] for lines in SCRIPTS.values()])) == list(SCRIPTS)


def test_words_keep_their_marks_and_may_have_one_letter(run):
    words = json.dumps(run("profile", scripts(), "--words", 40).table.rows(), ensure_ascii=False)
    assert all(word in words for word in ("किताबें", "ভালোবাসি", "పుస్తకాలు", "ఆ", "ও", "天"))
    table = run("topics", scripts(), "--topics", 6).table
    assert table["topic"].null_count() == 0
    assert table["topic"].n_unique() > 3


@pytest.mark.parametrize("out", ["out.csv", "out.xlsx", "out.parquet"])
def test_labels_and_ids_stay_strings(run, tmp_path, out):
    run("predict", with_texts(["nan", "null"]), out=out)
    table = sociolect.read(tmp_path / out)
    assert table.select("text", "author", "l1").equals(with_texts(["nan", "null"]))
    assert table["prediction"][2:].to_list() == posts()["l1"].to_list()


@pytest.mark.parametrize("name", ["rank", "bots", "corpus", "topics"])
def test_long_ids_stay_apart(run, name):
    assert set(run(name, posts()).table["author"]) == set(posts()["author"])


@pytest.mark.parametrize("name", ["profile", "distance"])
def test_groups_stay_strings(run, name):
    table = run(name, posts()).table
    assert {*table[:, 0], *table.get_column("b", default=[])} == set(LABELS)


def test_offsets_are_64_bits_wide():
    """Broadcast arrays stand in for two billion counts."""
    rows = Sparse(
        np.array([0, 2**31, 2**31 + 2]),
        *(np.broadcast_to(k(1), 2**31 + 2) for k in (np.uint32, np.float32)),
        2,
    )
    assert rows.span(1, 2).indptr.tolist() == [0, 2]
    assert Sparse.stacked([Sparse.of(np.eye(2))] * 2).indptr.dtype == np.int64
    assert Posts.of(["a b"]).scanned().stream.offsets.dtype == np.int64


def test_gibberish_gets_no_confident_label(model):
    chance = random.Random(1)
    noise = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz  ", k=size)) for size in (8, 40, 400, 4000)]
    profiler = sociolect.load(model)
    chances = profiler.predict_proba(noise)
    assert chances.sum(axis=1) == pytest.approx(1)
    assert chances.min() >= 0
    assert all(
        label is None or best < 0.9
        for label, best in zip(profiler.predict(noise), chances.max(1), strict=True)
    )


def test_a_pandas_column_with_gaps_is_read_by_position():
    frame = posts()
    gappy = pd.DataFrame(frame.to_dict(as_series=False), index=range(3 * frame.height, 0, -3))
    fitted = sociolect.Profiler("svm").fit(gappy["text"], gappy["l1"], authors=gappy["author"])
    assert list(fitted.predict(gappy["text"][:3])) == LABELS
    tables = (sociolect.distances(each["text"], each["l1"], bootstrap=0).table() for each in (gappy, frame))
    assert pl.DataFrame.equals(*tables)
    assert pl.DataFrame.equals(
        *(sociolect.find_bots(each["text"], each["author"]).table() for each in (gappy, frame))
    )


@pytest.mark.parametrize("name", ["train", "compare", "tune", "distance"])
def test_one_class_gets_a_message_that_names_it(run, name):
    assert "007" in run(name, posts().filter(l1="007"), status=2).err


def test_a_class_with_one_author_is_named(cli, tmp_path):
    lone = (pl.col("l1") != "007") | (pl.col("author") == str(FIRST_ID + 2))
    write_table(posts().filter(lone), tmp_path / "a.csv")
    for arguments in (["train", "-o", "m.sociolect"], ["evaluate"]):
        outcome = cli(*arguments, "a.csv", "--target", "l1", "--recipe", "svm")
        assert any("007" in line and "author" in line for line in (outcome.err + outcome.out).splitlines())


def test_attribution_with_one_text_for_each_author_gets_a_message(cli, tmp_path):
    write_table(posts(each=1), tmp_path / "a.csv")
    outcome = cli("train", "a.csv", "--target", "author", "-o", "m.sociolect")
    assert outcome.status == 2
    assert str(FIRST_ID) in outcome.err


def test_few_answers_and_many_non_answers(run):
    few = run("topics", posts()[:10], "--topics", 8)
    assert few.table["topic"].drop_nulls().n_unique() < 8
    assert "too few" in few.out + few.err
    many = run("topics", with_texts(["don't know", "Dont know."] * 150))
    assert many.table["topic"][:300].null_count() == 300
    assert "300" in many.out


@pytest.mark.parametrize("name", ["profile", "distance", "topics", "corpus"])
def test_missing_and_tiny_groups_are_counted_and_named(run, name):
    odd = pl.DataFrame({"text": ["het huis is groen", "we never left", "das haus"], "author": "x"})
    outcome = run(name, pl.concat([posts(), odd.with_columns(l1=pl.Series(["tiny", None, None]))]))
    assert "tiny" in outcome.out + outcome.err


@pytest.mark.parametrize("name", ["predict", "evaluate", "rank", "corpus", "bots"])
def test_a_report_does_not_grow_with_its_input(run, tmp_path, name):
    sizes = []
    for authors in (1200, 3600):
        run(name, posts(authors=authors, each=1), "--report", "r.html")
        sizes.append((tmp_path / "r.html").stat().st_size)
    assert sizes[1] < 1.2 * sizes[0]


@pytest.mark.parametrize("name", COMMANDS)
def test_hostile_text_stays_text(run, tmp_path, name):
    names = dict(zip([str(FIRST_ID + n) for n in (1, 2, 3)], HOSTILE, strict=True))
    frame = changed(lambda text: f"{HOSTILE[len(text) % 3]} {text}").with_columns(
        pl.col("author").replace(names), pl.col("l1").replace(dict(zip(LABELS, HOSTILE, strict=True)))
    )
    if name == "evaluate":
        frame = frame.with_columns(posts()["l1"].replace("no", HOSTILE[1]).replace("007", HOSTILE[2]))
    outcome = run(name, frame, "--report", "r.html", out="out.xlsx")
    page = (tmp_path / "r.html").read_text()
    assert "<script>alert" not in page
    assert not {"\x1b", "\x07"} & {*outcome.out, *outcome.err, *page}
    if "OUT" in COMMANDS[name]:
        sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
        assert "f" not in {cell.data_type for row in sheet for cell in row}


def test_verify_reads_awkward_texts_as_the_clean_ones(cli, tmp_path):
    crowd, results = posts(authors=30, each=16), []
    awkward = pl.Series([unicodedata.normalize("NFD", text) + "\n" for text in crowd["text"]])
    for frame in (crowd, crowd.with_columns(text=awkward)):
        mine = frame.filter(author=str(FIRST_ID))
        write_table(with_texts([None], mine[:8]), tmp_path / "known.csv")
        write_table(mine[8:], tmp_path / "questioned.csv")
        write_table(frame.filter(pl.col("author") != str(FIRST_ID)), tmp_path / "others.csv")
        outcome = cli("verify", "known.csv", "questioned.csv", "--background", "others.csv", "--json")
        assert outcome.status == 0, outcome.err
        results.append({key: value for key, value in json.loads(outcome.out).items() if "ratio" in key})
    assert results[0]
    assert results[0] == results[1]


def test_predictions_go_out_as_shared_task_files(run, tmp_path):
    run("predict", posts()[:2], out="out.vardial")
    assert [line.split("\t")[1] for line in (tmp_path / "out.vardial").read_text().splitlines()] == LABELS[:2]
    run("predict", posts(), "--per", "author", out="answers.pan")
    answer = ElementTree.parse(tmp_path / "answers.pan" / f"{FIRST_ID}.xml").getroot()
    assert answer.attrib == {"id": str(FIRST_ID), "variety": "NA"}
