from typing import Annotated

from typer import Option

from sociolect.cli.options import Data, Placing, Reading, Run, TableOut


def profile(
    data: Data,
    reading: Reading,
    run: Run,
    placing: Placing,
    by: Annotated[str | None, Option(metavar="COL", help="Column of groups. [default: the author]")] = None,
    output: TableOut = None,
    words: Annotated[int, Option(metavar="N", min=0, help="Distinctive words to list for each.")] = 10,
) -> None:
    """Describe each author or group: languages, volume, style, readability and distinctive words."""
    from sociolect.authors.profile import write_profiles
    from sociolect.corpus.write import check_output

    source = reading.source(data)
    check_output(output, source.paths)
    run.show(write_profiles(source, by, words, output), stdout_taken=output == "-")
