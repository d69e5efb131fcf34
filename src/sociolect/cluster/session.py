"""Connect to a scheduler, and send the jobs of a block to its workers."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from sociolect.base.errors import InputError
from sociolect.base.extras import require
from sociolect.base.progress import warn
from sociolect.base.workers import workers
from sociolect.cluster.runner import Runner
from sociolect.cluster.scratch import scratch_folder
from sociolect.cluster.shards import read_shards
from sociolect.corpus.source import PathLike, elsewhere

CONNECT_SECONDS = 10


@contextmanager
def on_cluster(
    scheduler: Any, scratch: PathLike | None, job: str, inputs: Iterable[PathLike], output: PathLike | None
) -> Iterator[None]:
    """``scheduler`` is an address or a Dask client.

    The scratch folder goes under ``scratch``, or else beside the output, or else in the working folder. It is
    found again by the name of the job and its output or, without one, its inputs.
    """
    target = None if output is None or os.fspath(output) == "-" else Path(output).resolve()
    written = [target] if target and (target.is_file() or not target.exists()) else []
    files = written or [Path(path).resolve() for path in inputs]
    parent = Path(scratch) if scratch is not None else written[0].parent if written else Path.cwd()
    name = "\0".join([job, *map(str, files)])
    with ExitStack() as stack:
        client = stack.enter_context(_connected(scheduler))
        folders = stack.enter_context(ExitStack())
        runner = Runner(client, lambda: folders.enter_context(scratch_folder(parent, name)))
        stack.callback(runner.close)
        stack.callback(workers.reset, workers.set(runner))
        stack.callback(elsewhere.reset, elsewhere.set(partial(read_shards, runner)))
        yield


@contextmanager
def _connected(scheduler: Any) -> Iterator[Any]:
    distributed = require("distributed", "cluster")
    if isinstance(scheduler, distributed.Client):
        if scheduler.status != "running":
            raise InputError("This Dask client is closed. Pass one that is connected.")
        yield scheduler
        return
    if not isinstance(scheduler, str) or not scheduler.strip():
        raise InputError(f"{scheduler!r} is no scheduler. Pass an address such as tcp://10.0.0.5:8786.")
    try:
        distributed.comm.get_address_host_port(scheduler)  # a client would hang over a malformed address
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, distributed.comm.core.FatalCommClosedError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {scheduler} ({error}). "
            "Start one with `dask scheduler`, and pass the address that it prints."
        ) from None
    chatter = logging.getLogger("distributed.client")  # it logs a traceback where we give a message
    level = chatter.level
    try:
        chatter.setLevel(logging.CRITICAL)
        if not client.nthreads():
            warn(f"The scheduler has no workers yet, so the job waits. Start one: dask worker {scheduler}")
        yield client
    finally:
        client.close()
        chatter.setLevel(level)
