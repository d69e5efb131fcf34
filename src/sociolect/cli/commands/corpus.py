from pathlib import Path
from typing import Annotated

from typer import Option

from sociolect.cli.options import Data, Placing, Reading, Run, Seed


def corpus(
    data: Data,
    output: Annotated[
        str,
        Option(
            "-o", "--output", metavar="FILE", help="Table to write; {split} in its name gives one per part."
        ),
    ],
    reading: Reading,
    run: Run,
    placing: Placing,
    clean: Annotated[
        list[str] | None,
        Option(metavar="STEPS", help="Rewrite entities, quotes, markup, mentions, or none. [default: all]"),
    ] = None,
    drop: Annotated[
        list[str] | None,
        Option(
            metavar="STEPS", help="Drop deleted, reposts, templates, duplicates, near-duplicates, or all."
        ),
    ] = None,
    template: Annotated[
        list[str] | None, Option(metavar="PHRASE", help="Drop posts with this phrase.")
    ] = None,
    min_chars: Annotated[
        int, Option(metavar="N", min=0, help="Drop shorter posts; mentions, hashtags and links do not count.")
    ] = 0,
    language: Annotated[str | None, Option(metavar="CODE", help="Keep one language, such as en.")] = None,
    places: Annotated[
        str | None, Option(metavar="FILE", help="Label by place: GeoJSON, or a table of bounding boxes.")
    ] = None,
    box: Annotated[list[str] | None, Option(metavar="LABEL=W,S,E,N", help="Label by a bounding box.")] = None,
    map: Annotated[
        list[str] | None, Option(metavar="FILE", help="Label by a table; its first column is looked up.")
    ] = None,
    community_language: Annotated[
        list[str] | None,
        Option(metavar="CODE", help="Label those who post in this language's communities, against others."),
    ] = None,
    per: Annotated[
        str | None,
        Option(metavar="text|author", help="What a label belongs to. [default: author; text for places]"),
    ] = None,
    max_posts: Annotated[int, Option(metavar="N", min=0, help="Keep N random posts of each author.")] = 0,
    min_posts: Annotated[int, Option(metavar="N", min=0, help="Drop authors with fewer posts.")] = 0,
    min_author_chars: Annotated[int, Option(metavar="N", min=0, help="Drop authors with less text.")] = 0,
    join: Annotated[bool, Option("--join", help="Join each author's posts into one row.")] = False,
    chunk: Annotated[
        int, Option(metavar="N", min=0, max=10**9, help="Cut each author's posts into rows of N words.")
    ] = 0,
    target: Annotated[
        str | None, Option(metavar="COL", help="Labels to balance and split by. [default: the first made]")
    ] = None,
    balance: Annotated[bool, Option("--balance", help="Keep as many rows of each label.")] = False,
    test_share: Annotated[float, Option(metavar="P", help="Share of authors to set aside for testing.")] = 0,
    dev_share: Annotated[float, Option(metavar="P", help="Share of authors to set aside for tuning.")] = 0,
    pseudonyms: Annotated[
        Path | None, Option(metavar="KEYFILE", help="Replace names, with this key; made if it is missing.")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Turn exports and dumps into a clean, labelled corpus, and show what each step removed."""
    from sociolect.corpus.build import build_corpus
    from sociolect.corpus.plan import CLEANING, DROPPING, Plan, steps_named

    plan = Plan(
        clean=steps_named(clean or ["all"], CLEANING),
        community_languages=list(dict.fromkeys(code.lower() for code in community_language or ())),
        places=places,
        boxes=box or (),
        maps=map or (),
        per=per,
        drop=steps_named(drop or (), DROPPING),
        templates=template or (),
        min_chars=min_chars,
        language=language and language.lower(),
        max_posts=max_posts,
        min_posts=min_posts,
        min_author_chars=min_author_chars,
        join=join,
        chunk=chunk,
        target=target,
        balance=balance,
        test=test_share,
        dev=dev_share,
        pseudonyms=pseudonyms,
        seed=seed,
    )
    run.show(build_corpus(reading.source(data), plan, output), stdout_taken=output == "-")
