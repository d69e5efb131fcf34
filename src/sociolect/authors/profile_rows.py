"""The last step of ``profile``: the tallies of whole groups into rows of measures."""

import numpy as np
import polars as pl

from sociolect.authors.profile_tally import VOLUME, Totals, entries, merged
from sociolect.base.arrays import Array, offsets_of, stretches
from sociolect.corpus.spill import POSITION
from sociolect.features.diversity import NAMES, diversity
from sociolect.features.readability import FORMULAS
from sociolect.features.style import COUNTS, style_ratios
from sociolect.ngrams.sparse import Sparse
from sociolect.text.function_words import function_words, listed_languages

LEAST_LANGUAGE_SHARE = 0.1  # below it, a language is as likely to be a few misread posts
LEAST_KEYNESS = 10.83  # the log-likelihood ratio at p = 0.001
_LEAST_USES = 2
_SLICE_ENTRIES, _ENTRIES_A_ROW = 1 << 19, 20  # a row's other columns take the room of 20 words


def finish(tallies: pl.DataFrame, totals: Totals, top: int) -> pl.DataFrame:
    """A row for each group, whose every tally must be here, with its ``top`` most distinctive words."""
    tallies = tallies.sort("group")
    rows = offsets_of(tallies["group"].rle().struct.field("len").to_numpy())
    sizes = offsets_of(tallies["vocabulary"].list.len().fill_null(0).to_numpy() + _ENTRIES_A_ROW)
    slices = (tallies[rows[first] : rows[end]] for first, end in stretches(sizes[rows], _SLICE_ENTRIES))
    return pl.concat(_finish_slice(merged([some]), totals, top) for some in slices)


def _finish_slice(tallies: pl.DataFrame, totals: Totals, top: int) -> pl.DataFrame:
    tallies = tallies.with_row_index("row")
    words, counts = entries(tallies, "vocabulary"), tallies["counts"].to_numpy().copy()
    rows = tallies.select("row", "group", POSITION, *VOLUME, words=counts[:, COUNTS.index("words")])
    sizes = np.bincount(words["row"].to_numpy(), minlength=rows.height)
    rows = rows.with_columns(distinct_words=sizes)
    for more in (_languages(tallies), _distinctive(words, rows, totals, top)):
        rows = rows.join(more, "row", "left", maintain_order="left")
    function_uses, ease = _by_language(words, rows["language"], counts)
    counts = counts.astype(np.float64)
    counts[:, COUNTS.index("function_words")] = function_uses
    style = style_ratios(counts)
    # Sorted, so that the sums do not depend on how the input was cut into batches.
    uses = words.select("row", "uses").sort("row", "uses")["uses"].to_numpy()
    varied = diversity(Sparse(offsets_of(sizes), np.zeros(len(uses), np.uint32), uses, 1))
    measures = pl.from_numpy(
        np.column_stack([ease, varied, style.values]), ["readability", *NAMES, *style.names], orient="row"
    )
    rows = rows.with_columns(pl.col("languages", "distinctive_words").fill_null([]))
    return rows.drop("row").hstack(measures.fill_nan(None).select(pl.all().round_sig_figs(6)))


def _languages(tallies: pl.DataFrame) -> pl.DataFrame:
    shares = entries(tallies, "languages").with_columns(
        share=pl.col("uses") / pl.col("uses").sum().over("row")
    )
    ranked, key = shares.sort("uses", "key", descending=[True, False]), pl.col("key")
    return ranked.group_by("row").agg(
        language=key.first(),
        language_share=pl.col("share").first().round(4),
        languages=key.filter((pl.col("share") >= LEAST_LANGUAGE_SHARE) | (key == key.first())),
    )


def _by_language(words: pl.DataFrame, languages: pl.Series, counts: Array) -> tuple[Array, Array]:
    """Each row's uses of function words and reading ease; NaN where its main language has none."""
    function_uses, ease = np.full((2, len(languages)), np.nan)
    spoken = words.with_columns(language=languages.gather(words["row"]))
    for (code,), some in spoken.partition_by("language", as_dict=True).items():
        if code not in listed_languages():
            continue
        rows, uses, keys = some["row"].to_numpy(), some["uses"].to_numpy(), some["key"]
        here = (languages == code).fill_null(False).to_numpy()
        listed = keys.is_in(list(function_words(code))).to_numpy()
        function_uses[here] = np.bincount(rows, uses * listed, len(here))[here]
        if formula := FORMULAS.get(code):
            distinct = keys.unique()
            syllables = keys.replace_strict(distinct, formula.syllables(distinct)).to_numpy()
            ease[here] = formula.ease(np.bincount(rows, uses * syllables, len(here)), counts)[here]
    return function_uses, ease


def _distinctive(words: pl.DataFrame, rows: pl.DataFrame, totals: Totals, top: int) -> pl.DataFrame:
    """The words that each row uses more than the rest, by Dunning's log-likelihood ratio."""
    uses, size = pl.col("uses"), pl.col("words")
    words = words.filter(uses >= _LEAST_USES)
    words = words.hstack(rows.select("words", "authors")[words["row"]]).join(totals.uses, "key", "left")
    # One author's pet word is not the group's: they count for no more than all other members together.
    capped = pl.min_horizontal(uses, 2 * (uses - pl.col("heaviest")))
    words = words.with_columns(
        own=pl.when(pl.col("authors") > 1).then(capped).otherwise(uses).cast(pl.Float64),
        rest=(pl.col("total") - uses).fill_null(0).clip(0).cast(pl.Float64),
    )
    own, rest, others = pl.col("own"), pl.col("rest"), totals.words - size
    rate = (own + rest) / totals.words
    keyness = 2 * (own * (own / size / rate).log() + (rest * (rest / others / rate).log()).fill_nan(0))
    scored = words.filter(own * others > rest * size).select("row", "key", keyness=keyness)
    ranked = scored.filter(pl.col("keyness") >= LEAST_KEYNESS).sort(
        "keyness", "key", descending=[True, False]
    )
    return ranked.group_by("row").agg(distinctive_words=pl.col("key").head(top))
