"""How values are printed in a table's cells."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from graybench.planning.manuscript.study import Arm, Study
from graybench.planning.manuscript.typeset import NOTHING
from graybench.printing import percent, signed

Format = Callable[[float], str]


def known(value: Any, show: Format) -> str:
    return NOTHING if pd.isna(value) else show(value)


def score(value: float) -> str:
    return f"{value:.3f}".replace("-", "\N{MINUS SIGN}")


def score_difference(value: float) -> str:
    return signed(value, 3)


def points(fraction: float) -> str:
    return signed(100 * fraction, 1)


def interval(value: float, low: float, high: float, show: Format = percent) -> str:
    if pd.isna(low):
        return known(value, show)
    between = " to " if show in (score_difference, points) else "\N{EN DASH}"
    return f"{show(value)} ({show(low)}{between}{show(high)})"


def out_of(count: int, total: int) -> str:
    return f"{count:,} of {total:,}"


def span(values: pd.Series, show: Format) -> str:
    """From the lowest to the highest, once if they print alike."""
    ends = dict.fromkeys([known(values.min(), show), known(values.max(), show)])
    return (" to " if (values < 0).any() else "\N{EN DASH}").join(ends)


def marked(text: str, row: Any) -> str:
    """With the dagger that a table's footnote explains, if the row is partial."""
    return text + "\N{NO-BREAK SPACE}†" * (row.result == "partial")


def system_cell(study: Study) -> Callable[[Any], str]:
    return lambda row: marked(study.label(Arm(row.system, row.model, row.rerun)), row)
