from pathlib import Path
from typing import Annotated

from typer import Option

from sociolect.cli.options import Data, Reading, Run, Seed, TableOut


def distance(
    data: Data,
    by: Annotated[str, Option(metavar="COL", help="Column of groups: languages, dialects or authors.")],
    reading: Reading,
    run: Run,
    output: TableOut = None,
    method: Annotated[
        str, Option(metavar="NAME", help="cng, rank, perplexity, delta or cosine-delta.")
    ] = "cng",
    unit: Annotated[
        str | None, Option(metavar="NAME", help="chars or words. [default: chars; words for Delta]")
    ] = None,
    ngrams: Annotated[str | None, Option(metavar="N|A-B", help="N-gram lengths, such as 3 or 1-4.")] = None,
    top: Annotated[int | None, Option(metavar="N", min=1, help="Compare the N commonest n-grams.")] = None,
    min_count: Annotated[
        int | None, Option(metavar="N", min=1, help="Uses that earn a place in a profile. [default: 5]")
    ] = None,
    sample: Annotated[int | None, Option(metavar="N", help="Take N characters from each group.")] = None,
    bootstrap: Annotated[
        int | None, Option(metavar="N", min=0, help="Resamples for support. [default: 100, fewer if slow]")
    ] = None,
    tree: Annotated[Path | None, Option(metavar="FILE", help="Write the tree in Newick format.")] = None,
    pair: Annotated[
        tuple[str, str] | None, Option(metavar="A B", help="Show the n-grams that set two groups apart.")
    ] = None,
    gold: Annotated[
        str | None, Option(metavar="FILE", help="Expected neighbours: a table with columns a, b, within.")
    ] = None,
    stability: Annotated[bool, Option("--stability", help="Compare with a usual set of settings.")] = False,
    against: Annotated[
        list[str] | None, Option(metavar="SETTING", help="Compare with this setting, such as cng:chars:6.")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Measure how far apart groups of texts are, with nearest neighbours and a tree."""
    from sociolect.base.files import atomic
    from sociolect.corpus.fields import post_fields
    from sociolect.corpus.source import Source
    from sociolect.corpus.write import check_output, write_table
    from sociolect.distance.matrix import distances
    from sociolect.distance.settings import USUAL_RIVALS

    source = reading.source(data)
    inputs = [*source.paths, *([gold] if gold else [])]
    check_output(output, inputs)
    check_output(tree, inputs, "newick")
    expected = Source.of(gold, encoding=reading.encoding).read(need_text=False) if gold else None
    posts = source.read()
    result = distances(
        posts["text"],
        posts[source.column(posts, by, "--by")],
        method=method,
        unit=unit,
        ngrams=ngrams,
        top=top,
        min_count=min_count,
        sample=sample,
        bootstrap=bootstrap,
        pairs=[pair] if pair else [],
        gold=expected,
        against=[*(USUAL_RIVALS if stability else ()), *(against or ())],
        authors=posts.get_column("author", default=None),
        reposts=post_fields(posts).repost,
        seed=seed,
    )
    if output:
        write_table(result.table(), output)
    if str(tree) == "-":
        print(result.newick)
    elif tree:
        with atomic(tree) as scratch:
            scratch.write_text(result.newick + "\n", encoding="utf-8")
    run.show(result, stdout_taken="-" in (output, str(tree)))
