from typing import Annotated

from typer import Option

from sociolect.cli.modelling import Beside, ModelFile, OneTarget, Per
from sociolect.cli.options import Data, Placing, Reading, Run, TableOut


def rank(
    model: ModelFile,
    data: Data,
    label: Annotated[str, Option(metavar="NAME", help="The label to rank by.")],
    reading: Reading,
    run: Run,
    placing: Placing,
    output: TableOut = None,
    base_rate: Annotated[
        float | None, Option(metavar="P", help="Share of these authors that you expect to have the label.")
    ] = None,
    target: OneTarget = None,
    beside: Beside = None,
    per: Per = None,
    occlude: Annotated[
        int, Option(metavar="N", min=0, help="Authors to explain by occlusion, if the model is not linear.")
    ] = 100,
) -> None:
    """Order authors by the probability of one label, with the evidence for each."""
    from sociolect.corpus.write import check_output
    from sociolect.evaluation.rank import Ranker, write_ranking
    from sociolect.model.stored import load

    source = reading.source(data)
    check_output(output, [model, *filter(None, [beside]), *source.paths])
    second = load(beside) if beside else None
    ranker = Ranker.of(
        load(model), label, target=target, per=per, base_rate=base_rate, beside=second, occluded=occlude
    )
    run.show(write_ranking(ranker, source, output), stdout_taken=output == "-")
