"""What a model says of itself: its data, and how it scored when checked. It holds no text and no writer."""

from typing import Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.model.combining import HeldOut
from sociolect.model.members import Prepared
from sociolect.stats import metrics

_FEWEST_IN_A_BIN = 30


def card_of(
    prepared: Prepared, rows: Array, held: HeldOut, folds: int, weights: list[float], by_posts: bool
) -> dict[str, Any]:
    data, recipe = prepared.data, prepared.recipe
    truth, whole = data.truth[held.rows], held.take(held.whole)
    sizes, own = np.bincount(data.truth[rows], minlength=len(data.labels)), truth[held.whole]
    table = metrics.confusion(own, whole.predicted, len(sizes))
    given = np.flatnonzero(whole.predicted >= 0)
    if data.dev is not None and data.dev[whole.rows].all():
        split = "the dev file held out"
    else:
        share = len(own) / max(len(data.rows), 1)
        split = f"{folds} folds" if share > 0.95 else f"{share:.0%} of the rows held out"
        split += f", {data.split_name(recipe.blend.families)}"
    return {
        "rows": len(rows),
        "texts": int(prepared.extent.posts[rows].sum()),
        "authors": None if data.authors is None else len(np.unique(data.authors[rows])),
        "unused_rows": len(data) - len(rows),
        "median_characters": int(np.median(prepared.extent.chars[rows])),
        "class_sizes": sizes.tolist(),
        "attribution": data.attribution,
        "min_df_counts": "distinct texts" if data.authors is None else "authors",
        "features": {name: view.counts.width for name, view in prepared.views.items()},
        "members": [
            {
                "learner": member.learner,
                "views": list(member.views),
                "weight": None if recipe.blend.stacker else weights[n],
            }
            for n, member in enumerate(recipe.members)
        ],
        "split": split,
        "held_out_rows": len(own),
        "dropped_copies": held.dropped,
        "accuracy": metrics.accuracy(table),
        "macro_f1": metrics.macro_f1(table, data.labels.members),
        "baseline": float(np.mean(own == sizes.argmax())),
        "coverage": len(given) / len(own),
        "log_loss": metrics.log_loss(whole.probabilities[np.arange(len(own)), own]),
        "calibration_error": metrics.calibration_error(
            whole.probabilities[given, whole.predicted[given]], whole.predicted[given] == own[given]
        ),
        "amount_unit": "posts" if by_posts else "characters",
        "by_amount": by_amount(held.amounts, held.predicted == truth),
    }


def by_amount(amounts: Array, right: Array) -> list[dict[str, Any]]:
    """Accuracy in bins that double in amount of text, joined until each has enough rows."""
    order = np.argsort(amounts, kind="stable")[np.count_nonzero(amounts == 0) :]
    cuts = [0]
    for cut in np.flatnonzero(np.diff(np.log2(amounts[order]).astype(np.int64))) + 1:
        if min(cut - cuts[-1], len(order) - cut) >= _FEWEST_IN_A_BIN:
            cuts.append(int(cut))
    return [
        {"amount": int(np.median(amounts[some])), "rows": len(some), "accuracy": float(right[some].mean())}
        for some in np.split(order, cuts[1:])
        if len(some)
    ]
