"""Each patient's reward, and its paired difference, in the largest subgroups."""

from collections.abc import Iterator, Sequence
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from graybench.consult.figures import parts
from graybench.consult.figures.parts import QUIET
from graybench.consult.outcomes.names import COMPARISONS, KINDS, TRACKS
from graybench.consult.outcomes.results import Results, fixed, printed_p
from graybench.figures import style
from graybench.figures.page import LEFT_IN, RIGHT_IN, SMALL_PT, Page
from graybench.printing import one_line

_ROW_IN, _GAP_IN, _TEST_IN = 0.22, 0.28, 0.72
_NOTE = (
    "Each dot is one patient's mean over replicates; boxes show the median and the quartiles. "
    "H and p are from the Kruskal-Wallis test across the groups shown; there is no p if a group "
    "has under five patients. Groups differ in their mix of cases, which confounds the test."
)


class _Strip(NamedTuple):
    heading: str
    label: str
    colour: str
    values: pd.Series
    """By patient."""
    h: float
    p: float


def draw_subgroups(results: Results) -> Figure:
    page, y, letters = Page(), 0.1, iter(ascii_lowercase)
    scores = results["scores"]
    left = parts.panels_left_in(parts.label_of(results, row) for row in scores.itertuples())
    for track in results.tracks:
        y = _draw_track(page, results, track, y, left, letters)
    return parts.finish(page, y, results, _NOTE)


def _draw_track(
    page: Page, results: Results, track: str, y: float, left: float, letters: Iterator[str]
) -> float:
    by, tested = results.summary.subgroup_by, results.on(track, "subgroups")
    page.title(LEFT_IN, y, next(letters), f"{TRACKS[track]} track: reward by {by}")
    if tested.empty:
        page.text(LEFT_IN, y + 0.2, f"No {by} has two evaluated patients.", **QUIET)
        return y + 0.45
    patients = results.on(track, "patient_scores")
    groups = {
        name: patients.patient[patients.subgroup == name].unique()
        for name in tested.subgroup.unique()
    }
    rewards = patients.pivot(index="patient", columns="policy", values="reward")

    def strip(row: pd.Series, heading: str, values: pd.Series) -> _Strip:
        label, colour = parts.label_of(results, row), parts.colour_of(results, row.policy)
        return _Strip(heading, label, colour, values, row.kruskal_h, row.p_kruskal)

    strips = [
        strip(row, KINDS[row.kind], rewards[row.policy])
        for row in tested.drop_duplicates("policy").itertuples()
    ]
    y = _draw_strips(page, y, left, strips, groups, is_difference=False)
    pairs = results.on(track, "subgroup_contrasts").drop_duplicates(["policy", "versus"])
    # One comparison is enough to show, and a trained policy's own is the most telling.
    pairs = pairs[pairs.comparison.isin(pairs.comparison[pairs.comparison != "model"].head(1))]
    if pairs.empty:
        return y
    page.title(LEFT_IN, y, next(letters), f"{TRACKS[track]} track: paired differences by {by}")
    strips = [
        strip(row, COMPARISONS[row.comparison], rewards[row.policy] - rewards[row.versus])
        for row in pairs.itertuples()
    ]
    return _draw_strips(page, y, left, strips, groups, is_difference=True)


def _draw_strips(
    page: Page,
    y: float,
    left: float,
    strips: Sequence[_Strip],
    groups: dict[str, Sequence[str]],
    is_difference: bool,
) -> float:
    rows = parts.label_rows(page, y + 0.26, left, [(s.heading, s.label) for s in strips], _ROW_IN)
    shown = np.concatenate(list(groups.values()))
    always = (-0.1, 0.1) if is_difference else (0, 1)
    limits = parts.limits_of([strip.values[shown] for strip in strips], *always)
    step = (RIGHT_IN - _TEST_IN + 0.1 - left) / len(groups)
    for place, (name, patients) in enumerate(groups.items()):
        x, width = left + place * step, step - _GAP_IN
        label = "Difference in reward" if is_difference else "Reward"
        axes = parts.row_axes(page, rows, x, width, limits, label)
        if is_difference:
            axes.axvline(0, color=style.DARK_GREY, linewidth=0.6)
        page.text(
            x + width / 2, y + 0.2, f"{one_line(name, 14)} (n = {len(patients):,})", ha="center"
        )
        for strip, middle in zip(strips, rows.middles, strict=True):
            _draw_distribution(axes, middle, strip.values[patients].dropna(), strip.colour)
    tests = [("H", "p"), *((fixed(strip.h), printed_p(strip.p)) for strip in strips)]
    for (h, p), middle in zip(tests, [y + 0.2, *rows.middles], strict=True):
        page.text(RIGHT_IN - 0.44, middle, h, ha="right", size=SMALL_PT)
        page.text(RIGHT_IN, middle, p, ha="right", size=SMALL_PT)
    return rows.bottom + 0.46


def _draw_distribution(axes: Axes, y: float, values: pd.Series, colour: str) -> None:
    if values.empty:
        return
    low, median, high = values.quantile([0.25, 0.5, 0.75])
    axes.barh(y, high - low, height=0.15, left=low, color=colour, alpha=0.16, linewidth=0)
    axes.vlines(median, y - 0.085, y + 0.085, color=colour, linewidth=1.1, clip_on=False)
    # Steps of the golden ratio spread equal values evenly, and the same way every time.
    jitter = ((np.arange(len(values)) * 0.618 + 0.5) % 1 - 0.5) * 0.12
    axes.scatter(np.sort(values), y + jitter, 5, colour, alpha=0.65, linewidth=0, clip_on=False)
