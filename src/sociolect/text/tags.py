"""Parts of speech, lemmas and names from a spaCy pipeline. A process tags each distinct text once."""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from sociolect.base.arrays import Array, offsets_of, stretches
from sociolect.base.errors import InputError
from sociolect.base.extras import require
from sociolect.base.progress import task
from sociolect.text.chars import code_points
from sociolect.text.streams import Terms

DEFAULT_PIPELINE = "en_core_web_sm"
_PIECE_CHARS, _BATCH_CHARS = 20_000, 20_000
_REMEMBERED_BYTES, _BYTES_AN_ENTRY = 512 << 20, 300
_SURROGATES = dict.fromkeys(range(0xD800, 0xE000), "\ufffd")  # spaCy cannot hash them
_NOT_FOR_TAGS = {"parser", "beam_parser", "senter", "ner", "beam_ner", "textcat", "textcat_multilabel"}
_LEARNED_NAMES = {"ner", "beam_ner"}


@dataclass(frozen=True)
class Spans:
    """Span s is ``starts[s]:ends[s]`` of its text. Text t has the spans ``offsets[t]:offsets[t + 1]``."""

    offsets: Array
    starts: Array
    ends: Array


@dataclass(frozen=True)
class Tags(Spans):
    """The pipeline's tokens, white space left out. ``tags.pos.lists()`` gives strings for each text."""

    pos: Terms  # Universal Dependencies: NOUN, VERB
    fine: Terms  # the pipeline's own tag set, such as NNS and VBD; ``pos`` where it has none
    lemmas: Terms  # in lower case; the word itself where the pipeline gives no lemma


class _Memory:
    """One array per text, under a digest. The oldest go when there are too many to keep."""

    def __init__(self) -> None:
        self._arrays: OrderedDict[bytes, Array] = OrderedDict()
        self._bytes = 0

    def get(self, texts: Sequence[str], make: Callable[[list[str]], list[Array]]) -> list[Array]:
        keys = [blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).digest() for text in texts]
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in self._arrays}
        for key, array in zip(new, make(list(new.values())) if new else (), strict=True):
            self._arrays[key] = array
            self._bytes += array.nbytes + _BYTES_AN_ENTRY
        found = [self._arrays[key] for key in keys]
        while self._bytes > _REMEMBERED_BYTES:
            self._bytes -= self._arrays.popitem(last=False)[1].nbytes + _BYTES_AN_ENTRY
        return found


class _Pipeline:
    """A loaded pipeline. Tags and names run apart, as most recipes need only one of them."""

    def __init__(self, name: str) -> None:
        self.name, self.nlp = name, _load(name)
        self._lock = Lock()
        self._tags, self._names = _Memory(), _Memory()
        self._numbers: dict[int, int] = {}  # spaCy's 64-bit hash of a string -> its place in ``_hashes``
        self._hashes: list[int] = []

    def tags(self, texts: Sequence[str]) -> Tags:
        with self._lock:
            offsets, tokens = _stacked(self._tags.get(texts, self._tag), 5)
            pos, fine, lemmas = (self._terms(tokens[:, c], offsets, c == 4) for c in (2, 3, 4))
        return Tags(offsets, tokens[:, 0], tokens[:, 1], pos, fine, lemmas)

    def names(self, texts: Sequence[str]) -> Spans:
        with self._lock:
            offsets, spans = _stacked(self._names.get(texts, self._find), 2)
        return Spans(offsets, spans[:, 0], spans[:, 1])

    def _tag(self, texts: list[str]) -> list[Array]:
        nlp = self.nlp
        idle = [name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory in _NOT_FOR_TAGS]
        probe = nlp("a", disable=idle)
        if not (probe.has_annotation("TAG") or probe.has_annotation("POS")):
            raise InputError(f"The spaCy pipeline {self.name} has no tagger. Name one that has.")
        return self._run(texts, idle, self._tokens, "Tagging")

    def _tokens(self, doc: Any) -> Array:
        """(tokens, 5): start, end, and the numbers of its two tags and its lemma."""
        table = doc.to_array(["IDX", "LENGTH", "POS", "TAG", "LEMMA", "LOWER", "IS_SPACE"]).reshape(-1, 7)
        table = table[table[:, 6] == 0]
        for column, stand_in in ((2, 3), (3, 2), (4, 5)):
            table[:, column] = np.where(table[:, column], table[:, column], table[:, stand_in])
        hashes = table[:, 2:5].ravel().tolist()
        for new in set(hashes).difference(self._numbers):
            self._numbers[new] = len(self._hashes)
            self._hashes.append(new)
        table[:, 1] += table[:, 0]
        table[:, 2:5] = np.fromiter(map(self._numbers.__getitem__, hashes), np.uint64).reshape(-1, 3)
        tokens: Array = table[:, :5].astype(np.int32)
        return tokens

    def _terms(self, numbers: Array, offsets: Array, lower: bool) -> Terms:
        distinct, places = np.unique(numbers, return_inverse=True)
        strings = [self.nlp.vocab.strings[self._hashes[number]] or "X" for number in distinct.tolist()]
        chars, bounds = code_points([string.lower() for string in strings] if lower else strings)
        return Terms(chars, bounds[places], np.diff(bounds).astype(np.int32)[places], offsets)

    def _find(self, texts: list[str]) -> list[Array]:
        nlp = self.nlp
        finders = {name for name in nlp.pipe_names if "doc.ents" in nlp.get_pipe_meta(name).assigns}
        if not finders:
            raise InputError(f"The spaCy pipeline {self.name} finds no named entities. Name one that does.")
        idle = []
        if {nlp.get_pipe_meta(name).factory for name in finders} <= _LEARNED_NAMES:  # rules may read any tag
            feeds = {name: set(getattr(part, "listening_components", ())) for name, part in nlp.pipeline}
            idle = [name for name, fed in feeds.items() if name not in finders and not fed & finders]
        return self._run(texts, idle, _entities, "Finding names")

    def _run(
        self, texts: list[str], idle: list[str], read: Callable[[Any], Array], doing: str
    ) -> list[Array]:
        """What ``read`` makes of each text. Its first two columns are places in the text."""
        pieces = [(number, *piece) for number, text in enumerate(texts) for piece in _pieces(text)]
        sizes = offsets_of(np.array([len(piece) + 1 for _, _, piece in pieces]))
        parts: list[list[Array]] = [[] for _ in texts]
        with task(doing, int(sizes[-1])) as advance:
            for first, end in stretches(sizes, _BATCH_CHARS):
                batch = pieces[first:end]
                strings = [piece.translate(_SURROGATES) for _, _, piece in batch]
                docs = self.nlp.pipe(strings, disable=idle, batch_size=len(batch))
                for (number, start, _), doc in zip(batch, docs, strict=True):
                    parts[number].append(read(doc))
                    parts[number][-1][:, :2] += start
                advance(int(sizes[end] - sizes[first]))
        return [np.concatenate(some) for some in parts]


def _entities(doc: Any) -> Array:
    return np.array([(name.start_char, name.end_char) for name in doc.ents], np.int32).reshape(-1, 2)


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """A long text in parts that spaCy's memory can take, cut between sentences where there are any."""
    start = 0
    while len(text) - start > _PIECE_CHARS:
        window = start + _PIECE_CHARS // 2, start + _PIECE_CHARS
        cuts = (text.rfind(gap, *window) + len(gap) for gap in (". ", "\n", " "))
        end = next((cut for cut in cuts if cut > window[0]), window[1])
        yield start, text[start:end]
        start = end
    yield start, text[start:]


def _stacked(arrays: list[Array], width: int) -> tuple[Array, Array]:
    sizes = np.fromiter(map(len, arrays), np.int64, len(arrays))
    return offsets_of(sizes), np.concatenate([np.empty((0, width), np.int32), *arrays])


def _load(name: str) -> Any:
    spacy = require("spacy", "tags")
    # spaCy would import any package of that name, and the name may come from someone else's model file.
    folder = Path(name).expanduser()
    installed = name in spacy.util.get_installed_models()
    if not installed and not (folder / "config.cfg").is_file():
        raise InputError(
            f"There is no spaCy pipeline {name!r}. Install it with: python -m spacy download "
            f"{name if name.isidentifier() else 'NAME'}. Or name the folder that holds its config.cfg."
        )
    try:
        return spacy.load(name if installed else folder)
    except (OSError, ValueError, ImportError, KeyError) as error:
        raise InputError(f"Cannot load the spaCy pipeline {name!r}: {error}") from error


_pipeline = cache(_Pipeline)


def tag(texts: Sequence[str], pipeline: str = DEFAULT_PIPELINE) -> Tags:
    """The tokens of ``texts``, with their parts of speech and lemmas. ``pipeline`` is a name or a folder."""
    return _pipeline(pipeline).tags(texts)


def find_names(texts: Sequence[str], pipeline: str = DEFAULT_PIPELINE) -> Spans:
    """The named entities of ``texts``, of every type that the pipeline knows."""
    return _pipeline(pipeline).names(texts)
