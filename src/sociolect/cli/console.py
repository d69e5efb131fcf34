"""What a command prints: results to standard output, notes and progress to standard error."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from sociolect.base import progress
from sociolect.base.errors import InputError
from sociolect.base.files import atomic
from sociolect.base.result import Result
from sociolect.base.threads import use_threads
from sociolect.cli.options import Run

if TYPE_CHECKING:
    from rich.progress import Progress


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from sociolect.report.terminal import printable

        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + printable(record.getMessage()), file=sys.stderr)


class _Bars:
    """One live display that nested tasks share."""

    def __init__(self) -> None:
        self.display: Progress | None = None

    @contextmanager
    def __call__(self, description: str, total: int | None) -> Iterator[progress.Advance]:
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        display = self.display or Progress(
            console=Console(stderr=True), transient=True, redirect_stdout=False
        )
        self.display = display
        display.start()
        bar = display.add_task(escape(description), total=total)
        try:
            yield lambda done: display.advance(bar, done)
        finally:
            display.remove_task(bar)
            if not display.tasks:
                display.stop()


@contextmanager
def session(run: Run) -> Iterator[None]:
    """Apply ``--threads`` and ``--quiet`` while a command runs."""
    if run.report and not run.report.resolve().parent.is_dir():
        raise InputError(f"Cannot write {run.report}: its folder does not exist.")
    if run.threads:
        for pool in ("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
            os.environ[pool] = str(run.threads)
    notes = _Notes()
    progress.log.addHandler(notes)
    progress.log.setLevel(logging.WARNING if run.quiet else logging.INFO)
    token = progress.bars.set(_Bars() if sys.stderr.isatty() and not run.quiet else None)
    try:
        with use_threads(run.threads):
            yield
    finally:
        progress.bars.reset(token)
        progress.log.removeHandler(notes)


def show(result: Result, run: Run, stdout_taken: bool) -> None:
    """Print a result, and write its report if one was asked for."""
    if stdout_taken and not (run.report or run.json):
        return
    from sociolect.report.summary import summarize
    from sociolect.report.terminal import print_summary, to_json

    summary = summarize(result)
    stream = sys.stderr if stdout_taken else sys.stdout
    if run.report:  # first, since a closed pipe ends the process
        from sociolect.report.html import to_html

        with atomic(run.report) as scratch:
            scratch.write_text(to_html(summary), encoding="utf-8")
    if run.json:
        print(to_json(summary), file=stream)
    elif not stdout_taken:
        print_summary(summary, stream)
    if run.report:
        progress.note(f"Wrote the report {run.report}.")
