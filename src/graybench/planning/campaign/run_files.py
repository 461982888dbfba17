"""What a run and its journalled jobs tell each other. All of it is disposable."""

from pathlib import Path
from typing import Literal

from graybench.journal.origin import Origin
from graybench.llm.prices import Prices
from graybench.records import StoredRecord


def run_folder(results: Path) -> Path:
    """Emptied whenever a run starts."""
    return results / "run"


def permit_path(results: Path) -> Path:
    return run_folder(results) / "permit.json"


def receipts_folder(results: Path) -> Path:
    return results / "receipts"


def cap_cause(cap_usd: float) -> str:
    return f"max_cost_usd ({cap_usd:g}) leaves no room for an attempt's worst case; raise it"


class Permit(StoredRecord):
    """What the check allows. It is no input of any job, so changing it reruns nothing."""

    format: Literal[1] = 1
    terms: dict[str, str] = {}
    """The series that may start attempts, each with the checksum of the terms that were checked."""
    withheld: dict[str, str] = {}
    """Why a series may not."""
    prices: dict[str, Prices] = {}
    solve_slots: int | None = None
    """None on a cluster, where each job has its own core."""
    origin: Origin | None = None
    """None unless jobs may run on other machines."""


class Receipt(StoredRecord):
    """What one job found in the journal."""

    format: Literal[1] = 1
    series: str
    copied: tuple[str, ...]
    unstarted: dict[str, str]
    """Each attempt's name, and why it was not started."""
