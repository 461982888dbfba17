"""A cohort from clinical notes, which a model reads."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from graybench.consult.cohort.assembly import Candidate, assemble
from graybench.consult.cohort.charts import Chart, read_charts
from graybench.consult.cohort.extraction import (
    NotExtracted,
    decision_notes,
    extract_decision,
    extract_record,
)
from graybench.consult.cohort.inclusion import DECISION_RULES, narrow
from graybench.consult.cohort.one_liner import write_one_liner
from graybench.consult.cohort.patient import AttritionStep, Cohort, Problem
from graybench.consult.cohort.settings import OneLinerStyle
from graybench.journal.chat import AttemptFailed, Chat

T = TypeVar("T")

# Applied before any note is sent.
_CHART_RULES: dict[str, Callable[[Chart], bool]] = {
    "In the patients sheet": lambda chart: True,
    "Aged 18 or more": lambda chart: (chart.age or 0) >= 18,
    "Has a dated diagnosis of colon cancer": lambda chart: (
        bool(chart.diagnosis_date) and chart.icd_10.upper()[:3] in ("", "C18", "C19")
    ),
    "Started chemotherapy": lambda chart: bool(chart.chemotherapy_date),
    "Has notes up to that day": lambda chart: bool(decision_notes(chart)),
}


def notes_cohort(
    folder: Path,
    chat: Chat,
    threads: int = 1,
    split_seed: int = 0,
    style: OneLinerStyle = "paper",
) -> Cohort:
    everyone, problems = read_charts(folder)
    charts, attrition = narrow({chart.id: chart for chart in everyone}, _CHART_RULES)

    def extract(step: str, ids: Iterable[str], ask: Callable[[Chart], T]) -> dict[str, T]:
        outcomes = _ask_each([charts[key] for key in ids], ask, threads)
        failed = {key: found for key, found in outcomes.items() if isinstance(found, Problem)}
        done = {key: found for key, found in outcomes.items() if not isinstance(found, Problem)}
        problems.extend(failed.values())
        attrition.append(AttritionStep(step=step, patients=len(done), dropped=list(failed)))
        return done

    decisions = extract("The decision was extracted", charts, lambda c: extract_decision(c, chat))
    decisions, steps = narrow(decisions, DECISION_RULES)
    attrition += steps

    def candidate(chart: Chart) -> Candidate:
        given = decisions[chart.id]
        assert given.plan_date  # a settled plan is not accepted without one
        found = extract_record(chart, given.plan_date, chat)
        one_liner = found.one_liner if style == "paper" else write_one_liner(found.record, style)
        subgroup = chart.subgroup or "all"
        return Candidate(chart.id, subgroup, one_liner, found.record, given, chart.split)

    candidates = list(extract("The record was extracted", decisions, candidate).values())
    return assemble("notes", str(folder), candidates, split_seed, attrition, problems)


def _ask_each(
    charts: list[Chart], ask: Callable[[Chart], T], threads: int
) -> dict[str, T | Problem]:
    def attempt(chart: Chart) -> T | Problem:
        try:
            return ask(chart)
        except NotExtracted as error:
            return Problem(patient=chart.id, kind=error.kind, detail=error.detail)
        except AttemptFailed as error:
            return Problem(patient=chart.id, kind="call failed", detail=str(error))

    with ThreadPoolExecutor(threads) as pool:
        return dict(zip((chart.id for chart in charts), pool.map(attempt, charts), strict=True))
