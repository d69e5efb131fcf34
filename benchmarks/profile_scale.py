"""The time and memory of ``sociolect profile`` on pan19-en, and on longer dumps made from it.

python benchmarks/profile_scale.py DATA [--copies N] [--by COL]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl
from common import command, corpus, parser


def write_dump(data, copies, path):
    """The corpus several times under new author names, shuffled as a time-ordered dump is."""
    posts = corpus(data, "pan19-en", "train", "dev", "test").select("text", "author", "kind")
    with path.open("wb") as file:
        for part in posts.sample(fraction=1, shuffle=True, seed=0).iter_slices(10_000):
            for copy in range(copies):
                part.with_columns(pl.col("author") + f"-{copy}").write_ndjson(file)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--copies", type=int, help="profile a shuffled dump of this many copies")
    arguments.add_argument("--by", default="author", choices=["author", "kind"])
    arguments.add_argument("--dump", type=Path, help="only write the dump, to this file")
    given = arguments.parse_args()
    if given.dump:
        write_dump(given.data, given.copies or 1, given.dump)
        raise SystemExit
    with tempfile.TemporaryDirectory() as folder:
        files, output = sorted((given.data / "pan19-en").glob("*.jsonl.gz")), Path(folder) / "out.parquet"
        if given.copies:
            files = [Path(folder) / "dump.jsonl"]
            # In a process of its own, or its memory would count towards the command's peak.
            subprocess.run([sys.executable, *sys.argv, "--dump", files[0]], check=True)
        seconds, gigabytes = command("profile", *files, "--by", given.by, "-o", output, "--quiet")
        rows = pl.read_parquet(output)
        print(f"{rows['posts'].sum():,} posts, {rows.height:,} rows: {seconds:.1f} s, {gigabytes:.2f} GB")
