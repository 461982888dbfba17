"""Learning curves: one model's runs laid over each other."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from graybench.consult.environment.verdict import TOP_SCORE
from graybench.consult.figures import parts
from graybench.consult.outcomes.episodes import AXES
from graybench.consult.outcomes.names import TRACKS
from graybench.consult.outcomes.results import Results
from graybench.consult.outcomes.training import AVERAGED_STEPS, moving_average
from graybench.figures import style
from graybench.figures.page import LEFT_IN, RIGHT_IN, SMALL_PT, TITLE_PT, Page, text_width_in
from graybench.printing import one_line

_MARGIN_IN, _GAP_IN = 0.36, 0.46
_WIDTH_IN = (RIGHT_IN - 0.08 - LEFT_IN - _MARGIN_IN - 2 * _GAP_IN) / 3
_SPARE_COLOURS = (style.GREEN, style.PURPLE, style.ORANGE, style.SKY, style.INK)
_TITLES = ("Information gathering", "Regimen accuracy", "Reasoning alignment")
_CONSTANT: dict[str, Any] = {"color": style.DARK_GREY, "linewidth": 0.8, "dashes": (4, 2)}
_CHECKPOINT: dict[str, Any] = {
    "linestyle": "",
    "marker": "o",
    "markersize": 3.4,
    "mfc": "white",
    "mew": 0.9,
}
_CHOSEN: dict[str, Any] = {"linestyle": "", "marker": "*", "markersize": 9, "mew": 0, "zorder": 5}
_NOTE = (
    f"Faint lines are single steps on training patients, and dark lines centred {AVERAGED_STEPS}"
    "-step averages. The three axes are the judge's scores divided by 5. Checkpoints are scored "
    "on validation patients, and chosen on those alone; step 0 is the policy that training "
    "started from."
)


def draw_training(results: Results, policies: Sequence[str]) -> Figure:
    """`policies` were trained from one model, on one track."""
    page, run = Page(), results.design.runs[policies[0]]
    title = f"{one_line(run.model, 60)}, {TRACKS[run.track].lower()} track"
    page.text(LEFT_IN, 0.1, title, size=TITLE_PT, weight="bold")
    return parts.finish(page, _draw_runs(page, results, run.track, policies, 0.3), results, _NOTE)


def _colours(results: Results, policies: Sequence[str]) -> dict[str, str]:
    """The algorithm's colour, unless another run of the model has taken it."""
    colours, spare = dict[str, str](), cycle(_SPARE_COLOURS)
    for policy in policies:
        own = parts.ALGORITHM_COLOURS[results.design.runs[policy].algorithm]
        colours[policy] = next(spare) if own in colours.values() else own
    return colours


def _panel(page: Page, column: int, span: int, top: float, height: float, title: str) -> Axes:
    left = LEFT_IN + _MARGIN_IN + column * (_WIDTH_IN + _GAP_IN)
    width = span * (_WIDTH_IN + _GAP_IN) - _GAP_IN
    page.text(left - _MARGIN_IN, top, title, weight="bold")
    page.text(left + width / 2, top + height + 0.39, "Training step", size=SMALL_PT, ha="center")
    axes = page.axes(left, top + 0.14, width, height)
    axes.spines.left.set_visible(True)
    axes.grid(axis="y", color=style.LIGHT_GREY, linewidth=0.4)
    return axes


def _scale(axes: Axes, last_step: int, low: float, high: float) -> None:
    axes.set_xticks(parts.ticks_within(0, last_step, 6, integer=True))
    axes.set_yticks(parts.ticks_within(low, high, 6))
    margin = 0.025 * (high - low)
    axes.set(xlim=(-0.02 * last_step, 1.02 * last_step), ylim=(low - margin, high + margin))


def _draw_legend(page: Page, y: float, entries: Sequence[tuple[str, dict]]) -> float:
    x = LEFT_IN
    for label, look in entries:
        width = 0.27 + text_width_in(label, SMALL_PT)
        if x + width > RIGHT_IN:
            x, y = LEFT_IN, y + 0.14
        xs = [x + 0.11] if "marker" in look else [x, x + 0.22]
        page.figure.add_artist(Line2D(xs, [y] * len(xs), transform=page.inches, **look))
        page.text(x + 0.27, y, label, size=SMALL_PT)
        x += width + 0.14
    return y


def _draw_runs(
    page: Page, results: Results, track: str, policies: Sequence[str], y: float
) -> float:
    def of_runs(name: str) -> pd.DataFrame:
        return results[name][results[name].policy.isin(policies)]

    curves, validation = of_runs("training_curves"), of_runs("training_validation")
    if curves.empty:
        page.text(LEFT_IN, y, "No training step has been made.", **parts.QUIET)
        return y + 0.2
    curves = curves.assign(**{axis: curves[axis] / TOP_SCORE for axis in AXES})
    scores = results.on(track, "scores").dropna(subset="mean_at_k")
    constant = scores[scores.policy == results.design.constant]
    baseline = {"reward": constant.mean_at_k} | {axis: constant[axis] / TOP_SCORE for axis in AXES}
    colours = _colours(results, policies)

    entries = [(_run_label(results, p), {"color": colours[p], "linewidth": 1.4}) for p in policies]
    entries += [("Validation", _CHECKPOINT | {"color": style.INK})]
    entries += [("Chosen checkpoint", _CHOSEN | {"color": style.INK})]
    entries += [("Constant answer, on the evaluated patients", _CONSTANT)] * len(constant)
    y = _draw_legend(page, y, entries) + 0.22

    rewards = pd.concat([curves.reward, validation.reward, baseline["reward"]])
    panels = [
        ("reward", "Total reward", (0, 2, y, 1.5), parts.limits_of(rewards, 0, 1)),
        (
            "queries_per_turn",
            "Queries per turn",
            (2, 1, y, 1.5),
            parts.limits_of(curves.queries_per_turn, 0, 1),
        ),
        *((AXES[at], title, (at, 1, y + 2.08, 1.1), (0, 1)) for at, title in enumerate(_TITLES)),
    ]
    for letter, (measure, title, place, limits) in zip("abcde", panels, strict=True):
        axes = _panel(page, *place, f"({letter}) {title}")
        for value in baseline.get(measure, ()):
            axes.axhline(value, **_CONSTANT)
        for policy, curve in curves.groupby("policy", sort=False):
            colour = colours[policy]
            axes.plot(curve.step, curve[measure], color=colour, linewidth=0.5, alpha=0.22)
            axes.plot(curve.step, moving_average(curve[measure]), color=colour, lw=1.3, zorder=3)
        if measure == "reward":
            for policy, points in validation.groupby("policy", sort=False):
                look: dict[str, Any] = {"color": colours[policy], "clip_on": False, "zorder": 4}
                for chosen, marks in points.groupby("chosen"):
                    axes.plot(
                        marks.step, marks.reward, **look | (_CHOSEN if chosen else _CHECKPOINT)
                    )
        _scale(axes, max(curves.step.max(), 1), *limits)
    return y + 3.72


def _run_label(results: Results, policy: str) -> str:
    label, algorithm = results.design.label(policy), results.design.runs[policy].algorithm.upper()
    return label if algorithm in label.upper() else f"{label} ({algorithm})"
