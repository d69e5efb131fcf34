"""Options that several commands share.

A command parameter annotated with one of the dataclasses here becomes that class's options.
"""

import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from sociolect.base.errors import InputError

if TYPE_CHECKING:
    from sociolect.base.result import Result
    from sociolect.corpus.source import Source

Data = Annotated[
    list[str], Argument(metavar="DATA...", help="Tables, exports or dumps; - is standard input.")
]
TableOut = Annotated[
    str | None,
    Option(
        "-o", "--output", metavar="FILE", help="Table to write: .csv, .tsv, .jsonl, .parquet, .xlsx or -."
    ),
]
Seed = Annotated[int, Option(metavar="N", min=0, help="Seed of every random choice.")]


@dataclass(frozen=True)
class Reading:
    """How to read the input."""

    text: Annotated[str | None, Option(metavar="COL", help="Column of texts. [default: text]")] = None
    author: Annotated[str | None, Option(metavar="COL", help="Column of authors. [default: author]")] = None
    where: Annotated[list[str] | None, Option(metavar="COL=VALUE", help="Keep matching rows only.")] = None
    format: Annotated[str | None, Option(metavar="NAME", help="Input format, if not the detected one.")] = (
        None
    )
    encoding: Annotated[str, Option(metavar="NAME", help="Encoding of text files.")] = "utf-8"
    skip_bad: Annotated[bool, Option("--skip-bad", help="Count broken lines and go on.")] = False
    sheet: Annotated[str | None, Option(metavar="NAME", help="Sheet of a workbook.")] = None
    fields: Annotated[
        list[str] | None, Option("--field", metavar="NAME", help="Also read this field of an export.")
    ] = None

    def source(self, paths: list[str]) -> Source:
        from sociolect.corpus.source import Source

        return Source.of(paths, **vars(self))


@dataclass(frozen=True)
class Run:
    """How to run, and how to show the result."""

    report: Annotated[Path | None, Option(metavar="FILE.html", help="Also write an HTML report.")] = None
    json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False
    threads: Annotated[int | None, Option(metavar="N", min=1, help="Threads to use. [default: all]")] = None
    quiet: Annotated[bool, Option("--quiet", help="No progress bars or notes; warnings still show.")] = False

    def show(self, result: Result, *, stdout_taken: bool = False) -> None:
        """Print a result and write its report. ``stdout_taken`` says that a table went to standard output."""
        from sociolect.cli.console import show

        show(result, self, stdout_taken)


@dataclass(frozen=True)
class Placing:
    """Where to run."""

    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
    ] = None
    scratch: Annotated[
        Path | None, Option(metavar="DIR", help="Folder that the workers share. [default: the output's]")
    ] = None

    def job(self, name: str, inputs: list[str], output: Path | str | None) -> AbstractContextManager[None]:
        """A block whose work goes to the cluster, if one was named."""
        if self.scheduler is None:
            if self.scratch:
                raise InputError(
                    "--scratch is for a cluster. Pass --scheduler too or, on one machine, set TMPDIR."
                )
            return nullcontext()
        from sociolect.cluster.session import on_cluster

        return on_cluster(self.scheduler, self.scratch, name, inputs, output)


def expand(command: Callable[..., None]) -> Callable[..., None]:
    """``command`` as Typer should see it, with each dataclass parameter spread into its fields."""
    own = inspect.signature(command).parameters.values()
    bundles: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}
    spread = {name: inspect.signature(bundle).parameters for name, bundle in bundles.items()}
    parameters = [p for p in own if p.name not in bundles] + [p for s in spread.values() for p in s.values()]

    def run(**given: Any) -> None:
        from sociolect.cli.console import session

        for name, bundle in bundles.items():
            given[name] = bundle(**{field: given.pop(field) for field in spread[name]})
        placing = given.get("placing", Placing())
        with (
            session(next((value for value in given.values() if isinstance(value, Run)), Run())),
            placing.job(command.__name__, given.get("data", []), given.get("output")),
        ):
            command(**given)

    run.__doc__ = command.__doc__
    run.__annotations__ = {p.name: p.annotation for p in parameters}
    vars(run)["__signature__"] = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in parameters])
    return run
