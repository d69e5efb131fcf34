"""Jobs as Dask tasks that each leave one piece.

A piece is named by the digest of all that went into it: the code, the function, and its arguments. So one
that exists is finished and current, and that is all there is to resuming.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from sociolect.base.errors import InputError
from sociolect.base.extras import require
from sociolect.cluster import tasks
from sociolect.cluster.codec import Chunks, encode
from sociolect.cluster.pieces import UnfinishedError, digest, read_piece, write_piece
from sociolect.model.training import steady_sums

_INLINE_BYTES = 1 << 16  # a larger job goes by way of the folder


class Runner:
    """The ``base.workers.Workers`` of a Dask client. ``make_folder`` is called when the first job comes."""

    def __init__(self, client: Any, make_folder: Callable[[], Path]) -> None:
        self._client, self._make_folder = client, make_folder
        self._stages: list[deque[tuple[Path, Any]]] = []

    @cached_property
    def folder(self) -> Path:
        return self._make_folder()

    @property
    def slots(self) -> int:
        with _explained():
            return max(sum(self._client.nthreads().values()), 1)

    def map[S, T, R](self, work: Callable[[S, T], R], shared: S, jobs: Iterable[T]) -> Iterator[R]:
        return map(read_piece, self.pieces(_alone, (work, shared), jobs))

    def pieces[S, T](
        self, work: Callable[[S, T], Iterable[Any]], shared: S, jobs: Iterable[T]
    ) -> Iterator[Path]:
        """For each job in order, a piece with the records that ``work(shared, job)`` yields."""
        common, waiting = self.put((work, shared)), deque[tuple[Path, Any]]()
        self._stages.append(waiting)
        # Dask would take a key of an earlier run for done, although that run's folder is gone.
        stage = f"sociolect-{os.urandom(16).hex()}"
        for number, job in enumerate(jobs):
            record, future = encode(job), None
            piece = self.folder / digest([tasks.build().encode(), common.name.encode(), *record])
            if not piece.exists():
                own = b"".join(record) if sum(map(len, record)) < _INLINE_BYTES else self._stored(record)
                with _explained():
                    future = self._client.submit(
                        tasks.make_piece,
                        tasks.build(),
                        common,
                        own,
                        piece,
                        key=(stage, number),
                        priority=-number,
                    )
            waiting.append((piece, future))
        while waiting:
            piece, future = waiting[0]
            if future is not None:
                with _explained():
                    future.result()
                if (
                    not piece.exists()
                ):  # a network file system remembers its absence until the folder is listed
                    list(self.folder.iterdir())
            waiting.popleft()
            yield piece

    def put(self, value: Any) -> Path:
        """A piece that holds ``value``."""
        return self._stored(encode(value))

    def close(self) -> None:
        """Withdraw the tasks that are left, and have the workers drop what they hold."""
        left = [future for waiting in self._stages for _, future in waiting if future is not None]
        if self._stages and self._client.status == "running":
            with suppress(UnfinishedError), _explained():
                self._client.cancel(left)
                self._client.run(tasks.forget, self.folder, on_error="ignore")

    def _stored(self, record: Chunks) -> Path:
        path = self.folder / digest(record)
        if not path.exists():
            write_piece(path, [record])
        return path


def _alone[S, T, R](shared: tuple[Callable[[S, T], R], S], job: T) -> list[R]:
    with steady_sums():
        return [shared[0](shared[1], job)]


@contextmanager
def _explained() -> Iterator[None]:
    """Dask's failures as messages."""
    distributed = require("distributed", "cluster")
    try:
        yield
    except distributed.KilledWorker:
        raise UnfinishedError(
            "One task has killed several workers, most likely for lack of memory. "
            "Give each worker more memory or fewer threads."
        ) from None
    except CancelledError, distributed.client.ClosedClientError, distributed.comm.CommClosedError:
        raise UnfinishedError("The scheduler was lost, or it cancelled the job. Start it again.") from None
    except (ImportError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and "deserialization" not in str(error):
            raise
        raise InputError(
            "The scheduler or a worker could not load the job. Install the same sociolect on all of them, "
            'with: pip install ".[cluster]"'
        ) from error
