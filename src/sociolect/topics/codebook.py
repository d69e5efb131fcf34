"""The codebook: topics to rename, merge or drop in a TOML file, and what codes the next wave with them."""

import base64
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError, listed
from sociolect.base.files import atomic
from sociolect.topics.coder import NONE, Coder

FORMAT = 1
_HELP = """\
# A sociolect codebook. Edit the [[topic]] entries:
#   rename a topic: change its name
#   merge topics:   give them the same name
#   drop a topic:   set keep = false
# The phrases are only a reminder. Leave each id, and everything from [[learned]] on, as it is.

"""


@dataclass(frozen=True)
class Entry:
    """One topic as the researcher wants it."""

    name: str
    phrases: list[str]
    keep: bool = True


@dataclass(frozen=True)
class Scheme:
    """The topics of one question, with an entry for each topic of the coder."""

    coder: Coder
    entries: list[Entry]

    @property
    def names(self) -> list[str]:
        """The topics that remain after merging and dropping."""
        return list(dict.fromkeys(entry.name for entry in self.entries if entry.keep))

    @property
    def targets(self) -> Array:
        """Each entry's place among ``names``."""
        return np.array([self.names.index(entry.name) if entry.keep else NONE for entry in self.entries])


@dataclass(frozen=True)
class Codebook:
    method: str
    encoder: str
    schemes: Mapping[str, Scheme]  # by question; "" where there is one question

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the codebook as TOML."""
        entries, learned = [], []
        for question, scheme in self.schemes.items():
            asked = {"question": question} if question else {}
            for number, entry in enumerate(scheme.entries, 1):
                fields = {
                    "id": number,
                    "name": entry.name,
                    "keep": entry.keep,
                    "phrases": ", ".join(entry.phrases),
                }
                entries.append("[[topic]]\n" + tomli_w.dumps(asked | fields))
            learned.append("[[learned]]\n" + tomli_w.dumps(asked | _packed(scheme.coder)))
        head = tomli_w.dumps({"format": FORMAT, "method": self.method, "encoder": self.encoder})
        with atomic(path) as scratch:
            scratch.write_text(_HELP + "\n".join([head, *entries, *learned]), encoding="utf-8")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Codebook:
        """Read a codebook that ``save`` wrote and a person may have edited."""
        try:
            book = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise InputError(f"Cannot read the codebook {path}: {error.strerror}.") from error
        except ValueError as error:
            raise InputError(
                f"The codebook {path} is not valid TOML in UTF-8: {error}. Mend it there."
            ) from error
        if book.get("format") != FORMAT:
            raise InputError(
                f"{path} has codebook format {book.get('format')}, and this version reads format "
                f"{FORMAT}. Name a file that does not exist yet to write a new codebook."
            )
        try:
            coders = {part.get("question", ""): _unpacked(part) for part in book["learned"]}
            method, encoder = str(book["method"]), str(book["encoder"])
        except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
            raise InputError(
                f"The learned part of the codebook {path} is damaged ({error!r}). Restore it from a copy."
            ) from error
        return cls(method, encoder, _schemes(book.get("topic", []), coders, path))


def _schemes(topics: Any, coders: dict[str, Coder], path: object) -> dict[str, Scheme]:
    slots: dict[tuple[str, int], Entry | None] = {
        (question, number + 1): None for question, coder in coders.items() for number in range(len(coder))
    }
    for place, topic in enumerate(topics if isinstance(topics, list) else [], 1):
        where = f"{path}, [[topic]] number {place},"
        kinds = {"question": str, "id": int, "name": str, "keep": bool, "phrases": str}
        if not isinstance(topic, dict) or any(
            type(value) is not kinds.get(key) for key, value in topic.items()
        ):
            raise InputError(
                f'{where} may hold only name = "...", keep = true or false, id, question and phrases.'
            )
        slot, name = (topic.get("question", ""), topic.get("id", 0)), " ".join(topic.get("name", "").split())
        if slot not in slots or slots[slot]:
            raise InputError(f"{where} has an id or question that is unknown or repeated. Restore them.")
        if not name:
            raise InputError(f"{where} has no name. Give it one, or set keep = false to drop it.")
        slots[slot] = Entry(name, topic.get("phrases", "").split(", "), topic.get("keep", True))
    schemes = {}
    for question, coder in coders.items():
        # Deleting an entry is the other natural way to drop it.
        entries = [slots[question, number + 1] or Entry("dropped", [], False) for number in range(len(coder))]
        schemes[question] = Scheme(coder, entries)
    if empty := [question or "the survey" for question, scheme in schemes.items() if not scheme.names]:
        raise InputError(f"{path} drops every topic of {listed(empty)}. Keep at least one.")
    return schemes


def _packed(coder: Coder) -> dict[str, Any]:
    rows, topics = np.nonzero(coder.weights)
    return {
        "topics": len(coder),
        "mention": coder.mention,
        "floor": coder.floor,
        "vectors": _text(np.vstack([coder.centre, coder.centroids]), "<f2"),
        "terms": "|".join(coder.terms),
        "weights": _text(np.array([rows, topics, (coder.weights[rows, topics] * 1000).round()]), "<i4"),
    }


def _unpacked(part: dict[str, Any]) -> Coder:
    vectors = np.asarray_chkfinite(_array(part["vectors"], "<f2", part["topics"] + 1), np.float32)
    terms = part["terms"].split("|") if part["terms"] else []
    rows, topics, thousandths = _array(part["weights"], "<i4", 3)
    weights = np.zeros((len(terms), part["topics"]), np.float32)
    weights[rows, topics] = thousandths / 1000
    return Coder(vectors[0], vectors[1:], terms, weights, float(part["mention"]), float(part["floor"]))


def _text(values: Array, kind: str) -> str:
    return base64.b64encode(values.astype(kind).tobytes()).decode()


def _array(text: str, kind: str, rows: int) -> Array:
    values = np.frombuffer(base64.b64decode(text, validate=True), kind)
    return values.reshape(rows, len(values) // max(rows, 1))
