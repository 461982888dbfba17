"""A cheap stamp of a user's local data, which changes when the data does."""

from pathlib import Path

from graybench.planning.cases.collection import open_collection
from graybench.planning.cases.settings import DataSettings
from graybench.records import checksum


def source_fingerprint(data: DataSettings, patient: str | None = None) -> str:
    """Stamp one patient's files, or all patients', by name, size and time (in a zip, CRC).

    It is the same for all downloads and phantoms, which their settings alone determine.
    """
    if data.path is None:
        return "fixed"
    collection = open_collection(Path(data.path).expanduser())
    return checksum(
        {
            name: [
                (file.name, file.n_bytes, file.revision) for file in collection.files(name).files
            ]
            for name in (collection.patients if patient is None else [patient])
        }
    )
