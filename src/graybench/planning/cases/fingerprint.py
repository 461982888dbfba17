"""A cheap stamp of a user's local data, which changes when the data does."""

from pathlib import Path

from graybench.planning.cases.collection import open_collection
from graybench.planning.cases.settings import DataSettings
from graybench.records import checksum


def patient_fingerprints(data: DataSettings) -> dict[str, str]:
    """Stamp each patient's files by name, size and time (in a zip, CRC).

    Downloads and phantoms have none, since their settings alone determine them.
    """
    if data.path is None:
        return {}
    collection = open_collection(Path(data.path).expanduser())
    return {
        name: checksum([(f.name, f.n_bytes, f.revision) for f in collection.files(name).files])
        for name in collection.patients
    }
