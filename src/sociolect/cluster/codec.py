"""Values as JSON and raw arrays, for the scratch folder.

There is no pickle: a record can name only classes and functions of this package, and reading one calls none
of them. Equal values give equal bytes, so the digest of a record can stand for it.
"""

import io
import json
from collections import Counter
from collections.abc import Callable
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from types import FunctionType, MethodType
from typing import Any

import numpy as np
import polars as pl

type Chunks = list[bytes | memoryview]
_PLAIN = {type(None), bool, int, float, str}
_TABLES = {"dict": dict, "Counter": Counter}
# Other types as a list of values, and back.
_TAKEN_APART: dict[str, tuple[Any, Callable[[Any], Any], Callable[[list[Any]], Any]]] = {
    "list": (list, list, list),
    "tuple": (tuple, list, tuple),
    "set": (set, lambda items: sorted(items, key=repr), set),
    "frozenset": (frozenset, lambda items: sorted(items, key=repr), frozenset),
    "path": (Path, lambda path: [str(path)], lambda parts: Path(*parts)),
    "scalar": (np.generic, lambda scalar: [np.asarray(scalar)], lambda parts: parts[0][()]),
    "series": (pl.Series, lambda series: [series.to_frame()], lambda parts: parts[0].to_series()),
    "method": (MethodType, lambda m: [m.__func__, m.__self__], lambda parts: MethodType(*parts)),
    "partial": (partial, lambda p: [p.func, p.args, p.keywords], lambda p: partial(p[0], *p[1], **p[2])),
}


def encode(value: Any) -> Chunks:
    """One record. Arrays are not copied, and what occurs twice is written once.

    >>> decode(io.BytesIO(b"".join(encode({"sizes": (np.arange(2), None)}))))
    {'sizes': (array([0, 1]), None)}
    """
    writer = _Writer()
    layout = json.dumps(writer.node(value)).encode()
    return [len(layout).to_bytes(8, "little"), layout, *writer.blobs]


def decode(file: io.BufferedIOBase) -> Any:
    """The record at the file's position."""
    layout = json.loads(file.read(int.from_bytes(file.read(8), "little")))
    return _Reader(file).value(layout)


class _Writer:
    def __init__(self) -> None:
        self.blobs: Chunks = []
        self.seen: dict[int, tuple[int, Any]] = {}  # the value is held so that its id stays its own

    def node(self, value: Any) -> Any:
        if type(value) in _PLAIN:
            return value
        if isinstance(value, tuple):  # whether two equal tuples are one object is a matter of chance
            return self._new(value)
        if id(value) in self.seen:
            return ["same", self.seen[id(value)][0]]
        node = self._new(value)
        self.seen[id(value)] = len(self.seen), value
        return node

    def _new(self, value: Any) -> list[Any]:
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            order = "F" if np.isfortran(value) else "C"
            self.blobs.append(np.ravel(value, order).view(np.uint8).data)  # type: ignore[call-overload]
            return ["array", value.dtype.str, value.shape, order]
        if isinstance(value, pl.DataFrame):
            self.blobs.append(value.write_ipc(None, compression="lz4").getvalue())
            return ["frame", len(self.blobs[-1])]
        if isinstance(value, bytes):
            self.blobs.append(value)
            return ["bytes", len(value)]
        if type(value) in _TABLES.values():
            return [type(value).__name__, [[self.node(key), self.node(item)] for key, item in value.items()]]
        for name, (kind, parts, _) in _TAKEN_APART.items():
            if isinstance(value, kind):
                items = parts(value)
                return [name, items if set(map(type, items)) <= _PLAIN else list(map(self.node, items))]
        if isinstance(value, type | FunctionType):
            return ["named", _name_of(value)]
        name, kind = _name_of(type(value)), type(value)
        own = (
            item for item in vars(value).items() if not isinstance(getattr(kind, item[0], 0), cached_property)
        )
        return ["object", name, {field: self.node(item) for field, item in own}]


class _Reader:
    def __init__(self, file: io.BufferedIOBase) -> None:
        self.file = file
        self.seen: list[Any] = []

    def value(self, node: Any) -> Any:
        if type(node) is not list:
            return node
        if node[0] == "same":
            return self.seen[node[1]]
        made = self._new(*node)
        if node[0] != "tuple":
            self.seen.append(made)
        return made

    def _new(self, kind: str, first: Any, *rest: Any) -> Any:
        if kind == "array":
            flat = np.empty(int(np.prod(rest[0])), first)
            if self.file.readinto(flat.view(np.uint8).data) < flat.nbytes:
                raise EOFError("A record is cut short.")
            return flat.reshape(rest[0], order=rest[1])
        if kind == "frame":
            return pl.read_ipc(self.file.read(first))
        if kind == "bytes":
            return self.file.read(first)
        if kind in _TABLES:
            return _TABLES[kind]({self.value(key): self.value(item) for key, item in first})
        if kind in _TAKEN_APART:
            return _TAKEN_APART[kind][2](list(map(self.value, first)))
        if kind == "named":
            return _named(first)
        made = object.__new__(_named(first))
        vars(made).update({field: self.value(item) for field, item in rest[0].items()})
        return made


def _name_of(thing: Any) -> str:
    name = f"{thing.__module__}:{thing.__qualname__}"
    if not name.startswith("sociolect.") or "<" in name:
        raise TypeError(f"{name} cannot be sent to a worker: only plain values and this package's own can.")
    return name


def _named(name: str) -> Any:
    module, _, path = name.partition(":")
    found: Any = import_module(module) if module.startswith("sociolect.") else None
    for part in path.split("."):
        found = getattr(found, part, None)
    if not isinstance(found, type | FunctionType) or _name_of(found) != name:
        raise TypeError(f"{name} is not a class or function of this package.")
    return found
