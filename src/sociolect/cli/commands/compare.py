from pathlib import Path
from typing import Annotated

from typer import Option

from sociolect.cli.modelling import Folds, Group, Masking, Metric, Per, Separator
from sociolect.cli.options import Data, Placing, Reading, Run, Seed


def compare(
    data: Data,
    target: Annotated[list[str], Option(metavar="COL", help="Column of labels; repeat it for several.")],
    masking: Masking,
    reading: Reading,
    run: Run,
    placing: Placing,
    recipe: Annotated[
        list[str] | None, Option(metavar="NAME|FILE", help="Repeat it; the first is the baseline.")
    ] = None,
    vary: Annotated[
        list[str] | None,
        Option(metavar="KEY[=A,B]", help="Such as global, local, learner, features, mask_names or c=0.1,1."),
    ] = None,
    predictions: Annotated[
        list[str] | None, Option(metavar="FILE", help="Another system's labels for DATA, or for --test.")
    ] = None,
    folds: Folds = None,
    group: Group = None,
    test: Annotated[
        str | None, Option(metavar="FILE", help="Also score on this; --folds 0 skips the folds.")
    ] = None,
    per: Per = None,
    separator: Separator = None,
    metric: Metric = "macro_f1",
    correction: Annotated[
        str, Option(metavar="holm|fdr|none", help="For the number of comparisons.")
    ] = "holm",
    markdown: Annotated[bool, Option("--markdown", help="Print the table as Markdown.")] = False,
    latex: Annotated[bool, Option("--latex", help="Print the table as LaTeX.")] = False,
    output: Annotated[
        str | None,
        Option("-o", "--output", metavar="FILE", help="Write .md, .tex, or all figures as a table."),
    ] = None,
    seed: Seed = 0,
) -> None:
    """Compare recipes, settings or predictions on identical folds, with significance tests."""
    from sociolect.base.errors import InputError
    from sociolect.base.files import atomic
    from sociolect.corpus.write import check_output, write_table
    from sociolect.evaluation import compare as comparing
    from sociolect.evaluation.tables import Splitting, read_predictions, sample_of

    if markdown + latex + (output == "-") > 1:
        raise InputError(
            "Only one of --markdown, --latex and -o - can have standard output. Write the other with -o FILE."
        )
    rules, files = comparing.Rules(metric, correction, seed), predictions or []
    names = comparing.recipe_names(recipe or [], vary, len(files))
    systems = comparing.systems_of(comparing.by_distinct_name(list(map(masking.recipe, names))), vary or [])
    source, paper = (
        reading.source(data),
        {".md": "markdown", ".tex": "latex"}.get(Path(output or "").suffix.lower()),
    )
    inputs = [*source.paths, *files, *filter(None, [test])]
    check_output(output, inputs, paper)
    check_output(run.report, inputs, "html")
    how = Splitting(
        folds, group, reading.source([test]) if test else None, per, separator, comparing.USUAL_FOLDS
    )
    sample = sample_of(source, source.read(bool(systems)), target, [system.recipe for system in systems], how)
    result = comparing.compared(
        sample, systems, {file: read_predictions(file, source) for file in files}, rules
    )
    if output and paper:
        with atomic(output) as scratch:
            scratch.write_text(
                (result.to_latex() if paper == "latex" else result.to_markdown()) + "\n", "utf-8"
            )
    elif output:
        write_table(result.table(), output)
    if markdown or latex:
        print(result.to_latex() if latex else result.to_markdown())
    run.show(result, stdout_taken=markdown or latex or output == "-")
