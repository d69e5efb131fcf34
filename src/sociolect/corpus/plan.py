"""What ``sociolect corpus`` is asked to do."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sociolect.base.errors import InputError, choose

CLEANING = ("entities", "quotes", "markup", "mentions")
DROPPING = ("deleted", "reposts", "templates", "duplicates", "near-duplicates")


@dataclass(frozen=True)
class Plan:
    """The fields are the command's options, in the order in which their steps run."""

    clean: Sequence[str] = CLEANING
    community_languages: Sequence[str] = ()
    places: str | None = None
    boxes: Sequence[str] = ()
    maps: Sequence[str] = ()
    per: str | None = None
    drop: Sequence[str] = ()
    templates: Sequence[str] = ()
    min_chars: int = 0
    language: str | None = None
    max_posts: int = 0
    min_posts: int = 0
    min_author_chars: int = 0
    join: bool = False
    chunk: int = 0
    target: str | None = None
    balance: bool = False
    test: float = 0
    dev: float = 0
    pseudonyms: Path | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        choose(dict.fromkeys(["text", "author"]), self.per or "text", "unit")
        if self.community_languages and (self.places or self.boxes):
            raise InputError("Places and --community-language both fill the column label. Use one of them.")
        if self.kept_language in self.community_languages:
            raise InputError(
                f"Posts in {self.kept_language} are the ones kept, so it cannot also be the label. "
                "Pass another --language or --community-language."
            )
        if not (min(self.test, self.dev) >= 0 and self.test + self.dev < 1):
            raise InputError(
                "The shares of the split must leave something to train on. Try --test-share 0.2."
            )
        if self.max_posts and self.max_posts < self.min_posts:
            raise InputError(f"--max-posts {self.max_posts} is under --min-posts {self.min_posts}. Raise it.")
        if not all(phrase.strip() for phrase in self.templates):
            raise InputError("An empty --template would match every post. Give it a phrase.")

    @property
    def kept_language(self) -> str | None:
        return self.language or ("en" if self.community_languages else None)

    @property
    def shares(self) -> dict[str, float]:
        return {part: share for part, share in (("test", self.test), ("dev", self.dev)) if share}

    @property
    def joins(self) -> bool:
        return bool(self.join or self.chunk)

    @property
    def sizes_authors(self) -> bool:
        return bool(self.joins or self.max_posts or self.min_posts or self.min_author_chars)


def steps_named(given: Iterable[str], known: Sequence[str]) -> tuple[str, ...]:
    """The steps in lists such as ``deleted,reposts``, ``all`` or ``none``."""
    table = {name: (name,) for name in known} | {"all": tuple(known), "none": ()}
    names = (name.strip().lower() for each in given for name in each.split(","))
    return tuple(step for name in names for step in choose(table, name, "step"))
