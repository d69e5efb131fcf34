"""The one place where folds and trials are run, so that a cluster can take them over."""

from collections.abc import Callable, Sequence

from sociolect.base.progress import task
from sociolect.base.threads import in_threads
from sociolect.base.workers import workers
from sociolect.model.training import steady_sums


def run_jobs[S, T, R](
    work: Callable[[S, T], R], shared: S, jobs: Sequence[T], name: str, threaded: bool = False
) -> list[R]:
    """``threaded`` runs jobs side by side. Others take turns, as each has threads of its own."""
    with task(name, len(jobs)) as advance:

        def counted(result: R) -> R:
            advance(1)
            return result

        if elsewhere := workers.get():
            return [counted(result) for result in elsewhere.map(work, shared, jobs)]
        if not threaded:
            return [counted(work(shared, job)) for job in jobs]
        with steady_sums():
            return in_threads(lambda job: counted(work(shared, job)), jobs)
