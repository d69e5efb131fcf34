from contextlib import ExitStack
from itertools import chain
from typing import Annotated

from typer import Option

from sociolect.cli.options import Data, Reading, Run, TableOut


def profile(
    data: Data,
    reading: Reading,
    run: Run,
    by: Annotated[str | None, Option(metavar="COL", help="Column of groups. [default: the author]")] = None,
    output: TableOut = None,
    words: Annotated[int, Option(metavar="N", min=0, help="Distinctive words to list for each.")] = 10,
) -> None:
    """Describe each author or group: languages, volume, style, readability and distinctive words."""
    from sociolect.authors.profile import grouped, profile_batches
    from sociolect.base.progress import warn
    from sociolect.corpus.write import check_output, table_writer

    source = reading.source(data)
    check_output(output, source.paths)
    batches = source.batches()
    first = next(batches)
    column = source.column(first, by, "--by") if by else "author" if "author" in first else None
    if column is None and first.height:
        warn("There is no author column, so all texts make one row. Name a column with --author or --by.")
    name = column and source.restore(first.select(column)).columns[0]
    with ExitStack() as stack:
        write = stack.enter_context(table_writer(output)).write if output else lambda _: None
        posts = (grouped(frame, column) for frame in chain([first], batches))
        result = profile_batches(posts, name, words, write)
    run.show(result, stdout_taken=output == "-")
