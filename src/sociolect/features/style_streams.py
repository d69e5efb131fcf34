"""Streams that show how something is said: function words, word shapes, misspellings and stems."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from sociolect.base.arrays import Array
from sociolect.features.posts import Posts, TextSettings, function_lexicon
from sociolect.features.streams import of_terms
from sociolect.features.views import Symbols
from sociolect.ngrams.lexicon import Lexicon
from sociolect.text import scanner
from sociolect.text.chars import NAME_MASK, URL_MASK
from sociolect.text.streams import Terms

# In the order of the scanner's cases, then a number, then the masks.
_SHAPES = ("x", "Xx", "X", "xX", "9", *map(chr, range(URL_MASK, NAME_MASK + 1)))
_NUMBER, _URL, _NAME = 4, 5, 9


def function_words(posts: Posts) -> Symbols:
    """Function words alone, so that an n-gram steps over the words between them."""
    scanned = posts.scanned()
    return of_terms(scanned, scanned.tokens.where(posts.function_numbers() > 0))


def shapes(posts: Posts) -> Symbols:
    """Function words in their case, punctuation and emoji; any other token as its shape.

    >>> shapes(Posts.of(["The 2 NASA probes left Earth!"], settings=TextSettings(language="en"))).source.lists()
    [['The', '9', 'X', 'x', 'x', 'Xx', '!']]
    """
    scanned, numbers = posts.scanned(), posts.function_numbers()
    tokens, kinds, forms = scanned.tokens, scanned.kinds, _forms(posts.settled())
    form = np.where(numbers > 0, len(_SHAPES) + 4 * (numbers - 1), 0) + scanned.cases
    form[kinds == scanner.NUMBER] = _NUMBER
    addresses = kinds >= scanner.URL
    form[addresses] = kinds[addresses] - scanner.URL + _URL
    if posts.settings.mask_names:
        form[tokens.chars[tokens.starts] == NAME_MASK] = _NAME
    shaped = _respelled(tokens, scanned.is_word, form, forms)
    return replace(of_terms(scanned, tokens), source=shaped)


@lru_cache(16)
def _forms(settings: TextSettings) -> Lexicon:
    """The shapes, then each function word in each of the scanner's cases."""
    words = function_lexicon(settings).strings()
    cased = [form for word in words for form in (word, word.capitalize(), word.upper(), word)]
    return Lexicon.of([*_SHAPES, *cased])


def _respelled(terms: Terms, which: Array, form: Array, forms: Lexicon) -> Terms:
    """``terms`` with ``forms.strings()[form]`` in place of those for which ``which`` is true."""
    starts = np.where(which, (forms.bounds + len(terms.chars))[form], terms.starts)
    lengths = np.where(which, np.diff(forms.bounds).astype(np.int32)[form], terms.lengths)
    return Terms(np.concatenate([terms.chars, forms.chars]), starts, lengths, terms.offsets)
