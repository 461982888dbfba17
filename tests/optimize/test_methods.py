import numpy as np
import pytest

from benchmarks.baseline import Baseline
from benchmarks.solver_peers import clarabel
from benchmarks.solver_problems import attempt
from graybench.api import routine_request
from graybench.planning.cases.folder import read_patient
from graybench.planning.optimize import iterates
from graybench.planning.optimize.settings import SolverSettings
from graybench.planning.optimize.solver import Solver
from graybench.planning.tasks import witness
from graybench.planning.tasks.overlap import overlap
from tests.optimize.problems import head_and_neck_terms, optimal_value, random_case, term


def reference(case, iterations):
    return Solver(case, SolverSettings(method="reference", max_iterations=iterations))


def assert_no_worse_than_the_baseline(case, baseline, terms, start=None):
    solution = Solver(case).solve(terms, start)
    value = baseline.value(terms, solution.fluence)
    assert solution.fluence.min() >= 0
    assert solution.objective_value == pytest.approx(value, rel=1e-9, abs=1e-12)
    assert solution.dose_gy == pytest.approx(baseline.matrix @ solution.fluence, rel=1e-12)
    assert value <= 1.001 * baseline.solve(terms, start).objective_value + 1e-6


@pytest.mark.parametrize("priority", [0.1, 1, 30, 1000])
@pytest.mark.parametrize(("seed", "dtype"), [(0, np.float32), (1, np.float32), (2, np.float64)])
def test_the_fast_method_comes_within_half_a_percent_of_the_optimum(seed, dtype, priority):
    case = random_case(seed, dtype)
    terms = [*head_and_neck_terms(case, priority), term("Parotid_L", "uniform_dose", 20, 0.1)]
    solution = Solver(case).solve(terms)
    assert 1 - 1e-6 < solution.objective_value / optimal_value(case, terms) < 1.005
    assert solution.converged


@pytest.mark.parametrize("priority", [1, 1000])
@pytest.mark.parametrize("iterations", [1, 2, 40])
def test_the_reference_method_takes_the_baselines_steps(phantom, baseline, priority, iterations):
    terms = [*head_and_neck_terms(phantom, priority), term("External", "dvh_max", 30, 1, 0.1)]
    start = None
    for _ in ("cold", "warm"):
        expected = baseline.solve(terms, start, iterations)
        solution = reference(phantom, iterations).solve(terms, start)
        assert solution.fluence == pytest.approx(expected.fluence, abs=1e-8)
        assert (solution.iterations, solution.converged) == (iterations, False)
        start = expected.fluence


def test_the_reference_method_stops_where_the_baseline_does():
    case = random_case()
    terms = head_and_neck_terms(case)
    solution, expected = reference(case, 5000).solve(terms), Baseline(case).solve(terms, None, 5000)
    assert (solution.iterations, solution.converged) == (expected.iterations, True)
    assert solution.objective_value == pytest.approx(optimal_value(case, terms), rel=1e-3)


def scaled(terms, factor):
    return [t.replace(level=factor * t.level) for t in terms]


ODD_OBJECTIVES = {
    "usual": lambda terms: terms,
    "priority 1000": lambda terms: [t.replace(priority=1000) for t in terms],
    "priority 0.01": lambda terms: [t.replace(priority=0.01) for t in terms],
    "priority 0": lambda terms: [t.replace(priority=0) for t in terms],
    "no min_dose": lambda terms: [t for t in terms if t.term != "min_dose"],
    "only min_dose": lambda terms: [t for t in terms if t.term == "min_dose"],
    "levels in cGy": lambda terms: scaled(terms, 100),
    "levels of 0": lambda terms: scaled(terms, 0),
    "the largest level": lambda terms: [*terms, term("PTV_7000", "min_dose", 1e6, 1000)],
    "64 with duplicates": lambda terms: (terms * 64)[:64],
    "a uniform body": lambda terms: [*terms, term("External", "uniform_dose", 30)],
    "a stiff uniform target": lambda _: [term("PTV_7000", "uniform_dose", 70, 1000)],
    "a mean of 0": lambda terms: [*terms, term("Parotid_L", "mean_dose", 0)],
    "a contradiction": lambda terms: [*terms, term("PTV_7000", "max_dose", 20, 1000)],
}


@pytest.mark.parametrize("warm", [False, True])
@pytest.mark.parametrize("name", ODD_OBJECTIVES)
def test_the_fast_method_is_no_worse_than_the_baseline(phantom, baseline, name, warm):
    usual = head_and_neck_terms(phantom)
    start = Solver(phantom).solve(usual).fluence if warm else None
    assert_no_worse_than_the_baseline(phantom, baseline, ODD_OBJECTIVES[name](usual), start)


@pytest.mark.parametrize("factor", [0, 1e-9, 0.4, 2.5, 1e9])
def test_a_start_of_any_size_does_no_harm(phantom, baseline, factor):
    terms = head_and_neck_terms(phantom)
    start = factor * Solver(phantom).solve(terms).fluence
    assert_no_worse_than_the_baseline(phantom, baseline, terms, start)


def test_a_reckless_bet_on_distant_voxels_is_caught(phantom, baseline, monkeypatch):
    monkeypatch.setattr(iterates, "CAUTION", 0.01)
    assert_no_worse_than_the_baseline(phantom, baseline, head_and_neck_terms(phantom, 100))


@pytest.mark.parametrize("method", ["fast", "reference"])
@pytest.mark.parametrize(("name", "value"), [("min_dose", 2 * 50**2), ("mean_dose", 0)])
def test_a_structure_wholly_outside_the_mask_adds_a_constant(method, name, value):
    solver = Solver(random_case(), SolverSettings(method=method))
    solution = solver.solve([term("Larynx", name, 50, 2)])
    assert solution.objective_value == pytest.approx(value)
    assert not solution.fluence.any()


def test_dvh_max_lets_only_its_share_of_voxels_stay_hot(phantom):
    usual, rows = head_and_neck_terms(phantom), phantom.structures["Bone_Mandible"].rows
    free = Solver(phantom).solve(usual).dose_gy[rows]
    level_gy = 0.8 * np.median(free)
    held = Solver(phantom).solve([*usual, term("Bone_Mandible", "dvh_max", level_gy, 1000, 0.5)])
    assert 0.2 < np.mean(held.dose_gy[rows] > level_gy + 0.5) <= 0.5


@pytest.mark.parametrize("level_gy", [8, 15])
def test_dvh_max_ends_no_higher_than_the_baseline(phantom, baseline, level_gy):
    terms = [
        t.replace(term="dvh_max", level=level_gy, volume_fraction=0.3)
        if t.term == "mean_dose"
        else t
        for t in head_and_neck_terms(phantom)
    ]
    assert_no_worse_than_the_baseline(phantom, baseline, terms)


def test_a_start_is_kept_only_where_the_baseline_would_stall():
    case = random_case()
    terms, plain = head_and_neck_terms(case), Baseline(case)
    optimum = clarabel(plain, terms)
    kept = Solver(case).solve(terms, optimum)
    assert (kept.iterations, kept.converged) == (0, True)
    assert np.array_equal(kept.fluence, optimum)

    changed = [t.replace(priority=1.2) if t.term == "min_dose" else t for t in terms]
    assert plain.solve(changed, optimum).objective_value < 0.999 * plain.value(changed, optimum)
    assert_no_worse_than_the_baseline(case, plain, changed, optimum)


def test_a_start_that_gains_slowly_at_first_is_not_kept(real_patients):
    """Priorities near 1000 on a contradiction: the first step gains 0.01%, and the rest 0.2%."""
    case = read_patient(real_patients("pt_246") / "pt_246")
    plain = Baseline(case)
    for solve in attempt(case, "sage", overlap(case).request)[5:7]:
        assert_no_worse_than_the_baseline(case, plain, solve.terms, solve.start)


def test_steps_regain_their_momentum_after_a_rise(real_patients):
    """With the momentum that one early rise leaves, this solve ends 0.4% above the reference."""
    case = read_patient(real_patients("pt_285") / "pt_285")
    (solve,) = attempt(case, "planner", routine_request(case))
    expected = reference(case, 500).solve(solve.terms)
    assert solve.solution.objective_value <= 1.001 * expected.objective_value


def test_jitter_at_high_priorities_does_not_pass_for_convergence(real_patients):
    """The second solve stalls 1.4% above the reference, until a rise brings finer steps."""
    case = read_patient(real_patients("pt_260") / "pt_260")
    start = Solver(case).solve(witness._objective(case, 45, 0.95)).fluence
    terms = witness._objective(case, 45, 0.90)
    expected = reference(case, 500).solve(terms, start)
    assert Solver(case).solve(terms, start).objective_value <= 1.001 * expected.objective_value


def test_a_solve_that_stops_while_it_still_gains_has_not_converged(phantom):
    terms = head_and_neck_terms(phantom, 1000)
    first = Solver(phantom).solve(terms)
    second = Solver(phantom).solve(terms, first.fluence)
    assert not first.converged
    assert second.objective_value < 0.99 * first.objective_value


def test_the_fast_method_beats_the_baseline_on_a_real_patient(real_patients):
    case = read_patient(real_patients("pt_258") / "pt_258")
    assert_no_worse_than_the_baseline(case, Baseline(case), head_and_neck_terms(case))
