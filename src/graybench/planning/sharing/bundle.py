"""A campaign's stored results, in their folder or in a bundle. docs/sharing.md has the format.

A bundle comes from a stranger. Nothing in it is run, and no path or address in it is followed.
"""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError

from graybench.config_file import Alias
from graybench.errors import InputError
from graybench.planning.cases.collection import open_zip
from graybench.planning.cases.settings import DataSettings
from graybench.planning.harness.job import Job
from graybench.planning.outcomes.outcome import OutcomeSet
from graybench.planning.tasks.checksums import task_checksums
from graybench.planning.tasks.task import TaskSet
from graybench.records import StoredRecord

MANIFEST = "bundle.json"
JOURNAL = "journal"
MAX_UNPACKED_BYTES = 20_000_000_000
MAX_FILES = 2_000_000
_NAMES = TypeAdapter(list[Alias])


def _plainly_named(job: Job) -> Job:
    names = (job.track, job.group, job.patient, job.system, job.model, job.rerun)
    _NAMES.validate_python([*filter(None, names), *(family for family, _ in job.entries)])
    return job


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
    jobs: Annotated[tuple[Annotated[Job, AfterValidator(_plainly_named)], ...], Field(min_length=1)]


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

    def outcomes(self, patient: str) -> OutcomeSet:
        return OutcomeSet.read(self.outcomes_path(patient))

    @cached_property
    def evaluation_tasks(self) -> dict[str, TaskSet]:
        return {patient: self.tasks("evaluation", patient) for patient in sorted(self.evaluated)}

    def checksums(self) -> dict[str, str]:
        return task_checksums((tasks, {"evaluation"}) for tasks in self.evaluation_tasks.values())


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
