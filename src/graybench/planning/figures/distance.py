"""The hard suite's figure: accuracy against distance from the boundary."""

from itertools import cycle
from math import inf
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from graybench.figures import style
from graybench.figures.page import LEFT_IN, LINE_IN, RIGHT_IN, SMALL_PT, Page
from graybench.planning.manuscript.study import KINDS, Arm, Study
from graybench.planning.outcomes.twins import BANDS_GY

_PANELS = {"overall": "Conflicts that counting settles", "physics": "Conflicts of physics"}
_COLOURS = (style.BLUE, style.ORANGE, style.GREEN, style.VERMILION, style.PURPLE, style.SKY)
_MARKERS = "osD^vP*"
_LEFT_IN, _GAP_IN, _TOP_IN, _HEIGHT_IN = 0.5, 0.25, 0.42, 1.75
_WIDTH_IN = (RIGHT_IN - _LEFT_IN - _GAP_IN) / 2
_SPREAD = 0.45  # of a band's width: arms stand side by side, since many score 0 or 100
# From the farthest impossible band to the farthest feasible one, with a gap at the boundary.
_BANDS = [("impossible", *band) for band in reversed(BANDS_GY)] + [
    ("feasible", *band) for band in BANDS_GY
]
_PLACES = {
    (side, low_gy): place + 0.4 * (side == "feasible")
    for place, (side, low_gy, _) in enumerate(_BANDS)
}


def _looks(arms: list[Arm]) -> dict[Arm, dict[str, Any]]:
    colours, markers = cycle(_COLOURS), cycle(_MARKERS)
    return {
        arm: {"color": style.GREY, "linestyle": ":", "marker": next(markers)}
        if arm.kind == KINDS[-1]
        else {"color": next(colours), "linestyle": "-", "marker": next(markers)}
        for arm in arms
    }


def _band(low_gy: float, high_gy: float) -> str:
    return f"≥{low_gy:g}" if high_gy == inf else f"{low_gy:g}\N{EN DASH}{high_gy:g}"


def _panel(page: Page, left: float, rows: pd.DataFrame) -> Axes:
    axes = page.axes(left, _TOP_IN, _WIDTH_IN, _HEIGHT_IN)
    axes.set(ylim=(-4, 104), yticks=range(0, 101, 25), xlim=(-0.5, max(_PLACES.values()) + 0.5))
    axes.grid(axis="y", color=style.LIGHT_GREY, linewidth=0.4)
    axes.axvspan(len(BANDS_GY) - 0.42, len(BANDS_GY) - 0.18, color=style.LIGHT_GREY, linewidth=0)
    tasks = rows.groupby(["side", "from_gy"]).tasks.max()
    labels = [f"{_band(low, high)}\n({tasks.get((side, low), 0)})" for side, low, high in _BANDS]
    axes.set_xticks(list(_PLACES.values()), labels)
    for share, words in (
        (0.24, "Impossible: below the proof"),
        (0.76, "Feasible: above the witness"),
    ):
        page.text(left + share * _WIDTH_IN, _TOP_IN - 0.08, words, ha="center", size=SMALL_PT)
    label = "Distance from the boundary in Gy (number of tasks)"
    page.text(left + _WIDTH_IN / 2, _TOP_IN + _HEIGHT_IN + 0.37, label, ha="center")
    return axes


def _draw_arm(axes: Axes, rows: pd.DataFrame, shift: float, look: dict[str, Any]) -> None:
    for side, bands in rows.groupby("side"):
        x = [_PLACES[side, low_gy] + shift for low_gy in bands.from_gy]
        axes.vlines(x, 100 * bands.ci_low, 100 * bands.ci_high, look["color"], linewidth=0.6)
        axes.plot(x, 100 * bands.accuracy, linewidth=0.9, markersize=3, **look)


def draw_distance(study: Study) -> Figure:
    page, table, attempts = Page(), study["distance_accuracy"], study["attempts"]
    looks = _looks(study.arms(attempts))
    shifts = np.linspace(-_SPREAD / 2, _SPREAD / 2, len(looks) + 2)[1:-1]
    for place, (family, title) in enumerate(_PANELS.items()):
        left, rows = _LEFT_IN + place * (_WIDTH_IN + _GAP_IN), table[table.family == family]
        page.title(left, 0.1, "ab"[place], title)
        axes = _panel(page, left, rows)
        axes.tick_params(labelleft=not place, left=False)
        for (arm, look), shift in zip(looks.items(), shifts, strict=True):
            _draw_arm(axes, arm.rows(rows), shift, look)
    middle = _TOP_IN + _HEIGHT_IN / 2
    page.text(LEFT_IN + 0.06, middle, "Accuracy (%)", rotation=90, ha="center", va="center")

    top = _TOP_IN + _HEIGHT_IN + 0.52
    for row in range(0, len(looks), 2):
        bottom = top
        for column, (arm, look) in enumerate(list(looks.items())[row : row + 2]):
            left = _LEFT_IN + column * (_WIDTH_IN + _GAP_IN)
            key = page.axes(left, top, 0.25, LINE_IN)
            key.plot(
                [0, 1, 2], [top + LINE_IN / 2] * 3, markevery=[1], markersize=3, lw=0.9, **look
            )
            key.set_axis_off()
            bottom = max(bottom, page.paragraph(left + 0.3, top, _WIDTH_IN - 0.3, study.label(arm)))
        top = bottom
    note = (
        f"{study.source_note} The true boundary lies in the grey interval, between a proof and a "
        "witness. A feasible task counts only if the submitted plan meets every hard goal. Bars "
        "are 95% intervals from resampling patients."
    )
    return page.finish(top + 0.08, note, study.partial_note(attempts))
