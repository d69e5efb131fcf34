"""Style measures: sizes, and how often each habit shows. They come from counts that add up across batches."""

import numpy as np

from sociolect.base.arrays import Array, run_sums
from sociolect.base.kernel import bare_kernel
from sociolect.features.posts import Posts, unclosed
from sociolect.features.views import Measures
from sociolect.ngrams.lexicon import Lexicon
from sociolect.text import scanner
from sociolect.text.scan import Scanned

MARKS = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~‘’“”„«»…–—´¿¡。，、！？،؟।"
_SENTENCE_ENDS = ".!?…。！？؟।"
_LONG_WORD, _SHORT_WORD = 7, 3

# The columns of ``style_counts``. The first nine are the scanner's kinds, and the next four its cases.
COUNTS = (
    *("words", "numbers", "punctuation", "emoji", "emoticons", "urls", "emails", "mentions", "hashtags"),
    *("lower_case_words", "title_case_words", "capital_words", "mixed_case_words"),
    *("posts", "characters", "letters", "sentences", "lower_case_starts", "open_endings"),
    *("long_words", "short_words", "elongated_words", "repeated_marks", "function_words"),
    *(f"mark {mark}" for mark in MARKS),
)
_CASES, _POSTS, _CHARACTERS, _LETTERS, _SENTENCES, _LOWER_STARTS, _OPEN_ENDINGS = 9, *range(13, 19)
_LONG, _SHORT, _ELONGATED, _REPEATED, _FUNCTION, _MARKS = range(19, 25)

# Each measure is one count over another.
RATIOS = {
    "characters_per_post": ("characters", "posts"),
    "words_per_post": ("words", "posts"),
    "words_per_sentence": ("words", "sentences"),
    "word_length": ("letters", "words"),
    "word_density": ("characters", "words"),
    "lower_case_starts": ("lower_case_starts", "sentences"),
    "open_endings": ("open_endings", "posts"),
    **{name: (name, "words") for name in (*COUNTS[1:9], *COUNTS[10:13], *COUNTS[_LONG:])},
}
_ABOVE, _BELOW = (np.array([COUNTS.index(pair[side]) for pair in RATIOS.values()]) for side in (0, 1))

# Per code point: the column that counts it, and whether it ends a sentence.
_MARK_TABLE = np.zeros((max(map(ord, MARKS)) + 2, 2), np.uint8)
_MARK_TABLE[list(map(ord, MARKS)), 0] = np.arange(_MARKS, len(COUNTS))
_MARK_TABLE[list(map(ord, _SENTENCE_ENDS)), 1] = 1


@bare_kernel
def _count_post(
    chars: Array,
    tokens: tuple[Array, Array, Array, Array, Array],
    first: int,
    end: int,
    marks: Array,
    out: Array,
) -> None:
    """Add the tokens ``first:end``, given as (starts, lengths, kinds, cases, functional), to ``out``."""
    starts, lengths, kinds, cases, functional = tokens
    unlisted, in_sentence = len(marks) - 1, False
    for token in range(first, end):
        start, length, kind = starts[token], lengths[token], kinds[token]
        out[kind] += 1
        out[_CHARACTERS] += length + (kind == scanner.WORD)
        if kind > scanner.PUNCT:
            continue
        run = longest = 1
        for i in range(start, start + length):
            column = marks[min(chars[i], unlisted), 0]
            if column:
                out[column] += 1
            run = run + 1 if i > start and chars[i] == chars[i - 1] else 1
            longest = max(longest, run)
        if kind == scanner.WORD:
            out[_CASES + cases[token]] += 1
            out[_LETTERS] += length
            out[_LONG] += length >= _LONG_WORD
            out[_SHORT] += length <= _SHORT_WORD
            out[_ELONGATED] += longest >= 3
            out[_FUNCTION] += functional[token] > 0
            if not in_sentence:
                out[_SENTENCES] += 1
                out[_LOWER_STARTS] += cases[token] == scanner.LOWER
            in_sentence = True
        elif kind == scanner.PUNCT:
            out[_REPEATED] += longest > 1
            if marks[min(chars[start], unlisted), 1]:
                in_sentence = False
    out[_POSTS] += end > first
    out[_OPEN_ENDINGS] += in_sentence


@bare_kernel
def _count_rows(
    chars: Array,
    tokens: tuple[Array, Array, Array, Array, Array],
    offsets: Array,
    rows: Array,
    marks: Array,
    counts: Array,
) -> None:
    for row in range(len(rows) - 1):
        for text in range(rows[row], rows[row + 1]):
            _count_post(chars, tokens, offsets[text], offsets[text + 1], marks, counts[row])


def count_habits(scanned: Scanned, functional: Array, rows: Array) -> Array:
    """(rows, COUNTS) for scanned texts, given a number above 0 for each token that is a function word."""
    tokens, counts = scanned.tokens, np.zeros((len(rows) - 1, len(COUNTS)), np.int64)
    columns = tokens.starts, tokens.lengths, scanned.kinds, scanned.cases, functional
    _count_rows(tokens.chars, columns, tokens.offsets, rows, _MARK_TABLE, counts)
    return counts


def style_counts(posts: Posts) -> Array:
    """(rows, COUNTS) of the authors' own words."""
    return posts.once(
        ("style counts", posts.settings),
        lambda: count_habits(posts.with_content().scanned(), posts.function_numbers(), posts.rows),
    )


def ratio(above: Array, below: Array) -> Array:
    """``above / below``, and NaN where there is nothing to divide by."""
    quotient: Array = above / np.where(below > 0, below, np.nan)
    return quotient


def style_ratios(counts: Array) -> Measures:
    """The measures that ``style_counts``, or a sum of them, come to."""
    return Measures(tuple(RATIOS), ratio(counts[:, _ABOVE], counts[:, _BELOW]))


def style(posts: Posts) -> Measures:
    """Lengths, case, elongation, emoji and each punctuation mark.

    >>> made = style(Posts.of(["Sooo good. NASA did it"]))
    >>> values = dict(zip(made.names, made.values[0].tolist()))
    >>> values["elongated_words"], values["words_per_sentence"]
    (0.2, 2.5)
    """
    return style_ratios(style_counts(posts))


def articles(posts: Posts) -> Measures:
    """Uses of the English "a" and "the" per word (Hamotskyi 2019, 3.2.6)."""
    tokens = posts.with_content().scanned().tokens
    numbers = unclosed(Lexicon.of(["a", "the"]).lookup(tokens))
    uses = run_sums(numbers[:, None] == (1, 2), tokens.offsets[posts.rows])
    return Measures(("word a", "word the"), ratio(uses, style_counts(posts)[:, [scanner.WORD]]))
