from pathlib import Path
from typing import Annotated

from typer import Option

from sociolect.cli.options import Run, Seed


def demo(
    run: Run,
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="Folder to fill.")] = Path(
        "sociolect-demo"
    ),
    seed: Seed = 0,
) -> None:
    """Train on State of the Union addresses, and leave a model and data to try."""
    from dataclasses import replace

    from sociolect.evaluation.demo import run_demo

    result = run_demo(output, seed)
    replace(run, report=run.report or result.report).show(result)
