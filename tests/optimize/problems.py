"""Small cases and objectives, and their optima according to cvxpy."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from benchmarks.baseline import Baseline
from benchmarks.solver_peers import clarabel
from graybench.planning.cases.case import Structure
from graybench.planning.optimize.terms import Term
from tests.support.tiny import tiny_case

ORGAN_LIMITS_GY = {"Brainstem": 50, "SpinalCord": 30, "Bone_Mandible": 73.5, "External": 77}


def term(structure, name, level, priority=1.0, volume_fraction=None):
    return Term(
        structure=structure,
        term=name,
        level=level,
        priority=priority,
        volume_fraction=volume_fraction,
    )


def random_case(seed=0, dtype=np.float32):
    """120 voxels and two beams of 3 x 11 beamlets, less a few. Rows run from empty to full."""
    random = np.random.default_rng(seed)
    beamlets = np.argwhere(random.random((2, 3, 11)) < 0.9).astype(np.int32)
    density = np.r_[0, 1, random.uniform(0.1, 0.7, 118)][:, None]
    matrix = random.random((120, len(beamlets))) * (random.random((120, len(beamlets))) < density)
    case = tiny_case(
        120,
        outside={"SpinalCord": 7, "Parotid_L": 3},
        PTV_7000=range(1, 40),
        SpinalCord=range(35, 60),
        Parotid_L=range(55, 80),
    )
    structures = {**case.structures, "Larynx": Structure(np.zeros(0, np.int32), n_outside=9)}
    influence = csr_array(matrix.astype(dtype))
    return replace(case, influence=influence, beamlets=beamlets, structures=structures)


def head_and_neck_terms(case, priority=1.0):
    terms = [term(name, "mean_dose", 15) for name in case.structures if name.startswith("Parotid")]
    for name, level_gy in case.prescriptions_gy.items():
        terms.append(term(name, "min_dose", level_gy, priority))
        terms.append(term(name, "max_dose", 1.05 * level_gy, priority))
    limits = ORGAN_LIMITS_GY.items()
    return terms + [term(n, "max_dose", gy, priority) for n, gy in limits if n in case.structures]


def optimal_value(case, terms):
    baseline = Baseline(case)
    return baseline.value(terms, clarabel(baseline, terms))
