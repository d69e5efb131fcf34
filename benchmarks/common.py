"""What the benchmark scripts share: the corpus folder, timing and memory."""

import argparse
import multiprocessing
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

import polars as pl


def parser(description):
    """An argument parser whose first argument is the folder of corpora."""
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", type=Path, help="folder with one subfolder per corpus, and tasks.toml")
    return arguments


def corpus(folder, name, *parts):
    """The named parts of one corpus, as one frame."""
    files = [Path(folder) / name / f"{part}.jsonl.gz" for part in parts]
    return pl.concat(
        [pl.read_ndjson(file, infer_schema_length=None) for file in files], how="diagonal_relaxed"
    )


def timed(work, repeats=1):
    """The best wall-clock seconds of ``work``, and what it returned."""
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - start)
    return best, result


def peak_gb(usage=None):
    """Peak resident memory, of this process by default."""
    usage = usage or resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def apart(function, *arguments):
    """In a process of its own: a command inherits the peak memory of the process that starts it."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def command(*arguments):
    """Wall-clock seconds and peak gigabytes of one ``sociolect`` process."""
    start = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, "-m", "sociolect", *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"sociolect {arguments[0]} failed")
    return time.perf_counter() - start, peak_gb(usage)
