"""Vectors for sentences and words: a pretrained encoder, or fastText ``.vec`` files."""

import json
import os
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.columns import codes_of
from sociolect.base.errors import InputError
from sociolect.base.extras import require
from sociolect.base.progress import note, task
from sociolect.base.threads import in_threads, thread_count

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

type Encoder = Callable[[list[str]], Array]

_ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MOST_TOKENS = 256
_TEXTS_PER_STEP = 1024


def encode(texts: Sequence[str], encoder: str = ENGLISH) -> Array:
    """One unit vector per text, from a model's name or folder. Each distinct text is encoded once."""
    codes, distinct = codes_of(texts)
    run = load_encoder(encoder)
    blocks = []
    with task("Encoding", len(distinct)) as advance:
        for start in range(0, len(distinct), _TEXTS_PER_STEP):
            blocks.append(unit_rows(run(distinct[start : start + _TEXTS_PER_STEP])))
            advance(len(blocks[-1]))
    vectors: Array = np.concatenate(blocks)[codes]
    return vectors


@lru_cache(maxsize=1)
def load_encoder(name: str) -> Encoder:
    """ONNX Runtime for the default model and for a folder of ONNX files; else sentence-transformers."""
    if name == ENGLISH:
        return _onnx_encoder(_fetched(_ONNX_FILES[0]), _fetched("tokenizer.json"))
    folder = Path(name)
    models = [folder / file for file in _ONNX_FILES if (folder / file).is_file()]
    # modules.json may name a pooling other than the mean, which only sentence-transformers applies.
    if models and not (folder / "modules.json").exists():
        return _onnx_encoder(models[0], folder / "tokenizer.json")
    return _torch_encoder(name)


def unit_rows(vectors: Array) -> Array:
    """Rows of length 1; a zero row stays zero.

    >>> unit_rows(np.array([[0, 2], [0, 0]])).tolist()
    [[0.0, 1.0], [0.0, 0.0]]
    """
    rows = np.asarray(vectors, np.float32)
    scaled: Array = rows / np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-12)[:, None]
    return scaled


def read_word_vectors(path: str | os.PathLike[str], words: Collection[str]) -> dict[str, Array]:
    """The vectors that a fastText ``.vec`` file has for ``words``. Other lines are passed over unparsed."""
    wanted = {word.encode() for word in words}
    found: dict[str, Array] = {}
    number = 1
    try:
        with Path(path).open("rb") as lines:
            _, size = map(int, lines.readline().split())
            for line in lines:
                number += 1
                word, _, values = line.partition(b" ")
                if word in wanted:
                    vector = np.array(values.split(), np.float32).reshape(size)
                    found.setdefault(word.decode(), np.asarray_chkfinite(vector))
    except OSError as error:
        raise InputError(f"Cannot read the word vectors {path}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(
            f"{path}, line {number}, is not in fastText's .vec format: a line with the number of words and "
            "of dimensions, then one word and its numbers on each line. Pass the unpacked .vec file."
        ) from error
    return found


def _fetched(file: str) -> Path:
    hub = require("huggingface_hub", "topics")
    cached = hub.try_to_load_from_cache(ENGLISH, file)
    if isinstance(cached, str):
        return Path(cached)
    note(f"Downloading {file} of the encoder {ENGLISH}. This happens once; no text is sent.")
    try:
        return Path(hub.hf_hub_download(ENGLISH, file))
    except Exception as error:  # the hub's client raises its HTTP library's errors as well as its own
        raise InputError(
            f"Cannot download the encoder {ENGLISH} ({_first_line(error)}). "
            "Pass a folder that holds it with --encoder, or use --method btm, which needs no download."
        ) from error


def _onnx_encoder(model: Path, vocabulary: Path) -> Encoder:
    runtime, tokenizers = require("onnxruntime", "topics"), require("tokenizers", "topics")
    runtime.disable_telemetry_events()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        session = runtime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        cut = {"max_length": _MOST_TOKENS, "strategy": "LongestFirst", "direction": "Right", "stride": 0}
        settings = json.loads(vocabulary.read_bytes()) | {"padding": None, "truncation": cut}
        tokenizer = tokenizers.Tokenizer.from_str(json.dumps(settings))
    except Exception as error:  # both libraries raise plain exceptions
        raise InputError(
            f"Cannot load the encoder {model} with {vocabulary} ({_first_line(error)}). Download both again."
        ) from error
    # tokenizers 1.0 added this step, and sentence-transformers still installs an earlier version.
    tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
    inputs = [entry.name for entry in session.get_inputs()]

    # One text per call: a quantised model takes its scale from the whole batch, so that a batched
    # text's vector would depend on its neighbours. It costs a sixth more time than unpadded batches.
    def vector(text: str) -> Any:
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return session.run(None, {name: given[name] for name in inputs})[0][0].sum(axis=0)

    def run(texts: list[str]) -> Array:
        jobs = [texts[start : start + 32] for start in range(0, len(texts), 32)]
        return np.concatenate(in_threads(lambda job: np.array([vector(text) for text in job]), jobs))

    return run


def _torch_encoder(name: str) -> Encoder:
    library = require("sentence_transformers", "multilingual")
    require("transformers", "multilingual").logging.disable_progress_bar()
    try:
        model = library.SentenceTransformer(name, device="cpu")
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot load the encoder {name} ({_first_line(error)}). "
            "Pass --encoder the name of a sentence-transformers model, or a folder that holds one."
        ) from error

    def run(texts: list[str]) -> Array:
        require("torch", "multilingual").set_num_threads(thread_count())
        return np.asarray(model.encode(texts, batch_size=64, show_progress_bar=False))

    return run


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200]
