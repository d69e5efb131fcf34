"""The one error that users are meant to see."""

from collections.abc import Iterable, Mapping


class InputError(ValueError):
    """Bad input or usage. The message says what is wrong, where, and what to do."""


def listed(names: Iterable[object], most: int = 12) -> str:
    """Names for a message, cut short when there are many.

    >>> listed("abcd", most=2)
    'a, b and 2 more'
    """
    shown = [str(name) for name in names]
    rest = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def choose[T](table: Mapping[str, T], name: str, what: str) -> T:
    """The entry of a table that the user named, or an error that lists the choices."""
    if name not in table:
        raise InputError(f"There is no {what} {name!r}. Choose from: {listed(table, most=40)}.")
    return table[name]
