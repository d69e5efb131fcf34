from pathlib import Path
from typing import Annotated

from typer import Option

from sociolect.cli.modelling import Dev, Group, Masking, Per, Separator
from sociolect.cli.options import Data, Placing, Reading, Run, Seed


def train(
    data: Data,
    target: Annotated[list[str], Option(metavar="COL", help="Column of labels; repeat it for several.")],
    output: Annotated[Path, Option("-o", "--output", metavar="MODEL", help="Model file to write.")],
    masking: Masking,
    reading: Reading,
    run: Run,
    placing: Placing,
    recipe: Annotated[str, Option(metavar="NAME|FILE", help="See `sociolect recipes`.")] = "auto",
    dev: Dev = None,
    group: Group = None,
    per: Per = None,
    separator: Separator = None,
    mapping: Annotated[
        str | None, Option(metavar="FILE", help="Table of labels and their coarser labels, used as targets.")
    ] = None,
    memory: Annotated[
        str | None, Option(metavar="SIZE", help="Stay within this much memory, such as 4GB, or refuse early.")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Train a model, and print its held-out score."""
    from sociolect.base.errors import InputError
    from sociolect.corpus.source import Source
    from sociolect.corpus.write import check_output
    from sociolect.evaluation.trained import trained
    from sociolect.model.fitting import fit
    from sociolect.model.memory import limit_of, reading_guard
    from sociolect.model.stored import save
    from sociolect.model.tables import labelled

    source, chosen = reading.source(data), masking.recipe(recipe)
    if str(output) == "-":
        raise InputError("A model cannot go to standard output. Name a file with -o.")
    check_output(output, [*source.paths, *filter(None, [dev, mapping, recipe])], "model")
    table = labelled(
        source,
        target,
        [chosen],
        dev=reading.source([dev]) if dev else None,
        group=group,
        per=per,
        separator=separator,
        mapping=Source.of(mapping, encoding=reading.encoding) if mapping else None,
        guard=reading_guard(limit_of(memory)),
    )
    made = fit(table.targets, chosen, seed, memory)
    save(made.model, output)
    run.show(trained(made, table, output))
