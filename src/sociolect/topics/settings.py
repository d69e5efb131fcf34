"""How topics are to be found."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Settings:
    method: str = "sentences"
    topics: int | None = None
    sweep: Sequence[int] = ()
    encoder: str = ""  # empty where the method, or the user's own vectors, need none
    word_vectors: Mapping[str, str | os.PathLike[str]] = field(default_factory=dict)  # by language
    taggers: Mapping[str, str] = field(default_factory=dict)  # by language
    k_means: bool = False
    always_label: bool = False
    seed: int = 0
