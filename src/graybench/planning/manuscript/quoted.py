"""A number that the paper's text quotes, as this run measured it."""

from enum import IntEnum
from typing import NamedTuple

import pandas as pd

from graybench.planning.manuscript import cells
from graybench.printing import percent


class Basis(IntEnum):
    """What must be as in the paper for a number to compare. Each includes those before it."""

    PROTOCOL = 0
    PATIENTS = 1
    DOSE = 2  # the matrix and the solver


class Quoted(NamedTuple):
    key: str
    quantity: str
    value: str | None
    """None if this run has no such value."""
    basis: Basis
    obstacles: tuple[str, ...] = ()
    """What else stands in the way of a comparison."""
    partial: bool = False


def count(holds: pd.Series) -> str:
    return f"{int(holds.sum()):,}"


def count_of(holds: pd.Series) -> str | None:
    return cells.out_of(int(holds.sum()), len(holds)) if len(holds) else None


def share(fraction: float, decimals: int = 1) -> str | None:
    return None if pd.isna(fraction) else percent(fraction, decimals)


def extent(values: pd.Series, decimals: int = 1) -> str | None:
    def show(value: float) -> str:
        return f"{value:.{decimals}f}".replace("-", "\N{MINUS SIGN}")

    return cells.span(values, show) if values.notna().any() else None
