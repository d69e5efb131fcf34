from typing import Annotated

from typer import Option

from sociolect.cli.options import Data, Reading, Run, TableOut


def bots(
    data: Data,
    reading: Reading,
    run: Run,
    output: TableOut = None,
    loose: Annotated[bool, Option("--loose", help="Also group accounts that share only a little.")] = False,
) -> None:
    """Rank accounts by how automated they look, and find groups that post alike."""
    from itertools import chain

    from sociolect.bots.find import bots_in
    from sociolect.corpus.write import check_output, write_table

    source = reading.source(data)
    check_output(output, source.paths)
    frames = source.batches()
    first = next(frames)
    source.column(first, "author", "--author")
    result = bots_in(chain([first], frames), loose=loose)
    if output:
        write_table(result.table(), output)
    run.show(result, stdout_taken=output == "-")
