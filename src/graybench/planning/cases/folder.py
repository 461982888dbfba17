"""Read a patient in OpenKBP's form, with or without OpenKBP-Opt's influence matrix."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from graybench.errors import InputError
from graybench.planning.cases.case import GRID_SHAPE, Anatomy, Case
from graybench.planning.cases.matrices import name_matrix
from graybench.planning.cases.patient_files import PatientFile, PatientFiles, files_in_folder
from graybench.planning.cases.structures import find_structure_files, place_structures
from graybench.planning.cases.tables import (
    read_beamlets,
    read_mask,
    read_voxel_mm,
    read_voxel_values,
)

MAX_REFERENCE_GY = 500.0  # a dose in cGy is above it
# CT values are Hounsfield units plus 1,024. Bone adds about half a unit of density per 1,000.
_CT_VALUES, _DENSITIES = (24, 1024, 4095), (0.0, 1.0, 2.5)


def read_patient(folder: Path | str) -> Case:
    """Read a patient's folder. With no `dij.npz` the pencil-beam engine computes the matrix."""
    files = files_in_folder(folder)
    return case_from_files(files, _source_of(files))


def case_from_files(files: PatientFiles, source: str) -> Case:
    anatomy = anatomy_from_files(files, source)
    # Each source imports only its own way to a matrix: numba alone takes 0.3 s.
    if source == "openkbp":
        from graybench.planning.cases.engine import add_influence

        ct_file = files.require("ct.csv", "the matrix is computed from it")
        density = _read_density(ct_file, anatomy.voxels)
        anatomy = replace(anatomy, density=density[anatomy.voxels])
        return add_influence(anatomy, density.reshape(GRID_SHAPE))

    from graybench.planning.cases.matrix_file import read_influence

    matrix_file, beamlet_file = _matrix_files(files)
    beamlets = read_beamlets(beamlet_file)
    influence = read_influence(matrix_file, anatomy.voxels, len(beamlets))
    parts = (influence.data, influence.indices, influence.indptr, beamlets)
    name = name_matrix(f"{source}/dij", influence.shape, anatomy, *parts)
    return Case(**vars(anatomy), influence=influence, beamlets=beamlets, matrix_name=name)


def _source_of(files: PatientFiles) -> str:
    # Either file shows that a matrix was meant, so a lost dij.npz is reported and not replaced.
    has_matrix = files.find("dij.npz") or files.find("beamlet_indices.csv")
    return "openkbp_opt" if has_matrix else "openkbp"


def _matrix_files(files: PatientFiles) -> tuple[PatientFile, PatientFile]:
    advice = "the source openkbp_opt needs it, while openkbp computes a matrix from ct.csv"
    return files.require("dij.npz", advice), files.require("beamlet_indices.csv", advice)


def anatomy_from_files(files: PatientFiles, source: str) -> Anatomy:
    """It has no density: the CT is read only to compute a matrix."""
    mask_file = files.require("possible_dose_mask.csv", "it lists the voxels that can get dose")
    voxel_mm = read_voxel_mm(files.require("voxel_dimensions.csv", "it gives the voxel size"))
    voxels = read_mask(mask_file)
    if not len(voxels):
        raise mask_file.error("lists no voxel")

    structure_files = find_structure_files(files)
    structures = place_structures(voxels, {n: read_mask(f) for n, f in structure_files.items()})
    targets = [name for name, structure in structures.items() if structure.prescription_gy]
    if not targets:
        raise InputError(f"{files.location}: no target; expected PTV70.csv, PTV63.csv or PTV56.csv")
    for name in targets:
        if not len(structures[name].rows):
            raise structure_files[name].error(f"lies wholly outside {mask_file.name}")

    reference_dose = None
    if dose_file := files.find("dose.csv"):
        reference_dose = read_voxel_values(dose_file, 0, MAX_REFERENCE_GY, "a dose in Gy")[voxels]

    if source != "openkbp":
        _matrix_files(files)
    return Anatomy(
        case_id=files.patient,
        source=source,
        voxel_mm=voxel_mm,
        voxels=voxels,
        structures=structures,
        reference_dose=reference_dose,
    )


def _read_density(file: PatientFile, voxels: NDArray[np.int32]) -> NDArray[np.float32]:
    ct = read_voxel_values(file, -1e5, 1e5, "a CT value")
    if (typical := np.median(ct[voxels])) < 500:
        raise file.error(
            f"the median over the dose mask is {typical:g}, but water must be near 1024; "
            "add 1024 to Hounsfield units, and cover the mask"
        )
    density, matter = np.zeros(len(ct), np.float32), ct > _CT_VALUES[0]  # most of the grid is air
    density[matter] = np.interp(ct[matter], _CT_VALUES, _DENSITIES)
    return density
