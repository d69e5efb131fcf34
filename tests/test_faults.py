"""When the machine fails: a clear error or the right result, and never a damaged file."""

import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import numpy as np
import pytest
from writers import Town

import sociolect
from sociolect.base.kernel import kernel

POSTS = Town().posts(each=40)
MANY = POSTS["text"].to_list() * 8  # enough to be scored in threads
posix = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals and resource limits")


@pytest.fixture(scope="module")
def model():
    return sociolect.Profiler(per="text").fit(POSTS["text"], POSTS["label"])


@pytest.fixture
def folder(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    POSTS.write_csv("posts.csv")
    model.save("model.sociolect")
    return tmp_path


def child(*arguments, before=""):
    code = f"{before}\nimport sys\nfrom sociolect.cli.app import main\nmain(sys.argv[1:])"
    return subprocess.Popen(
        [sys.executable, "-c", code, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )


@pytest.fixture
def full_disk():
    """No file can grow past 2 kB, and a write that tries fails as on a full disk."""
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def run(work):
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
        try:
            return work()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    return run


@posix
@pytest.mark.parametrize(
    "command",
    [
        "train posts.csv --target label --per text -o out.sociolect",
        *(
            f"predict model.sociolect posts.csv -o out.{end}"
            for end in ("csv", "jsonl.gz", "parquet", "xlsx")
        ),
        "corpus posts.csv -o out.jsonl",
        "evaluate posts.csv --model model.sociolect --report out.html",
    ],
)
def test_a_full_disk_leaves_the_old_file(cli, folder, full_disk, command):
    arguments = [*command.split(), "--quiet"]
    assert cli(*arguments).status == 0
    before = {path: path.read_bytes() for path in folder.iterdir()}
    outcome = full_disk(lambda: cli(*arguments))
    assert outcome.status == 2 and "Cannot write out." in outcome.err and "too large" in outcome.err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@posix
def test_a_kill_during_a_write_leaves_the_old_file(folder):
    Path("out.csv").write_text("good")
    kill = "import os\nos.fsync = lambda _: os.kill(os.getpid(), 9)"
    process = child("predict", "model.sociolect", "posts.csv", "-o", "out.csv", before=kill)
    process.communicate()
    assert process.returncode == -signal.SIGKILL and Path("out.csv").read_text() == "good"


def test_two_processes_that_write_one_file_leave_one_whole_result(folder):
    both = [child("predict", "model.sociolect", "posts.csv", "--top", top, "-o", "out.csv") for top in "12"]
    assert [(process.communicate()[1], process.returncode)[1] for process in both] == [0, 0]
    assert sociolect.read("out.csv")["text"].equals(POSTS["text"]) and len(list(folder.iterdir())) == 3


def test_kernels_run_where_no_cache_can_be_written(monkeypatch):
    def double(number):
        return 2 * number

    def refuse(_):
        raise PermissionError

    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", refuse)
    assert kernel(double)(21) == 42


def test_many_threads_predict_with_a_model_just_loaded(model, folder):
    loaded, batches = sociolect.load("model.sociolect"), [MANY[: 1 + 997 * size] for size in range(8)]
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(loaded.predict_proba, batches))
    for batch, result in zip(batches, results, strict=True):
        np.testing.assert_allclose(result, model.predict_proba(batch), atol=1e-6)


@posix
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_predicts(model):
    expected, context = model.predict_proba(MANY), multiprocessing.get_context("fork")
    process = context.Process(
        target=lambda: sys.exit(not np.array_equal(model.predict_proba(MANY), expected)), daemon=True
    )
    process.start()
    process.join(60)
    assert process.exitcode == 0
