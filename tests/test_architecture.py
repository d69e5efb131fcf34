import ast
import subprocess
import sys
from pathlib import Path

import sociolect

SOURCE = Path(sociolect.__file__).parent
LAYERS = "base stats text ngrams corpus features learn model evaluation"
LAYERS += " distance,authors,bots,topics report cluster cli,serve"
RANK = {name: rank for rank, names in enumerate(LAYERS.split()) for name in names.split(",")}


def test_a_package_imports_only_from_those_above_it():
    wrong = []
    for file in SOURCE.glob("*/**/*.py"):
        own = file.relative_to(SOURCE).parts[0]
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("sociolect."):
                other = node.module.split(".")[1]
                if RANK[other] >= RANK[own] and other != own and (own, other) != ("cli", "serve"):
                    wrong.append((file.relative_to(SOURCE).as_posix(), other))
    assert set(wrong) == {("base/result.py", "report")}  # a result draws itself in a notebook


def loaded_by(*arguments):
    script = "import sys, atexit; atexit.register(lambda: print(*sys.modules, file=sys.stderr))\n"
    script += "from sociolect.cli.app import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return set(done.stderr.split())


def test_help_imports_no_heavy_library():
    assert not loaded_by("--help") & {"numpy", "numba", "polars", "sklearn", "scipy"}


def test_predict_does_without_scikit_learn(tmp_path):
    texts = [f"{word} number {n}" for n in range(12) for word in ("colour", "color")]
    sociolect.Profiler().fit(texts, ["gb", "us"] * 12).save(tmp_path / "model")
    (tmp_path / "new.csv").write_text("text\ncolour\n")
    assert not loaded_by("predict", tmp_path / "model", tmp_path / "new.csv") & {"sklearn", "matplotlib"}


def test_every_public_name_loads():
    assert all(callable(getattr(sociolect, name)) for name in sociolect.__all__)
