from pathlib import Path
from typing import Annotated

from typer import Option

from sociolect.cli.modelling import Answering, Folds, Group, Masking, Per, Separator
from sociolect.cli.options import Data, Placing, Reading, Run, Seed


def evaluate(
    data: Data,
    answering: Answering,
    masking: Masking,
    reading: Reading,
    run: Run,
    placing: Placing,
    model: Annotated[
        Path | None, Option("--model", metavar="MODEL", help="Score this model on DATA.")
    ] = None,
    predictions: Annotated[
        str | None, Option(metavar="FILE", help="Score these predictions of DATA.")
    ] = None,
    target: Annotated[
        list[str] | None,
        Option(metavar="COL", help="Column of true labels; alone, it asks for cross-validation."),
    ] = None,
    recipe: Annotated[
        str | None, Option(metavar="NAME|FILE", help="Recipe to cross-validate. [default: auto]")
    ] = None,
    folds: Folds = None,
    group: Group = None,
    test: Annotated[
        str | None, Option(metavar="FILE", help="Train on DATA and test on this, in place of folds.")
    ] = None,
    per: Per = None,
    separator: Separator = None,
    audit: Annotated[
        bool, Option("--audit", help="Look for leaks: mask content, shorten texts, name tokens.")
    ] = False,
    label: Annotated[
        str | None, Option(metavar="NAME", help="Also score the ranking by this one label.")
    ] = None,
    base_rate: Annotated[
        float | None, Option(metavar="P", help="Share of that label in the population.")
    ] = None,
    precision: Annotated[
        float | None, Option(metavar="P", help="Find the threshold for this precision.")
    ] = None,
    unseen: Annotated[str | None, Option(metavar="LABEL", help="Count no prediction as this label.")] = None,
    seed: Seed = 0,
) -> None:
    """Score a model, predictions or a recipe on held-out texts, with intervals."""
    from sociolect.base.errors import InputError
    from sociolect.corpus.write import check_output
    from sociolect.evaluation import evaluate as evaluation
    from sociolect.evaluation import tables
    from sociolect.evaluation.judging import Questions
    from sociolect.evaluation.predictions import Predictions
    from sociolect.model.stored import load

    training = {"--recipe": recipe, "--folds": folds, "--group": group, "--test": test}
    masks = {f"--{name.replace('_', '-')}": value or None for name, value in vars(masking).items()}
    evaluation.check_mode(model, predictions, training | masks)
    if not (model or predictions or target):
        raise InputError(
            "Say what to evaluate: --model MODEL, --predictions FILE, or --target COL to cross-validate."
        )
    questions = Questions(answering.asking(), unseen, label, base_rate, precision, audit, seed)
    source, held = reading.source(data), reading.source([test]) if test else None
    check_output(run.report, [*source.paths, *filter(None, [model, predictions, test])], "html")
    how = tables.Splitting(folds, group, held, per, separator, 0 if test else 5)
    if model:
        saved, frame = load(model), source.read()
        targets = target or tables.targets_of_model(source, frame, saved)
        result = evaluation.of_model(
            saved, tables.sample_of(source, frame, targets, [saved.recipe], how), questions
        )
    elif predictions:
        frame, given = source.read(need_text=False), tables.read_predictions(predictions, source)
        targets = target or tables.targets_of_predictions(source, frame, given, predictions)
        sample = tables.sample_of(source, frame, targets, [], how)
        result = evaluation.of_predictions(Predictions.of(given, sample, predictions), sample, questions)
    else:
        chosen = masking.recipe(recipe or "auto")
        sample = tables.sample_of(source, source.read(), target or [], [chosen], how)
        result = evaluation.of_recipe(chosen, sample, questions)
    run.show(result)
