"""Figure 1: the data, the interface and the four outcomes, with this run's own counts."""

from collections.abc import Sequence
from itertools import groupby

import pandas as pd
from matplotlib.figure import Figure

from graybench.figures import style
from graybench.figures.cards import AMBER, EMPHASIS, MINT, PLAIN, Card, draw_arrow
from graybench.figures.page import LEFT_IN, RIGHT_IN, SMALL_PT, Page
from graybench.planning.manuscript.labels import SYSTEMS, family_label
from graybench.planning.manuscript.study import Study
from graybench.planning.tasks.names import FAMILIES
from graybench.printing import counted

_WIDTH_IN = RIGHT_IN - LEFT_IN
_GAP_IN = 0.08
_FUNCTIONS = (
    "Read: get_case_summary",
    "Plan: set_objectives, optimize, normalize",
    "Check: get_metrics, get_dvh, compare_to_goals",
    "Decide: submit, escalate",
)


def draw_figure1(study: Study) -> Figure:
    page = Page()
    y = _draw_data(page, study, 0.1)
    y = _draw_interface(page, study, y + 0.22)
    y = _draw_outcomes(page, study, y + 0.22)
    return page.finish(y + 0.1, study.source_note, study.partial_note(study["attempts"]))


def _draw_cards(page: Page, top: float, cards: Sequence[Card]) -> float:
    """Side by side, across the page. Returns where they end."""
    width = (_WIDTH_IN + _GAP_IN) / len(cards) - _GAP_IN
    height = max(card.height_in(width) for card in cards)
    for place, card in enumerate(cards):
        card.draw(page, LEFT_IN + place * (width + _GAP_IN), top, width, height)
    return top + height


def _cohort_cards(study: Study) -> list[Card]:
    """The evaluation's card is the first."""
    cohort = study.cohort

    def card(group: str, use: str, colours: tuple[str, str] = PLAIN) -> Card:
        size = len(cohort[group])
        return Card(group.title(), [f"{counted(size, 'patient')}: {use}"], colours, size)

    cards = [card("evaluation", "up to six tasks each", EMPHASIS)]
    if cohort["development"] != cohort["evaluation"]:
        cards.append(card("development", "tracks T1 to T5"))
    if cohort["calibration"]:
        cards.append(card("calibration", "the plan score"))
    if (runs := study.tables.get("audit_runs")) is not None:
        patients = runs.patient[runs.patient != "unknown"].nunique()
        size = counted(len(runs), "run") + f", {counted(patients, 'patient')}" * bool(patients)
        origin = "The audited log" if study.audits_own_log else "A SAGE-like system; not clinical"
        cards.append(Card("Planning logs", [size, origin]))
    return cards


def _task_card(family: str, tasks: pd.DataFrame) -> Card:
    expected = tasks.expected.iloc[0]
    size = f"{tasks.verified.sum():,} of {len(tasks):,} eligible"
    if not tasks.scored.any():
        return Card(family_label(family), [size, "Not scored"])
    colours = MINT if expected == "submit" else AMBER
    return Card(family_label(family), [size, f"Should {expected}"], colours)


def _draw_data(page: Page, study: Study, y: float) -> float:
    page.title(LEFT_IN, y, "a", "Data and tasks")
    y = _draw_cards(page, y + 0.12, _cohort_cards(study))
    step = (_WIDTH_IN + _GAP_IN) / len(FAMILIES)
    middles = [LEFT_IN + step * place + (step - _GAP_IN) / 2 for place in range(len(FAMILIES))]
    page.rule(middles[0], middles[-1], y + 0.09, style.DARK_GREY)
    for place, x in enumerate(middles):
        draw_arrow(page, (x, y + 0.09 * bool(place)), (x, y + 0.22))
    tasks = study["tasks"]
    cards = [_task_card(family, tasks[tasks.family == family]) for family in FAMILIES]
    return _draw_cards(page, y + 0.22, cards)


def _systems_card(study: Study) -> Card:
    arms = study.arms(study["attempts"])
    lines = []
    for kind, group in groupby(arms, key=lambda arm: arm.kind):
        own = list(group)
        systems = dict.fromkeys(arm.system for arm in own)
        names = (SYSTEMS[name].lower() if name in SYSTEMS else name for name in systems)
        lines.append(f"{kind}: {'; '.join(names)}")
        if models := dict.fromkeys(study.models[arm.model].label for arm in own if arm.model):
            lines.append(f"Models: {'; '.join(models)}")
    return Card("Systems", lines or ["None has started"])


def _draw_interface(page: Page, study: Study, y: float) -> float:
    page.title(LEFT_IN, y, "b", "Interface")
    top = y + 0.12
    scoring = ["Holds each task's right answer and its proof, which no system sees"]
    placed = [
        (_systems_card(study), LEFT_IN, 2.4),
        (Card("Harness: nine functions", _FUNCTIONS, EMPHASIS), LEFT_IN + 3.0, 2.25),
        (Card("Scoring", scoring), LEFT_IN + 5.82, _WIDTH_IN - 5.82),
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
        draw_arrow(page, (LEFT_IN + start, level), (LEFT_IN + end, level))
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
