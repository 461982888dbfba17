"""Python processes that each run one script after another, and so load their libraries once."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

MAX_IDLE_S = 30.0


@dataclass
class _Idle:
    process: subprocess.Popen[bytes]
    environment: Mapping[str, str]
    since_s: float


class WorkerPool:
    """It has as many workers as scripts have run at once."""

    def __init__(self) -> None:
        self._idle: list[_Idle] = []
        self._lock = threading.Lock()

    def run(self, script: str, environment: Mapping[str, str]) -> None:
        """Raises CalledProcessError if the script fails or is killed."""
        process = self._take(environment) or subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", "graybench.workers.loop"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env=environment,
        )
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):  # the missing answer shows it too
            process.stdin.write(f"{json.dumps(script)}\n".encode())
        if process.stdout.readline():
            with self._lock:
                self._idle.append(_Idle(process, environment, time.monotonic()))
            return
        process.communicate()
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, script)

    def retire(self, idle_s: float = MAX_IDLE_S) -> None:
        """End the workers that have waited this long, to free their memory."""
        with self._lock:
            old = [idle for idle in self._idle if time.monotonic() - idle.since_s >= idle_s]
            del self._idle[: len(old)]
        for idle in old:
            idle.process.kill()  # it holds nothing, and unloading libraries takes time
            idle.process.communicate()

    def _take(self, environment: Mapping[str, str]) -> subprocess.Popen[bytes] | None:
        """The one that worked last is the likeliest to have loaded what is needed."""
        with self._lock:
            for idle in reversed(self._idle):
                if idle.environment == environment and idle.process.poll() is None:
                    self._idle.remove(idle)
                    return idle.process
        return None
