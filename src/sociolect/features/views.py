"""Every view of posts that a recipe can name: streams for the n-gram engine, and dense measures."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module

from sociolect.base.arrays import Array
from sociolect.base.errors import choose
from sociolect.features.posts import Posts
from sociolect.text.streams import Stream, Terms


@dataclass(frozen=True)
class Symbols:
    """A stream view of posts."""

    source: Stream | Terms  # one entry per text, or per row where ``per_row``
    origin: Array | None = None  # when traced, (2, symbols or terms): the span in its own text behind each
    per_row: bool = False


@dataclass(frozen=True)
class Measures:
    """A dense view of posts. The names depend on the settings alone, never on the batch."""

    names: tuple[str, ...]
    values: Array  # (rows, names); NaN where a row has too little text


# Each entry is "module.function" within this package, imported on first use.
STREAMS = {
    "chars": "streams.chars",
    "cased-chars": "streams.cased_chars",
    "words": "streams.words",
    "tokens": "streams.tokens",
    "quoted-chars": "streams.quoted_chars",
    "quoted-tokens": "streams.quoted_tokens",
    "function-words": "style_streams.function_words",
    "shapes": "style_streams.shapes",
    "content-words": "style_streams.content_words",
    "misspellings": "spelling.misspellings",
    "content-stems": "style_streams.content_stems",
    "stems": "style_streams.stems",
    "pos": "tagged.pos",
    "universal-pos": "tagged.universal_pos",
    "lemmas": "tagged.lemmas",
    "fingerprint": "behaviour.fingerprint",
}
MEASURES = {
    "style": "style.style",
    "articles": "style.articles",
    "spelling": "spelling.spelling",
    "readability": "readability.readability",
    "word-diversity": "diversity.word_diversity",
    "pos-counts": "tagged.pos_counts",
    "fingerprint-diversity": "behaviour.fingerprint_diversity",
    "fingerprint-diversity-1-3": "behaviour.fingerprint_diversity_1_3",
    "fingerprint-diversity-2-4": "behaviour.fingerprint_diversity_2_4",
    "behaviour": "behaviour.behaviour",
}
# Views that read someone else's words, and views that need no words of the author's own.
QUOTED = frozenset({"quoted-chars", "quoted-tokens"})
BEHAVIOURAL = frozenset(name for name, home in (STREAMS | MEASURES).items() if home.startswith("behaviour."))


@cache
def _function(home: str) -> Callable[[Posts], Symbols | Measures]:
    module, name = home.split(".")
    function: Callable[[Posts], Symbols | Measures] = getattr(import_module(f"{__package__}.{module}"), name)
    return function


def symbols(posts: Posts, stream: str) -> Symbols:
    """The named stream of ``posts``."""
    made = _function(choose(STREAMS, stream, "stream"))(posts)
    assert isinstance(made, Symbols)
    return made


def measures(posts: Posts, name: str) -> Measures:
    """The named measures of each row of ``posts``."""
    made = _function(choose(MEASURES, name, "measure"))(posts)
    assert isinstance(made, Measures)
    return made
