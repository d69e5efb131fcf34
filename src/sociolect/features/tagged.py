"""Views that need a tagger: parts of speech and lemmas.

The tagger reads the author's own words as scanned, so spacing around punctuation cannot sway it, and it
reads the same text whatever a recipe keeps or masks, so one tagging serves every recipe.
"""

from dataclasses import dataclass, replace

import numpy as np

from sociolect.base.arrays import Array, offsets_of, owners_of, run_sums
from sociolect.features.posts import Posts, TextSettings, unclosed
from sociolect.features.streams import of_terms
from sociolect.features.style import ratio
from sociolect.features.views import Measures, Symbols
from sociolect.ngrams.lexicon import Lexicon
from sociolect.text import scanner
from sociolect.text.chars import CONTENT_MASK, NAME_MASK, URL_MASK
from sociolect.text.scan import Scanned
from sociolect.text.streams import Terms
from sociolect.text.tags import Tags, tag

# In the order of the scanner's kinds from EMOJI on, then a masked name.
_OWN_TAGS = ("EMOJI", "EMOTICON", "URL", "EMAIL", "MENTION", "HASHTAG", "NAME")
_UNIVERSAL = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
POS_NAMES = (*_UNIVERSAL.split(), *_OWN_TAGS)
# An address reads as a one-letter name, which keeps every place in the text where it is.
_AS_NAMES = dict.fromkeys(range(URL_MASK, NAME_MASK), "X")


@dataclass(frozen=True)
class _Aligned:
    tags: Tags
    origin: Array  # (2, the tagger's tokens): the span of the original text
    scanned: Scanned  # as the recipe reads the texts
    homes: Array  # for each of the tagger's tokens, the token of ``scanned`` that it starts in

    def merged(self, terms: Terms, whole: Array, stand_ins: Terms, trace: bool) -> Symbols:
        """``terms``, with one of ``stand_ins`` for all the pieces of each scanned token marked ``whole``."""
        swapped = whole[self.homes]
        keep = ~swapped | (np.diff(self.homes, prepend=-1) != 0)
        source = terms.with_some(
            swapped, stand_ins.chars, stand_ins.starts[self.homes], stand_ins.lengths[self.homes]
        )
        origin = (
            np.where(swapped, _spans(self.scanned)[:, self.homes], self.origin)[:, keep] if trace else None
        )
        return Symbols(source.where(keep), origin)


def _spans(traced: Scanned) -> Array:
    origin = of_terms(traced, traced.tokens).origin
    return np.zeros((2, 0), np.int32) if origin is None else origin


def _aligned(posts: Posts) -> _Aligned:
    def align() -> _Aligned:
        plain = replace(posts, settings=TextSettings(), trace=True).scanned(lowercase=False)
        tags = tag([text.translate(_AS_NAMES) for text in plain.texts()], posts.settings.pipeline)
        texts = owners_of(tags.offsets)
        first = plain.stream.offsets[texts] + 1
        origin = np.stack([plain.origin[0, first + tags.starts], plain.origin[1, first + tags.ends - 1]])
        scanned = replace(posts, trace=True).scanned()
        bases = offsets_of(np.fromiter(map(len, posts.texts), np.int64, len(posts.texts)))
        starts = _spans(scanned)[0] + bases[owners_of(scanned.tokens.offsets)]
        return _Aligned(tags, origin, scanned, np.searchsorted(starts, origin[0] + bases[texts], "right") - 1)

    return posts.once(("tags", posts.settings), align)


def _with_own_tags(posts: Posts, aligned: _Aligned, tags: Terms) -> Symbols:
    tokens, names = aligned.scanned.tokens, Terms.of([_OWN_TAGS])
    own = aligned.scanned.kinds.astype(np.int64) - scanner.EMOJI
    own[tokens.chars[tokens.starts] == NAME_MASK] = _OWN_TAGS.index("NAME")
    stand_ins = Terms(names.chars, names.starts[own], names.lengths[own], tokens.offsets)
    return aligned.merged(tags, own >= 0, stand_ins, posts.trace)


def pos(posts: Posts) -> Symbols:
    """The pipeline's fine tags. Emoji, emoticons, addresses and masked names have tags of their own."""
    aligned = _aligned(posts)
    return _with_own_tags(posts, aligned, aligned.tags.fine)


def universal_pos(posts: Posts) -> Symbols:
    """As ``pos``, in the 17 tags of Universal Dependencies."""
    aligned = _aligned(posts)
    return _with_own_tags(posts, aligned, aligned.tags.pos)


def lemmas(posts: Posts) -> Symbols:
    """Each token's lemma. What the recipe masks stays masked."""
    aligned = _aligned(posts)
    tokens, kinds = aligned.scanned.tokens, aligned.scanned.kinds
    masks = (tokens.chars >= URL_MASK) & (tokens.chars <= CONTENT_MASK)
    holds_mask = run_sums(masks, np.append(tokens.starts, len(masks))) > 0
    whole = holds_mask | (kinds >= scanner.EMOJI) | (kinds == scanner.NUMBER)
    return aligned.merged(aligned.tags.lemmas, whole, tokens, posts.trace)


def pos_counts(posts: Posts) -> Measures:
    """Each universal tag's share of a row's tokens."""
    tags = universal_pos(posts).source
    assert isinstance(tags, Terms)
    numbers, width = unclosed(Lexicon.of(list(POS_NAMES)).lookup(tags)), len(POS_NAMES) + 1
    cells = owners_of(tags.offsets[posts.rows]).astype(np.int64) * width + numbers
    counts = np.bincount(cells, minlength=len(posts) * width).reshape(-1, width)
    return Measures(
        tuple(f"tag {name}" for name in POS_NAMES), ratio(counts[:, 1:], counts.sum(axis=1, keepdims=True))
    )
