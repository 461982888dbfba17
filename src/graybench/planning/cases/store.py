"""A case as a folder of NumPy arrays and `case.json`, which opens by memory mapping."""

from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from graybench.errors import InputError
from graybench.files import replacing
from graybench.planning.cases.case import Case, Structure
from graybench.records import Record, StoredRecord

HEADER_NAME = "case.json"


class _StructureHeader(Record):
    start: int
    stop: int
    n_outside: int
    prescription_gy: float | None


class _Header(StoredRecord):
    format: Literal[1] = 1
    case_id: str
    source: str
    voxel_mm: tuple[float, float, float]
    structures: dict[str, _StructureHeader]  # each is a slice of structure_rows.npy
    array_lengths: dict[str, int]
    matrix_name: str


def save_case(case: Case, folder: Path | str) -> None:
    folder = Path(folder)
    if folder.exists() and not (folder / HEADER_NAME).exists() and any(folder.iterdir()):
        raise InputError(f"{folder}: holds files that are not a stored case, and would lose them")
    structures, start = {}, 0
    for name, structure in case.structures.items():
        structures[name] = _StructureHeader(
            start=start,
            stop=start + len(structure.rows),
            n_outside=structure.n_outside,
            prescription_gy=structure.prescription_gy,
        )
        start += len(structure.rows)
    optional = {"reference_dose": case.reference_dose, "density": case.density}
    arrays = {
        "voxels": case.voxels,
        "structure_rows": np.concatenate([s.rows for s in case.structures.values()]),
        **{name: array for name, array in optional.items() if array is not None},
        "beamlets": case.beamlets,
        "influence_values": case.influence.data,
        "influence_columns": case.influence.indices,
        "influence_row_starts": case.influence.indptr,
    }
    header = _Header(
        case_id=case.case_id,
        source=case.source,
        voxel_mm=case.voxel_mm,
        structures=structures,
        array_lengths={name: len(array) for name, array in arrays.items()},
        matrix_name=case.matrix_name,
    )
    with replacing(folder) as scratch:
        header.write(scratch / HEADER_NAME)
        for name, array in arrays.items():
            np.save(scratch / f"{name}.npy", array)


def open_case(folder: Path | str) -> Case:
    """Open a stored case without reading its matrix into memory. Its arrays are read-only."""
    from scipy.sparse import csr_array  # saving a case needs none

    folder = Path(folder)
    header = _Header.read(folder / HEADER_NAME)
    fields = _anatomy_fields(folder, header)
    beamlets = _open_array(folder, header, "beamlets")
    parts = ("influence_values", "influence_columns", "influence_row_starts")
    influence = csr_array(
        tuple(_open_array(folder, header, part) for part in parts),
        shape=(len(fields["voxels"]), len(beamlets)),
    )
    influence.has_canonical_format = True  # or SciPy would scan the indices to find out
    return Case(**fields, influence=influence, beamlets=beamlets, matrix_name=header.matrix_name)


def _anatomy_fields(folder: Path, header: _Header) -> dict[str, Any]:
    rows = _open_array(folder, header, "structure_rows")
    return {
        "case_id": header.case_id,
        "source": header.source,
        "voxel_mm": header.voxel_mm,
        "structures": {
            name: Structure(rows[s.start : s.stop], s.n_outside, s.prescription_gy)
            for name, s in header.structures.items()
        },
        **{
            name: _open_array(folder, header, name)
            for name in ("voxels", "reference_dose", "density")
            if name in header.array_lengths
        },
    }


def _open_array(folder: Path, header: _Header, name: str) -> NDArray:
    path = folder / f"{name}.npy"
    advice = "delete the folder so that the case is built again"
    try:
        array = np.asarray(np.load(path, mmap_mode="r"))
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"{path}: missing or damaged; {advice}") from error
    if len(array) != header.array_lengths.get(name):
        raise InputError(f"{path}: belongs to another case; {advice}")
    return array
