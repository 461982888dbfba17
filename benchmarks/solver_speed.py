"""Time `optimize` against the paper's method in plain SciPy, and against other optimisers.

    OMP_NUM_THREADS=1 python benchmarks/solver_speed.py DATA/pt_241 DATA/pt_243 ...

On each patient every kind of system makes one attempt, and one of its solves is drawn at random.
The baseline gets the same objective and start, and its own code values both results. An attempt's
first solve includes the preparation of the matrix; loading the kernels, and the baseline's norms,
are not timed. `pip install pyRadPlan ipyopt` adds pyRadPlan's optimisers.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from baseline import Baseline
from solver_bandwidth import bandwidths_gb_per_s
from solver_peers import installed_peers, run_peer
from solver_problems import MODELS_ONLY, Solve, record, template_terms

from graybench.api import Case, Solver, load_case

Row = dict[str, object]


def compare(baseline: Baseline, solve: Solve) -> Row:
    began_s = time.process_time()
    expected = baseline.solve(solve.terms, solve.start)
    baseline_s = time.process_time() - began_s
    value = baseline.value(solve.terms, solve.solution.fluence)
    return {
        "start": "cold" if solve.start is None else "warm",
        "seconds": solve.seconds,
        "converged": solve.solution.converged,
        "baseline_iterations": expected.iterations,
        "baseline_value": expected.objective_value,
        "speed_up": baseline_s / solve.seconds,
        "value_ratio": value / expected.objective_value,
        "worse": value > 1.001 * expected.objective_value + 1e-6,
    }


def summarise(solves: pd.DataFrame) -> Row:
    return {
        "solves": len(solves),
        "median ms": 1000 * solves.seconds.median(),
        "median speed-up": solves.speed_up.median(),
        "least speed-up": solves.speed_up.min(),
        "under 20 times": (solves.speed_up < 20).sum(),
        "median value ratio": solves.value_ratio.median(),
        "worst value ratio": solves.value_ratio.max(),
        "over by 0.1%": solves.worse.sum(),
        "converged": solves.converged.sum(),
    }


def race_peers(case: Case, baseline: Baseline, limit_s: int) -> None:
    """On the controller's first objective."""
    terms = template_terms(case)
    peers = {
        "graybench": lambda *_: Solver(case).solve(terms).fluence,
        "baseline": lambda *_: baseline.solve(terms).fluence,
    } | installed_peers()
    for name, peer in peers.items():
        result = run_peer(peer, baseline, terms, limit_s)
        text = result if isinstance(result, str) else "{:.3f} s, value {:.5g}".format(*result)
        print(f"{case.case_id} {name}: {text}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patients", nargs="+", type=Path, help="patient folders or stored cases")
    parser.add_argument("--peer-patients", type=int, default=3, help="how many the peers get")
    parser.add_argument("--peer-limit-s", type=int, default=45, help="of CPU time, per solve")
    arguments = parser.parse_args()

    rows, bandwidths, random = [], [], np.random.default_rng(0)
    for index, folder in enumerate(arguments.patients):
        case = load_case(folder)
        baseline = Baseline(case)
        Solver(case).solve(template_terms(case))  # loads the kernels
        bandwidths.append(bandwidths_gb_per_s(case, template_terms(case)))
        for kind, solves in record(case, random):
            if fresh := [solve for solve in solves if not solve.solution.cached]:
                row = compare(baseline, fresh[random.integers(len(fresh))])
                rows.append({"patient": case.case_id, "kind": kind} | row)
                cells = (f"{v:.5g}" if isinstance(v, float) else v for v in rows[-1].values())
                print(*cells, sep="\t", flush=True)
        if index < arguments.peer_patients:
            race_peers(case, baseline, arguments.peer_limit_s)

    solves = pd.DataFrame(rows)
    real = solves[~solves.kind.isin(MODELS_ONLY)]
    groups = dict(list(solves.groupby("kind", sort=False))) | {"all that systems set": real}
    groups |= {f"of those, {start}": group for start, group in real.groupby("start")}
    summary = pd.DataFrame({name: summarise(group) for name, group in groups.items()})
    print(summary.T.to_string(float_format="{:.5g}".format))
    print("\nGB/s", pd.DataFrame(bandwidths).describe().loc[["min", "50%", "max"]].round(1))


if __name__ == "__main__":
    main()
