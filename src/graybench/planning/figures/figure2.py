"""Figure 2: decision accuracy, overall and on each scored task, and the prespecified contrast."""

import math
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from graybench.figures import style
from graybench.figures.page import LEFT_IN, RIGHT_IN, SMALL_PT, Page
from graybench.planning.figures.rows import (
    BAR_IN,
    OVER_GRID,
    Rows,
    entry_of,
    hatches,
    label_row,
    label_rows,
    label_width_in,
    models_note,
    panels_left_in,
    partial_warning,
    percent_axes,
    remark,
)
from graybench.planning.manuscript.labels import family_label
from graybench.planning.manuscript.study import KINDS, Arm, Study, has_started
from graybench.planning.tasks.names import SCORED_FAMILIES
from graybench.printing import counted, p_value, percent, signed
from graybench.stats.bootstrap import RESAMPLES

_KIND_COLOURS = dict(zip(KINDS, (style.SKY, style.ORANGE, style.GREEN, "#BBBBBB"), strict=True))
_SYSTEM_COLOURS = {"agent": style.PURPLE}
_TASK_IN = 0.96  # one task's panel, with room for a value after a full bar


def draw_figure2(study: Study) -> Figure:
    page, scored = Page(), study["attempts"][study["attempts"].scored]
    entries = [entry_of(study, arm, scored) for arm in study.arms(scored)]
    label_in = label_width_in(entry.label for entry in entries)
    rows = label_rows(page, 0.4, entries, label_in)
    left, tasks_left = panels_left_in(label_in), RIGHT_IN - 4 * _TASK_IN + 0.1
    overall_in = tasks_left - left - 0.5

    page.title(left, 0.1, "a", "Overall")
    page.title(tasks_left, 0.1, "b", "By scored task")
    _draw_accuracy(page, study, rows, "overall", left, overall_in)
    for place, family in enumerate(SCORED_FAMILIES):
        _draw_accuracy(page, study, rows, family, tasks_left + place * _TASK_IN, _TASK_IN - 0.32)
    y = rows.bottom + 0.24
    page.text(left + overall_in / 2, y, "Decision accuracy (%)", ha="center")
    page.text((tasks_left + RIGHT_IN - 0.24) / 2, y, "Decision accuracy (%)", ha="center")

    bottom = _draw_contrasts(page, study, y + 0.2, label_in, overall_in)
    note = (
        f"{study.source_note} Error bars are 95% intervals from {RESAMPLES:,} bootstrap resamples "
        "of patients. A 0 marks a system that never made the expected "
        f"decision. Technical failures score 0.{models_note(study, entries)}"
    )
    return page.finish(bottom, note, partial_warning(study, scored, entries))


def _draw_accuracy(
    page: Page, study: Study, rows: Rows, family: str, left: float, width: float
) -> None:
    overall, tasks = family == "overall", study["tasks"]
    eligible = tasks[tasks.verified & tasks.scored & ((tasks.family == family) | overall)]
    answer = tasks[tasks.family == family].expected
    page.text(left, 0.27, "All scored tasks" if overall else family_label(family))
    about = counted(len(eligible), "task") if overall else f"Answer: {answer.iloc[0]}"
    for line, subtitle in enumerate([about, counted(eligible.patient.nunique(), "patient")]):
        page.text(left, 0.385 + 0.105 * line, subtitle, size=SMALL_PT, color=style.DARK_GREY)
    axes = percent_axes(page, rows, left, width, [0, 25, 50, 75, 100] if overall else [0, 50, 100])
    if eligible.empty:
        axes.grid(False)
        remark(page, left, width, (rows.top + rows.bottom) / 2 + 0.05, "no task")
        return
    patterns = hatches(study, rows.entries)
    accuracy = study["accuracy"][study["accuracy"].family == family]
    for (arm, _, attempts), y in rows:
        if not has_started(attempts if overall else attempts[attempts.family == family]):
            remark(page, left, width + 0.2, y, "unstarted")
            continue
        estimate = arm.rows(accuracy).iloc[0]
        colour = _SYSTEM_COLOURS.get(arm.system, _KIND_COLOURS[arm.kind])
        look: dict[str, Any] = {"color": colour, "hatch": patterns[arm.model], "linewidth": 0}
        axes.barh(y, 100 * estimate.accuracy, BAR_IN, edgecolor="white", **look)
        _draw_interval(axes, y, 100 * estimate.ci_low, 100 * estimate.ci_high)
        value = percent(estimate.accuracy, decimals=int(overall)) if estimate.accuracy else "0"
        end = left + width * estimate[["accuracy", "ci_high"]].max() + 0.035
        font = {"weight": "bold"} if overall else {"size": SMALL_PT}
        page.text(end, y, value, bbox=OVER_GRID, **font)


def _draw_interval(axes: Axes, y: float, low: float, high: float) -> None:
    if high - low > 1e-9:
        look: dict[str, Any] = {"linewidth": 0.7, "markersize": 3.6, "markeredgewidth": 0.7}
        axes.plot([low, high], [y, y], "|-", color=style.INK, clip_on=False, zorder=3, **look)


def _draw_contrasts(page: Page, study: Study, top: float, label_in: float, width: float) -> float:
    """Panel c, if an interpreter and a full agent ran on one model. Returns where it ends."""
    contrasts = study["contrasts"]
    contrasts = contrasts[contrasts.prespecified.astype(bool) & (contrasts.patients > 0)]
    if contrasts.empty:
        return top
    left = panels_left_in(label_in)
    page.rule(LEFT_IN, RIGHT_IN, top - 0.03, style.LIGHT_GREY)
    page.title(left, top + 0.11, "c", "Prespecified contrast: interpreter minus full agent")
    top = y = top + 0.23
    middles = {}
    for arm in study.scheduled_arms(contrasts):
        label = study.models[arm.model].label + f", rerun {arm.rerun}" * bool(arm.rerun)
        height = label_row(page, y, label, label_in)
        middles[arm], y = y + height / 2, y + height
    axes = page.axes(left, top, width, y - top)
    extent = 100 * contrasts[["difference", "ci_low", "ci_high"]].abs().max(axis=None)
    reach = 10 * max(1, math.ceil(extent / 10))
    ticks = [-reach, 0, reach]
    axes.set_xticks(ticks, [signed(tick, 0) for tick in ticks])
    axes.set_xlim(-reach, reach)
    axes.axvline(0, color=style.GREY, linewidth=0.6)
    for arm, middle in middles.items():
        _draw_contrast(page, axes, arm, contrasts, middle, left + width + 0.16)
    page.text(left + width / 2, y + 0.24, "Difference (points)", ha="center")
    return y + 0.42


def _draw_contrast(
    page: Page, axes: Axes, arm: Arm, contrasts: pd.DataFrame, y: float, text_left: float
) -> None:
    contrast = arm.rows(contrasts).iloc[0]
    points, low, high = (100 * contrast[name] for name in ("difference", "ci_low", "ci_high"))
    _draw_interval(axes, y, low, high)
    axes.plot(points, y, "D", color=style.INK, markersize=3.2, clip_on=False)
    interval = "" if math.isnan(low) else f" (95% CI {signed(low, 1)} to {signed(high, 1)})"
    p = p_value(contrast.p_sign_flip).replace("<", "< ")
    facts = [f"{signed(points, 1)}{interval}", f"sign-flip p {p if '<' in p else f'= {p}'}"]
    facts += ["partial"] * (contrast.result == "partial")
    facts += ["solvers differ"] * bool(contrast.solvers_differ)
    page.text(text_left, y, "; ".join(facts))
