"""Free the locks that a killed Snakemake left, so that the same command resumes its run."""

import atexit
import json
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from graybench.files import write_text

_FOLDER = Path(".snakemake", "graybench")


def note_locks(locks: Iterable[str]) -> None:
    """Name Snakemake's lock files, under a lock that lasts exactly as long as this process."""
    note = _FOLDER.absolute() / f"{uuid.uuid4().hex}.json"
    alive = FileLock(note.with_suffix(".lock"))
    alive.acquire()
    write_text(note, json.dumps([Path(lock).name for lock in locks]))
    atexit.register(_forget, note, alive)


def _forget(note: Path, alive: FileLock) -> None:
    note.unlink(missing_ok=True)
    alive.release()
    note.with_suffix(".lock").unlink(missing_ok=True)


def free_stale_locks() -> None:
    for note in _FOLDER.glob("[!.]*.json"):
        alive = FileLock(note.with_suffix(".lock"), blocking=False)
        with suppress(Timeout, FileNotFoundError), alive:
            for name in json.loads(note.read_text()):
                (_FOLDER.parent / "locks" / name).unlink(missing_ok=True)
            _forget(note, alive)
