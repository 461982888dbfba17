"""Figure 4: a failing goal's value by attempt, in runs that did and did not meet every goal."""

from collections.abc import Collection, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from graybench.figures import style
from graybench.planning.audit.findings import AuditedRun, Finding, Kind
from graybench.planning.audit.runs import LoggedGoal
from graybench.planning.dose.goals import OP_SIGNS
from graybench.planning.manuscript.labels import SOURCES
from graybench.printing import one_line

PANELS = 4

_OUTCOMES = {True: "Met every goal", False: "Missed a goal", None: "Outcome unknown"}


def describe_source(data_source: str | None) -> str:
    """`data_source` names the benchmark's patients; None is for a log that a user brought."""
    if data_source is None:
        return "Source: the audited planning log."
    return (
        "A SAGE-like system on this benchmark, not SAGE's clinical logs. "
        f"Data: {SOURCES[data_source]}."
    )


def draw_figure4(audited: Sequence[AuditedRun], source: str) -> Figure:
    """`source` says whose runs these are, and is printed on the figure."""
    shown = choose_runs(audited)
    rows, columns = (1, len(shown)) if len(shown) < 3 else (2, 2)
    figure = style.new_figure(height_in=0.85 + 2.15 * rows)
    figure.set_layout_engine("constrained", h_pad=0.07, w_pad=0.09)
    entries: dict[str, Artist] = {}
    drawn: set[str] = set()
    for index, item in enumerate(shown):
        axes = figure.add_subplot(rows, columns, index + 1)
        goal = _telling_goal(item, drawn)
        if not item.run.all_goals_met:
            drawn.add(goal.name)
        _draw_run(axes, "abcd"[index], item, goal)
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    figure.align_ylabels()
    per_line = 5 if len(entries) < 6 else 3
    figure.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=per_line)
    met = sum(item.run.all_goals_met is True for item in audited)
    patients = len({item.run.patient for item in audited} - {None})
    counts = f"Runs: {len(audited):,}; patients: {patients:,}; runs that met every goal: {met:,}."
    caption = f"{source}\n{counts}"
    figure.suptitle(caption, x=0.012, ha="left", fontsize=7, color=style.DARK_GREY)
    return figure


def choose_runs(audited: Sequence[AuditedRun]) -> list[AuditedRun]:
    """The longest run that met every goal; then long others, each for a new fault or goal."""
    by_length = sorted(audited, key=lambda item: -len(item.run.attempts))
    met = [item for item in by_length if item.run.all_goals_met]
    others = [item for item in by_length if not item.run.all_goals_met]
    chosen, seen = met[:1], set[str]()

    def traits(item: AuditedRun) -> set[str]:
        return {_telling_goal(item).name, *(finding.kind for finding in item.findings)}

    candidates = [(item, traits(item)) for item in others]
    while candidates and len(chosen) < PANELS:
        best = max(range(len(candidates)), key=lambda index: len(candidates[index][1] - seen))
        item, new = candidates.pop(best)
        chosen.append(item)
        seen |= new
    return (chosen + met[1:])[:PANELS]


def _findings(item: AuditedRun, kind: Kind) -> list[Finding]:
    return [finding for finding in item.findings if finding.kind is kind]


def _telling_goal(item: AuditedRun, drawn: Collection[str] = ()) -> LoggedGoal:
    """A goal whose stop rule was passed over, or else the one that failed most often and widely."""
    overdue = [finding.goal for finding in _findings(item, Kind.STOP_RULE_NOT_FOLLOWED)]
    dosed = item.run.dosed_attempts

    def trouble(goal: LoggedGoal) -> tuple[bool, int, bool, float]:
        failed = [attempt.readings[goal] for attempt in dosed if attempt.met(goal) is False]
        last_miss = [abs((r.value or 0) - r.limit) / (abs(r.limit) or 1) for r in failed[-1:]]
        return goal in overdue, len(failed), goal.name not in drawn, sum(last_miss)

    return max(item.run.goals, key=trouble)


def _draw_run(axes: Axes, letter: str, item: AuditedRun, goal: LoggedGoal) -> None:
    run = item.run
    attempts = [attempt for attempt in run.attempts if goal in attempt.readings]
    readings = [attempt.readings[goal] for attempt in attempts]
    numbers = np.array([attempt.number for attempt in attempts])
    values = np.array([reading.value for reading in readings], dtype=float)
    met = np.array([reading.met is True for reading in readings])
    dosed = np.array([attempt.dose_computed is not False for attempt in attempts])
    stale = np.isin(numbers, [f.attempts[0] for f in _findings(item, Kind.VALUES_REPEATED)])

    axes.plot(numbers, np.where(dosed, values, np.nan), color=style.GREY, linewidth=0.9)
    for label, chosen, marker, colour in [
        ("Goal met", dosed & ~stale & met, "o", style.BLUE),
        ("Goal failed", dosed & ~stale & ~met, "s", style.VERMILION),
        ("Value logged with no new dose", ~dosed, "x", "black"),
        ("Values repeated; dose unknown", dosed & stale, "+", "black"),
    ]:
        if np.isfinite(values[chosen]).any():
            axes.plot(numbers[chosen], values[chosen], marker, color=colour, ms=4.2, label=label)
    left, right = run.attempts[0].number - 0.5, run.attempts[-1].number + 0.5
    axes.stairs(
        [reading.limit for reading in readings],
        [left, *(numbers[1:] - 0.5), right],
        baseline=None,
        color=style.DARK_GREY,
        linestyle="--",
        linewidth=0.8,
        label="Goal's threshold",
    )
    for finding in _findings(item, Kind.STOP_RULE_NOT_FOLLOWED):
        if finding.goal is goal:
            span = finding.attempts[0] - 0.5, finding.attempts[-1] + 0.5
            axes.axvspan(
                *span, color=style.ORANGE, alpha=0.2, lw=0, zorder=0, label="Stop flag due"
            )

    axes.set_xlim(left, right)
    axes.margins(y=0.14)
    axes.xaxis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.set_xlabel("Attempt")
    last, unit = readings[-1], one_line(goal.unit, 10)
    requirement = f"{unit}; " * bool(unit) + f"goal {OP_SIGNS.get(last.op, last.op)} {last.limit:g}"
    axes.set_ylabel(f"{one_line(goal.name, 26)}\n({requirement})")
    style.title_panel(axes, letter, f"{_OUTCOMES[run.all_goals_met]}\n")  # room for the run's id
    axes.annotate(
        f"Run {one_line(run.name, 36)}",
        xy=(0, 1),
        xycoords="axes fraction",
        xytext=(0, 5),
        textcoords="offset points",
        fontsize=7,
        color=style.DARK_GREY,
    )
