"""Generated posts from three villages, whose writers have marker words, habits of their own and topics."""

import numpy as np
import polars as pl

COMMON = "the a of and to in is it that was for on river market bread morning road field rain winter".split()  # noqa: SIM905
MARKERS = {
    "hill": ["aye", "bairn", "kirk", "loch"],
    "moor": ["nowt", "owt", "ginnel", "mardy"],
    "port": ["grockle", "dreckly", "emmet", "teasy"],
}


def villages(authors=8, posts=6, seed=0, signal=0.25, prefix="w", noise=0.0):
    """``authors`` for each village. A share ``signal`` of words are markers, ``noise`` of them misplaced."""
    random, rows = np.random.default_rng(seed), []
    every = [word for words in MARKERS.values() for word in words]
    for place, (village, markers) in enumerate(MARKERS.items()):
        for number in range(authors):
            habit = "".join(random.choice(list("bcdfghjklmnpqrstvwxz"), 6))
            for post in range(posts):
                words = [
                    random.choice(
                        COMMON if random.random() >= signal else every if random.random() < noise else markers
                    )
                    for _ in range(12)
                ]
                rows.append(
                    {
                        "text": " ".join([*words, habit]),
                        "author": f"{prefix}{place}-{number}",
                        "village": village,
                        "region": "south" if village == "port" else "north",
                        "forum": "ab"[post % 2],
                        "fold": str(number % 3),
                    }
                )
    return pl.DataFrame(rows)
