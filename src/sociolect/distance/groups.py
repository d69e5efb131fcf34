"""Texts sorted into groups, and their n-gram counts in blocks that the bootstrap can draw from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sociolect.base.arrays import Array, offsets_of, owners_of, run_sums
from sociolect.base.columns import Column, as_list, as_names, as_texts, codes_of
from sociolect.base.errors import InputError, listed
from sociolect.base.kernel import bare_kernel
from sociolect.distance.settings import Setting
from sociolect.features.posts import Posts
from sociolect.features.views import symbols
from sociolect.ngrams.sparse import Sparse
from sociolect.ngrams.vocabulary import Vocabulary
from sociolect.text.scanner import LETTERS

MOST_GROUPS = 5000
BLOCKS = 20
FEWEST_AUTHORS = 5  # with fewer, drawing whole authors gives too few different samples


@dataclass(frozen=True)
class Groups:
    """One row of ``posts`` for each name, with the texts of an author next to each other."""

    names: tuple[str, ...]
    posts: Posts
    authors: Array  # a number for each text; all the same where authors are unknown
    warnings: tuple[str, ...]

    @classmethod
    def of(
        cls,
        texts: Column,
        groups: Column,
        authors: Column | None = None,
        reposts: Column | None = None,
        sample: int | None = None,
        seed: int = 0,
    ) -> Groups:
        """Leaves out texts that have no group, or no letters of the writer's own."""
        given = as_texts(texts)
        size = len(given)
        members = [_labels(value) for value in as_list(groups, "groups", size)]
        writers = np.zeros(size, int) if authors is None else codes_of(as_names(authors, "authors", size))[0]
        flags = None if reposts is None else np.array(as_list(reposts, "reposts", size), bool)
        names = sorted({label for labels in members for label in labels})
        _check_count(names, names)
        number = {name: code for code, name in enumerate(names)}
        codes = np.array([number[label] for labels in members for label in labels])
        rows = np.repeat(np.arange(size), [len(labels) for labels in members])
        order = np.lexsort((writers[rows], codes))
        rows, codes = rows[order], codes[order]

        posts = Posts.of(given, reposts=flags).pick(rows, offsets_of(np.bincount(codes)))
        usable = posts.scanned().tallies[:, LETTERS] > 0
        present = run_sums(usable, posts.rows) > 0
        kept = [name for name, has_text in zip(names, present, strict=True) if has_text]
        _check_count(kept, names)
        warnings = [
            f"Left out {what}: {count:,}."
            for what, count in (("texts with no group", members.count([])), (_WORDLESS, int((~usable).sum())))
            if count
        ]
        if len(kept) < len(names):
            warnings.append(f"Left out groups with no usable text: {listed(sorted(set(names) - set(kept)))}.")
        if sample is not None:
            posts, usable = _sampled(posts, usable, sample, seed)
        if sample is not None or not usable.all():
            posts = posts.pick(np.flatnonzero(usable), offsets_of(run_sums(usable, posts.rows)[present]))
        return cls(tuple(kept), posts, writers[rows[usable]], tuple(warnings))

    @property
    def characters(self) -> Array:
        """How much text each group has, as it was read."""
        lengths = np.diff(self.posts.scanned().stream.offsets) - 3  # a space at each end, and a closing zero
        return run_sums(lengths, self.posts.rows)

    def count(self, setting: Setting) -> Counts:
        """The n-grams of each group, in about ``BLOCKS`` stretches of equal length."""
        source = symbols(self.posts, setting.unit).source
        whole = np.array([0, len(self.authors)])
        vocabulary, _ = Vocabulary.learn(source, setting.ngrams, rows=whole)
        stream = vocabulary.stream(source)
        cuts = [self._cuts(stream.offsets, group) for group in range(len(self.names))]
        bounds = np.concatenate([*cuts, stream.offsets[-1:]])
        blocks = vocabulary.counts_of(vocabulary.match(stream), bounds)
        counts = Counts(vocabulary, blocks, offsets_of(np.array([len(some) for some in cuts])))
        if empty := [self.names[group] for group in np.flatnonzero(counts.sums(counts.sizes) == 0)]:
            raise InputError(
                f"The texts of {listed(empty)} are too short for {setting}. Choose shorter n-grams, "
                "or leave those groups out."
            )
        return counts

    def _cuts(self, offsets: Array, group: int) -> Array:
        first, end = self.posts.rows[group : group + 2]
        cuts = offsets[first] + np.arange(BLOCKS) * (offsets[end] - offsets[first]) // BLOCKS
        starts = offsets[first + np.flatnonzero(np.diff(self.authors[first:end], prepend=-1))]
        if len(starts) >= FEWEST_AUTHORS:
            cuts = starts if len(starts) <= BLOCKS else starts[np.arange(BLOCKS) * len(starts) // BLOCKS]
        return np.unique(cuts)


_WORDLESS = "texts that are empty, reposted or without words"


def _labels(value: Any) -> list[str]:
    """The groups of one text."""
    if isinstance(value, list | tuple | set | np.ndarray):
        return sorted({name for name in as_names(value, "groups") if name})
    return [] if value is None or value == "" else [str(value)]


def _check_count(usable: Sequence[str], named: Sequence[str]) -> None:
    if len(usable) < 2:
        found = f"only {usable[0]!r} has" if usable else "none has"
        among = f" (of {listed(named)})" if len(named) > len(usable) else ""
        raise InputError(
            f"A distance needs two groups with some words each, but {found} any{among}. "
            "Group by another column, or add texts."
        )
    if len(usable) > MOST_GROUPS:
        raise InputError(
            f"There are {len(usable):,} groups, and the limit is {MOST_GROUPS:,}. "
            "Group by a column with fewer values, or select some rows."
        )


def _sampled(posts: Posts, usable: Array, characters: int, seed: int) -> tuple[Posts, Array]:
    """Texts drawn at random until each group has ``characters``; the last one is cut to fit."""
    if characters < 100:
        raise InputError(f"A sample needs at least 100 characters from each group, not {characters}.")
    owners = owners_of(posts.rows)
    order = np.lexsort((np.random.default_rng(seed).random(len(owners)), owners))
    before = offsets_of((np.array([len(text) for text in posts.texts]) * usable)[order])
    room = np.empty(len(owners), int)
    room[order] = characters - (before[:-1] - before[posts.rows[owners]])
    cut = [text[: max(most, 0)] for text, most in zip(posts.texts, room.tolist(), strict=True)]
    return Posts(cut, posts.rows, posts.reposts), usable & (room > 0)


@bare_kernel
def _add_blocks(
    blocks: tuple[Array, Array, Array],
    firsts: Array,
    draws: Array,
    sums: tuple[Array, Array, Array],
    scratch: Array,
) -> None:
    """Fill the values of ``sums``, whose rows hold all columns of their blocks. ``scratch`` stays zero."""
    indptr, indices, data = blocks
    for group in range(len(firsts) - 1):
        for block in range(firsts[group], firsts[group + 1]):
            if draws[block]:
                for i in range(np.uint64(indptr[block]), np.uint64(indptr[block + 1])):
                    scratch[indices[i]] += draws[block] * np.int64(data[i])
        for i in range(np.uint64(sums[0][group]), np.uint64(sums[0][group + 1])):
            sums[2][i] = scratch[sums[1][i]]
            scratch[sums[1][i]] = 0


@dataclass(frozen=True)
class Counts:
    """Group g owns the rows ``firsts[g]:firsts[g + 1]`` of ``blocks``.

    A resample is an array of ``draws``: how many times each block is taken.
    """

    vocabulary: Vocabulary
    blocks: Sparse
    firsts: Array

    def __len__(self) -> int:
        return len(self.firsts) - 1

    @property
    def everything(self) -> Array:
        """The draws that take each block once."""
        return np.ones(len(self.blocks), np.int64)

    @cached_property
    def sizes(self) -> Array:
        """The n-grams in each block."""
        return np.asarray(self.blocks.to_scipy() @ np.ones(self.blocks.width))

    def draw(self, rng: np.random.Generator) -> Array:
        """For each group as many of its blocks as hold n-grams, with replacement."""
        filled = np.flatnonzero(self.sizes)
        firsts = np.searchsorted(filled, self.firsts)
        owners = owners_of(firsts)
        drawn = filled[rng.integers(firsts[owners], firsts[owners + 1])]
        return np.bincount(drawn, minlength=len(self.blocks))

    def sums(self, values: Any, draws: Array | None = None) -> Any:
        """Dense or SciPy rows, one for each block, summed by group."""
        from scipy.sparse import csr_matrix

        taken = self.everything if draws is None else draws
        return csr_matrix((taken.astype(np.float32), np.arange(len(taken)), self.firsts)) @ values

    @cached_property
    def totals(self) -> Sparse:
        """The counts of each group, in the order of the columns."""
        return Sparse.of(self.sums(self.blocks.to_scipy()).sorted_indices())

    def resampled(self, draws: Array) -> tuple[Array, Array, Array]:
        """The arrays of ``totals`` for a resample: whole numbers, some of them 0."""
        sums = self.totals.indptr, self.totals.indices, np.empty(len(self.totals.data), np.int64)
        _add_blocks(self.blocks.arrays, self.firsts, draws, sums, np.zeros(self.blocks.width, np.int64))
        return sums

    def of_group(self, group: int) -> Array:
        """One group's count of every n-gram."""
        dense: Array = self.totals.take(np.array([group])).to_dense()[0].astype(np.float64)
        return dense
