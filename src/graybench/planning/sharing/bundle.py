"""A campaign's stored results, in their folder or in a bundle. docs/sharing.md has the format.

A bundle comes from a stranger. Nothing in it is run, and no path or address in it is followed.
"""

import json
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from pydantic import AfterValidator, TypeAdapter, ValidationError

from graybench.config_file import Alias
from graybench.errors import InputError
from graybench.planning.cases.collection import open_zip
from graybench.planning.cases.settings import DataSettings
from graybench.planning.harness.attempt import Attempt, AttemptSet
from graybench.planning.harness.job import Job
from graybench.planning.outcomes.outcome import OutcomeSet
from graybench.planning.report.identity import attempt_id
from graybench.planning.tasks.checksums import task_checksums
from graybench.planning.tasks.task import TaskSet
from graybench.printing import one_line
from graybench.records import StoredRecord

MANIFEST = "bundle.json"
JOURNAL = "journal"
MAX_UNPACKED_BYTES = 20_000_000_000
MAX_FILES = 2_000_000
_NAMES = TypeAdapter(list[Alias])


def scheduled_id(job: Job, family: str, replicate: int) -> str:
    return attempt_id(dict(job, family=family, replicate=replicate))


def by_patient(jobs: Iterable[Job]) -> dict[str, list[Job]]:
    grouped = defaultdict(list)
    for job in jobs:
        grouped[job.patient].append(job)
    return dict(grouped)


def _well_formed(job: Job) -> Job:
    names = (job.track, job.group, job.patient, job.system, job.model, job.rerun)
    _NAMES.validate_python([*filter(None, names), *(family for family, _ in job.entries)])
    if job.track == "evaluation" and {job.group, job.task_track} != {"evaluation"}:
        raise ValueError("a job of the evaluation must pose its tasks")
    return job


def _each_once(jobs: tuple[Job, ...]) -> tuple[Job, ...]:
    names = [scheduled_id(job, *entry) for job in jobs for entry in job.entries]
    if not names or len(set(names)) < len(names):
        raise ValueError("they must schedule attempts, and each only once")
    return jobs


def _without_places(data: DataSettings) -> DataSettings:
    return DataSettings(source=data.source, phantoms=data.phantoms, seed=data.seed)


class Manifest(StoredRecord):
    format: Literal[1] = 1
    graybench: str
    """The release that packed it."""
    name: Alias
    data: Annotated[DataSettings, AfterValidator(_without_places)]
    checksums: dict[str, str]
    """Of the evaluation's matrices, tasks and witnesses."""
    jobs: Annotated[
        tuple[Annotated[Job, AfterValidator(_well_formed)], ...], AfterValidator(_each_once)
    ]


@dataclass(frozen=True)
class StoredCampaign:
    """A bundle is laid out as a results folder is, so one reader serves both."""

    folder: Path

    @cached_property
    def evaluated(self) -> list[str]:
        path = self.folder / "cohort.json"
        try:
            return _NAMES.validate_python(json.loads(path.read_bytes())["evaluation"])
        except FileNotFoundError:
            raise InputError(f"{self.folder}: holds no results; run the workflow first") from None
        except (OSError, ValueError, ValidationError, LookupError, TypeError) as error:
            raise InputError(f"{path}: is damaged") from error

    def tasks_path(self, group: str, patient: str) -> Path:
        return self.folder / "tasks" / group / f"{patient}.json"

    def outcomes_path(self, patient: str) -> Path:
        return self.folder / "outcomes" / f"{patient}.json"

    def tasks(self, group: str, patient: str) -> TaskSet:
        return TaskSet.read(self.tasks_path(group, patient))

    def attempts(self, job: Job) -> dict[tuple[str, int], Attempt]:
        """By family and replicate; none if the job has not run."""
        path = self.folder / "attempts" / job.path
        attempts = AttemptSet.read(path).attempts if path.exists() else ()
        return {(attempt.family, attempt.replicate): attempt for attempt in attempts}

    def outcomes(self, patient: str) -> OutcomeSet:
        return OutcomeSet.read(self.outcomes_path(patient))

    @cached_property
    def evaluation_tasks(self) -> dict[str, TaskSet]:
        return {patient: self.tasks("evaluation", patient) for patient in sorted(self.evaluated)}

    def checksums(self) -> dict[str, str]:
        return task_checksums((tasks, {"evaluation"}) for tasks in self.evaluation_tasks.values())


@contextmanager
def blaming_damage(what: Path | str) -> Iterator[None]:
    """The journal's events and a step's result have no schema, so damage shows only in use."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError, OSError) as error:
        raise InputError(f"{what}: is damaged ({one_line(repr(error), 200)})") from error


@contextmanager
def open_bundle(path: Path, parts: tuple[str, ...] = ("",)) -> Iterator[StoredCampaign]:
    """Unpack the files whose names start with one of `parts`, for the length of the block."""
    if path.is_dir():
        raise InputError(f"{path}: is a folder; give a zip that `graybench pack` wrote")
    with TemporaryDirectory() as scratch, open_zip(path) as archive:
        members = archive.infolist()
        if MANIFEST not in archive.NameToInfo:
            raise InputError(f"{path}: is not a bundle from `graybench pack`; it lacks {MANIFEST}")
        if len(members) > MAX_FILES or sum(m.file_size for m in members) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{path}: exceeds {MAX_FILES:,} files or {MAX_UNPACKED_BYTES:,} bytes unpacked"
            )
        try:
            wanted = (MANIFEST, "cohort.json", *parts)
            archive.extractall(scratch, [m for m in members if m.filename.startswith(wanted)])
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
            raise InputError(f"{path}: cannot be unpacked ({error})") from error
        try:
            Manifest.read(Path(scratch, MANIFEST))  # refuses a later format before all else
            yield StoredCampaign(Path(scratch))
        except InputError as error:
            raise InputError(str(error).replace(scratch, str(path))) from error
