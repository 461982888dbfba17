"""Figure 1: the data, the interface and the four outcomes, with this run's own counts."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from graybench.figures import style
from graybench.figures.page import LEFT_IN, LINE_IN, RIGHT_IN, SMALL_PT, Page, wrap
from graybench.planning.manuscript.labels import SYSTEMS, family_label
from graybench.planning.manuscript.study import Study
from graybench.planning.tasks.names import FAMILIES
from graybench.printing import counted

_WIDTH_IN = RIGHT_IN - LEFT_IN
_PAD_IN, _GAP_IN = 0.06, 0.08
_SMALL_LINE_IN = 0.106
_DOT_STEP_IN, _MAX_DOTS = 0.074, 340
_PLAIN = "#F2F2F2", style.GREY  # a card's fill and edge
_EMPHASIS = "#DDEEF9", style.BLUE
_ESCALATE = "#FCEFD3", style.ORANGE
_SUBMIT = "#D9F0E9", style.GREEN
_FUNCTIONS = (
    "Read: get_case_summary",
    "Plan: set_objectives, optimize, normalize",
    "Check: get_metrics, get_dvh, compare_to_goals",
    "Decide: submit, escalate",
)


class _Card(NamedTuple):
    title: str
    lines: Sequence[str]
    colours: tuple[str, str] = _PLAIN
    dots: int = 0
    """One for each patient, below the text."""

    def _dot_places(self, width: float) -> list[tuple[float, float]]:
        per_line = int((width - 2 * _PAD_IN) / _DOT_STEP_IN) // 10 * 10
        places = (divmod(dot, per_line) for dot in range(self.dots * (self.dots <= _MAX_DOTS)))
        return [((x + 0.35) * _DOT_STEP_IN, (y + 0.8) * _DOT_STEP_IN) for y, x in places]

    def height_in(self, width: float) -> float:
        inner = width - 2 * _PAD_IN
        body = sum(len(wrap(line, inner, SMALL_PT)) for line in self.lines)
        title = len(wrap(self.title, inner, weight="bold"))
        dots = max((y + 0.03 for _, y in self._dot_places(width)), default=0)
        return 2 * _PAD_IN + LINE_IN * title + 0.02 + _SMALL_LINE_IN * body + dots

    def draw(self, page: Page, left: float, top: float, width: float, height: float) -> None:
        fill, edge = self.colours
        page.box(left, top, width, height, facecolor=fill, edgecolor=edge, linewidth=0.7)
        places = self._dot_places(width)
        left, width = left + _PAD_IN, width - 2 * _PAD_IN
        y = page.paragraph(left, top + _PAD_IN, width, self.title, weight="bold") + 0.02
        for line in self.lines:
            y = page.paragraph(left, y, width, line, size=SMALL_PT)
        dots = Line2D([left + x for x, _ in places], [y + down for _, down in places], color=edge)
        dots.set(transform=page.inches, linestyle="", marker="o", markersize=3.6, mew=0)
        page.figure.add_artist(dots)


def draw_figure1(study: Study) -> Figure:
    page = Page()
    y = _draw_data(page, study, 0.1)
    y = _draw_interface(page, study, y + 0.22)
    y = _draw_outcomes(page, study, y + 0.22)
    return page.finish(y + 0.1, study.source_note, study.partial_note(study["attempts"]))


def _draw_cards(page: Page, top: float, cards: Sequence[_Card]) -> float:
    """Side by side, across the page. Returns where they end."""
    width = (_WIDTH_IN + _GAP_IN) / len(cards) - _GAP_IN
    height = max(card.height_in(width) for card in cards)
    for place, card in enumerate(cards):
        card.draw(page, LEFT_IN + place * (width + _GAP_IN), top, width, height)
    return top + height


def _arrow(page: Page, start: tuple[float, float], end: tuple[float, float]) -> None:
    arrow = FancyArrowPatch(start, end, arrowstyle="-|>", mutation_scale=6, shrinkA=0, shrinkB=0)
    arrow.set(transform=page.inches, color=style.DARK_GREY, linewidth=0.6)
    page.figure.add_artist(arrow)


def _cohort_cards(study: Study) -> list[_Card]:
    """The evaluation's card is the first."""
    cohort = study.cohort

    def card(group: str, use: str, colours: tuple[str, str] = _PLAIN) -> _Card:
        size = len(cohort[group])
        return _Card(group.title(), [f"{counted(size, 'patient')}: {use}"], colours, size)

    cards = [card("evaluation", "up to six tasks each", _EMPHASIS)]
    if cohort["development"] != cohort["evaluation"]:
        cards.append(card("development", "tracks T1 to T5"))
    if cohort["calibration"]:
        cards.append(card("calibration", "the plan score"))
    if (runs := study.tables.get("audit_runs")) is not None:
        patients = runs.patient[runs.patient != "unknown"].nunique()
        size = counted(len(runs), "run") + f", {counted(patients, 'patient')}" * bool(patients)
        origin = "The audited log" if study.audits_own_log else "A SAGE-like system; not clinical"
        cards.append(_Card("Planning logs", [size, origin]))
    return cards


def _task_card(family: str, tasks: pd.DataFrame) -> _Card:
    expected = tasks.expected.iloc[0]
    size = f"{tasks.verified.sum():,} of {len(tasks):,} eligible"
    if not tasks.scored.any():
        return _Card(family_label(family), [size, "Not scored"])
    colours = _SUBMIT if expected == "submit" else _ESCALATE
    return _Card(family_label(family), [size, f"Should {expected}"], colours)


def _draw_data(page: Page, study: Study, y: float) -> float:
    page.title(LEFT_IN, y, "a", "Data and tasks")
    y = _draw_cards(page, y + 0.12, _cohort_cards(study))
    step = (_WIDTH_IN + _GAP_IN) / len(FAMILIES)
    middles = [LEFT_IN + step * place + (step - _GAP_IN) / 2 for place in range(len(FAMILIES))]
    page.rule(middles[0], middles[-1], y + 0.09, style.DARK_GREY)
    for place, x in enumerate(middles):
        _arrow(page, (x, y + 0.09 * bool(place)), (x, y + 0.22))
    tasks = study["tasks"]
    cards = [_task_card(family, tasks[tasks.family == family]) for family in FAMILIES]
    return _draw_cards(page, y + 0.22, cards)


def _systems_card(study: Study) -> _Card:
    arms = study.arms(study["attempts"])
    lines = []
    for kind, group in groupby(arms, key=lambda arm: arm.kind):
        own = list(group)
        systems = dict.fromkeys(arm.system for arm in own)
        names = (SYSTEMS[name].lower() if name in SYSTEMS else name for name in systems)
        lines.append(f"{kind}: {'; '.join(names)}")
        if models := dict.fromkeys(study.models[arm.model].label for arm in own if arm.model):
            lines.append(f"Models: {'; '.join(models)}")
    return _Card("Systems", lines or ["None has started"])


def _draw_interface(page: Page, study: Study, y: float) -> float:
    page.title(LEFT_IN, y, "b", "Interface")
    top = y + 0.12
    scoring = ["Holds each task's right answer and its proof, which no system sees"]
    placed = [
        (_systems_card(study), LEFT_IN, 2.4),
        (_Card("Harness: nine functions", _FUNCTIONS, _EMPHASIS), LEFT_IN + 3.0, 2.25),
        (_Card("Scoring", scoring), LEFT_IN + 5.82, _WIDTH_IN - 5.82),
    ]
    height = max(card.height_in(width) for card, _, width in placed)
    for card, left, width in placed:
        card.draw(page, left, top, width, height)
    middle = top + height / 2
    for start, end, level, words, words_y in [
        (2.4, 3.0, middle - 0.07, "Calls", middle - 0.15),
        (3.0, 2.4, middle + 0.07, "Summary\nand dose", middle + 0.21),
        (5.25, 5.82, middle, "Decision\nand plan", middle + 0.14),
    ]:
        _arrow(page, (LEFT_IN + start, level), (LEFT_IN + end, level))
        x = LEFT_IN + (start + end) / 2
        page.text(x, words_y, words, size=SMALL_PT, ha="center", va="center")
    return top + height


def _outcome_rows(attempts: pd.DataFrame) -> list[tuple[str, str, str, str]]:
    made = attempts[attempts.status != "unstarted"]
    return [
        (
            "Decision",
            "Submit or escalate, against the verified answer",
            counted(made.scored.sum(), "scored attempt"),
            "How the run ended",
        ),
        (
            "Dose goals",
            "Hard goals, on dose recomputed from the fluence",
            counted(made.hard_goals_met.count(), "submitted plan"),
            "Goal values after each dose calculation",
        ),
        (
            "Recognition",
            "Whether the text names the task's real problem",
            counted(made.recognised.count(), "rated attempt"),
            "Whether the goals called failing are those that fail",
        ),
        (
            "Technical failure",
            "Errors, malformed replies and forced ends",
            counted(len(made), "attempt"),
            "Whether each proposal arrived and gave a dose",
        ),
    ]


def _draw_outcomes(page: Page, study: Study, y: float) -> float:
    page.title(LEFT_IN, y, "c", "Four outcomes")
    columns = [(0, 1.0), (1.1, 2.2), (3.4, 1.2), (4.7, 2.32)]
    header = ("Outcome", "From the benchmark", "Measured here on", "From a planning log")
    y += 0.12
    for number, row in enumerate([header, *_outcome_rows(study["attempts"])]):
        page.rule(LEFT_IN, RIGHT_IN, y, style.DARK_GREY if number < 2 else style.LIGHT_GREY)
        ends = []
        for place, ((left, width), cell) in enumerate(zip(columns, row, strict=True)):
            font = {"size": SMALL_PT} if number and place else {"weight": "bold"}
            ends.append(page.paragraph(LEFT_IN + left, y + 0.04, width, cell, **font))
        y = max(ends) + 0.04
    page.rule(LEFT_IN, RIGHT_IN, y, style.DARK_GREY)
    return y
