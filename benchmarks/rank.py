"""Time and memory of `rank`, evidence included, beside `predict`, on a shuffled dump."""

import tempfile
from pathlib import Path

import polars as pl
from common import command, corpus, parser

import sociolect


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--model", type=Path, help="by default, recipe auto is trained on reddit-l2")
    arguments.add_argument(
        "--copies", type=int, nargs="+", default=[1, 6], help="sizes, in copies of the corpus"
    )
    options = arguments.parse_args()
    posts = corpus(options.data, "reddit-l2", "all")
    with tempfile.TemporaryDirectory() as folder:
        model, dump, out = (Path(folder) / name for name in ("l1.sociolect", "dump.jsonl", "out.csv"))
        if not options.model:
            some = posts.filter(pl.col("fold") != 0, pl.int_range(pl.len()).over("author") < 40)
            sociolect.Profiler().fit(some["text"], some["l1", "origin"], authors=some["author"]).save(model)
        # Accounts of 20 posts, so that there are many.
        accounts = pl.concat_str("author", pl.int_range(pl.len()).over("author") // 20, separator="-")
        posts = posts.select("text", author=accounts).sample(fraction=1, shuffle=True, seed=0)
        for copies in options.copies:
            with dump.open("wb") as file:
                for copy in range(copies):
                    for part in posts.with_columns(pl.col("author") + f"-{copy}").iter_slices(10_000):
                        part.write_ndjson(file)
            print(f"{dump.stat().st_size / 1e6:.0f} MB, {copies * posts['author'].n_unique():,} authors")
            for name, *more in (["rank", "--label", "Dutch"], ["predict"]):
                seconds, peak = command(name, options.model or model, dump, "-o", out, *more)
                print(f"  {name}: {seconds:.1f} s, {peak:.2f} GB", flush=True)


if __name__ == "__main__":
    main()
