from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from sociolect.base.errors import InputError, listed
from sociolect.cli.options import Reading, Run, Seed

_NAME = "Take this author's rows of {}, and leave the author out of the background."


def verify(
    known: Annotated[
        str, Argument(metavar="KNOWN", help="Texts by the known author: a table, a folder or a .txt file.")
    ],
    questioned: Annotated[str, Argument(metavar="QUESTIONED", help="Texts by one unknown writer, likewise.")],
    background: Annotated[
        list[str], Option(metavar="DATA", help="Texts of the same kind by 20 or more other authors.")
    ],
    reading: Reading,
    run: Run,
    known_author: Annotated[str | None, Option(metavar="NAME", help=_NAME.format("KNOWN"))] = None,
    questioned_author: Annotated[str | None, Option(metavar="NAME", help=_NAME.format("QUESTIONED"))] = None,
    mask_content: Annotated[
        bool, Option("--mask-content", help="Compare only function words and punctuation.")
    ] = False,
    seed: Seed = 0,
) -> None:
    """Weigh whether a known author wrote a questioned text, as a likelihood ratio.

    --where and --format apply to the background.
    """
    from sociolect.authors.verification.case import verify
    from sociolect.corpus.fields import post_fields

    known_texts, known_names = _side(known, known_author, "--known-author", reading)
    texts, names = _side(questioned, questioned_author, "--questioned-author", reading)
    source = reading.source(background)
    posts = source.read()
    result = verify(
        known_texts,
        texts,
        posts["text"],
        posts[source.column(posts, "author", "--author")],
        reposts=post_fields(posts).repost,
        exclude=[*known_names, *names],
        mask_content=mask_content,
        seed=seed,
    )
    run.show(result)


def _side(path: str, author: str | None, flag: str, reading: Reading) -> tuple[list[str], list[str]]:
    """One writer's own texts, and the writer's name if the file has it."""
    from sociolect.corpus.columns import find
    from sociolect.corpus.fields import post_fields
    from sociolect.corpus.opening import extension

    document = extension(path) in (".txt", ".md")
    how = replace(reading, author=None, where=None, format=None)
    source = (replace(how, text=None, format="lines") if document else how).source([path])
    posts = source.read()
    column = find(posts.columns, reading.author or "author") or find(posts.columns, "author")
    names = sorted(posts[column].drop_nulls().unique()) if column else []
    if author is not None:
        if column is None or author not in names:
            found = f"Choose from: {listed(names)}." if names else f"It names no authors: leave out {flag}."
            raise InputError(f"{source.name} has no author {author!r}. {found}")
        posts, names = posts.filter(posts[column] == author), [author]
    elif len(names) > 1:
        raise InputError(f"{source.name} has texts by {listed(names, most=5)}. Name one of them with {flag}.")
    if (reposts := post_fields(posts).repost) is not None:
        posts = posts.filter(~reposts)
    texts = posts["text"].fill_null("").to_list()
    return ["\n".join(texts)] if document else texts, names
