import os
from unittest import mock

import pytest
import tiny_models
from distributed import Client, LocalCluster

from sociolect.corpus import opening, spill


@pytest.fixture(scope="package")
def client(tmp_path_factory):
    """Two real worker processes on loopback."""
    with (
        mock.patch.dict(os.environ),  # Dask sets its workers' variables in this process
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            local_directory=tmp_path_factory.mktemp("dask"),
            silence_logs=False,  # it would silence pytest's handlers too
        ) as cluster,
        Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture
def remote(cli, client):
    """Run a command on the cluster."""
    return lambda *arguments: cli(*arguments, "--scheduler", client.scheduler.address)


@pytest.fixture
def shards(cli, tmp_path, monkeypatch):
    """Six files over which every author's posts are spread, and a model of texts and one of authors."""
    monkeypatch.setattr(opening, "BATCH_BYTES", 16_000)  # so that there are several buckets of authors
    monkeypatch.setattr(spill, "HELD_BYTES", 20_000)
    posts = tiny_models.table().with_row_index("id")
    for number, part in enumerate(posts.iter_slices(len(posts) // 6)):
        part.write_ndjson(tmp_path / f"part{number}.jsonl")
    for unit in ("text", "author"):
        tiny_models.model(unit).save(tmp_path / f"{unit}.model")
    return [f"part{number}.jsonl" for number in range(6)]
