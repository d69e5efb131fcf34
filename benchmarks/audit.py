"""What `evaluate --audit` and `--group` find in the two native-language corpora."""

import json
import subprocess
import sys
from itertools import product

import polars as pl
from common import corpus, parser
from sklearn.metrics import f1_score

import sociolect

RUNS = {
    "winkens-twitter": ["--folds fold --keep hashtags --audit", "--group topic"],
    "reddit-l2": ["--folds fold --audit"],
}


def across_domains(data):
    """Train on one domain, and test on the authors of another fold in each domain."""
    posts = corpus(data, "reddit-l2", "all")
    domains, parts = posts["domain"].unique().sort(), {}
    for trained, fold in product(domains, posts["fold"].unique().sort()):
        train = posts.filter(pl.col("fold") != fold, domain=trained)
        train = train.filter(pl.col("author").n_unique().over("l1") > 1)  # a class needs two authors
        model = sociolect.Profiler(per="author").fit(train["text"], train["l1"], authors=train["author"])
        for tested in domains:
            test = posts.filter(fold=fold, domain=tested)
            predicted = [label or "" for label in model.predict(test["text"], authors=test["author"])]
            truth = test.unique("author", keep="first", maintain_order=True)["l1"]
            parts.setdefault((trained, tested), []).extend(zip(truth, predicted, strict=True))
    for (trained, tested), pairs in parts.items():
        truth, predicted = zip(*pairs, strict=True)
        score = f1_score(truth, predicted, labels=sorted(set(truth)), average="macro")
        print(f"reddit-l2 from {trained} to {tested}: macro F1 {100 * score:.1f}", flush=True)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--corpus", nargs="+", choices=list(RUNS), default=list(RUNS))
    given = arguments.parse_args()
    for name in given.corpus:
        command = [sys.executable, "-m", "sociolect", "evaluate", given.data / name / "all.jsonl.gz"]
        for flags in RUNS[name]:
            found = json.loads(
                subprocess.check_output([*command, "--target", "l1", "--json", *flags.split()])
            )
            print(f"{name} {flags}: macro F1 {100 * found['macro_f1']:.1f}", flush=True)
            for check in found.get("audit", {}).values():
                print(f"  {check['description']}: {100 * check['macro_f1']:.1f}")
            if tokens := [one["token"] for one in found.get("audit_tokens", [])]:
                print("  give-away tokens:", ", ".join(tokens[:10]))
    if "reddit-l2" in given.corpus:
        across_domains(given.data)
