"""From raw posts to a labelled corpus, as one stream of frames."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import polars as pl

from sociolect.base.errors import InputError, listed
from sociolect.base.progress import task
from sociolect.base.result import Result
from sociolect.corpus.columns import as_text, find
from sociolect.corpus.fields import post_fields
from sociolect.corpus.flow import Flow
from sociolect.corpus.opening import extension
from sociolect.corpus.plan import Plan
from sociolect.corpus.source import Source
from sociolect.corpus.spill import POSITION, in_order
from sociolect.corpus.steps import authors, cleaning, labels, languages, repeats, sampling
from sociolect.corpus.steps.communities import Communities, label_by_community
from sociolect.corpus.steps.funnel import WHO, Distinct, Funnel
from sociolect.corpus.steps.pseudonyms import Pseudonyms, naming_columns
from sociolect.corpus.write import LABEL_FORMATS, check_output, table_writer

Frames = Iterable[pl.DataFrame]
PART = "{split}"
_MOST_LABELS = 1000


@dataclass(frozen=True)
class Corpus(Result):
    """What building a corpus did."""

    view: ClassVar[str] = "corpus"
    plan: Plan
    files: tuple[str, ...]
    funnel: Funnel
    passed: dict[str, int]  # what the reader left out before the first step
    target: str | None
    rows: dict[tuple[str | None, str | None], int]  # for each label and part of the split
    authors: dict[str | None, int]  # for each label
    communities: pl.DataFrame
    warnings: tuple[str, ...]


def build_corpus(source: Source, plan: Plan, output: str) -> Corpus:
    """Run the plan and write its rows. ``{split}`` in ``output`` gives each part a file."""
    if PART in output and not plan.shares:
        raise InputError(f"{output} asks for a file for each part of a split. Pass --test-share too.")
    parts = ["train", *plan.shares] if PART in output else [""]
    files = {part: output.replace(PART, part) for part in parts}
    settings = [*plan.maps, *filter(None, [plan.places, plan.pseudonyms])]
    for file in files.values():
        check_output(file, [*source.paths, *settings])
    build = _Build(source, plan)
    rows, who = Counter[tuple[str | None, str | None]](), dict[str | None, Distinct]()
    with ExitStack() as stack, task("Writing rows") as advance:
        writers = {part: stack.enter_context(table_writer(file)) for part, file in files.items()}
        for frame in build.frames():
            _count(frame, build.target, bool(plan.shares), rows, who)
            frame = frame.drop(WHO, POSITION)
            if extension(output) in LABEL_FORMATS and build.target:
                frame = frame.with_columns(label=build.target).drop("prediction", strict=False)
            for part, writer in writers.items():
                writer.write(frame.filter(split=part) if part else frame)
            advance(frame.height)
        _refuse_empty(build.funnel, source)
    tally = build.source.tally
    return Corpus(
        plan,
        tuple(files.values()),
        build.funnel,
        dict(+(tally.passed + Counter({"broken lines": tally.broken}))),
        build.target,
        dict(rows),
        {label: len(each.sorted()) for label, each in who.items()},
        build.communities.table,
        tuple(build.warnings),
    )


def prepared(frame: pl.DataFrame, plan: Plan, funnel: Funnel) -> pl.DataFrame:
    """One batch of any shard, cleaned, with the column ``WHO`` that the other steps need."""
    who = pl.lit(None, pl.UInt64)
    if "author" in frame:
        frame = frame.with_columns(pl.col("author").replace("[deleted]", None))  # many people, not one
        who = pl.when(pl.col("author").is_not_null()).then(pl.col("author").hash())
    return cleaning.clean(funnel.count("read", "", frame.with_columns(who.alias(WHO))), plan.clean, funnel)


def filtered(frame: pl.DataFrame, plan: Plan, funnel: Funnel) -> pl.DataFrame:
    """One batch without the posts that can be judged alone, language apart."""
    kinds = [*plan.drop, *(["reposts"] if plan.chunk else [])]  # a cut would part them from their mark
    return cleaning.drop(frame, kinds, plan.templates, plan.min_chars, funnel)


def shaped(frame: pl.DataFrame, plan: Plan, target: str | None, funnel: Funnel) -> pl.DataFrame:
    """The rows for a frame that holds every post of its authors."""
    if plan.kept_language:
        frame = languages.authors_in(frame, plan.kept_language, funnel)
    if plan.sizes_authors:
        frame = funnel.keep("no author", "the author is unknown", frame, pl.col(WHO).is_not_null())
    if plan.max_posts:
        frame = authors.capped(frame, plan.max_posts, plan.seed, funnel)
    frame = authors.big_enough(frame, plan.min_posts, plan.min_author_chars, funnel)
    if plan.joins:
        frame = authors.joined(frame, [target] if target else [], funnel.varying)
    if plan.chunk:
        return funnel.count("chunk", f"rows of {plan.chunk:,} words", authors.chunked(frame, plan.chunk))
    return funnel.count("join", "one row for each author", frame) if plan.join else frame


class _Build:
    """The stages of one run, and what they learn on the way."""

    def __init__(self, source: Source, plan: Plan) -> None:
        self.plan, self.funnel, self.communities = plan, Funnel(), Communities()
        self.warnings: list[str] = []
        self.target: str | None = None
        self.lookups: list[labels.Lookup] = [labels.Mapping.read(path, source.encoding) for path in plan.maps]
        if plan.places or plan.boxes:
            from sociolect.corpus.steps.places import Places

            self.lookups.insert(0, Places.read(plan.places, plan.boxes, source.encoding))
        if plan.kept_language:
            from sociolect.text.language import check_language

            for code in (plan.kept_language, *plan.community_languages):
                check_language(code)
        self.source = source.with_fields(self._keys_in_the_input())

    def frames(self) -> Iterator[pl.DataFrame]:
        plan, funnel = self.plan, self.funnel
        flow = self.source.flow().numbered()
        has_authors = "author" in flow.head()
        self._check_authors(has_authors)
        flow = self._labelled(flow.then(partial(prepared, plan=plan), funnel), has_authors)
        self._choose_target(flow.head())
        flow = flow.then(partial(filtered, plan=plan), funnel)
        if "duplicates" in plan.drop:
            flow = flow.alike(repeats.without_duplicates(flow, funnel))
        if "near-duplicates" in plan.drop:
            flow = flow.alike(repeats.without_near_duplicates(flow, funnel))
        if language := plan.kept_language:
            flow = flow.then(partial(languages.posts_in, language=language), funnel)
        frames: Frames = self._by_author(flow) if has_authors and (plan.sizes_authors or language) else flow
        if plan.balance and self.target:
            frames = sampling.balanced(frames, self.target, plan.seed, funnel)
        if plan.shares:
            frames = sampling.split(frames, plan.shares, self.target, plan.seed)
        yield from self._hidden(frames)

    def _keys_in_the_input(self) -> list[str]:
        made = ["hashtag", "hashtags", "place", *(["label"] if self.plan.community_languages else [])]
        made += [name for lookup in self.lookups for name in lookup.labels.columns]
        return [lookup.key for lookup in self.lookups if not find(dict.fromkeys(made), lookup.key)]

    def _check_authors(self, present: bool) -> None:
        plan = self.plan
        if not present and (plan.sizes_authors or plan.community_languages or plan.per == "author"):
            raise InputError(
                f"These options need authors, and {self.source.name} has none. Pass --author COL."
            )
        if not present and plan.shares:
            self.warnings.append(
                "There are no authors, so the split is by row: new writers may score much lower."
            )

    def _labelled(self, flow: Flow, has_authors: bool) -> Flow:
        plan, source, funnel = self.plan, self.source, self.funnel
        if plan.community_languages:
            how = (plan.community_languages, plan.kept_language or "en", plan.seed)
            flow = flow.alike(label_by_community(flow, *how, funnel, self.communities))
        usual = "text" if (plan.places or plan.boxes) and not plan.joins else "author"
        per_author = has_authors and (plan.per or usual) == "author"
        for at, group in enumerate(labels.chains(self.lookups)):
            if at == 0 and per_author:
                flow = flow.alike(labels.label_authors(flow, group, source, funnel))
            else:
                flow = flow.then(partial(labels.label_posts, chain=group, source=source), funnel)
        return flow

    def _choose_target(self, frame: pl.DataFrame) -> None:
        plan, shown = self.plan, frame.drop(WHO, POSITION)
        if plan.target:
            self.target = self.source.column(shown.clear(), plan.target, "--target")
        elif self.lookups and not plan.community_languages:
            self.target = self.lookups[0].labels.columns[0]
        else:
            self.target = find(shown.columns, "label")
        if plan.balance and not self.target:
            raise InputError("--balance needs labels. Name their column with --target.")

    def _by_author(self, flow: Flow) -> Iterator[pl.DataFrame]:
        rows = flow.by_author().then(partial(shaped, plan=self.plan, target=self.target), self.funnel)
        # Nothing comes out of ``in_order`` before everything went in, so ``varying`` is complete.
        return (frame.drop(self.funnel.varying) for frame in in_order(rows))

    def _hidden(self, frames: Frames) -> Frames:
        if not self.plan.pseudonyms:
            return frames
        first = (frames := Flow(frames)).head()
        pseudonyms = Pseudonyms.from_file(self.plan.pseudonyms)
        names = naming_columns(first.columns, self.source.is_export)
        if post_fields(first).latitude is not None:
            self.warnings.append(
                "Pseudonyms hide names, but the coordinates that remain can show who wrote a post."
            )
        return (pseudonyms.apply(frame, names) for frame in frames)


def _count(
    frame: pl.DataFrame,
    target: str | None,
    is_split: bool,
    rows: Counter[tuple[str | None, str | None]],
    who: dict[str | None, Distinct],
) -> None:
    nothing = pl.Series(dtype=pl.String).clear(frame.height)
    label, part = as_text(frame[target]) if target else nothing, frame["split"] if is_split else nothing
    if len(who) <= _MOST_LABELS:
        who |= {name: Distinct() for name in label.unique().head(_MOST_LABELS + 1) if name not in who}
    if len(who) > _MOST_LABELS:  # such as authors: too many to list
        rows.clear()
    elif frame.height:
        for group in pl.DataFrame({"label": label, "part": part, WHO: frame[WHO]}).partition_by(
            "label", "part"
        ):
            name = group["label"][0]
            rows[name, group["part"][0]] += group.height
            who[name].add(group[WHO])


def _refuse_empty(funnel: Funnel, source: Source) -> None:
    for name, step in funnel.steps.items():
        if not step.rows and name == "read":
            raise InputError(f"{source.name} holds no posts. Name a file with at least one.")
        if not step.rows:
            values = [value for (_, value), _ in funnel.unmatched.most_common(8)]
            hint = f" Values with no label: {listed(values)}." if values and name.startswith("label") else ""
            raise InputError(f"Nothing is left after the step {name!r} ({step.why}). Loosen it.{hint}")
