"""Label authors by the language of the communities that they post in (van den Boom and Veenman 2018)."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

import polars as pl

from sociolect.base.errors import InputError, listed
from sociolect.corpus.fields import post_fields
from sociolect.corpus.spill import POSITION, Spool, by_key
from sociolect.corpus.steps.funnel import WHO, Distinct, Funnel, places_in
from sociolect.corpus.steps.languages import languages_of
from sociolect.corpus.steps.sampling import lots
from sociolect.corpus.write import attach

OTHER = "other"
SAMPLE_POSTS, SHARED = 30, 200  # as in the paper
_FEWEST_CHARACTERS = 100  # one short post must not make a community Dutch


@dataclass
class Communities:
    """What labelling found: ``community``, ``language``, ``members`` and whether it is ``shared``."""

    table: pl.DataFrame = field(default_factory=pl.DataFrame)


def label_by_community(
    frames: Iterable[pl.DataFrame],
    languages: Sequence[str],
    common: str,
    seed: int,
    funnel: Funnel,
    found: Communities,
) -> Iterator[pl.DataFrame]:
    """Members get their community's language, and those whom they meet in ``common`` get ``other``."""
    with closing(Spool()) as spool, closing(Spool()) as visits:

        def samples() -> Iterator[pl.DataFrame]:
            for frame in spool.tee(frames):
                posts = frame.select("text", WHO, POSITION, community=_community(frame)).drop_nulls(
                    "community"
                )
                visits.add(posts.select("community", WHO).drop_nulls().unique())
                yield _sample(posts.drop(WHO).drop_nulls("text"), seed)

        spoken = pl.concat(community_languages(group, seed) for group in by_key(samples(), "community"))
        members = {}
        for code in languages:
            if code not in spoken["language"]:
                seen = listed(spoken["language"].drop_nulls().unique().sort()) or "no clear language"
                raise InputError(f"No community is in {code!r}; they are in {seen}. Pass one of those.")
            members[code] = _visitors(visits, spoken.filter(language=code)["community"])
        found.table = _with_members(spoken, visits, list(members.values()), common)
        met = _visitors(visits, found.table.filter("shared")["community"])
        for frame in spool:
            frame = funnel.keep(
                "label by community",
                "the author is no member and shares no community with one",
                frame,
                _among([met, *members.values()], frame[WHO]) > 0,
            )
            label = pl.coalesce(
                *(pl.when(_among([m], frame[WHO]) > 0).then(pl.lit(c)) for c, m in members.items())
            )
            frame = attach(frame, {"label": frame.with_columns(label=label)["label"].fill_null(OTHER)})
            if len(members) > 1:
                alone = _among(list(members.values()), frame[WHO]) <= 1
                frame = funnel.keep("one label", "the author has several labels", frame, alone)
            yield frame


def community_languages(posts: pl.DataFrame, seed: int) -> pl.DataFrame:
    """The language of each community, from a sample of its posts joined into one text."""
    joined = _sample(posts, seed).group_by("community").agg(pl.col("text").str.join(" "))
    enough = joined["text"].str.len_chars() >= _FEWEST_CHARACTERS
    return joined.select("community", language=pl.when(enough).then(languages_of(joined["text"])))


def _community(frame: pl.DataFrame) -> pl.Series:
    community = post_fields(frame).community
    if community is None:
        raise InputError("--community-language needs a column called community or subreddit.")
    return community.str.to_lowercase()


def _sample(posts: pl.DataFrame, seed: int) -> pl.DataFrame:
    """The posts with the lowest lots, so that a sample of samples is the sample of the whole."""
    drawn = posts.sort(lots(posts[POSITION], seed))
    drawn = drawn.filter(pl.int_range(pl.len()).over("community") < SAMPLE_POSTS)
    return drawn.with_columns(pl.col("text").str.slice(0, 300))


def _visitors(visits: Spool, communities: pl.Series) -> Distinct:
    authors = Distinct()
    for frame in visits:
        authors.add(frame.filter(pl.col("community").is_in(communities.implode()))[WHO])
    return authors


def _among(sets: list[Distinct], who: pl.Series) -> pl.Series:
    """How many of the sets each author is in."""
    return pl.select(pl.sum_horizontal(places_in(each.sorted(), who).is_not_null() for each in sets))[:, 0]


def _with_members(spoken: pl.DataFrame, visits: Spool, members: list[Distinct], common: str) -> pl.DataFrame:
    theirs = (frame.filter(_among(members, frame[WHO]) > 0) for frame in visits)
    counts = (
        g.group_by("community").agg(members=pl.col(WHO).n_unique()) for g in by_key(theirs, "community")
    )
    table = spoken.join(pl.concat(counts), "community").sort("members", "community", descending=[True, False])
    open_to_all = pl.col("language").eq_missing(common)
    return table.with_columns(shared=open_to_all & (open_to_all.cum_sum() <= SHARED))
