"""Where a scheduled attempt lives in the journal, and its place in the running order."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from graybench.planning.harness.job import Job
from graybench.planning.systems.catalogue import SCRIPTS
from graybench.records import checksum

_RANKS = 16**12


class Series(NamedTuple):
    """All attempts of one system, on one model, under one label."""

    system: str
    model: str
    rerun: str

    @property
    def name(self) -> str:
        model, label = self.model and f"+{self.model}", self.rerun and f"@{self.rerun}"
        return f"{self.system}{model}{label}"

    @classmethod
    def named(cls, name: str) -> Self:
        unlabelled, _, rerun = name.partition("@")
        system, _, model = unlabelled.partition("+")
        return cls(system, model, rerun)

    @classmethod
    def of(cls, job: Job) -> Self:
        return cls(job.system, job.model, job.rerun)


def is_journalled(system: str) -> bool:
    return system not in SCRIPTS


def attempt_name(job: Job, family: str) -> str:
    return f"{job.track}/{job.replicate}/{job.patient}/{family}"


def job_priority(job: Job) -> int:
    """Higher starts sooner: the evaluation, and within that a hash that no choice of ours sets."""
    rank = int(checksum([Series.of(job).name, attempt_name(job, "")]), 16) % _RANKS
    return 1 + rank + _RANKS * (job.track == "evaluation")


def in_running_order(job: Job, families: Iterable[str]) -> list[str]:
    """Hashed too, so that an agent that counts its attempts cannot tell their families."""
    series = Series.of(job).name
    return sorted(families, key=lambda family: checksum([series, attempt_name(job, family)]))
