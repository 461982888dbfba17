"""One spending cap for all processes that share a folder.

The books are one small file: totals, and an entry for each open reservation. The owner of a
reservation holds a file lock, which the system releases however the owner dies; so a crash is
seen at once, and no two machines need to agree on the time. All machines must share those locks,
which a cluster job tries before it buys (journal/origin.py).
"""

import math
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import ConfigDict

from graybench.files import replacing
from graybench.records import Record, StoredRecord

_NANO = 10**9  # whole nanodollars add up exactly
_POLL_S = 0.05
_LONGEST_POLL_S = 1.0


class CapReached(Exception):
    """The cap leaves no room, even once every call in progress has been settled."""


class Spending(Record):
    known_usd: float
    unknown_usd: float
    """The worst case of the calls whose cost was never learnt. It counts against the cap."""
    reserved_usd: float
    calls: int
    unknown_calls: int

    @property
    def spent_usd(self) -> float:
        return self.known_usd + self.unknown_usd


class _Entry(Record):
    model_config = ConfigDict(frozen=False)

    held_nano: int = 0
    in_flight_nano: int | None = None
    """The part of the holding that a call in progress may cost."""
    waiting: bool = False


class _Books(StoredRecord):
    model_config = ConfigDict(frozen=False)

    format: Literal[1] = 1
    known_nano: int = 0
    unknown_nano: int = 0
    calls: int = 0
    unknown_calls: int = 0
    entries: dict[str, _Entry] = {}

    @property
    def spent_nano(self) -> int:
        return self.known_nano + self.unknown_nano

    def settle(self, entry: _Entry, cost_nano: int | None) -> None:
        if entry.in_flight_nano is None:
            return
        if cost_nano is None:
            cost_nano = entry.in_flight_nano
            self.unknown_nano += cost_nano
            self.unknown_calls += 1
        else:
            self.known_nano += cost_nano
        self.calls += 1
        entry.held_nano = max(0, entry.held_nano - cost_nano)
        entry.in_flight_nano = None

    def close(self, name: str) -> None:
        if entry := self.entries.pop(name, None):
            self.settle(entry, None)


class Ledger:
    """The cap is not stored: raising it in the config is enough to go on."""

    def __init__(self, folder: Path | str, cap_usd: float) -> None:
        self.folder = Path(folder)
        self.cap_usd = cap_usd

    @contextmanager
    def reserve(self, usd: float = 0.0) -> Iterator["Reservation"]:
        """Set `usd` aside for a series of calls; what they leave unspent is freed at the end.

        Waits while others' reservations are in the way, and raises CapReached if spending is.
        A thread must not hold two reservations: the second could wait for the first.
        """
        name = uuid.uuid4().hex
        with self._owner_lock(name):
            try:
                self._hold(name, _to_nano(usd), for_call=False)
                yield Reservation(self, name)
            finally:
                with self._open_books() as books:
                    books.close(name)
                    self._owner_path(name).unlink(missing_ok=True)

    def spending(self) -> Spending:
        with self._open_books() as books:
            self._close_abandoned(books)
        return Spending(
            known_usd=books.known_nano / _NANO,
            unknown_usd=books.unknown_nano / _NANO,
            reserved_usd=sum(entry.held_nano for entry in books.entries.values()) / _NANO,
            calls=books.calls,
            unknown_calls=books.unknown_calls,
        )

    def _hold(self, name: str, nano: int, *, for_call: bool) -> None:
        pause_s = _POLL_S
        while True:
            with self._open_books() as books:
                entry = books.entries.setdefault(name, _Entry())
                books.settle(entry, None)  # a call that an exception left open
                entry.waiting = nano > entry.held_nano and not self._make_room(books, entry, nano)
                if not entry.waiting:
                    entry.held_nano = max(entry.held_nano, nano)
                    entry.in_flight_nano = nano if for_call else None
                    return
                # Holders who wait themselves free nothing; counting on them would be a deadlock.
                stuck = [e for e in books.entries.values() if e.waiting and e is not entry]
                if not self._fits(books, stuck, nano):
                    entry.waiting = False
                    break
            time.sleep(pause_s)
            pause_s = min(1.5 * pause_s, _LONGEST_POLL_S)
        raise CapReached(
            f"max_cost_usd is {self.cap_usd:g}: ${books.spent_nano / _NANO:.4f} is spent, "
            f"and the next step may cost up to ${nano / _NANO:.4f}"
        )

    def _make_room(self, books: _Books, entry: _Entry, nano: int) -> bool:
        def fits() -> bool:
            return self._fits(books, [e for e in books.entries.values() if e is not entry], nano)

        if fits():
            return True
        self._close_abandoned(books)
        return fits()

    def _fits(self, books: _Books, others: list[_Entry], nano: int) -> bool:
        held_nano = sum(entry.held_nano for entry in others)
        return (books.spent_nano + held_nano + nano) / _NANO <= self.cap_usd

    def _close_abandoned(self, books: _Books) -> None:
        """A dead owner's call in flight stays counted; the calls that it never made do not."""
        for name in list(books.entries):
            try:
                with self._owner_lock(name):
                    books.close(name)
                    self._owner_path(name).unlink(missing_ok=True)
            except Timeout:
                continue

    def _owner_path(self, name: str) -> Path:
        return self.folder / "owners" / f"{name}.lock"

    def _owner_lock(self, name: str) -> FileLock:
        return FileLock(self._owner_path(name), blocking=False)

    @contextmanager
    def _open_books(self) -> Iterator[_Books]:
        path = self.folder / "ledger.json"
        with FileLock(self.folder / "ledger.lock"):
            # Not `exists`: NFS remembers that a file was missing until its folder is opened.
            books = _Books.read(path) if path in self.folder.iterdir() else _Books()
            before = books.model_dump_json()
            yield books
            if (after := books.model_dump_json()) != before:
                with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
                    file.write(after)
                    file.flush()
                    os.fsync(file.fileno())  # or a power cut could leave the books empty


class Reservation:
    """Money set aside by `Ledger.reserve`, for one call at a time."""

    def __init__(self, ledger: Ledger, name: str) -> None:
        self._ledger = ledger
        self._name = name

    def begin_call(self, worst_case_usd: float) -> None:
        """Record a call before it is sent. Waits or raises only if it exceeds what is left."""
        self._ledger._hold(self._name, _to_nano(worst_case_usd), for_call=True)

    def settle_call(self, cost_usd: float | None) -> None:
        """Replace the call's worst case by its cost; an unknown cost leaves the worst case."""
        with self._ledger._open_books() as books:
            cost_nano = None if cost_usd is None else _to_nano(cost_usd)
            # A node that was cut off has lost its lock, and the call is counted already.
            books.settle(books.entries.get(self._name, _Entry()), cost_nano)


def _to_nano(usd: float) -> int:
    if not 0 <= usd < math.inf:
        raise ValueError(f"an amount must be finite and not negative, got {usd}")
    return round(usd * _NANO)
