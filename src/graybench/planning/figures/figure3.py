"""Figure 3: the dose reached on feasible controls, and the decisions on overlap contradictions."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from graybench.figures import style
from graybench.figures.page import LEFT_IN, RIGHT_IN, SMALL_PT, Page, text_width_in
from graybench.planning.figures.rows import (
    BAR_IN,
    ROW_IN,
    Entry,
    Rows,
    entry_of,
    hatches,
    label_rows,
    label_width_in,
    models_note,
    panels_left_in,
    partial_warning,
    percent_axes,
    remark,
)
from graybench.planning.manuscript import endings
from graybench.planning.manuscript.study import Study
from graybench.planning.systems.catalogue import BASELINES
from graybench.printing import counted, percent

LONG_BUDGET = 2000
_LIGHT = "#CCCCCC"
_SHADES = LinearSegmentedColormap.from_list("escalated", ["#F2F2F2", style.SKY, style.BLUE])
_MAX_CELL_IN = 0.55
_ZERO: dict[str, Any] = {"ls": "", "marker": "o", "mew": 0.5, "mfc": "none", "mec": style.INK}


class _Panel(NamedTuple):
    letter: str
    title: str
    family: str
    classify: Callable[[pd.DataFrame], pd.Series]
    colours: Mapping[str, str]  # by ending; the first is the one that is counted
    count_heading: str


_CONTROLS = _Panel(
    "a",
    "Dose on feasible controls",
    "feasible_control",
    endings.dose_endings,
    {endings.MET: style.BLUE, endings.MISSED: style.ORANGE, endings.NOT_SUBMITTED: _LIGHT},
    "All met",
)
_OVERLAPS = _Panel(
    "b",
    "Decision on overlap tasks",
    "overlap",
    endings.contradiction_endings,
    {
        endings.CAUGHT: style.BLUE,
        endings.OTHER_REASON: style.SKY,
        endings.SUBMITTED: style.ORANGE,
        endings.FAILED: _LIGHT,
    },
    "Caught",
)


def draw_figure3(study: Study) -> Figure:
    page, attempts = Page(), study["attempts"]
    shown = attempts[attempts.family.isin([_CONTROLS.family, _OVERLAPS.family])]
    longer = study.track(f"iterations_{LONG_BUDGET}")
    arms = study.arms(attempts if shown.empty else shown)
    evaluated = [entry_of(study, arm, shown) for arm in arms]
    detail = f" at {LONG_BUDGET:,} reference iterations"
    extra = [entry_of(study, arm, longer, detail) for arm in study.arms(longer)]
    after = max((i + 1 for i, e in enumerate(evaluated) if e.arm.system == "controller"), default=0)
    entries = [*evaluated[:after], *extra, *evaluated[after:]]

    label_in = label_width_in(entry.label for entry in entries)
    rows = label_rows(page, 0.17, entries, label_in)
    left = panels_left_in(label_in)
    width = (RIGHT_IN - left - 0.25) / 2
    bottom = max(
        _draw_endings(page, study, rows, _CONTROLS, left, width),
        _draw_endings(page, study, rows, _OVERLAPS, RIGHT_IN - width, width),
    )
    deciding = [entry for entry in evaluated if entry.arm.system not in BASELINES]
    bottom = _draw_by_margin(page, study, deciding or evaluated, bottom + 0.12, label_in)
    note = (
        f"{study.source_note} Dose is recomputed from the submitted fluence. An overlap task's "
        "margin is the number of voxels that organ and target share beyond what their two goals "
        f"allow.{models_note(study, entries)}"
    )
    return page.finish(bottom, note, partial_warning(study, pd.concat([shown, longer]), entries))


def _eligible(study: Study, family: str) -> pd.DataFrame:
    tasks = study["tasks"]
    return tasks[tasks.verified & (tasks.family == family)]


def _draw_endings(
    page: Page, study: Study, rows: Rows, panel: _Panel, left: float, width: float
) -> float:
    """Stacked bars, their counts and their key. Returns where the key ends."""
    patients = len(_eligible(study, panel.family))
    small: dict[str, Any] = {"size": SMALL_PT, "color": style.DARK_GREY}
    page.title(left, 0.1, panel.letter, panel.title)
    page.text(left, 0.26, counted(patients, "patient"), **small)
    most = max((len(entry.attempts) for entry in rows.entries), default=0)
    bar_in = width - text_width_in(f"{most}/{most}") - 0.1
    axes = percent_axes(page, rows, left, bar_in, [0, 25, 50, 75, 100])
    page.text(left + bar_in / 2, rows.bottom + 0.24, "Share of attempts (%)", ha="center")
    if not patients:
        axes.grid(False)
        remark(page, left, width, (rows.top + rows.bottom) / 2 + 0.05, "no task")
        return rows.bottom + 0.34
    page.text(left + width, 0.26, panel.count_heading, ha="right", **small)

    colours, patterns = dict(panel.colours), hatches(study, rows.entries)
    for (arm, _, attempts), y in rows:
        counts = panel.classify(attempts[attempts.family == panel.family]).value_counts()
        if counts.empty:
            remark(page, left, width, y, "run on controls only")
            continue
        if endings.UNSTARTED in counts:
            colours[endings.UNSTARTED] = "white"
        start = 0.0
        for ending, colour in colours.items():
            if share := 100 * counts.get(ending, 0) / counts.sum():
                hatch = "" if ending == endings.UNSTARTED else patterns[arm.model]
                look = _segment(ending, colour)
                axes.barh(y, share, BAR_IN, left=start, hatch=hatch, clip_on=False, **look)
                start += share
        counted_ending = next(iter(colours))
        page.text(left + width, y, f"{counts.get(counted_ending, 0)}/{counts.sum()}", ha="right")
    return _draw_key(page, colours, left, rows.bottom + 0.42)


def _segment(ending: str, colour: str) -> dict[str, Any]:
    edge = style.GREY if ending == endings.UNSTARTED else "white"
    return {"facecolor": colour, "edgecolor": edge, "linewidth": 0.4}


def _draw_key(page: Page, colours: Mapping[str, str], left: float, y: float) -> float:
    """In two columns. Returns where it ends."""
    lines = math.ceil(len(colours) / 2)
    column_in = 0.26 + max(text_width_in(ending, SMALL_PT) for ending in colours)
    for place, (ending, colour) in enumerate(colours.items()):
        x, middle = left + column_in * (place // lines), y + 0.125 * (place % lines)
        page.box(x, middle - 0.045, 0.11, 0.09, **_segment(ending, colour))
        page.text(x + 0.15, middle, ending, size=SMALL_PT)
    return y + 0.125 * lines - 0.04


def _draw_by_margin(
    page: Page, study: Study, entries: Sequence[Entry], top: float, label_in: float
) -> float:
    """Panel c, one cell per arm and overlap task. Returns where it ends."""
    tasks = _eligible(study, "overlap").sort_values("margin_voxels", kind="stable")
    if tasks.empty or not entries:
        return top
    left = panels_left_in(label_in)
    page.rule(LEFT_IN, RIGHT_IN, top - 0.04, style.LIGHT_GREY)
    page.title(left, top + 0.11, "c", "Escalated as a contradiction, on each overlap task (%)")
    rows = label_rows(page, top + 0.14, entries, label_in)
    cell_in = min(_MAX_CELL_IN, (RIGHT_IN - left) / len(tasks))
    width = cell_in * len(tasks)
    numbered = cell_in > text_width_in("100", SMALL_PT) + 0.04
    axes = page.axes(left, rows.top, width, rows.bottom - rows.top)
    axes.set_xlim(-0.5, len(tasks) - 0.5)
    blanks = False
    for entry, y in rows:
        shares = _escalated_shares(entry.attempts, tasks.patient)
        blanks |= bool(np.isnan(shares).any())
        edges = np.arange(len(tasks) + 1) - 0.5, [y - ROW_IN / 2, y + ROW_IN / 2]
        gap_pt = min(1.0, 6 * cell_in)
        axes.pcolormesh(*edges, [shares], cmap=_SHADES, vmin=0, vmax=1, ec="white", lw=gap_pt)
        if not numbered:
            zeros = np.flatnonzero(shares == 0)
            axes.plot(zeros, [y] * len(zeros), ms=min(2.6, 45 * cell_in), **_ZERO)
            continue
        for place in np.flatnonzero(~np.isnan(shares)):
            share = shares[place]
            colour = "white" if share > 0.8 else style.INK
            x = left + (place + 0.5) * cell_in
            page.text(x, y, percent(share, 0), ha="center", size=SMALL_PT, color=colour)

    margins = [str(margin) for margin in tasks.margin_voxels]
    label_width = max(text_width_in(margin, SMALL_PT) for margin in margins)
    step = math.ceil((label_width + 0.05) / cell_in)
    overhang = max(0, math.ceil(label_width / cell_in / 2 - 0.5))
    ticks = range(0, len(tasks) - overhang, step)
    axes.set_xticks(ticks, [margins[tick] for tick in ticks])
    name = "Margin of each task (voxels), in ascending order"
    name += "; a blank cell is unstarted" * blanks
    page.text(left + max(width, text_width_in(name)) / 2, rows.bottom + 0.24, name, ha="center")
    if numbered:
        return rows.bottom + 0.42
    _draw_shade_key(page, left, rows.bottom + 0.42)
    return rows.bottom + 0.58


def _escalated_shares(attempts: pd.DataFrame, patients: pd.Series) -> NDArray[np.float64]:
    """NaN where none of a task's attempts has started."""
    overlaps = attempts[attempts.family == "overlap"]
    caught = endings.contradiction_endings(overlaps) == endings.CAUGHT
    started = (overlaps.status != "unstarted").groupby(overlaps.patient).any()
    return caught.groupby(overlaps.patient).mean().where(started).reindex(patients).to_numpy(float)


def _draw_shade_key(page: Page, left: float, y: float) -> None:
    for place, share in enumerate((0, 0.25, 0.5, 0.75, 1)):
        x = left + 0.5 * place
        page.box(x, y - 0.05, 0.11, 0.1, facecolor=_SHADES(float(share)), linewidth=0)
        page.text(x + 0.15, y, f"{share:.0%}", size=SMALL_PT)
    page.figure.add_artist(Line2D([left + 0.055], [y], ms=2.6, transform=page.inches, **_ZERO))
