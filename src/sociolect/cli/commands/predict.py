from typing import Annotated

from typer import Option

from sociolect.cli.modelling import Answering, ModelFile, Per
from sociolect.cli.options import Data, Placing, Reading, Run, TableOut


def predict(
    model: ModelFile,
    data: Data,
    answering: Answering,
    reading: Reading,
    run: Run,
    placing: Placing,
    output: TableOut = None,
    top: Annotated[int, Option(metavar="K", min=1, help="List the K likeliest labels.")] = 1,
    per: Per = None,
) -> None:
    """Label new texts or authors, with calibrated probabilities."""
    from sociolect.corpus.write import check_output
    from sociolect.model.predicting import write_predictions
    from sociolect.model.stored import load

    source, printed = reading.source(data), output in (None, "-")
    check_output(output, [model, *source.paths])
    form = "jsonl" if printed and run.json else None
    result = write_predictions(load(model), source, output or "-", answering.asking(), per, top, form)
    if not printed or run.report:
        from dataclasses import replace

        replace(run, json=run.json and not printed).show(result, stdout_taken=printed)
