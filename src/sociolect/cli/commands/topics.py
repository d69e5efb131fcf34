from pathlib import Path
from typing import Annotated, Any

from typer import Option

from sociolect.base.errors import InputError
from sociolect.cli.options import Data, Reading, Run, Seed, TableOut


def topics(
    data: Data,
    reading: Reading,
    run: Run,
    output: TableOut = None,
    topics: Annotated[
        int | None, Option(metavar="K", min=1, help="Number of topics. [default: chosen by a sweep]")
    ] = None,
    method: Annotated[
        str | None, Option(metavar="M", help="sentences, gtc, lda, btm or wntm. [default: sentences]")
    ] = None,
    by: Annotated[list[str] | None, Option(metavar="COL", help="Compare these groups; repeatable.")] = None,
    question: Annotated[
        str | None, Option(metavar="COL", help="Column of questions, each with its own topics.")
    ] = None,
    weight: Annotated[str | None, Option(metavar="COL", help="Column of survey weights.")] = None,
    codebook: Annotated[
        Path | None, Option(metavar="FILE", help="Apply this codebook; if there is none yet, write it.")
    ] = None,
    always_label: Annotated[
        bool, Option("--always-label", help="Give an answer its nearest topic even if none fits.")
    ] = False,
    sweep: Annotated[
        str | None, Option(metavar="A,B,...", help="Numbers of topics to try, such as 5,10,20 or 4-12.")
    ] = None,
    reference: Annotated[
        str | None, Option(metavar="FILE", help="Measure coherence on this file's column text.")
    ] = None,
    encoder: Annotated[
        str | None, Option(metavar="NAME|DIR", help="Sentence encoder. [default: by language]")
    ] = None,
    vectors: Annotated[
        Path | None, Option(metavar="FILE.npy", help="Your own vectors, a row for each answer.")
    ] = None,
    word_vectors: Annotated[
        list[str] | None, Option(metavar="LANG=FILE", help="gtc: a fastText .vec file; repeatable.")
    ] = None,
    tagger: Annotated[
        list[str] | None, Option(metavar="LANG=NAME", help="gtc: a spaCy pipeline; repeatable.")
    ] = None,
    k_means: Annotated[
        bool, Option("--k-means", help="gtc: k-means in place of spectral clustering.")
    ] = False,
    graph: Annotated[
        Path | None, Option(metavar="FILE", help="gtc: write the word graph, as .graphml or a table.")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Code open survey answers into topics, and show which groups mention which."""
    from sociolect.base.progress import note
    from sociolect.corpus.columns import as_text
    from sociolect.corpus.source import Source
    from sociolect.corpus.write import attach, check_output, write_table
    from sociolect.topics.codebook import Codebook
    from sociolect.topics.find import find_topics
    from sociolect.topics.graph import write_graphml

    source = reading.source(data)
    inputs = [*source.paths, *filter(None, [reference, vectors])]
    as_graphml = graph is not None and graph.suffix.lower() == ".graphml"
    check_output(codebook, inputs, "toml")
    check_output(output, [*inputs, *filter(None, [codebook])])
    check_output(graph, inputs, "graphml" if as_graphml else None)
    written = [Path(path).resolve() for path in (output, codebook, graph, run.report) if path]
    if len(set(written)) < len(written):
        raise InputError("Two of -o, --codebook, --graph and --report name the same file. Give each its own.")
    book = Codebook.load(codebook) if codebook and codebook.exists() else None
    if graph and (method or (book and book.method)) != "gtc":
        raise InputError("Only the method gtc builds a word graph. Pass --method gtc, or leave out --graph.")
    answers = source.read()

    def column(name: str, flag: str) -> Any:
        return as_text(answers[source.column(answers, name, flag)])

    result = find_topics(
        answers["text"],
        topics=topics,
        method=method,
        by={name: column(name, "--by") for name in by or ()},
        questions=column(question, "--question") if question else None,
        authors=answers.get_column("author", default=None),
        weights=column(weight, "--weight") if weight else None,
        codebook=book,
        encoder=encoder,
        vectors=_matrix(vectors) if vectors else None,
        word_vectors=_by_language(word_vectors, "--word-vectors"),
        taggers=_by_language(tagger, "--tagger"),
        k_means=k_means,
        sweep=_numbers(sweep) if sweep else (),
        reference=Source.of(reference, encoding=reading.encoding).read()["text"] if reference else None,
        always_label=always_label,
        seed=seed,
    )
    if output:
        write_table(attach(source.restore(answers), result.table().to_dict()), output)
    if graph:
        (write_graphml if as_graphml else write_table)(result.graph, graph)
    if codebook and not book:
        result.codebook.save(codebook)
        note(f"There was no codebook {codebook}, so these topics are new and were written to it.")
    run.show(result, stdout_taken="-" in (output, str(graph)))


def _numbers(written: str) -> list[int]:
    try:
        spans = [[int(end) for end in part.split("-", 1)] for part in written.split(",")]
    except ValueError:
        spans = []
    if not spans or not all(span[0] <= span[-1] <= 1000 for span in spans):
        raise InputError(f"Cannot read --sweep {written}. Pass numbers up to 1000, such as 5,10,20 or 4-12.")
    return [number for span in spans for number in range(span[0], span[-1] + 1)]


def _by_language(given: list[str] | None, flag: str) -> dict[str, str]:
    pairs = [one.partition("=")[::2] for one in given or ()]
    if not all(map(all, pairs)):
        raise InputError(f"{flag} needs a language code and a value, as in {flag} en=...")
    return {language.lower(): value for language, value in pairs}


def _matrix(path: Path) -> Any:
    from numpy.lib.format import read_array

    try:
        with path.open("rb") as file:
            return read_array(file, allow_pickle=False)
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"Cannot read the vectors {path} ({error}). Save them with numpy.save.") from error
