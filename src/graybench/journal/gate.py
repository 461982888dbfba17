"""What one run's jobs tell each other about an endpoint: go on, wait, or start nothing more."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import ConfigDict

from graybench.llm.failures import Failure
from graybench.records import StoredRecord

# A dead upstream behind a proxy fails every call without ever saying that it is dead.
MAX_FAULTS_IN_A_ROW = 5
_POLL_S = 1.0


class Unstarted(Exception):
    """The attempt has not started, and will not in this run. The text says why."""


def asks_to_wait(failure: Failure) -> bool:
    """Whether the endpoint turned the call away for now, at no cost."""
    return failure.never_ran and failure.kind in ("rate_limited", "overloaded")


class _State(StoredRecord):
    model_config = ConfigDict(frozen=False)

    format: Literal[1] = 1
    faults_in_a_row: int = 0
    paused_until_s: float = 0.0
    closed_because: str = ""


class Gate:
    def __init__(self, folder: Path, name: str) -> None:
        self._path = folder / f"{name}.json"

    def wait(self) -> None:
        """Return once an attempt may start, or raise Unstarted."""
        self.sit_out_pause()
        if cause := self._read().closed_because:
            raise Unstarted(cause)

    def sit_out_pause(self) -> None:
        """Return once the endpoint wants calls again, or has been given up for this run."""
        while not (state := self._read()).closed_because:
            if (left_s := state.paused_until_s - time.time()) <= 0:
                return
            time.sleep(min(left_s, _POLL_S))

    def close(self, cause: str) -> None:
        with self._changing() as state:
            state.closed_because = state.closed_because or cause

    def report_fault(self, failure: Failure, in_mid_attempt: bool) -> None:
        """Tell the gate of a call that the endpoint failed."""
        cause = f"{failure.kind} ({failure.detail})"
        with self._changing() as state:
            # An attempt that is told to wait before it has begun has lost nothing.
            state.faults_in_a_row += in_mid_attempt or not asks_to_wait(failure)
            state.paused_until_s = max(state.paused_until_s, time.time() + failure.delay_s)
            in_a_row = state.faults_in_a_row
        if failure.stops_campaign:
            self.close(cause)
        elif in_a_row >= MAX_FAULTS_IN_A_ROW:
            self.close(f"the endpoint failed {in_a_row} attempts in a row: {cause}")

    def report_served(self) -> None:
        """Tell it of a whole attempt. One reply proves little: the next turn may always fail."""
        with self._changing() as state:
            state.faults_in_a_row = 0

    def _read(self) -> _State:
        with self._changing() as state:  # over NFS, a file that is replaced in mid-read goes stale
            return state

    @contextmanager
    def _changing(self) -> Iterator[_State]:
        with FileLock(self._path.with_suffix(".lock")):
            state = _State.read(self._path) if self._path.exists() else _State()
            before = state.model_copy()
            yield state
            if state != before:
                state.write(self._path)
