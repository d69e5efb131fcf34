"""Made-up writers whose words depend on their class and on themselves."""

from dataclasses import dataclass

import numpy as np
import polars as pl

SYLLABLES = [first + second for first in "bdgklmnprst" for second in "aeiou"]


def word(random):
    return "".join(random.choice(SYLLABLES, random.integers(2, 4)))


@dataclass
class Town:
    """Shared words, and a few that mark each class."""

    classes: tuple[str, ...] = ("north", "south", "west")
    marked: float = 0.3  # the share of a text's words that mark its class
    personal: float = 0.0  # and the share that are its author's alone

    def __post_init__(self):
        random = np.random.default_rng(0)
        self.common = [word(random) for _ in range(150)]
        self.markers = {label: [word(random) for _ in range(15)] for label in self.classes}

    def text(self, label, random, words=10, own=("x",)):
        pools = np.searchsorted([self.marked, self.marked + self.personal], random.random(words))
        chosen = [(self.markers[label], own, self.common)[pool] for pool in pools]
        return " ".join(pool[random.integers(len(pool))] for pool in chosen)

    def posts(self, authors=8, each=10, words=10, seed=1):
        """``authors`` of each class, or a list with the number of each."""
        random, rows = np.random.default_rng(seed), []
        for label, count in zip(self.classes, np.broadcast_to(authors, len(self.classes)), strict=True):
            for number in range(count):
                own, name = (
                    [word(random) + word(random) for _ in range(3)],
                    f"writer-{label[0]}{seed}-{number}",
                )
                rows += [(self.text(label, random, words, own), name, label) for _ in range(each)]
        return pl.DataFrame(rows, schema=["text", "author", "label"], orient="row")
