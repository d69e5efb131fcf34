"""Accounts that are near copies of each other, found without comparing all pairs."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sociolect.base.arrays import Array, offsets_of, owners_of, ranges, run_sums, stretches
from sociolect.base.kernel import bare_kernel
from sociolect.features.posts import Posts
from sociolect.features.sketches import EMPTY, FEWEST_POSTS, RECYCLED, Sketch
from sociolect.features.timelines import timelines
from sociolect.ngrams.vocabulary import Vocabulary
from sociolect.text.scan import ScanSettings, scan


@dataclass(frozen=True)
class Likeness:
    """When two sketches are alike. Either test is enough.

    They overlap by ``overlap`` (the Jaccard index), in ``posts`` different posts. Or they overlap less, but
    in what neither account recycles: stock phrases and share-button texts are what strangers share too.
    """

    overlap: float
    posts: int = FEWEST_POSTS


# The second test: in how many posts, and what share of all matches, nothing is recycled.
_FRESH_POSTS, _FRESH_SHARE = 9, 0.65
_SEARCHED_BINS = 96  # alike sketches agree in so many bins that one is nearly always among these
CLOSE = {"phrases": Likeness(0.4), "reposts": Likeness(0.25, 8), "stretches": Likeness(0.15, 8)}
LOOSE = {"phrases": Likeness(0.04), "reposts": Likeness(0.1), "stretches": Likeness(0.1)}
# The heart of a crowd is loosely alike to _CROWD of _PANEL others. Half as many links to the heart join it.
_CROWD, _PANEL = 10, 32

# A token is rare if at most this many accounts, and this share of them, use it.
_RARE_USERS, _RARE_SHARE, _FEWEST_RARE = 40, 0.03, 8
_COSINES, _LARGEST_SHARE = (0.09, 0.15, 0.3), 0.1
_BLOCK_TOKENS = 1 << 17


def account_families(posts: Posts) -> Array:
    """A number for each row, from 0. Near-identical accounts share one.

    Those are accounts with overlapping posts, and accounts that draw on the same rare words, hashtags and
    mentions, as those of one operator do. One stock phrase or one viral post never joins two accounts.
    """
    rows = np.arange(len(posts))
    firsts = linked(timelines(posts).sketches, LOOSE, rows)
    most = np.bincount(firsts, minlength=1).max() + _LARGEST_SHARE * len(posts)
    ones, others, cosines = _rare_word_pairs(posts)
    # Where a community shares its jargon, chains of pairs would make it one family; then ask for more.
    for least in (*_COSINES, np.inf):
        ends = np.append(rows, ones[cosines >= least]), np.append(firsts, others[cosines >= least])
        families = _components(*ends, len(posts))
        if np.bincount(families, minlength=1).max() <= most:
            break
    return families


def close_groups(sketches: Mapping[str, Sketch], loose: Array, among: Array) -> Array:
    """A number for each row, the same if CLOSE or in one crowd. ``loose`` numbers the LOOSE groups.

    Two strangers can share a few stock messages, but a dozen who all share them with each other are a lead.
    """
    firsts = linked(sketches, CLOSE, among)
    ones, others = _crowd_pairs(sketches["phrases"], loose, among)
    if not len(ones):
        return firsts
    return _components(np.append(np.arange(len(firsts)), ones), np.append(firsts, others), len(firsts))


def _crowd_pairs(sketch: Sketch, loose: Array, among: Array) -> tuple[Array, Array]:
    """Pairs that join a row to a crowd. Each row meets an even sample of its loose group."""
    rows = among[np.isin(among, sketch.rows)]
    rows = rows[np.bincount(loose[rows])[loose[rows]] > _CROWD]
    rows = rows[np.argsort(loose[rows], kind="stable")]
    _, starts, group, sizes = np.unique(loose[rows], True, True, True)
    panels = np.minimum(sizes, _PANEL)[group]
    ones = owners_of(offsets_of(panels))
    others = starts[group[ones]] + ranges(np.zeros_like(panels), panels) * sizes[group[ones]] // panels[ones]
    places, alike, rule = np.searchsorted(sketch.rows, rows), ones != others, LOOSE["phrases"]
    scratch = np.empty(128, np.uint8)
    _keep_alike(places[ones], places[others], sketch.entries, (rule.overlap, rule.posts), scratch, alike)
    alike &= (np.bincount(ones, alike, len(rows)) >= _CROWD)[others]
    alike &= (np.bincount(ones, alike, len(rows)) >= _CROWD // 2)[ones]
    return rows[ones[alike]], rows[others[alike]]


def _components(ones: Array, others: Array, size: int) -> Array:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(ones), bool), (ones, others)), (size, size))
    numbers: Array = connected_components(graph, directed=False)[1].astype(np.int64)
    return numbers


def _rare_word_pairs(posts: Posts) -> tuple[Array, Array, Array]:
    """Pairs of rows that share rare tokens, with their cosine. Each such token makes few pairs."""
    from scipy.sparse import csr_array

    tokens = scan(posts.texts, ScanSettings("all", ("mentions", "hashtags"))).tokens
    counts = Vocabulary.learn(tokens, (1, 1), rows=posts.rows)[1]
    users = np.bincount(counts.indices, minlength=counts.width)
    is_rare = users[counts.indices] <= min(_RARE_USERS, _RARE_SHARE * len(posts))
    sizes, columns = run_sums(is_rare, counts.indptr), counts.indices[is_rare].astype(np.int64)
    rare = csr_array(
        (np.ones(len(columns), np.int32), columns, offsets_of(sizes)), (len(posts), counts.width)
    )
    by_token, pairs = rare.T.tocsr(), []
    for start, end in stretches(rare.indptr, _BLOCK_TOKENS):
        shared = (rare[start:end] @ by_token).tocoo()
        cosines = shared.data / np.sqrt(sizes[shared.row + start] * sizes[shared.col])
        kept = (shared.data >= _FEWEST_RARE) & (cosines >= _COSINES[0])
        pairs.append((shared.row[kept] + start, shared.col[kept], cosines[kept]))
    ones, others, cosines = map(np.concatenate, zip(*pairs, strict=True))
    return ones, others, cosines


def linked(sketches: Mapping[str, Sketch], rules: Mapping[str, Likeness], among: Array) -> Array:
    """For each row, the lowest row that a chain of alike pairs leads to: itself if there is none.

    The rows ``among`` are taken in that order. For each searched bin, a row is compared with two others at
    most: the first and the latest that have the same entry there.
    """
    size = next(iter(sketches.values())).size
    parents, seen = np.arange(size), np.empty(128, np.uint8)
    for kind, rule in rules.items():
        rows, entries = sketches[kind].rows, sketches[kind].entries
        order = np.searchsorted(rows, among[np.isin(among, rows)])
        table = np.empty((2 << len(order).bit_length(), 3), np.int32)
        for start in range(0, min(entries.shape[1], _SEARCHED_BINS), 16):  # a cache line of bins at a time
            for column in np.ascontiguousarray(entries[order, start : start + 16].T):
                table.fill(-1)
                _link(column, order, rows, entries, (rule.overlap, rule.posts), table, seen, parents)
    while not np.array_equal(roots := parents[parents], parents):
        parents = roots
    return parents


@bare_kernel
def _root(parents: Array, row: int) -> int:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


@bare_kernel
def _alike(a: Array, b: Array, rule: tuple[float, int], seen: Array) -> bool:
    """``seen`` is scratch, with a bit for each way in which a post's tag was met."""
    same = 0
    for i in range(len(a)):
        same += (np.uint32(a[i] ^ b[i]) < np.uint32(256)) & (a[i] != np.uint32(EMPTY))
    if same < min(rule[1], _FRESH_POSTS):
        return False
    for tag in range(len(seen)):
        seen[tag] = 0
    filled = fresh = 0
    for i in range(len(a)):
        filled += a[i] != EMPTY or b[i] != EMPTY
        if a[i] ^ b[i] < 256 and a[i] != EMPTY:
            is_fresh = (a[i] | b[i]) & RECYCLED == 0
            fresh += is_fresh
            seen[a[i] >> 1 & 127] |= 1 | is_fresh << 2
            seen[b[i] >> 1 & 127] |= 2 | is_fresh << 3
    posts_a = posts_b = fresh_a = fresh_b = 0
    for tag in range(len(seen)):
        bits = seen[tag]
        posts_a, fresh_a = posts_a + (bits & 1), fresh_a + (bits >> 2 & 1)
        posts_b, fresh_b = posts_b + (bits >> 1 & 1), fresh_b + (bits >> 3)
    if same >= rule[0] * filled and min(posts_a, posts_b) >= rule[1]:
        return True
    return min(fresh_a, fresh_b) >= _FRESH_POSTS and fresh >= _FRESH_SHARE * same


@bare_kernel
def _keep_alike(
    ones: Array, others: Array, entries: Array, rule: tuple[float, int], seen: Array, kept: Array
) -> None:
    for pair in range(len(ones)):
        kept[pair] = kept[pair] and _alike(entries[ones[pair]], entries[others[pair]], rule, seen)


@bare_kernel
def _link(
    column: Array,
    order: Array,
    rows: Array,
    entries: Array,
    rule: tuple[float, int],
    table: Array,
    seen: Array,
    parents: Array,
) -> None:
    """``column`` is one bin of ``entries[order]``. ``table`` holds (hash, first sketch, latest sketch)."""
    for at in range(len(column)):
        if column[at] == EMPTY:
            continue
        sketch, key = order[at], np.int64(column[at] >> 8)
        slot = (key * 0x9E3779B1 >> 16) & (len(table) - 1)
        while table[slot, 0] != key and table[slot, 0] >= 0:
            slot = (slot + 1) & (len(table) - 1)
        if table[slot, 0] < 0:
            table[slot, 0], table[slot, 1] = key, sketch
        else:
            for which in range(1, 2 + (table[slot, 1] != table[slot, 2])):
                other = table[slot, which]
                mine, theirs = _root(parents, rows[sketch]), _root(parents, rows[other])
                if mine != theirs and _alike(entries[sketch], entries[other], rule, seen):
                    parents[max(mine, theirs)] = min(mine, theirs)
        table[slot, 2] = sketch
