import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile
from datetime import datetime

import openpyxl
import polars as pl
import pytest

from sociolect import InputError, read
from sociolect.corpus import opening
from sociolect.corpus.source import Source
from sociolect.corpus.write import table_writer, write_table

ROWS = [("Hoi, café", "007", "NA"), ('two\n"lines"', "1234567890123456789", "no"), (None, "x", "null")]
CLEAN = 'text,author,l1\n"Hoi, café",007,NA\n"two\n""lines""",1234567890123456789,no\n,x,null\n'
RECORDS = [dict(zip(("text", "author", "l1"), row, strict=True)) for row in ROWS]
ZSTD = opening.compressor("zstd")


def with_separator(separator, end="\n"):
    content = io.StringIO()
    csv.writer(content, delimiter=separator, lineterminator=end).writerows([RECORDS[0], *ROWS])
    return content.getvalue()


def workbook(**sheets):
    book, content = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


SAVED = {
    "clean.csv": CLEAN,
    "semicolons.csv": with_separator(";"),
    "tabs.csv": with_separator("\t"),
    "tabs.tsv": with_separator("\t"),
    "windows.csv": "\ufeff" + with_separator(",", "\r\n"),
    "no-last-break.csv": CLEAN.rstrip(),
    "title.csv": "Wave 2,,\n,,\n" + CLEAN,
    "bare-title.csv": "Wave 2\n\n" + CLEAN,
    "hint.csv": "sep=;\n" + with_separator(";"),
    "empty-rows.csv": CLEAN.replace("NA\n", "NA\n\n,,\n") + ",,\n\n",
    "capitals.csv": CLEAN.replace("text,author", " Text ,AUTHOR"),
    "spaces.csv": CLEAN.replace("007,NA", " 007 ,NA "),
    "table.csv.gz": gzip.compress(CLEAN.encode()),
    "table.csv.zst": ZSTD.compress(CLEAN.encode()),
    "table.csv.bz2": bz2.compress(CLEAN.encode()),
    "table.csv.xz": lzma.compress(CLEAN.encode()),
    "no-extension": CLEAN,
    "table.jsonl": RECORDS,
    "lines.json": RECORDS,
    "array.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"version": 1, "posts": RECORDS}),
    "columns.json": json.dumps({key: [record[key] for record in RECORDS] for key in RECORDS[0]}),
    "book.xlsx": workbook(notes=[["About"]], data=[["Wave 2"], [], list(RECORDS[0]), ROWS[0], [], *ROWS[1:]]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(save, name):
    frame = read(save(name, SAVED[name]))
    assert (frame.columns, frame.rows()) == (["text", "author", "l1"], ROWS)


@pytest.mark.parametrize("kind", ["csv", "tsv", "jsonl", "parquet", "xlsx", "csv.gz", "jsonl.zst"])
def test_what_is_written_reads_back(tmp_path, kind):
    awkward = ["=1+1", "'=x", "-5", "@ann hi", "<script>", "\x1b[31m", "a\tb", "nan", "_x0041_", "{=A1}"]
    frame = pl.DataFrame(
        {"text": awkward, "id": "1234567890123456789", "tags": [["a", 'b,"']] * len(awkward)}
    )
    with table_writer(tmp_path / f"out.{kind}") as writer:
        writer.write(frame[:3])
        writer.write(frame[3:])
    assert read(tmp_path / f"out.{kind}").rows() == frame.rows()


def test_a_spreadsheet_runs_nothing(tmp_path):
    frame = pl.DataFrame({"text": ["=1+1", "{=A1}", "http://a.example"], "=n": [1, -2, 2**60]})
    write_table(frame, tmp_path / "out.xlsx")
    write_table(frame, tmp_path / "out.csv")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells} == {"s"}
    assert cells[-1].value == str(2**60)
    assert (tmp_path / "out.csv").read_text().splitlines()[:2] == ["text,'=n", "'=1+1,1"]


def test_a_text_too_long_for_a_sheet_leaves_no_file(tmp_path):
    with pytest.raises(InputError, match="would cut"):
        write_table(pl.DataFrame({"text": ["x" * 40_000]}), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_cells_of_a_sheet_become_strings(save):
    rows = [["text", "n", "time"], [7, 2.5, datetime(2019, 4, 13, 10)], ["NULL", 123456789012, None]]
    assert read(save("a.xlsx", workbook(one=rows))).rows() == [
        ("7", "2.5", "2019-04-13 10:00:00"),
        ("NULL", "123456789012", None),
    ]


def test_two_sheets_of_texts_need_a_choice(save):
    path = save("a.xlsx", workbook(spring=[["text"], ["a"]], autumn=[["text"], ["b"]]))
    with pytest.raises(InputError, match=r"spring, autumn.*--sheet"):
        read(path)
    assert read(path, sheet="Autumn")["text"].to_list() == ["b"]


@pytest.mark.parametrize("texts", [['"Open', "plain", 'shut"', '"whole"'], ["plain", '"Open']])
def test_a_tsv_file_without_quoting_keeps_its_quotation_marks(save, texts):
    assert read(save("a.tsv", "id\ttext\n" + "".join(f"1\t{t}\n" for t in texts)))["text"].to_list() == texts


def test_survey_tools(save):
    qualtrics = (
        'Id,Q1\nResponse ID,Why?\n"{""ImportId"":""_recordId""}","{""ImportId"":""QID1""}"\nR_1,Because\n'
    )
    assert read(save("q.csv", qualtrics), text="q1").rows() == [("R_1", "Because")]
    rows = [
        ["Respondent ID", "Why?", "Pick", None],
        [None, "Open-Ended Response", "Tea", "Other"],
        [1, "So", "Tea"],
    ]
    frame = read(save("s.xlsx", workbook(Sheet=rows)), text="Why?")
    assert frame.to_dicts() == [{"Respondent ID": "1", "text": "So", "Pick: Tea": "Tea", "Pick: Other": None}]


def test_several_files_with_different_columns(save):
    paths = [save("d/a.csv", "text,L1\na,nl\n"), save("d/b.jsonl", [{"Text": "b", "l1": "de", "age": 7}])]
    expected = [("a", "nl", None), ("b", "de", "7")]
    assert read(paths).rows() == pl.concat(Source.of(paths).batches()).rows() == expected
    assert read(paths[0].parent).rows() == read(paths[0].parent / "*").rows() == expected


def test_a_column_that_starts_late_has_a_place_in_every_batch(save, tiny_memory):
    path = save("a.jsonl", [{"text": "a", "l": "x"}] * 100 + [{"text": "b", "l": ["x", "y"], "late": 1}])
    tiny_memory(300)
    batches = list(Source.of(path).batches())
    assert len(batches) > 3
    assert pl.concat(batches)[[0, -1]].rows() == [("a", ["x"], None), ("b", ["x", "y"], "1")]


def test_wide_records_keep_the_order_of_their_keys(save):
    record = {"text": "a"} | {f"q{number}": number for number in range(50)}
    assert read(save("a.jsonl", [record] * 2)).columns == list(record)


def test_choosing_columns_and_rows(save):
    source = Source.of(save("a.csv", "text,Answer,g\nmine,a,1\nmine,b,2\n"), text="answer", where=["G!=1"])
    assert source.read().to_dicts() == [{"input_text": "mine", "text": "b", "g": "2"}]
    assert source.restore(source.read()).columns == ["text", "Answer", "g"]
    with pytest.raises(InputError, match="g has 1, 2"):
        read(source.paths, where={"g": 3})


def test_labels_that_look_alike_are_pointed_out(save, caplog):
    source = Source.of(save("a.csv", "text,l1\na,Dutch\nb,Dutch\nc,dutch\n"))
    source.column(source.read(), "l1", "--target")
    assert "'Dutch' and 'dutch'" in caplog.text


def test_composed_and_decomposed_labels_are_one(save):
    path = save("a.csv", "text,author\na,Zoë\nb,Zoe\u0308\n")
    assert read(path, where=["author=Zoe\u0308"])["author"].to_list() == ["Zoë"] * 2


def test_a_folder_for_each_label(save, tmp_path):
    for name in ("nl/1.txt", "de/2.txt", "de/.hidden", "README.md"):
        save(f"texts/{name}", f"in {name}\r\n")
    assert read(tmp_path / "texts").rows() == [
        ("in de/2.txt", "de", "de/2.txt"),
        ("in nl/1.txt", "nl", "nl/1.txt"),
    ]


def test_fasttext_and_vardial(save, tmp_path):
    frame = read(save("a.txt", "__label__a one two\nthree __label__a __label__b\nfour\n"))
    assert frame.rows() == [("one two", ["a"]), ("three", ["a", "b"]), ("four", None)]
    frame = read(save("b.txt", '"so it is\tBE\na\ttab in it\tZH\nthe third one\tBE\n'))
    assert frame.rows() == [('"so it is', "BE"), ("a\ttab in it", "ZH"), ("the third one", "BE")]
    out = pl.DataFrame(
        {"text": ["a\nb __label__x", "c"], "label": "true", "prediction": [["B E", "ZH"], None]}
    )
    write_table(out, tmp_path / "out.fasttext")
    write_table(out, tmp_path / "out.vardial")
    assert (tmp_path / "out.fasttext").read_text() == "__label__B_E __label__ZH a b ___label__x\nc\n"
    assert (tmp_path / "out.vardial").read_text() == "a b __label__x\tB E,ZH\nc\t\n"


BROKEN = {
    "cells.csv": ("text,l\na,1\nb,2,3\nc,3\n", "line 3 has 3 cells"),
    "quote.csv": ('text,l\na,1\n"b,2\nc,3\n', "line 3 has a quotation mark"),
    "cut.jsonl": ('{"text":"a"}\n{"text":"b\n{"text":"c"}\n', "line 2 is cut short"),
    "value.jsonl": ('{"text":"a"}\n7\n{"text":"c"}\n', "line 2 is not a JSON object"),
    "deep.jsonl": (
        '{"text":"a"}\n{"x":' + "[" * 10**5 + "]" * 10**5 + '}\n{"text":"c"}\n',
        "line 2 is nested",
    ),
    "bytes.jsonl": (b'{"text":"a"}\n{"text":"\xe9"}\n{"text":"c"}\n', "line 2 is not valid"),
    "tab.vardial": ("a\tBE\nb\nc\tZH\n", "line 2 has no tab"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_line_is_named_or_counted(save, caplog, name):
    content, message = BROKEN[name]
    with pytest.raises(InputError, match=message):
        read(save(name, content))
    assert read(save(name, content), skip_bad=True)["text"].to_list() == ["a", "c"]
    assert "Skipped broken lines: 1" in caplog.text


REFUSED = {
    "latin.csv": (CLEAN.encode("cp1252"), "--encoding"),
    "wide.csv": (CLEAN.encode("utf-16"), "--encoding utf-16"),
    "empty.csv": ("", "is empty"),
    "other.csv": ("a,b\n1,2\n", "no column 'text'. Its columns are a, b"),
    "cut.csv.gz": (gzip.compress(CLEAN.encode())[:-12], "cut short"),
    "cut.csv.zst": (ZSTD.compress(CLEAN.encode())[:-5], "cut short"),
    "cut.parquet": (b"PAR1 and no more", "not a whole Parquet"),
    "cut.xlsx": (SAVED["book.xlsx"][:900], "not a whole workbook"),
    "deep.json": ("[" * 10**5 + "]" * 10**5, "nested more than"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_an_unreadable_file_gets_a_message(save, name):
    with pytest.raises(InputError, match=REFUSED[name][1]):
        read(save(name, REFUSED[name][0]))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding(save, encoding):
    assert read(save("a.csv", CLEAN.encode(encoding)), encoding=encoding).rows() == ROWS


def test_limits(save, monkeypatch, tiny_memory):
    monkeypatch.setattr("sociolect.corpus.source.MAX_TEXT_CHARACTERS", 50)
    with pytest.raises(InputError, match="row 2 has a text over the limit"):
        read(save("a.csv", "text\na\n" + "b" * 51))
    monkeypatch.setattr("sociolect.corpus.formats.xlsx.MAX_WHOLE_BYTES", 10_000)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 20_000)
    with pytest.raises(InputError, match="unpacks to over"):
        read(save("a.xlsx", content.getvalue()))
    tiny_memory(1 << 18)
    monkeypatch.setattr(opening, "FREE_BYTES", 1 << 18)
    with pytest.raises(InputError, match="times its size"):
        read(save("a.txt.zst", ZSTD.compress(b"again\n" * 10**6)))
    monkeypatch.setattr(opening, "MAX_LINE_BYTES", 1000)
    with pytest.raises(InputError, match="line 2 is longer than the limit"):
        read(save("b.csv", "text\n" + "b" * 2000))
