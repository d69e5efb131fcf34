"""Run this file once for each new model format, to keep a model of each kind with its answers."""

import json
from pathlib import Path

import polars as pl
from tiny_models import fitted, recipe, table

import sociolect
from sociolect.learn.learners import LEARNERS
from sociolect.model import stored

FOLDER = Path(__file__).parent / "model" / "saved"


def answers(model, texts, authors):
    made = (
        model.model_.targets,
        model.predict(texts, authors=authors),
        model.predict_proba(texts, authors=authors),
    )
    targets, labels, shares = (
        made if len(made[0]) > 1 else (made[0], *({made[0][0]: one} for one in made[1:]))
    )
    return {t: {"labels": labels[t].tolist(), "probabilities": shares[t].round(5).tolist()} for t in targets}


def kinds():
    data, long = table(), table(authors=9, posts=60)
    both = data.select(pl.concat_str("region", "origin", separator="+"))
    dense = {"knn", "gaussian-nb", "mlp"}
    learners = [(name, "measure:word-diversity" if name in dense else "words") for name in LEARNERS]
    return {
        "texts": fitted(per="text"),
        "authors": sociolect.Profiler().fit(
            long["text"], long.select("region", "origin"), authors=long["author"]
        ),
        "label-sets": sociolect.Profiler("svm", separator="+").fit(data["text"], both),
        "behaviour": fitted("bots"),
        "style": fitted("style"),
        "every-learner": fitted(small(recipe(*learners, stacker="logistic"))),
    }


def small(given):
    tables = given.to_table()
    tables["views"]["words"]["ngrams"] = [1, 1]
    for member in tables["members"]:
        if member["learner"] in ("extra-trees", "gradient-boosting"):
            member["settings"] = {"trees": 5}
    return tables


if __name__ == "__main__":
    folder, new = FOLDER / f"format-{stored.FORMAT}", table(authors=3, posts=21, seed=1)
    folder.mkdir()  # the files of a released format are never replaced
    kept = {"texts": new["text"].to_list(), "authors": new["author"].to_list(), "answers": {}}
    for name, model in kinds().items():
        model.save(folder / f"{name}.sociolect")
        kept["answers"][name] = answers(model, kept["texts"], kept["authors"])
    (folder / "answers.json").write_text(json.dumps(kept, ensure_ascii=False) + "\n", "utf-8")
