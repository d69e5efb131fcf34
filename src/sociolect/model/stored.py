"""The model file: arrays in the safetensors format, and JSON that says how they fit together. No pickle."""

import json
import os
import zlib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from sociolect import __version__
from sociolect.base.arrays import Array
from sociolect.base.errors import InputError
from sociolect.base.files import atomic

FORMAT = 1
# The only classes that a file can name, with their modules. Names and fields are part of the format.
KINDS = {
    "Blending": "model.recipe",
    "Calibration": "learn.blend",
    "Classifier": "model.classifier",
    "Coarser": "model.model",
    "Decision": "model.classifier",
    "Gate": "model.evidence",
    "Gaussians": "learn.dense",
    "Labels": "model.labels",
    "Lexicon": "ngrams.lexicon",
    "Member": "model.recipe",
    "Model": "model.model",
    "NearestCentre": "learn.delta",
    "NearestProfile": "learn.nearest_profile",
    "Neighbours": "learn.dense",
    "Network": "learn.dense",
    "Novelty": "learn.novelty",
    "Opaque": "model.scoring",
    "Reader": "model.scoring",
    "Recipe": "model.recipe",
    "Similarity": "learn.similarity",
    "Sparse": "ngrams.sparse",
    "Stack": "model.scoring",
    "Sum": "model.scoring",
    "Table": "ngrams.table",
    "Term": "model.scoring",
    "TextSettings": "features.posts",
    "Trees": "learn.trees",
    "View": "model.recipe",
    "Vocabulary": "ngrams.vocabulary",
    "Weighting": "features.weighting",
}


def save(model: object, path: str | os.PathLike[str]) -> None:
    """Write a model whole or not at all."""
    from safetensors.numpy import save as to_bytes

    arrays: dict[str, Array] = {}
    layout = json.dumps(_flattened(model, arrays, {}))
    about = {"format": FORMAT, "version": __version__, "checksum": _checksum(layout, arrays), "model": layout}
    with atomic(path) as scratch:
        scratch.write_bytes(to_bytes(arrays, {"sociolect": json.dumps(about)}))


def load(path: str | os.PathLike[str]) -> Any:
    from safetensors import SafetensorError, safe_open

    if not Path(path).is_file():
        raise InputError(
            f"There is no model file {path}. Check the path, or make one with `sociolect train`."
        )
    damaged = InputError(f"{path} is cut short or damaged. Copy it again, or train the model again.")
    foreign = InputError(f"{path} is not a sociolect model. Name a file that `sociolect train` wrote.")
    try:
        with safe_open(path, "numpy") as file:
            if "sociolect" not in (file.metadata() or {}):
                raise foreign
            about = json.loads(file.metadata()["sociolect"])
            if about["format"] != FORMAT:
                raise InputError(
                    f"{path} has model format {about['format']}, from sociolect {about['version']}; "
                    f"this is {__version__}, which reads format {FORMAT}. Upgrade sociolect."
                )
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if about["checksum"] != _checksum(about["model"], arrays):
            raise damaged
        return _rebuilt(json.loads(about["model"]), arrays, {})
    except InputError:
        raise
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        with Path(path).open("rb") as start:
            raise (damaged if b'"sociolect"' in start.read(64) else foreign) from error


def _checksum(layout: str, arrays: Mapping[str, Array]) -> int:
    total = zlib.crc32(layout.encode())
    for name in sorted(arrays):
        total = zlib.crc32(f"{name}{arrays[name].dtype}{arrays[name].shape}".encode(), total)
        total = zlib.crc32(arrays[name].data, total)
    return total


def _flattened(value: Any, arrays: dict[str, Array], seen: dict[int, int]) -> Any:
    """``value`` as JSON. What occurs twice, such as a shared vocabulary, is written once."""
    if isinstance(value, np.ndarray) or is_dataclass(value):
        if id(value) in seen:
            return {"same": seen[id(value)]}
        number = seen[id(value)] = len(seen)
        if isinstance(value, np.ndarray):
            arrays[str(number)] = np.ascontiguousarray(value)
            return {"same": number}
        kind = type(value).__name__
        assert kind in KINDS, kind
        parts = {field.name: _flattened(getattr(value, field.name), arrays, seen) for field in fields(value)}
        return {"kind": kind, "number": number, "fields": parts}
    if isinstance(value, Mapping):
        return {"table": {key: _flattened(item, arrays, seen) for key, item in value.items()}}
    if isinstance(value, tuple | list):
        items = [_flattened(item, arrays, seen) for item in value]
        return {"tuple": items} if isinstance(value, tuple) else items
    return value.item() if isinstance(value, np.generic) else value


def _rebuilt(value: Any, arrays: Mapping[str, Array], made: dict[int, Any]) -> Any:
    if isinstance(value, list):
        return [_rebuilt(item, arrays, made) for item in value]
    if not isinstance(value, dict):
        return value
    if "same" in value:
        return made[value["same"]] if value["same"] in made else arrays[str(value["same"])]
    if "tuple" in value:
        return tuple(_rebuilt(value["tuple"], arrays, made))
    items = value["table" if "table" in value else "fields"]
    parts = {key: _rebuilt(item, arrays, made) for key, item in items.items()}
    if "table" in value:
        return parts
    made[value["number"]] = getattr(import_module(f"sociolect.{KINDS[value['kind']]}"), value["kind"])(
        **parts
    )
    return made[value["number"]]
