from typing import Annotated

from typer import Option

from sociolect.cli.options import Data, Placing, Reading, Run, TableOut


def bots(
    data: Data,
    reading: Reading,
    run: Run,
    placing: Placing,
    output: TableOut = None,
    loose: Annotated[bool, Option("--loose", help="Also group accounts that share only a little.")] = False,
) -> None:
    """Rank accounts by how automated they look, and find groups that post alike."""
    from sociolect.bots.find import bots_in
    from sociolect.corpus.write import check_output, write_table

    source = reading.source(data)
    check_output(output, source.paths)
    flow = source.flow()
    source.column(flow.head(), "author", "--author")
    result = bots_in(flow, loose=loose)
    if output:
        write_table(result.table(), output)
    run.show(result, stdout_taken=output == "-")
