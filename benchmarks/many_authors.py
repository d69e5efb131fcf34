"""Train `van-den-boom` with word 1-3-grams at the paper's scale, on made-up words: for timing only."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import command

from sociolect.model.recipe import Recipe

AUTHORS, WORDS_EACH, LEXICON = 91_539, 450, 2_360_000


def write_authors(path):
    """One text of over 2,000 characters each, by Zipf's law; one author in a hundred favours some words."""
    random = np.random.default_rng(0)
    ranks = np.arange(LEXICON) + 26
    letters = ranks[:, None] // 26 ** np.arange(5)
    lexicon = pl.Series(((letters % 26 + 97) * (letters > 0)).astype(np.uint32).view("<U5")[:, 0]) + "e"
    dutch = random.random(AUTHORS) < 0.01
    words = np.exp(random.uniform(0, np.log(LEXICON), (AUTHORS, WORDS_EACH))).astype(np.int32) - 1
    words[:, ::6] = random.integers(LEXICON, size=words[:, ::6].shape)  # names and typing errors
    words[dutch, 1::40] = random.integers(2000, 2200, words[dutch, 1::40].shape)
    texts = pl.concat(
        [lexicon.gather(some.ravel()).reshape(some.shape).arr.join(" ") for some in np.array_split(words, 20)]
    )
    table = pl.DataFrame(
        {"text": texts, "author": np.arange(AUTHORS).astype(str), "dutch": dutch.astype(str)}
    )
    table.write_parquet(path)
    sizes = texts.str.len_chars()
    print(
        f"{AUTHORS:,} authors of {sizes.min():,} characters or more, {len(np.unique(words)):,} distinct words"
    )


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    tables = Recipe.of("van-den-boom").to_table()
    for view in tables["views"].values():
        view["ngrams"] = [1, 3]
    with tempfile.TemporaryDirectory() as folder:
        data, recipe, model = (Path(folder) / name for name in ("authors.parquet", "recipe.toml", "model"))
        write_authors(data)
        recipe.write_text(Recipe.of(tables).to_toml())
        cost = command("train", data, "--target", "dutch", "--recipe", recipe, "-o", model)
        print("train: {:.0f} s, {:.1f} GB".format(*cost))
