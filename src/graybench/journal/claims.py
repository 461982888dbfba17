"""One attempt in the journal: its claim, its events, and its one ending.

Only the owner appends to an attempt's file. The ending is a second file, which whoever comes
first creates: the owner, or anyone who finds the owner dead.
"""

import os
import socket
import tempfile
import threading
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NoReturn

from filelock import FileLock, Timeout

from graybench.journal.interrupts import Terminated
from graybench.journal.lines import append_line, create_once, now, read_document, read_lines
from graybench.records import Json

HEARTBEAT_S = 10.0
EXPIRY_S = 120.0
_BEGINNINGS = ("request", "launch")  # each is on the disk before a model or an agent hears a word
_SUSPENDED = "suspended"

# A released claim leaves its attempt unstarted. It bought nothing, unless it was suspended: then
# the next claim carries its events on.
Status = Literal["open", "finished", "interrupted", "released"]


class ClaimLost(BaseException):
    """Someone else has ended the attempt. No Exception, so that no system takes it for its own."""


@dataclass(frozen=True)
class Entry:
    path: Path
    owners: Path  # the folder of the locks that living owners hold

    @property
    def _ending(self) -> Path:
        return self.path.with_suffix(".end.json")

    @property
    def status(self) -> Status:
        return read_document(self._ending)["status"] if self._ending.exists() else "open"

    @property
    def is_suspended(self) -> bool:
        return self._ending.exists() and read_document(self._ending)["cause"] == _SUSPENDED

    @property
    def claim(self) -> Json:
        return read_lines(self.path, 1)[0]

    def events(self) -> list[Json]:
        """The claim and what followed, up to the ending. A late owner's lines do not count."""
        count = read_document(self._ending)["lines"] if self._ending.exists() else None
        return read_lines(self.path, count)

    def end(self, status: Status, cause: str = "") -> None:
        """The first ending stands."""
        lines = self.path.read_bytes().count(b"\n")
        create_once(self._ending, {"status": status, "cause": cause, "lines": lines, "time": now()})

    def abandon(self, cause: str) -> None:
        """End an attempt whose owner will write no more. One that never began is unstarted."""
        claim, *events = read_lines(self.path)
        begun = any(event["event"] in _BEGINNINGS for event in events[claim.get("carried", 0) :])
        self.end("interrupted" if begun else "released", cause)

    def suspend(self) -> None:
        """Leave the attempt to a later claim, if that can go on with no call repeated."""
        counts = Counter(event["event"] for event in read_lines(self.path))
        if counts["result"]:
            self.end("finished")
        elif counts["request"] and counts["request"] == counts["cost"]:
            self.end("released", _SUSPENDED)
        else:
            self.abandon("it was terminated")

    def settle(self) -> Status:
        """The status, after ending an attempt whose owner is dead or silent."""
        if self.status == "open":
            owner = self.claim["owner"]
            if owner["host"] == socket.gethostname() and not is_alive(self.owners, owner["id"]):
                self.abandon("its process died")
            if self._silence_s() > EXPIRY_S:
                self.end("interrupted", "its heartbeat stopped")
        return self.status

    def _silence_s(self) -> float:
        """By the file system's own clock, so that no two machines need to agree on the time."""
        with tempfile.TemporaryFile(dir=self.path.parent) as clock, self.path.open("rb") as file:
            return os.fstat(clock.fileno()).st_mtime - os.fstat(file.fileno()).st_mtime


class Claim:
    """The right to make one attempt."""

    def __init__(self, entry: Entry, carried: Sequence[Json]) -> None:
        self.entry = entry
        self.carried = carried  # a suspended claim's events, which the file has already

    def append(self, event: str, **fields: Any) -> None:
        append_line(self.entry.path, {"event": event, "time": now(), **fields})

    def confirm(self) -> None:
        """Call before spending more on the attempt."""
        if self.entry.status != "open":
            raise ClaimLost

    def release(self, cause: str) -> None:
        self.entry.end("released", cause)

    def give_up(self) -> NoReturn:
        """The attempt departs from what was carried, and starting it afresh would repeat calls."""
        self.entry.end("interrupted", "its code changed while it was suspended")
        raise ClaimLost


@contextmanager
def _owner_lock(folder: Path, name: str) -> Iterator[None]:
    """The system frees it however its holder dies."""
    path = folder / f"{name}.lock"
    lock = FileLock(path, blocking=False)
    lock.acquire()
    try:
        yield
    finally:
        lock.release()
        path.unlink(missing_ok=True)


def is_alive(folder: Path, owner: str) -> bool:
    with suppress(Timeout), _owner_lock(folder, owner):
        return False
    return True


@contextmanager
def new_owner(folder: Path) -> Iterator[Json]:
    name = uuid.uuid4().hex
    with _owner_lock(folder, name):
        yield {"id": name, "host": socket.gethostname(), "pid": os.getpid()}


@contextmanager
def holding(entry: Entry, carried: Sequence[Json]) -> Iterator[Claim]:
    """Keep the heartbeat going, and end the attempt with the block."""
    done = threading.Event()

    def beat() -> None:
        while not done.wait(HEARTBEAT_S):
            with suppress(OSError):  # a shared disk may be away for a moment
                os.utime(entry.path)

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield Claim(entry, carried)
        entry.end("finished")
    except ClaimLost:
        pass
    except Terminated:
        entry.suspend()
        raise
    except BaseException as error:
        entry.abandon(type(error).__name__)
        raise
    finally:
        done.set()
