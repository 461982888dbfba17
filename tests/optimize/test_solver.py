import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from graybench.errors import InputError
from graybench.planning.optimize.settings import SolverSettings
from graybench.planning.optimize.solver import CACHED_SOLVES, Solver
from tests.optimize.problems import head_and_neck_terms, random_case, term

CASE = random_case()
TERMS = head_and_neck_terms(CASE)
N_BEAMLETS = len(CASE.beamlets)

# More beamlets than BLAS adds up on one thread.
SOLVE_AND_HASH = """
import hashlib, sys
from graybench.api import Solver, SolverSettings
from graybench.planning.optimize.terms import Term
from tests.support.tiny import tiny_case

case = tiny_case(30_000, PTV_7000=range(9000), Larynx=range(8000, 20_000))
terms = [
    Term(structure="PTV_7000", term="min_dose", level=70, priority=1),
    Term(structure="Larynx", term="mean_dose", level=5, priority=1),
]
for method in ("fast", "reference"):
    solution = Solver(case, SolverSettings(method=method, max_iterations=20)).solve(terms)
    print(hashlib.sha256(solution.fluence).hexdigest(), solution.objective_value.hex())
"""


def run_python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, env=os.environ | environment, text=True)


def test_results_do_not_depend_on_the_process_or_its_threads():
    one, four = (
        run_python(SOLVE_AND_HASH, OMP_NUM_THREADS=n, OPENBLAS_NUM_THREADS=n) for n in "14"
    )
    assert one == four


def test_importing_the_solver_does_not_load_numba():
    code = "import sys, graybench.planning.optimize.solver; print('numba' in sys.modules)"
    assert run_python(code).strip() == "False"


@pytest.mark.parametrize("method", ["fast", "reference"])
def test_a_result_does_not_depend_on_earlier_solves(phantom, method):
    settings = SolverSettings(method=method, max_iterations=30)
    used, terms = Solver(phantom, settings), head_and_neck_terms(phantom, 10)
    start = used.solve(head_and_neck_terms(phantom)).fluence
    after, alone = used.solve(terms, start), Solver(phantom, settings).solve(terms, start.copy())
    assert np.array_equal(after.fluence, alone.fluence)
    assert np.array_equal(after.dose_gy, alone.dose_gy)


def test_threads_may_share_a_solver(phantom):
    objectives = [head_and_neck_terms(phantom, priority) for priority in (1, 3, 10, 30)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(Solver(phantom).solve, objectives))
    for terms, solution in zip(objectives, together, strict=True):
        assert np.array_equal(solution.fluence, Solver(phantom).solve(terms).fluence)


def test_the_cache_tells_terms_and_starts_apart_and_cannot_be_edited():
    solver = Solver(CASE)
    first, again = solver.solve(TERMS), solver.solve(TERMS, np.zeros(N_BEAMLETS))
    assert (first.cached, again.cached) == (False, True)
    assert np.array_equal(first.fluence, again.fluence)
    assert not solver.solve(TERMS, first.fluence).cached
    assert not solver.solve(TERMS[1:]).cached
    for array in (first.fluence, first.dose_gy):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1


def test_the_cache_forgets_what_was_used_longest_ago():
    solver = Solver(CASE)
    objectives = [[term("External", "max_dose", level)] for level in range(CACHED_SOLVES + 1)]
    for terms in [*objectives[:-1], objectives[0], objectives[-1]]:
        solver.solve(terms)
    assert solver.solve(objectives[0]).cached
    assert not solver.solve(objectives[1]).cached


@pytest.mark.parametrize(
    ("terms", "start", "message"),
    [
        (TERMS, np.ones(3), "start: must be"),
        (TERMS, np.full(N_BEAMLETS, -1), "start: must be"),
        (TERMS, np.full(N_BEAMLETS, np.nan), "start: must be"),
        (TERMS, np.full(N_BEAMLETS, np.inf), "start: must be"),
        ([term("Liver", "max_dose", 1)], None, "no structure 'Liver'"),
        ([term("External", "dvh_max", 1)], None, "volume_fraction"),
        ([term("External", "max_dose", 1, 1, 0.5)], None, "volume_fraction"),
        (TERMS[:1] * 65, None, "at most 64 terms"),
    ],
)
def test_bad_input_is_refused_with_its_cause(terms, start, message):
    with pytest.raises(InputError, match=message):
        Solver(CASE).solve(terms, start)
