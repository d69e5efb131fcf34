from typing import Annotated

from typer import Argument, Option

from sociolect.cli.modelling import Beside, ModelFile, OneTarget
from sociolect.cli.options import Reading, Run


def explain(
    model: ModelFile,
    reading: Reading,
    run: Run,
    texts: Annotated[
        list[str] | None,
        Argument(metavar="[TEXT]...", help="A text, or several posts of one author; - is standard input."),
    ] = None,
    data: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Read one author's posts from here; pick them with --where."),
    ] = None,
    label: Annotated[
        str | None, Option(metavar="NAME", help="Explain this label. [default: the answer]")
    ] = None,
    against: Annotated[str | None, Option(metavar="NAME", help="Weigh it against this label alone.")] = None,
    target: OneTarget = None,
    beside: Beside = None,
    top: Annotated[int, Option(metavar="K", min=1, help="Markers for each label, with no text.")] = 12,
) -> None:
    """Show the evidence in a text or, with no text, each label's strongest markers."""
    from sociolect.base.errors import InputError
    from sociolect.model import explain_input
    from sociolect.model.explain import explain
    from sociolect.model.markers import markers
    from sociolect.model.stored import load

    if texts and data:
        raise InputError("Give either a text or --data, not both.")
    if not data and reading != Reading(encoding=reading.encoding):
        raise InputError("--text, --author, --where and the like describe a table. Name it with --data FILE.")
    if not (texts or data):
        if against or beside:
            raise InputError("--against and --beside need a text to explain.")
        return run.show(markers(load(model), target, label, top))
    fitted, second = load(model), load(beside) if beside else None
    if data:
        posts = explain_input.from_table(reading.source(data), [fitted, *filter(None, [second])])
    else:
        posts = explain_input.from_arguments(texts or [], reading.encoding)
    return run.show(explain(fitted, posts, target, label, against=against, beside=second))
