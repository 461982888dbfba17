"""The curves of all training runs, as two tables."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from graybench.consult.outcomes.arms import floats
from graybench.consult.outcomes.design import Design
from graybench.consult.outcomes.episodes import AXES
from graybench.errors import InputError
from graybench.tables import typed_frame

AVERAGED_STEPS = 15
_RUN_COLUMNS = {"track": str, "policy": str, "model": str, "algorithm": str}
_CURVE_COLUMNS = {
    "step": int,
    **floats("reward", *AXES, "complete", "parse", "queries_per_turn"),
    "judge_failures": int,
}
_VALIDATION_COLUMNS = {"step": int, "reward": float, "chosen": bool}


def _rows(design: Design, file: str, columns: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for policy, run in design.runs.items():
        path = Path(run.folder, file)
        try:
            rows = pd.read_csv(path, usecols=list(columns)).astype(columns)
        except (OSError, ValueError) as error:
            raise InputError(f"{path}: cannot be read as a training curve ({error})") from error
        yield from ({**dict(run), "policy": policy, **row} for row in rows.to_dict("records"))


def curve_table(design: Design) -> pd.DataFrame:
    return typed_frame(_rows(design, "curve.csv", _CURVE_COLUMNS), _RUN_COLUMNS | _CURVE_COLUMNS)


def validation_table(design: Design) -> pd.DataFrame:
    rows = _rows(design, "validation.csv", _VALIDATION_COLUMNS)
    return typed_frame(rows, _RUN_COLUMNS | _VALIDATION_COLUMNS)


def moving_average(values: pd.Series) -> pd.Series:
    """Centred, so that it does not lag behind the validation points. Missing steps are skipped."""
    return values.rolling(AVERAGED_STEPS, center=True, min_periods=1).mean()
