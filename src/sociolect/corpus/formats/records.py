"""JSON records one by one, from a file of lines or from one document."""

import json
import re
from collections.abc import Iterator
from typing import Any

from sociolect.base.errors import InputError
from sociolect.corpus.opening import MAX_NESTING, Input

Record = dict[str, Any]
Numbered = list[tuple[int, Record]]

_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)  # Python writes NaN for missing
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_TOO_DEEP = f"is nested more than {MAX_NESTING} levels deep"
_DOCUMENT_BATCH = 20_000


def line_records(file: Input, line: int, block: bytes) -> Numbered:
    """The objects on the lines of a block, each with its line number."""
    records = []
    for number, content in enumerate(block.decode().split("\n"), line):
        if not content.strip():
            continue
        try:
            record = _DECODER.decode(content.lstrip("\ufeff"))  # joined files keep their marks
        except RecursionError:
            file.bad(number, _TOO_DEEP)
        except ValueError as error:
            file.bad(number, f"is cut short or is not JSON ({getattr(error, 'msg', 'a number is too long')})")
        else:
            if not isinstance(record, dict):
                file.bad(number, "is not a JSON object")
            elif content.count("{") + content.count("[") > MAX_NESTING and _too_deep(record):
                file.bad(number, _TOO_DEEP)
            else:
                records.append((number, record))
    return records


def document(file: Input, text: str) -> Any:
    """A whole JSON document."""
    try:
        value = _DECODER.decode(text)
    except RecursionError:
        raise InputError(f"{file.name} {_TOO_DEEP}. Flatten it.") from None
    except ValueError as error:
        raise InputError(f"{file.name} is not valid JSON: {error}. Mend it, or name its --format.") from None
    if _too_deep(value):
        raise InputError(f"{file.name} {_TOO_DEEP}. Flatten it.")
    return value


def whole_document(file: Input) -> Any:
    """The JSON value that fills a file. It is parsed once: first to tell its format, then to be read."""
    if not file.document:
        file.document.append(document(file, file.text()))
    return file.document[0]


def item_records(file: Input, items: list[Any]) -> Iterator[Numbered]:
    """The objects of a list in batches, each with its position."""
    for start in range(0, len(items), _DOCUMENT_BATCH):
        records = []
        for number, item in enumerate(items[start : start + _DOCUMENT_BATCH], start + 1):
            if isinstance(item, dict):
                records.append((number, item))
            else:
                file.tally.bad(f"{file.name}, item {number}", "is not a JSON object")
        yield records


def first_records(head: bytes, most: int = 20) -> list[Record]:
    """The objects that the first lines hold, passing over anything else."""
    records = []
    for content in head.lstrip().split(b"\n", most)[:most]:
        try:
            records.append(_DECODER.decode(content.decode()))
        except ValueError, RecursionError:
            continue
    return [record for record in records if isinstance(record, dict)]


def is_sound(line: str) -> bool:
    """Whether a line is JSON within the limit on nesting."""
    try:
        return not _too_deep(_DECODER.decode(line))
    except ValueError, RecursionError:
        return False


def mended(text: str) -> str:
    """Text in which half an emoji, left by cutting a post short, is the replacement character."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        nested = [item for item in level if isinstance(item, dict | list)]
        if not nested:
            return False
        level = [inner for item in nested for inner in (item.values() if isinstance(item, dict) else item)]
    return True
