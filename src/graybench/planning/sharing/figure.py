"""Campaigns in one figure: each system's accuracy, and its paired difference from one of them."""

import math
from collections.abc import Sequence
from itertools import groupby

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from graybench.figures import style
from graybench.figures.page import LEFT_IN, RIGHT_IN, SMALL_PT, Page
from graybench.planning.figures.rows import label_row
from graybench.planning.manuscript import cells
from graybench.planning.manuscript.labels import MAX_LABEL_CHARACTERS, SOURCES
from graybench.planning.outcomes.accuracy import completeness
from graybench.planning.sharing.compare import Entrant
from graybench.printing import counted, one_line, signed
from graybench.stats.bootstrap import RESAMPLES, mean_with_interval

_LABEL_IN, _PLOT_IN, _TOP_IN = 1.7, 1.35, 0.22
_ACCURACY_LEFT_IN, _DIFFERENCE_LEFT_IN = 1.95, 4.4
_COLOURS = (style.BLUE, style.VERMILION, style.GREEN, style.PURPLE, style.ORANGE, style.SKY)


def _label_rows(page: Page, entrants: Sequence[Entrant]) -> tuple[list[tuple[float, str]], float]:
    """Each entrant's middle and its campaign's colour, and where the rows end."""
    y, rows = _TOP_IN, []
    for number, (campaign, own) in enumerate(groupby(entrants, lambda entrant: entrant.campaign)):
        if number:
            page.rule(LEFT_IN, RIGHT_IN, y + 0.02, style.LIGHT_GREY)
        heading = one_line(campaign, MAX_LABEL_CHARACTERS)
        y = page.paragraph(LEFT_IN, y + 0.06, _LABEL_IN, heading, weight="bold")
        for entrant in own:
            is_partial = completeness(entrant.scored.rows) == "partial"
            label = one_line(entrant.label, 2 * MAX_LABEL_CHARACTERS) + " †" * is_partial
            height = label_row(page, y, label, _LABEL_IN)
            rows.append((y + height / 2, _COLOURS[number % len(_COLOURS)]))
            y += height
    return rows, y + 0.04


def _draw_estimate(axes: Axes, y: float, colour: str, fractions: Sequence[float]) -> None:
    value, low, high = (100 * fraction for fraction in fractions)
    axes.plot([low, high], [y, y], color=colour, linewidth=1, clip_on=False)
    axes.plot(value, y, "o", color=colour, markersize=3.4, clip_on=False)


def draw_comparison(entrants: Sequence[Entrant], reference: Entrant) -> Figure:
    page = Page()
    rows, bottom = _label_rows(page, entrants)
    contrasts = [entrant.scored.minus(reference.scored) for entrant in entrants]
    estimates = [[each[name] for name in ("difference", "ci_low", "ci_high")] for each in contrasts]
    widest = max(abs(value) for each in estimates for value in each if not math.isnan(value))
    reach = 10 * max(1, math.ceil(10 * widest))

    left, right = (
        page.axes(x, _TOP_IN, _PLOT_IN, bottom - _TOP_IN)
        for x in (_ACCURACY_LEFT_IN, _DIFFERENCE_LEFT_IN)
    )
    left.set(xlim=(0, 100), xticks=range(0, 101, 25))
    left.grid(axis="x", color=style.LIGHT_GREY, linewidth=0.4, clip_on=False)
    right.set_xticks([-reach, 0, reach], [signed(tick, 0) for tick in (-reach, 0, reach)])
    right.set_xlim(-reach, reach)
    right.axvline(0, color=style.GREY, linewidth=0.6)
    for x, letter, title, unit in [
        (_ACCURACY_LEFT_IN, "a", "Decision accuracy", "%"),
        (_DIFFERENCE_LEFT_IN, "b", "Paired difference", "Points, minus the reference"),
    ]:
        page.title(x, 0.1, letter, title)
        page.text(x + _PLOT_IN / 2, bottom + 0.24, unit, ha="center")

    for entrant, estimate, (y, colour) in zip(entrants, estimates, rows, strict=True):
        accuracy = mean_with_interval(entrant.scored.means)
        _draw_estimate(left, y, colour, accuracy)
        page.text(_ACCURACY_LEFT_IN + _PLOT_IN + 0.08, y, cells.interval(*accuracy), size=SMALL_PT)
        words = "reference"
        if entrant is not reference:
            _draw_estimate(right, y, colour, estimate)
            words = cells.interval(estimate[0], estimate[1], estimate[2], cells.points)
        page.text(_DIFFERENCE_LEFT_IN + _PLOT_IN + 0.08, y, words, size=SMALL_PT)

    source = reference.scored.rows.source.iloc[0]
    note = (
        f"Data: {SOURCES.get(source, 'of an unknown source')}. The same tasks on "
        f"{counted(len(reference.scored.means), 'patient')}. Bars are 95% intervals from "
        f"{RESAMPLES:,} bootstrap resamples of patients, with no adjustment for multiplicity."
    )
    note += " The solvers' code differs." * any(each["solvers_differ"] for each in contrasts)
    is_partial = any(each["result"] == "partial" for each in contrasts)
    warning = "† Partial result: has unstarted attempts, which score 0." * is_partial
    return page.finish(bottom + 0.38, note, warning)
