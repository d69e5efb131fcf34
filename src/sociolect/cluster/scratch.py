"""The folder that client and workers share. It holds users' text, so it is private and goes with the job."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from sociolect.base.errors import InputError
from sociolect.base.extras import require
from sociolect.base.progress import note, warn
from sociolect.cluster.pieces import UnfinishedError, digest


@contextmanager
def scratch_folder(parent: Path, job: str) -> Iterator[Path]:
    """The folder under ``parent`` that a job of this name had before, or a new one.

    It stays if the job is interrupted. Bad input removes it too, unless it holds an earlier run's work.
    """
    folder, lock = _claimed(parent.absolute(), digest([job.encode(errors="replace")])[:12])
    resumed, kept = any(folder.glob("[!.]*")), False
    if resumed:
        note(f"Resuming: what is finished in {folder} and still applies is not done again.")
    try:
        yield folder
    except BaseException as error:
        futile = isinstance(error, InputError | BrokenPipeError) and not isinstance(error, UnfinishedError)
        kept = resumed or not futile
        raise
    finally:
        if kept:
            warn(f"The work so far, with your texts, stays in {folder}. Run again to resume, or delete it.")
        else:
            # Renamed first, so that a task that is still running can add nothing more.
            folder = folder.rename(folder.with_name(f"{folder.name}-{os.urandom(4).hex()}"))
        lock.release()
        if not kept:
            shutil.rmtree(folder, ignore_errors=True)


def _claimed(parent: Path, name: str) -> tuple[Path, Any]:
    """The first folder of this name that no running job holds."""
    locket = require("locket", "cluster")
    for number in count():
        folder = parent / f".sociolect-{name}-{number}"
        try:
            folder.mkdir(0o700, exist_ok=True)
            _check_private(folder)
            lock = locket.lock_file(str(folder / ".lock"), timeout=0)
            lock.acquire()
            (folder / ".gitignore").write_text("*\n")
        except locket.LockError:
            continue
        except OSError as error:
            raise InputError(
                f"Cannot make a scratch folder in {parent}: {error.strerror}. "
                "Name a folder that the workers can see with --scratch."
            ) from None
        break
    return folder, lock


def _check_private(folder: Path) -> None:
    facts = folder.lstat()
    if os.name == "posix" and (
        not stat.S_ISDIR(facts.st_mode) or facts.st_uid != os.getuid() or facts.st_mode & 0o077
    ):
        raise InputError(f"{folder} is open to other users. Delete it, or name another place with --scratch.")
