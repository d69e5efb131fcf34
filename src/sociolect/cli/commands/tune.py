from dataclasses import replace
from typing import Annotated

from typer import Option

from sociolect.cli.modelling import Dev, Group, Masking, Metric, Per, Separator
from sociolect.cli.options import Data, Placing, Reading, Run, Seed


def tune(
    data: Data,
    target: Annotated[str, Option(metavar="COL", help="Column of labels.")],
    budget: Annotated[float, Option(metavar="SECONDS", help="About how long to take.")],
    output: Annotated[str, Option("-o", "--output", metavar="RECIPE", help="TOML file to write, or -.")],
    masking: Masking,
    reading: Reading,
    run: Run,
    placing: Placing,
    dev: Dev = None,
    group: Group = None,
    per: Per = None,
    separator: Separator = None,
    metric: Metric = "macro_f1",
    trials: Annotated[
        int | None, Option(metavar="N", min=1, help="Stop after N trials, for a repeatable search.")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Search for a better recipe than auto within a time budget."""
    from sociolect.base.files import atomic
    from sociolect.corpus.write import check_output
    from sociolect.evaluation.tables import Splitting, sample_of
    from sociolect.evaluation.tune import tune as search

    source, start = reading.source(data), masking.recipe("auto")
    check_output(output, [*source.paths, *filter(None, [dev])], "toml")
    how = Splitting(None, group, reading.source([dev]) if dev else None, per, separator, 0 if dev else 5)
    result = search(
        sample_of(source, source.read(), [target], [start], how), start, budget, trials, metric, seed
    )
    if output == "-":
        print(result.recipe.to_toml(), end="")
    else:
        with atomic(output) as scratch:
            scratch.write_text(result.recipe.to_toml(), encoding="utf-8")
    run.show(replace(result, path=output), stdout_taken=output == "-")
