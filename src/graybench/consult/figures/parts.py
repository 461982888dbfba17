"""What the consult figures share: colours, labelled rows, axes and the footnote."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from graybench.consult.outcomes.results import Results
from graybench.figures import style
from graybench.figures.page import LEFT_IN, LINE_IN, SMALL_PT, Page, text_width_in

ALGORITHM_COLOURS = {"grpo": style.VERMILION, "gdpo": style.BLUE}
PARTIAL = "\N{NO-BREAK SPACE}†"
QUIET: dict[str, Any] = {"size": SMALL_PT, "color": style.DARK_GREY}
_KIND_COLOURS = {"local": style.PURPLE, "model": style.GREEN, "scripted": style.DARK_GREY}
_OVER_GRID = {"facecolor": "white", "edgecolor": "none", "pad": 0.8}
_INDENT_IN, _HEADING_IN = 0.07, 0.165


class Rows(NamedTuple):
    middles: list[float]
    top: float
    bottom: float


def colour_of(results: Results, policy: str) -> str:
    if run := results.design.runs.get(policy):
        return ALGORITHM_COLOURS[run.algorithm]
    scores = results["scores"]
    return _KIND_COLOURS.get(scores.kind[scores.policy == policy].iloc[0], style.INK)


def label_of(results: Results, row: Any) -> str:
    return results.design.label(row.policy) + PARTIAL * (row.result == "partial")


def panels_left_in(labels: Iterable[str]) -> float:
    """Where the panels start, beside a column of these labels."""
    widest = max([0.95, *(text_width_in(label) + 0.03 for label in labels)])
    return LEFT_IN + _INDENT_IN + min(widest, 1.5) + 0.1


def label_rows(
    page: Page, top: float, right: float, rows: Sequence[tuple[str, str]], height: float = 0.18
) -> Rows:
    """`rows` are pairs of a heading and a label. A row grows with its label."""
    y, middles, padding = top, list[float](), (height - LINE_IN) / 2
    left = LEFT_IN + _INDENT_IN
    for heading, group in groupby(rows, key=lambda row: row[0]):
        page.text(LEFT_IN, y + 0.09, heading, style="italic", bbox=_OVER_GRID, **QUIET)
        y += _HEADING_IN
        for _, label in group:
            end = page.paragraph(left, y + padding, right - left - 0.1, label) + padding
            middles.append((y + end) / 2)
            y = end
    return Rows(middles, top, y + 0.03)


def limits_of(values: Any, *always: float) -> tuple[float, float]:
    """Round numbers around the values, and around `always`."""
    numbers = np.r_[np.ravel(values).astype(float), always]
    return np.floor(10 * np.nanmin(numbers)) / 10, np.ceil(10 * np.nanmax(numbers)) / 10


def ticks_within(low: float, high: float, most: int, integer: bool = False) -> list[float]:
    """A tick beyond the limits would widen them."""
    ticks = MaxNLocator(most, steps=[1, 2, 5, 10], integer=integer).tick_values(low, high)
    return [tick for tick in ticks if low - 1e-9 < tick < high + 1e-9]


def row_axes(
    page: Page, rows: Rows, left: float, width: float, limits: tuple[float, float], label: str = ""
) -> Axes:
    axes = page.axes(left, rows.top + 0.04, width, rows.bottom - rows.top - 0.04)
    axes.set(xticks=ticks_within(*limits, max(int(width / 0.26), 2)), xlim=limits)
    axes.grid(axis="x", color=style.LIGHT_GREY, linewidth=0.4, clip_on=False)
    page.text(left + width / 2, rows.bottom + 0.24, label, size=SMALL_PT, ha="center")
    return axes


def draw_estimate(axes: Axes, y: float, values: Sequence[float], colour: str) -> None:
    """`values` are a mean and the two ends of its interval."""
    mean, low, high = values
    look: dict[str, Any] = {"color": colour, "clip_on": False, "zorder": 4}
    axes.plot([low, high], [y, y], linewidth=1.3, solid_capstyle="butt", **look)
    axes.plot([mean], [y], "o", markersize=4.2, mec="white", mew=0.4, **look)


def finish(page: Page, top: float, results: Results, note: str, warning: str = "") -> Figure:
    marked = any(text.get_text().endswith(PARTIAL) for text in page.figure.texts)
    warnings = (results.warning, "†\N{NO-BREAK SPACE}Has unstarted episodes." * marked, warning)
    return page.finish(
        top, f"{note} {results.provenance}".strip(), " ".join(filter(None, warnings))
    )
