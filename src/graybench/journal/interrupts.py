"""An attempt that is cut short scores 0 for good, so signals wait for a moment that costs nothing.

Ctrl-C waits for the end of the attempt. SIGTERM, which a cluster follows with SIGKILL within
seconds, waits only for the reply that is on its way.
"""

import logging
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


class Terminated(SystemExit):
    """SIGTERM has come, and no call of this thread is in flight."""

    def __init__(self) -> None:
        super().__init__(128 + signal.SIGTERM)


@dataclass
class _Sigterm:
    has_come: bool = False
    main_thread_awaits_reply: bool = False


_sigterm = _Sigterm()


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


@contextmanager
def deferring_ctrl_c() -> Iterator[None]:
    """Raise KeyboardInterrupt once the block has ended, or at once on a second Ctrl-C."""
    usual = signal.default_int_handler
    if not _in_main_thread() or signal.getsignal(signal.SIGINT) is not usual:
        yield
        return

    def defer(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)
        logging.warning("Finishing an attempt in progress. Another Ctrl-C makes it a failure.")

    signal.signal(signal.SIGINT, defer)
    try:
        yield
    finally:
        pressed = signal.signal(signal.SIGINT, usual) is usual
    if pressed:
        raise KeyboardInterrupt


def _on_sigterm(*_: object) -> None:
    is_first, _sigterm.has_come = not _sigterm.has_come, True
    if is_first and not _sigterm.main_thread_awaits_reply:
        raise Terminated


def _stop_if_terminated() -> None:
    if _sigterm.has_come:
        raise Terminated


@contextmanager
def catching_sigterm() -> Iterator[None]:
    """Turn SIGTERM into Terminated. Every claim does so for itself, but only in the main thread.

    So a job that makes attempts in other threads puts this around its pool.
    """
    if not _in_main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, _on_sigterm)
    try:
        yield
        _stop_if_terminated()
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        _sigterm.has_come = _sigterm.main_thread_awaits_reply = False


@contextmanager
def awaiting_reply() -> Iterator[None]:
    """Hold Terminated back while a call is made and journalled."""
    _stop_if_terminated()
    _sigterm.main_thread_awaits_reply |= _in_main_thread()
    yield  # if the call fails, the attempt is about to end, and that is not disturbed either
    _sigterm.main_thread_awaits_reply &= not _in_main_thread()
    _stop_if_terminated()
