import json

import polars as pl
from tiny_models import model

from sociolect.model import explain


def test_evidence_is_worked_out_only_for_the_page(cli, tmp_path, monkeypatch):
    model("text").save("m")
    pl.DataFrame({"text": ["the howdy road", "a bairn", "howdy", "RT @bo: hi"]}).write_csv("posts.csv")
    cli("predict", "m", "posts.csv", "-o", "out.csv", "--report", "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert '<mark class="for s4">bairn</mark>' in page and "no label: only reposted" in page
    monkeypatch.delattr(explain, "explain")
    summary = json.loads(cli("predict", "m", "posts.csv", "-o", "out.csv", "--json").out)
    assert summary["labels"] == {"region": {"south": 2, "north": 1}} and sum(summary["notes"].values()) == 1
    assert "Labelled 3 of 4 texts" in cli("predict", "m", "posts.csv", "-o", "out.csv").out
