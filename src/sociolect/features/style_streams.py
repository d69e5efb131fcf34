"""Streams that show how something is said: function words, word shapes and stems."""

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


def content_words(posts: Posts) -> Symbols:
    """``words`` without the function words, as after the removal of stop words."""
    scanned = posts.scanned()
    return of_terms(scanned, scanned.tokens.where(_is_content(posts)))


def _is_content(posts: Posts) -> Array:
    content: Array = posts.scanned().is_word & (posts.function_numbers() == 0)
    return content


def shapes(posts: Posts) -> Symbols:
    """Function words in their case, punctuation and emoji; any other token as its shape.

    >>> posts = Posts.of(["The 2 NASA probes left Earth!"], settings=TextSettings(language="en"))
    >>> shapes(posts).source.lists()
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


def stems(posts: Posts) -> Symbols:
    """``words``, each cut to its Snowball stem. In a language with no stemmer they stay whole."""
    return _stems(posts, posts.scanned().is_word)


def content_stems(posts: Posts) -> Symbols:
    """The stems of ``content_words``."""
    return _stems(posts, _is_content(posts))


def _stems(posts: Posts, keep: Array) -> Symbols:
    scanned, (words, numbers) = posts.scanned(), posts.distinct_tokens()
    tokens, forms = scanned.tokens, Lexicon.of(_stemmed(words, posts.settled().language))
    stemmed = _respelled(tokens, scanned.kinds == scanner.WORD, numbers, forms)
    return replace(of_terms(scanned, tokens.where(keep)), source=stemmed.where(keep))


def _stemmed(words: list[str], language: str) -> list[str]:
    from Stemmer import Stemmer

    try:
        stemmer = Stemmer(language.split("+")[0], 0)
    except KeyError:
        return words
    made = stemmer.stemWords([word.replace("’", "'") for word in words])
    return [stem or word for stem, word in zip(made, words, strict=True)]


def _respelled(terms: Terms, which: Array, form: Array, forms: Lexicon) -> Terms:
    """``terms`` with ``forms.strings()[form]`` in place of those for which ``which`` is true."""
    lengths = np.diff(forms.bounds).astype(np.int32)
    return terms.with_some(which, forms.chars, forms.bounds[form], lengths[form])
