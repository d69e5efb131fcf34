"""Profiles: volume and languages, style by group, and distinctive words."""

import unicodedata
from collections.abc import Iterator

import numpy as np
import polars as pl

from sociolect.authors.profile import Profiles
from sociolect.authors.profile_rows import LEAST_KEYNESS, LEAST_LANGUAGE_SHARE
from sociolect.features.diversity import NAMES
from sociolect.report.summary import Bars, Block, Densities, Estimates, Heatmap, Summary, Table

_MOST_IN_TERMINAL, _MOST_IN_HEATMAP, _MOST_IN_PAGE, _MOST_IN_JSON = 20, 40, 200, 1000
_MOST_MEASURES, _MOST_LANGUAGES = 24, 12
_FEW_WORDS = 100
# A habit is compared only where the average row would show it this often: rarer ones differ by chance.
_LEAST_USES = 5
_CHANCE_FACTOR = 4
_LENGTHS = ("words_per_post", "words_per_sentence", "word_length", "readability", "yule_k")
_NOT_PER_WORD = ("characters_per_post", "word_density", "lower_case_starts", "open_endings", *_LENGTHS)
_SHOWN = {
    "words_per_sentence": ".1f",
    "word_length": ".2f",
    "readability": ".0f",
    "yule_k": ".0f",
    "shannon_h": ".2f",
    "simpson_d": ".0f",
    "honore_r": ",.0f",
    "sichel_s": ".3f",
}
_LABELS = dict(
    zip(NAMES, ("Yule's K", "Shannon's H", "Simpson's D", "Honoré's R", "Sichel's S"), strict=True)
)
_MARK_NAMES = {
    "/": "slash",
    "\\": "backslash",
    "-": "hyphen",
    "_": "underscore",
    "`": "backtick",
    "#": "hash",
}
_MARK_NAMES |= {"…": "ellipsis", "«": "left guillemet", "»": "right guillemet", "’": "curly apostrophe"}
_METHOD = (
    "Style, vocabulary and languages come from the writers' own words, without reposts and quoted lines. "
    "Links, mentions and hashtags are counted but not read.",
    "Each post is given one language, and weighs as much as its words. A language is listed from "
    f"{LEAST_LANGUAGE_SHARE:.0%} of a row's words.",
    "Readability is Flesch's reading ease for English and Fernández Huerta's for Spanish; higher is easier. "
    "A high Yule's K means a repetitive vocabulary. The other four diversity measures change with the amount "
    "of text, so compare them between rows of like size.",
    "Distinctive words are those used more than in all other rows together, ranked by log-likelihood ratio "
    f"from {LEAST_KEYNESS}. They describe these texts and often reflect their topics; they are no test.",
)


def summarize(result: Profiles) -> Summary:
    rows = result.rows.sort("words", descending=True, maintain_order=True)
    noun = "author" if result.by.lower() == "author" else "group"
    nouns = noun + "s" * (result.groups != 1)
    rates = _rates(rows)
    charts = list(_charts(result, rows, rates, nouns))
    return Summary(
        title=f"Profile{'s' * (result.groups != 1)} of {result.groups:,} {nouns}",
        finding=" ".join(filter(None, [_volume(result, rows, nouns), _contrast(rows, rates)])),
        blocks=[*charts[:1], *_tables(result, rows), *charts[1:]],
        method=_METHOD,
        warnings=list(_warnings(result, rows, nouns)),
        data={
            "by": result.by,
            "groups": result.groups,
            "posts": result.posts,
            "words": result.words,
            "ungrouped": result.ungrouped,
            "rows": rows.head(_MOST_IN_JSON).to_dicts(),
        },
    )


def _label(measure: str) -> str:
    if measure.startswith("mark "):  # a comma alone is lost on an axis
        name = _MARK_NAMES.get(measure[-1]) or unicodedata.name(measure[-1]).lower()
        return f"{name.replace('quotation mark', 'quote')} {measure[-1]}"
    return _LABELS.get(measure, measure.replace("_", " "))


def _volume(result: Profiles, rows: pl.DataFrame, nouns: str) -> str:
    finding = f"{result.groups:,} {nouns} wrote {result.words:,} words in {result.posts:,} posts"
    languages = _languages(rows)
    if languages.is_empty() or rows.height < result.groups:
        return finding + "."
    code, count = languages.row(0)
    return f"{finding}; the main language is {code!r}" + (
        "." if count == result.groups else f" for {count:,} of them."
    )


def _languages(rows: pl.DataFrame) -> pl.DataFrame:
    return rows["language"].drop_nulls().value_counts().sort("count", "language", descending=[True, False])


def _rates(rows: pl.DataFrame) -> pl.DataFrame:
    """The names of the largest rows, then the habits that they show often enough, the most uneven first."""
    rows = rows.filter(pl.col("words") >= _FEW_WORDS).head(_MOST_IN_HEATMAP)
    if rows.height < 2:
        return rows[:, :1].clear()
    unevenness = {}
    for name in rows.columns[rows.get_column_index("characters_per_post") :]:
        rates, words = rows[name].to_numpy(), rows["words"].to_numpy()
        if name not in _NOT_PER_WORD and (rates * words).mean() >= _LEAST_USES and rates.std() > 0:
            # Chance gives the root of any rate, common or rare, a variance of 1 / 4n.
            excess = np.sqrt(rates).var(ddof=1) - _CHANCE_FACTOR * (0.25 / words).mean()
            if excess > 0:
                unevenness[name] = excess
    return rows.select(pl.first(), *map(pl.col, sorted(unevenness, key=unevenness.__getitem__, reverse=True)))


def _contrast(rows: pl.DataFrame, rates: pl.DataFrame) -> str:
    lengths = rows.filter(pl.col("words") >= _FEW_WORDS)["words_per_sentence"]
    if len(lengths) > _MOST_IN_HEATMAP:
        low, high = np.quantile(lengths, [0.25, 0.75])
        return f"Of those with enough text, the middle half write {low:.1f} to {high:.1f} words a sentence."
    if rates.width < 2:
        return ""
    ranked = rates[:, :2].sort(pl.nth(1))
    (least, low), (most, high) = ranked.row(0), ranked.row(-1)
    habit = _label(rates.columns[1])
    habit = f"the {habit[:-2]}" if rates.columns[1].startswith("mark ") else habit
    return (
        f"They differ most in their use of {habit}: "
        f"from {100 * low:.2f} per 100 words ({least}) to {100 * high:.2f} ({most})."
    )


def _tables(result: Profiles, rows: pl.DataFrame) -> Iterator[Table]:
    name = pl.first()
    volume = [column for column in ("authors", "posts", "words") if column in rows.columns[1:]]
    lists = pl.col("languages", "distinctive_words").list.join(", ")
    measures = [column for column in _SHOWN if rows[column].count()]
    formats = {_label(column): spec for column, spec in _SHOWN.items()}

    def table(title: str, some: pl.DataFrame, total: int, terminal: bool = True) -> Table:
        columns = [some.columns[0], *map(_label, some.columns[1:])]
        return Table(
            title=title, columns=columns, rows=some.rows(), formats=formats, total=total, terminal=terminal
        )

    largest = rows.head(_MOST_IN_TERMINAL)
    yield table("Volume and distinctive words", largest.select(name, *volume, lists), result.groups)
    yield table("Sentences and vocabulary", largest.select(name, *measures), result.groups)
    if _MOST_IN_TERMINAL < result.groups <= _MOST_IN_PAGE:
        rest = rows[_MOST_IN_TERMINAL:].select(name, *volume, lists, *measures[:4])
        yield table("The others", rest, rest.height, terminal=False)


def _charts(result: Profiles, rows: pl.DataFrame, rates: pl.DataFrame, nouns: str) -> Iterator[Block]:
    enough = rows.filter(pl.col("words") >= _FEW_WORDS)
    if rates.height:
        shown = enough.head(rates.height)
        varied = [name for name in (*_LENGTHS, *rates.columns[1:]) if shown[name].drop_nulls().n_unique() > 1]
        yield from _style_by_group(shown, enough, varied[:_MOST_MEASURES], nouns)
    if enough.height > _MOST_IN_HEATMAP:
        for name in ("words_per_sentence", "readability", "yule_k"):
            values = enough[name].drop_nulls().to_numpy()
            if len(values) > _MOST_IN_HEATMAP:
                low, high = np.quantile(values, [0.025, 0.975])
                yield Densities(
                    title=f"Spread of {_label(name)}",
                    caption=f"The middle 95% of {len(values):,} {nouns} with {_FEW_WORDS} words or more.",
                    x_label=_label(name),
                    samples={nouns: values[(values >= low) & (values <= high)].tolist()},
                )
    languages = _languages(rows).head(_MOST_LANGUAGES)
    if languages.height > 1 and languages["count"][0] > 1:
        yield Bars(
            title="Main languages",
            caption=f"Of the {rows.height:,} largest {nouns}." if rows.height < result.groups else "",
            x_label=nouns,
            categories=languages["language"].to_list(),
            groups=[Estimates(nouns, languages["count"].to_list())],
        )


def _style_by_group(
    shown: pl.DataFrame, every: pl.DataFrame, names: list[str], nouns: str
) -> Iterator[Block]:
    if not names:
        return
    values, everyone = shown[names].to_numpy(), every[names].to_numpy()
    scores = (values - np.nanmean(everyone, axis=0)) / np.nanstd(everyone, axis=0)
    largest = f"The {shown.height} largest {nouns}. " if shown.height < every.height else ""
    yield Heatmap(
        title="Style by " + nouns.removesuffix("s"),
        caption=f"{largest}Standard deviations from the mean of the {nouns}, cut at 3. "
        "With few of them, a small difference can look large: the tables have the values.",
        rows=shown[:, 0].to_list(),
        columns=list(map(_label, names)),
        values=scores.clip(-3, 3).tolist(),
        value_label="standard deviations",
        diverging=True,
    )
    habits = [name for name in names if name not in _LENGTHS][:8]
    if habits:
        yield Table(
            title="Habits that differ most",
            caption="Uses per 100 words.",
            columns=[shown.columns[0], *map(_label, habits)],
            rows=shown.select(pl.first(), pl.col(habits) * 100).rows(),
            formats=dict.fromkeys(map(_label, habits), ".2f"),
            terminal=False,
        )


def _warnings(result: Profiles, rows: pl.DataFrame, nouns: str) -> Iterator[str]:
    if result.ungrouped:
        yield f"Posts with no value for {result.by!r} were left out: {result.ungrouped:,}."
    if small := int((rows["words"] < _FEW_WORDS).sum()):
        count = small + result.groups - rows.height  # the rows not kept are smaller still
        yield f"Measures rest on under {_FEW_WORDS} words, and are unsteady, for {count:,} of the {nouns}."
