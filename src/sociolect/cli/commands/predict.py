from typing import Annotated

from typer import Option

from sociolect.cli.modelling import Answering, ModelFile, Per
from sociolect.cli.options import Data, Reading, Run, TableOut


def predict(
    model: ModelFile,
    data: Data,
    answering: Answering,
    reading: Reading,
    run: Run,
    output: TableOut = None,
    top: Annotated[int, Option(metavar="K", min=1, help="List the K likeliest labels.")] = 1,
    per: Per = None,
) -> None:
    """Label new texts or authors, with calibrated probabilities."""
    from sociolect.base.progress import note, task
    from sociolect.corpus.write import check_output, table_writer
    from sociolect.model.predicting import Predicted, predictions
    from sociolect.model.stored import load

    source, printed = reading.source(data), output in (None, "-")
    check_output(output, [model, *source.paths])
    fitted = load(model)
    result = Predicted(fitted, answering.asking(), per or fitted.unit)
    form = "jsonl" if printed and run.json else None
    with table_writer(output or "-", form) as writer, task("Predicting") as advance:
        for frame in predictions(result, source.batches(), top, source.restore):
            writer.write(frame)
            advance(frame.height)
    if result.unit != (per or fitted.unit):
        note("The input has no author column, so each row was scored alone.")
    if answering.adapt:
        note("Adapted to this batch: each label depends on the other rows.")
    if not printed or run.report:
        from dataclasses import replace

        replace(run, json=run.json and not printed).show(result, stdout_taken=printed)
