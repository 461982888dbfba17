"""Every policy's reward with its interval and its parts, and the paired differences."""

from collections.abc import Iterator
from string import ascii_lowercase
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from graybench.consult.figures import parts
from graybench.consult.figures.parts import QUIET, Rows
from graybench.consult.outcomes.episodes import AXES
from graybench.consult.outcomes.names import COMPARISONS, KINDS, TRACKS
from graybench.consult.outcomes.results import Results, fixed, interval, printed_p
from graybench.figures import style
from graybench.figures.page import LEFT_IN, RIGHT_IN, SMALL_PT, Page
from graybench.printing import counted, signed

_AXIS_IN, _AXIS_GAP_IN = 0.5, 0.14
_NUMBERS_LEFT_IN = RIGHT_IN - 3.62
_NOTE = (
    "Dots are means over patients of the mean of k replicates (Mean@k), and lines their 95% "
    "intervals: normal for a reward, bootstrap for a difference. Open diamonds are Best@k. "
    "p is from the Wilcoxon signed-rank test, Holm-corrected under each heading."
)


def draw_comparison(results: Results) -> Figure:
    page, y, letters = Page(), 0.1, iter(ascii_lowercase)
    scores = results["scores"]
    left = parts.panels_left_in(parts.label_of(results, row) for row in scores.itertuples())
    for track in scores.track.unique():
        y = _draw_scores(page, results, track, y, left, letters)
        y = _draw_contrasts(page, results, track, y, left, letters)
    has_constant = (scores.policy == results.design.constant).any()
    return parts.finish(
        page, y, results, _NOTE + " Dashed: the constant answer." * int(has_constant)
    )


def _draw_scores(
    page: Page, results: Results, track: str, y: float, left: float, letters: Iterator[str]
) -> float:
    scores = results.on(track, "scores")
    patients = counted(results.on(track, "patient_scores").patient.nunique(), "patient")
    page.title(LEFT_IN, y, next(letters), f"{TRACKS[track]} track: reward on {patients}")
    labels = [(KINDS[row.kind], parts.label_of(results, row)) for row in scores.itertuples()]
    rows = parts.label_rows(page, y + 0.13, left, labels)
    limits = parts.limits_of(scores[["mean_at_k", "ci_low", "ci_high"]], 0, 1)
    axes = parts.row_axes(page, rows, left, _NUMBERS_LEFT_IN - left - 0.12, limits, "Reward")
    columns = (_NUMBERS_LEFT_IN + 0.34, _NUMBERS_LEFT_IN + 0.39, _NUMBERS_LEFT_IN + 1.3)
    for x, words, side in zip(
        columns,
        (f"Mean@{results.k(track)}", "[95% CI]", "k"),
        ("right", "left", "right"),
        strict=True,
    ):
        page.text(x, rows.top + 0.09, words, ha=side, **QUIET)
    for row, middle in zip(scores.itertuples(), rows.middles, strict=True):
        colour = parts.colour_of(results, row.policy)
        if row.policy == results.design.constant:
            axes.axvline(row.mean_at_k, color=style.DARK_GREY, linewidth=0.6, dashes=(4, 2))
        if row.k > 1:
            axes.plot(row.best_at_k, middle, "D", ms=3, mew=0.6, mec=colour, mfc="w", clip_on=False)
        parts.draw_estimate(axes, middle, (row.mean_at_k, row.ci_low, row.ci_high), colour)
        page.text(columns[0], middle, fixed(row.mean_at_k, 3), ha="right")
        spread = interval(row.ci_low, row.ci_high, 3) if row.patients else "none judged"
        page.text(columns[1], middle, spread, **QUIET)
        page.text(columns[2], middle, str(row.k), ha="right", **QUIET)
    _draw_axes(page, results, scores, rows)
    return rows.bottom + 0.46


def _draw_axes(page: Page, results: Results, scores: pd.DataFrame, rows: Rows) -> None:
    colours = [parts.colour_of(results, policy) for policy in scores.policy]
    below = rows._replace(top=rows.top + 0.13)
    for place, axis in enumerate(AXES):
        left = _NUMBERS_LEFT_IN + 1.42 + place * (_AXIS_IN + _AXIS_GAP_IN - 0.04)
        axes = parts.row_axes(page, below, left, _AXIS_IN - 0.02, (0, 5))
        axes.set_xticks([0, 5])
        axes.barh(rows.middles, scores[axis], height=0.1, color=colours, alpha=0.3)
        page.text(left, rows.top + 0.09, axis.capitalize(), **QUIET)
        for value, middle in zip(scores[axis], rows.middles, strict=True):
            page.text(left + 0.02, middle, fixed(value), size=SMALL_PT)
    page.text(RIGHT_IN, rows.top + 0.09, "Complete", ha="right", **QUIET)
    for value, middle in zip(scores.complete, rows.middles, strict=True):
        page.text(RIGHT_IN, middle, fixed(value), size=SMALL_PT, ha="right")


def _draw_contrasts(
    page: Page, results: Results, track: str, y: float, left: float, letters: Iterator[str]
) -> float:
    contrasts = results.on(track, "contrasts").query(
        "measure == 'reward' and comparison in ('start', 'constant') and patients > 0"
    )
    if contrasts.empty:
        return y
    page.title(LEFT_IN, y, next(letters), f"{TRACKS[track]} track: paired differences in reward")
    labels = [
        (COMPARISONS[row.comparison], parts.label_of(results, row))
        for row in contrasts.itertuples()
    ]
    rows = parts.label_rows(page, y + 0.13, left, labels)
    limits = parts.limits_of(contrasts[["difference", "ci_low", "ci_high"]], -0.1, 0.1)
    numbers = RIGHT_IN - 1.95
    axes = parts.row_axes(page, rows, left, numbers - left - 0.55, limits, "Difference in reward")
    axes.axvline(0, color=style.DARK_GREY, linewidth=0.6)

    def print_row(middle: float, difference: str, spread: str, n: str, p: str, **look: Any) -> None:
        page.text(numbers, middle, difference, ha="right", **look)
        page.text(numbers + 0.05, middle, spread, **QUIET)
        page.text(RIGHT_IN - 0.55, middle, n, ha="right", **QUIET)
        page.text(RIGHT_IN, middle, p, ha="right", **QUIET)

    print_row(rows.top + 0.09, "Difference", "[95% CI]", "Patients", "p", **QUIET)
    for row, middle in zip(contrasts.itertuples(), rows.middles, strict=True):
        estimate = row.difference, row.ci_low, row.ci_high
        parts.draw_estimate(axes, middle, estimate, parts.colour_of(results, row.policy))
        spread, p = interval(row.ci_low, row.ci_high, 3), printed_p(row.p_holm)
        print_row(middle, signed(row.difference, 3), spread, f"{row.patients:,}", p)
    return rows.bottom + 0.46
