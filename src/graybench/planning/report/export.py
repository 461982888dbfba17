"""One submitted plan as CSV files that other programs can read."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graybench.config_file import ALIAS_PATTERN
from graybench.errors import InputError
from graybench.files import replacing
from graybench.planning.cases.case import GANTRY_DEG, Case
from graybench.planning.cases.store import open_case
from graybench.planning.dose.metrics import dose_volume_histogram
from graybench.planning.outcomes.scoring import Scorer

_DVH_POINTS = 500
_ATTEMPT_ID = re.compile(
    r"(?P<folder>NAME/NAME(@NAME)?(/NAME)?)/(?P<patient>NAME)/(?P<family>NAME)"
    r"/(?P<replicate>[0-9]{1,10})".replace("NAME", ALIAS_PATTERN)
)


def _find_plan(results: Path, name: str) -> tuple[Scorer, NDArray[np.float64]]:
    parts = _ATTEMPT_ID.fullmatch(name.strip())
    if parts is None:
        raise InputError(
            f"{name}: expected track/system[/model]/patient/family/replicate, "
            "as under the attempt's title in the report"
        )
    # A script's replicates share one file; any other system has a folder for each.
    folder, file = results / "attempts" / parts["folder"], f"{parts['patient']}.json"
    path = next(
        (p for p in (folder / parts["replicate"] / file, folder / file) if p.exists()), None
    )
    if path is None:
        raise InputError(f"{results}: holds no attempt {name}")
    scorer = Scorer(open_case(results / "cases" / parts["patient"]))
    attempt = scorer.read_attempts(path).get((parts["family"], int(parts["replicate"])))
    if attempt is None:
        raise InputError(f"{results}: holds no attempt {name}")
    if attempt.failure or attempt.decision != "submit" or attempt.fluence is None:
        ending = f"failed ({attempt.failure})" if attempt.failure else "escalated"
        raise InputError(f"{name}: the attempt {ending}, so it has no submitted plan")
    return scorer, attempt.fluence


def _fluence_table(case: Case, fluence: NDArray[np.float64]) -> pd.DataFrame:
    beam, row, column = case.beamlets.T
    position = {"row": row, "column": column, "angle": beam + 1}
    return pd.DataFrame(position | {"gantry_deg": np.take(GANTRY_DEG, beam), "intensity": fluence})


def _dvh_table(case: Case, dose_gy: NDArray[np.float64]) -> pd.DataFrame:
    curves = []
    for name, structure in case.merged_structures.items():
        levels_gy, fractions = dose_volume_histogram(structure, dose_gy, _DVH_POINTS)
        curves.append({"structure": name, "dose_gy": levels_gy, "volume_fraction": fractions})
    return pd.concat(map(pd.DataFrame, curves))


def export_plan(results: Path, name: str, out: Path) -> None:
    """`name` is an attempt's id. `out` must be new or empty: a patient's has a dose.csv to lose."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out}: is not an empty folder; choose another --out")
    scorer, fluence = _find_plan(results, name)
    case, dose_gy = scorer.case, scorer.dose_gy(fluence)
    tables = {
        "fluence": _fluence_table(case, fluence),
        "dose": pd.DataFrame({"": case.voxels, "data": dose_gy}),
        "dvh": _dvh_table(case, dose_gy),
    }
    try:
        for stem, table in tables.items():
            with replacing(out / f"{stem}.csv") as scratch:
                table.to_csv(scratch, index=False, lineterminator="\n")
    except OSError as error:
        raise InputError(f"{out}: cannot write there ({error.strerror})") from error
