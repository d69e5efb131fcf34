"""Lost workers, interrupted jobs and bad input."""

import os
import signal
import socket
import stat
from pathlib import Path

import polars as pl
import pytest
import tiny_models

from sociolect.cluster import session, tasks
from sociolect.cluster.scratch import scratch_folder
from sociolect.corpus.write import TableWriter


@pytest.fixture
def job(shards):
    return ["predict", "text.model", *shards, "-o", "out.csv"]


@pytest.fixture
def submitted(client, monkeypatch):
    """The pieces that workers were asked to make."""
    pieces, submit = [], type(client).submit

    def watched(self, *arguments, **options):
        pieces.append(arguments[-1])
        return submit(self, *arguments, **options)

    monkeypatch.setattr(type(client), "submit", watched)
    return pieces


@pytest.fixture
def interrupted(job, remote, monkeypatch):
    """The folder of a job that was stopped as it wrote the rows of its fourth shard."""
    write, written = TableWriter.write, []

    def stopping(self, rows):
        if len(written) == 3:
            raise KeyboardInterrupt
        written.append(write(self, rows))

    with monkeypatch.context() as patch:
        patch.setattr(TableWriter, "write", stopping)
        outcome = remote(*job)
    (folder,) = Path().glob(".sociolect-*")
    assert outcome.status == 130
    assert folder.name in outcome.err
    assert not Path("out.csv").exists()
    return folder


def local_table(cli, job):
    assert cli(*job[:-1], "local.csv").status == 0
    return Path("local.csv").read_text("utf-8")


def test_an_interrupted_job_resumes_without_redoing_a_shard(cli, remote, job, interrupted, submitted):
    assert stat.S_IMODE(interrupted.stat().st_mode) == 0o700
    finished = {piece.absolute() for piece in interrupted.iterdir()}
    assert "Resuming" in remote(*job).err
    assert len(submitted) <= 2  # of six readings and six predictions
    assert not finished & set(submitted)
    assert Path("out.csv").read_text("utf-8") == local_table(cli, job)
    assert not list(Path().glob(".sociolect-*"))


def test_a_changed_shard_is_read_again_even_with_its_old_size_and_date(
    cli, remote, job, interrupted, submitted
):
    shard = Path("part0.jsonl")
    before = shard.stat()
    shard.write_bytes(shard.read_bytes().replace(b"hella", b"howdy"))
    os.utime(shard, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert remote(*job).status == 0
    assert 2 <= len(submitted) <= 4
    assert Path("out.csv").read_text("utf-8") == local_table(cli, job)


@pytest.mark.parametrize("change", ["model", "--only north,west", "--where origin=new"])
def test_pieces_of_another_model_or_option_are_not_used(cli, remote, job, interrupted, change):
    old = local_table(cli, job)
    if change == "model":
        tiny_models.model("stack").save("text.model")
    else:
        job = [*job[:2], *change.split(), *job[2:]]
    assert remote(*job).status == 0
    assert Path("out.csv").read_text("utf-8") == local_table(cli, job) != old


def test_a_typo_does_not_cost_the_finished_work(remote, job, interrupted):
    assert remote(*job, "--only", "nowhere").status == 2
    assert interrupted.exists()


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["bad.jsonl"], "bad.jsonl, line 2 is cut short"),
        (["--where", "region=east"], "matches --where"),
        (["-"], "Workers cannot read standard input"),
        (["--scratch", "nowhere"], "Cannot make a scratch folder"),
    ],
)
def test_bad_input_is_one_message_and_leaves_nothing(remote, job, more, message):
    Path("bad.jsonl").write_text('{"text": "fine"}\n{"text": \n{"text": "fine"}\n')
    before = set(Path().iterdir())
    outcome = remote(*job, *more)
    assert outcome.status == 2
    assert message in outcome.err
    assert set(Path().iterdir()) == before


def test_workers_with_other_code_are_refused(remote, job, monkeypatch):
    monkeypatch.setattr(tasks, "build", lambda: "sociolect 0")
    assert "Install the same versions" in remote(*job).err


def test_a_scheduler_that_is_not_there(cli, job, monkeypatch):
    monkeypatch.setattr(session, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        outcome = cli(*job, "--scheduler", f"tcp://127.0.0.1:{silent.getsockname()[1]}")
    assert outcome.status == 2
    assert "Cannot reach a Dask scheduler" in outcome.err
    assert "Cannot reach a Dask scheduler" in cli(*job, "--scheduler", "127.0.0.1:port").err


def test_scratch_is_not_shared_with_a_running_job_or_another_user(tmp_path):
    with scratch_folder(tmp_path, "job") as first, scratch_folder(tmp_path, "job") as second:
        assert first != second
    first.mkdir()
    first.chmod(0o777)
    with pytest.raises(ValueError, match="open to other users"), scratch_folder(tmp_path, "job"):
        pass


def test_a_worker_killed_mid_job_loses_and_repeats_no_row(cli, remote, client, job):
    def trap(mark):
        """The first worker to get there dies with its piece unfinished."""
        from sociolect.cluster import codec
        from sociolect.model.predicting import Counts

        def encode(value, encode=codec.encode):
            if isinstance(value, tuple) and isinstance(value[0], Counts) and not mark.exists():
                mark.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return encode(value)

        codec.encode = encode

    client.run(trap, Path("killed").absolute())
    outcome = remote(*job)
    assert outcome.status == 0, outcome.err
    assert Path("killed").exists()
    assert pl.read_csv("out.csv")["id"].to_list() == list(range(tiny_models.table().height))
    assert Path("out.csv").read_text("utf-8") == local_table(cli, job)
