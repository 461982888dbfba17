"""How fast the solver's two main kernels read the matrix, beside a plain streaming read."""

import time
from collections.abc import Callable, Sequence
from typing import Any
from unittest.mock import patch

import numpy as np

from graybench.api import Case, Solver
from graybench.planning.optimize import iterates
from graybench.planning.optimize.influence import Influence
from graybench.planning.optimize.sweep import Visits, sweep
from graybench.planning.optimize.terms import Term
from graybench.planning.optimize.tiles import Packed

STREAMED_BYTES = 2**28  # far more than the processor's caches hold


def _seconds(work: Callable[[], object]) -> float:
    began_s = time.process_time()
    work()
    return time.process_time() - began_s


def bandwidths_gb_per_s(case: Case, terms: Sequence[Term]) -> dict[str, float]:
    swept_bytes, swept_s = 0, 0.0

    def counted(packed: Packed, table: Any, visits: Visits, order: Any, *rest: Any) -> None:
        nonlocal swept_bytes, swept_s
        swept_s += _seconds(lambda: sweep(packed, table, visits, order, *rest))
        rows, bytes_per_tile = visits.rows[order], sum(a.nbytes for a in packed) // len(packed[1])
        swept_bytes += bytes_per_tile * int((rows["end"] - rows["first"]).sum())

    with patch.object(iterates, "sweep", counted):
        fluence = Solver(case).solve(terms).fluence
    influence, stream = Influence(case), np.ones(STREAMED_BYTES // 4, np.float32)
    streamed_s, dose_s = _seconds(stream.max), _seconds(lambda: influence.dose_gy(fluence))
    return {
        "streaming read": stream.nbytes / streamed_s / 1e9,
        "exact dose": sum(array.nbytes for array in influence.csr) / dose_s / 1e9,
        "sweep": swept_bytes / swept_s / 1e9,
    }
