"""Patients from the source that the config names: two public data sets, or phantoms."""

from pathlib import Path

from graybench.errors import InputError
from graybench.planning.cases.case import Anatomy, Case
from graybench.planning.cases.collection import Collection, open_collection, unknown_patient
from graybench.planning.cases.folder import anatomy_from_files, case_from_files
from graybench.planning.cases.phantom import (
    count_phantom_targets,
    make_phantom,
    make_phantom_anatomy,
)
from graybench.planning.cases.settings import DataSettings
from graybench.planning.cases.structures import count_target_files
from graybench.records import checksum

OPENKBP_COMMIT = "ce625e62f3b04203f22bd9d1634f3e8fb0245e46"
DEFAULT_URLS = {
    "openkbp": f"https://github.com/ababier/open-kbp/archive/{OPENKBP_COMMIT}.zip",
    "openkbp_opt": (
        "https://1drv.ms/u/c/2150c5a213e729e3/"
        "EeMp5xOixVAggCFvAAAAAAABEDPNyGWc32_OuGeTHUFZkw?e=x3V3fq&download=1"
    ),
}


def fetch(data: DataSettings) -> Path | None:
    """Download the data unless it is there, check it, and say where it lies. Phantoms: None."""
    if data.source == "phantom":
        return None
    path = _open(data).path
    if data.sha256:
        from graybench.download import sha256_of

        if path.is_dir():
            raise InputError(f"data.sha256: applies to a zip, and {path} is a folder")
        if (digest := sha256_of(path)) != data.sha256.lower():
            raise InputError(f"data.sha256: {path} has {digest}")
    return path


def list_patients(data: DataSettings) -> list[str]:
    return list(_phantoms(data)) if data.source == "phantom" else _open(data).patients


def count_targets(data: DataSettings) -> dict[str, int]:
    """Every patient's number of targets, in number order."""
    if data.source == "phantom":
        return {patient: count_phantom_targets(n) for patient, n in _phantoms(data).items()}
    collection = _open(data)
    return {
        patient: count_target_files(collection.files(patient)) for patient in collection.patients
    }


def load_anatomy(data: DataSettings, patient: str) -> Anatomy:
    if data.source == "phantom":
        return make_phantom_anatomy(_phantom_number(data, patient), data.seed)
    return anatomy_from_files(_open(data).files(patient), data.source)


def load_case(data: DataSettings, patient: str) -> Case:
    if data.source == "phantom":
        return make_phantom(_phantom_number(data, patient), data.seed)
    return case_from_files(_open(data).files(patient), data.source)


def _open(data: DataSettings) -> Collection:
    if data.path is not None:
        return open_collection(Path(data.path).expanduser())
    url = data.url or DEFAULT_URLS[data.source]
    # Named by its address, so that a changed url never finds the old download.
    path = Path(data.download_folder, f"{data.source}-{checksum(url)[:8]}.zip").expanduser()
    if not path.exists():
        from graybench.planning.cases.download import download_zip  # most jobs need no requests

        download_zip(url, path, data.sha256)
    return open_collection(path)


def _phantoms(data: DataSettings) -> dict[str, int]:
    return {f"pt_{number}": number for number in range(1, data.phantoms + 1)}


def _phantom_number(data: DataSettings, patient: str) -> int:
    numbers = _phantoms(data)
    if patient not in numbers:
        raise unknown_patient(patient, list(numbers), "data.phantoms")
    return numbers[patient]
