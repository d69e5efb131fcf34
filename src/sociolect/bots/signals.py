"""The automation score: points for each sign of a program at work, and the reasons in plain words."""

from dataclasses import dataclass

import polars as pl

_MOST_REASONS = 4
_ENOUGH_ACCOUNTS, _UNRECORDED = 10, 0.002


@dataclass(frozen=True)
class Signal:
    """Gives up to ``points`` as ``strength`` runs from 0 to 1, and none where that is null."""

    name: str
    points: float
    meaning: str
    strength: pl.Expr
    reason: pl.Expr
    strong: float = 0.5  # the strength from which it is given as a reason
    lacks: str | None = None  # the measure whose absence this is

    @property
    def earned(self) -> pl.Expr:
        return (self.points * self.strength.clip(0, 1)).fill_null(0).alias(self.name)


def _between(measure: str, low: float, high: float) -> pl.Expr:
    return (pl.col(measure) - low) / (high - low)


def _saying(template: str, share: pl.Expr) -> pl.Expr:
    return pl.format(template, (100 * share).round().cast(pl.Int32))


def _seldom(verb: str, measure: str) -> pl.Expr:
    rarely = _saying(f"seldom {verb} ({{}}% of posts)", pl.col(measure).clip(0.01))
    return pl.when(pl.col(measure) == 0).then(pl.lit(f"never {verb}")).otherwise(rarely)


_WORDING = pl.max_horizontal("repeated_phrases", "repeated_posts")

# The points are rounded from a fit to the training and development accounts of PAN 2019. That corpus has no
# times, so the last three are set by judgement.
SIGNALS = (
    Signal(
        "monotony",
        4,
        "The same three kinds of post in a row recur within eight posts.",
        pl.col("repeated_patterns"),
        _saying("{}% of posts follow a pattern", pl.col("repeated_patterns")),
    ),
    Signal(
        "repetition",
        4,
        "Phrases or whole posts recur within 100 posts.",
        _WORDING.sqrt(),
        _saying("{}% of wording is repeated", _WORDING),
        strong=0.35,
    ),
    Signal(
        "no replies",
        4,
        "Few or none of the posts answer someone.",
        1 - pl.col("replies").sqrt(),
        _seldom("replies", "replies"),
        strong=0.8,
        lacks="replies",
    ),
    Signal(
        "no links",
        2.5,
        "Under a tenth of the posts hold a link or a picture.",
        _between("links", 0.1, 0),
        _seldom("links", "links"),
        lacks="links",
    ),
    Signal(
        "no reposts",
        2,
        "Under a tenth of the posts are reposts.",
        _between("reposts", 0.1, 0),
        _seldom("reposts", "reposts"),
        lacks="reposts",
    ),
    Signal(
        "only reposts",
        2,
        "Over nine tenths of the posts are reposts.",
        _between("reposts", 0.9, 1),
        _saying("{}% of posts are reposts", pl.col("reposts")),
    ),
    Signal(
        "template",
        1.5,
        "Words, punctuation and links come in the same layout again.",
        pl.col("repeated_layouts"),
        _saying("{}% of posts reuse a layout", pl.col("repeated_layouts")),
        strong=0.65,
    ),
    Signal(
        "even length",
        1.5,
        "The posts hardly differ in length.",
        _between("length_variation", 0.6, 0),
        _saying("posts vary only {}% in length", pl.col("length_variation")),
    ),
    Signal(
        "clockwork",
        8,
        "The gaps between posts repeat to within 3%. Needs times.",
        _between("steady_gaps", 0.3, 0.8),
        _saying("{}% of posts come at a fixed interval", pl.col("steady_gaps")),
    ),
    Signal(
        "no sleep",
        3,
        "Posting goes on through the quietest six hours of the day. Needs times.",
        _between("night_posts", 0.1, 0.2),
        pl.lit("posts around the clock"),
    ),
    Signal(
        "volume",
        3,
        "Over 50 posts a day. Needs times.",
        _between("posts_per_day", 50, 150),
        pl.format("posts {} times a day", pl.col("posts_per_day").round().cast(pl.Int64)),
    ),
)
MEASURES_USED = tuple(dict.fromkeys(name for signal in SIGNALS for name in signal.strength.meta.root_names()))
MOST_POINTS = sum(signal.points for signal in SIGNALS if signal.name != "only reposts")  # or "no reposts"


def scored(measures: pl.DataFrame) -> pl.DataFrame:
    """``score`` and ``reasons`` for accounts that have measures.

    A score depends on its own account alone. But if next to nothing in the input is a reply, say, it does
    not record replies, and their lack is not given as a reason.
    """
    unrecorded = {
        signal.name
        for signal in SIGNALS
        if signal.lacks and measures.height >= _ENOUGH_ACCOUNTS
        if measures[signal.lacks].to_numpy().mean() < _UNRECORDED
    }
    reasons = [
        pl.when(signal.strength >= signal.strong).then(pl.struct(points=-signal.earned, text=signal.reason))
        for signal in SIGNALS
        if signal.name not in unrecorded
    ]
    strongest = pl.concat_list(reasons).list.drop_nulls().list.sort().list.head(_MOST_REASONS)
    return measures.select(
        score=pl.sum_horizontal(signal.earned for signal in SIGNALS).round(3),
        reasons=strongest.list.eval(pl.element().struct.field("text"))
        .list.join("; ")
        .replace("", "no strong sign of automation"),
    )
