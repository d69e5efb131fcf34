"""The words of answers, and which of them carry content."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from sociolect.base.arrays import Array, offsets_of
from sociolect.text import scanner
from sociolect.text.english import FUNCTION_WORDS
from sociolect.text.scan import ScanSettings, scan

# One list serves every answer, because the language of a three-word answer cannot be told. So it leaves
# out what is a content word in another of its languages: French "son" and "car", German "die" and "war".
_ENGLISH_FILLERS = "else etc go goes im ive made make makes making thing things use using way went"
_FRENCH = """à ai alors au aucun aussi autre autres aux avais avait avec avez avoir avons beaucoup bien ça
ce cela ces cet cette ceux chez comme dans de depuis des donc dont du elle elles en encore entre es est et
étaient était étant être eu faire fait faut il ils je la le les leur leurs lui ma mais même mes moi moins
mon ne ni nos notre nous ont ou où par parce pas peu peut plus pour quand que quel quelle qui quoi sa sans
se ses si soi soit sont sous suis sur ta te tes toi toujours tous tout toute toutes très trop tu un une vers
vos votre vous y"""
_SPANISH_AND_GERMAN = """al como con del el ella esta está este las lo los más mi mis muy para pero por porque
su sus una aber auch auf aus bei bin das dass dem den der ein eine einem einen einer für habe haben ich ist
mehr mein meine meinen meiner mich mir mit nicht oder sehr sich sie sind und von wenn wir zu zum zur"""
OTHER_STOP_WORDS = frozenset(f"{_FRENCH} {_SPANISH_AND_GERMAN}".split()) - FUNCTION_WORDS
STOP_WORDS = FUNCTION_WORDS.union(_ENGLISH_FILLERS.split(), OTHER_STOP_WORDS)

_READING = ScanSettings(part="all", keep=("hashtags",), spacing_alike=False)
_HASHTAG = re.compile(r"(?<!\S)#(?=[^\W\d])\S+")
_JOINT = re.compile(r"[#_]|(?<=[a-z])(?=[A-Z])")
_MASK = re.compile("[\ufdd0-\ufdd5]")
_CLITIC = re.compile(r"^(?:#|[cdjlmnst]'|qu')|'s$")


def cleaned(texts: Sequence[str]) -> list[str]:
    """Lower-case texts without links, addresses and mentions, and with hashtags as words.

    >>> cleaned(["Ask @ann to #StayHome"])
    ['ask to stay home']
    """
    spelled = [_HASHTAG.sub(lambda tag: _JOINT.sub(" ", tag[0]), text).replace("’", "'") for text in texts]
    return [re.sub(" +", " ", _MASK.sub(" ", text)).strip() for text in scan(spelled, _READING).texts()]


def words_of(texts: Sequence[str]) -> list[list[str]]:
    """The words of cleaned texts.

    >>> words_of(["l'école, 2 dog's toys"])
    [['école', 'dog', 'toys']]
    """
    scanned = scan(texts, _READING)
    tokens = scanned.tokens.where(np.isin(scanned.kinds, (scanner.WORD, scanner.HASHTAG))).lists()
    bare = {token: _CLITIC.sub("", token) or token for token in set(chain.from_iterable(tokens))}
    return [[bare[token] for token in text] for text in tokens]


def content(words: Sequence[str]) -> list[str]:
    """``words`` without the stop words."""
    return [word for word in words if word not in STOP_WORDS]


def presence(documents: Sequence[Sequence[str]], vocabulary: Sequence[str]) -> Any:
    """A sparse 0/1 matrix of which document has which word."""
    from scipy.sparse import csr_matrix

    column = {word: index for index, word in enumerate(vocabulary)}
    rows = [sorted({column[word] for word in words if word in column}) for words in documents]
    indices = np.fromiter(chain.from_iterable(rows), np.int64)
    offsets = offsets_of(np.fromiter(map(len, rows), np.int64))
    return csr_matrix((np.ones(len(indices), np.float32), indices, offsets), (len(rows), len(vocabulary)))


def shared_words(documents: Sequence[Sequence[str]], counts: Array) -> tuple[list[str], Any]:
    """The words of two or more documents, and their ``presence``. ``counts`` says how often each occurs."""
    words = sorted(set(chain.from_iterable(documents)))
    marks = presence(documents, words)
    shared = np.flatnonzero(marks.T @ counts >= 2)
    return [words[index] for index in shared], marks[:, shared]
