"""Tell a platform's export from a user's own table by the keys of its records."""

from sociolect.corpus.formats.records import Record


def platform_of(records: list[Record], wanted: str) -> str | None:
    return None
