"""How surprised one group's language model is by another's texts (Gamallo et al. 2017)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.threads import in_threads
from sociolect.distance.groups import Counts
from sociolect.distance.settings import Setting


@dataclass(frozen=True)
class Perplexity:
    """The geometric mean of both directions, each weighted by the amount of text behind its model.

    A resample draws the texts that are read, and keeps the models.
    """

    counts: Counts
    setting: Setting
    ceiling = np.inf

    @property
    def cost(self) -> float:
        return float(len(self.counts.blocks) * len(self.counts))

    def matrix(self, draws: Array | None = None) -> Array:
        counts = self.counts
        entropy = -counts.sums(self._likelihoods, draws) / counts.sums(self._symbols, draws)[:, None].clip(1)
        sizes = counts.sums(self._symbols)
        weighted = entropy * sizes
        out: Array = np.exp((weighted + weighted.T) / (sizes + sizes[:, None]))
        np.fill_diagonal(out, 0)
        return out

    def parts(self, a: int, b: int) -> Array:
        """What each n-gram adds to the surprise of either side, over that of its own model."""
        sizes = self.counts.sums(self._symbols)
        gap = self.counts.of_group(a) / sizes[a] - self.counts.of_group(b) / sizes[b]
        parts: Array = gap * (self._gains(a) - self._gains(b))
        return parts

    @cached_property
    def _symbols(self) -> Array:
        """Per block."""
        single = self.counts.vocabulary.depth[1:] == 1
        return np.asarray(self.counts.blocks.to_scipy() @ single.astype(np.float64))

    @cached_property
    def _levels(self) -> list[tuple[Array, Array, Array]]:
        """For each length its nodes, their contexts, and the nodes that they fall back on."""
        tree = self.counts.vocabulary
        levels = (np.flatnonzero(tree.depth == depth) for depth in range(1, tree.longest + 1))
        return [(nodes, tree.parent[nodes].astype(int), tree.tails[nodes].astype(int)) for nodes in levels]

    def _gains(self, group: int) -> Array:
        """Per n-gram, the log of how much its first symbol adds to the chance of its last (Witten-Bell).

        The gains of all n-grams that end at a position add up to the log probability of that symbol.
        """
        tree, own = self.counts.vocabulary, self.counts.totals.take(np.array([group]))
        size, contexts = len(tree.parent), tree.parent[own.indices + 1]
        count, kinds = np.zeros(size), np.bincount(contexts, minlength=size)
        count[own.indices + 1] = own.data
        mass = np.bincount(contexts, own.data + 1, size)
        chance, gains = np.empty(size), np.zeros(size)
        chance[0] = 1 / len(self._levels[0][0])
        for nodes, parents, tails in self._levels:
            chance[nodes] = chance[tails]
            known = np.flatnonzero(kinds[parents])
            nodes, parents = nodes[known], parents[known]
            gain = (count[nodes] / chance[nodes] + kinds[parents]) / mass[parents]
            chance[nodes] *= gain
            gains[nodes] = np.log(gain)
        gains[self._levels[0][0]] += np.log(chance[0])
        return gains[1:]

    @cached_property
    def _likelihoods(self) -> Array:
        """(blocks, models): log probabilities."""
        blocks, size = self.counts.blocks.to_scipy(), len(self.counts)

        def read(first: int) -> Array:
            models = [self._gains(group).astype(np.float32) for group in range(first, min(first + 8, size))]
            return np.asarray(blocks @ np.column_stack(models))

        return np.hstack(in_threads(read, range(0, size, 8)))
