from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.baseline import Baseline
from graybench.planning.optimize.influence import Influence
from graybench.planning.optimize.objective import Objective
from graybench.planning.optimize.terms import TERM_NAMES
from tests.optimize.problems import random_case, term
from tests.support.tiny import tiny_case

CASE = random_case()


@st.composite
def any_terms(draw):
    name = draw(st.sampled_from(TERM_NAMES))
    fraction = draw(st.floats(0.01, 0.99)) if name == "dvh_max" else None
    structure = draw(st.sampled_from(list(CASE.structures)))
    return term(structure, name, draw(st.floats(0, 100)), draw(st.floats(0, 1000)), fraction)


@pytest.mark.parametrize(
    ("name", "fraction", "expected"),
    [  # doses 0 (outside the mask), 10, 20, 30 and 40 against a level of 15, at priority 2
        ("min_dose", None, 2 / 5 * (15**2 + 5**2)),
        ("max_dose", None, 2 / 5 * (5**2 + 15**2 + 25**2)),
        ("uniform_dose", None, 2 / 5 * (15**2 + 5**2 + 5**2 + 15**2 + 25**2)),
        ("mean_dose", None, 2 * 5**2),
        ("dvh_max", 0.2, 2 / 5 * (5**2 + 15**2)),  # the quantile is 32
    ],
)
def test_each_term_has_the_value_worked_out_by_hand(name, fraction, expected):
    case = tiny_case(4, outside={"Larynx": 1}, Larynx=range(4))
    objective = Objective(Influence(case), [term("Larynx", name, 15, 2, fraction)])
    smoothness = 1e-4 * 3 * 10**2
    assert objective.value(np.array([10.0, 20, 30, 40])) == pytest.approx(expected + smoothness)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shuffled", [False, True])
def test_products_equal_scipys_in_any_column_order(dtype, shuffled):
    case, random = random_case(1, dtype), np.random.default_rng(0)
    if shuffled:
        order = random.permutation(len(case.beamlets))
        case = replace(case, influence=case.influence[:, order], beamlets=case.beamlets[order])
    influence, matrix = Influence(case), case.influence.astype(np.float64)
    fluence, weights = random.normal(size=matrix.shape[1]), random.normal(size=120)
    assert influence.dose_gy(fluence) == pytest.approx(matrix @ fluence, abs=1e-13)
    assert influence.back_project(np.arange(120), weights) == pytest.approx(
        weights @ matrix, abs=1e-13
    )
    largest = np.linalg.norm(matrix.toarray(), 2)
    assert influence.squared_norm("External") == pytest.approx(largest**2, rel=1e-5)


def test_columns_beyond_65535_are_reached():
    dose_gy = Influence(tiny_case(70_000)).dose_gy(np.arange(70_000.0))
    assert np.array_equal(dose_gy, np.arange(70_000))


@given(st.lists(any_terms(), min_size=1, max_size=64), st.floats(1e-3, 1))
def test_skipping_distant_voxels_changes_no_value_or_gradient_along_a_path(terms, stride):
    objective, plain = Objective(Influence(CASE), terms), Baseline(CASE)
    random = np.random.default_rng(0)
    fluence = random.uniform(1, 5, len(CASE.beamlets))
    for _ in range(12):
        fluence = fluence + stride * random.uniform(0.5, 1, len(fluence))
        value, gradient = objective.value_and_gradient(fluence)
        expected = plain.value_and_gradient(terms, fluence, plain.matrix @ fluence)
        assert value == pytest.approx(expected[0], rel=1e-10)
        assert gradient == pytest.approx(expected[1], rel=1e-9, abs=1e-7)


@pytest.mark.parametrize("name", TERM_NAMES)
def test_the_gradient_is_the_slope_of_the_value(name):
    fraction = 0.2 if name == "dvh_max" else None
    objective = Objective(Influence(CASE), [term("SpinalCord", name, 25, 3, fraction)])
    fluence, direction = np.random.default_rng(0).uniform(1, 5, (2, len(CASE.beamlets)))
    value, gradient = objective.value_and_gradient(fluence)
    rise = objective.value(fluence + 1e-6 * direction) - objective.value(fluence - 1e-6 * direction)
    assert value > 1
    assert gradient @ direction == pytest.approx(rise / 2e-6, rel=1e-6)


def test_refreshing_finds_a_voxel_that_a_bet_missed():
    objective = Objective(Influence(tiny_case(1)), [term("External", "max_dose", 10)])
    assert objective.value(np.array([0.0])) == 0
    assert objective.value(np.array([12.0]), caution=0.5) == 0
    assert objective.refresh(np.array([12.0]))[0] == 4
