"""A judge that needs no model. Its rules are a rough proxy, and no oncologist has checked them."""

from collections.abc import Iterable
from functools import partial

from graybench.consult.cohort.facts import Facts, facts_of
from graybench.consult.cohort.guideline import advice, deciding_variables
from graybench.consult.cohort.patient import Patient, Track
from graybench.consult.cohort.record import PatientRecord
from graybench.consult.cohort.regimens import Regimen, read_options
from graybench.consult.environment.chart import ChartField, chart_of
from graybench.consult.environment.claims import Claims, claims_in
from graybench.consult.environment.regimen_score import Standard, score_regimen
from graybench.consult.environment.trajectory import Answer, Trajectory
from graybench.consult.environment.verdict import TOP_SCORE, JudgeFailure, Verdict

LABEL = "rule-based judge, not checked by an oncologist"

SPARE_FIELDS = 3
"""Fields beyond the deciding ones that cost nothing: a careful clinician asks about fitness too."""
HALVING_QUERIES = 10
"""This many wasted queries halve the information score."""
UNSUPPORTED_COST = 0.5
"""What a value that the agent was never told takes away, where a right one adds 1."""

Sources = dict[str, list[ChartField]]


def rule_judge(trajectory: Trajectory, patient: Patient, track: Track) -> Verdict | JudgeFailure:
    facts = facts_of(patient.record)
    standard = _guideline(facts) if track == "guideline" else _given(patient, facts)
    if isinstance(standard, JudgeFailure):
        return standard
    sources = _sources(patient.record)
    told = claims_in(f"{trajectory.one_liner}\n{_lines(trajectory.answers)}")
    retrieved = set(trajectory.fields)
    known = {
        name
        for name, fields in sources.items()
        if told[name] or any(field.path in retrieved for field in fields)
    }
    if facts.stage and "stage" in known:  # it follows from the TNM
        told["stage"].add(facts.stage)

    information, information_feedback = _score_information(trajectory, sources, known)
    regimen, regimen_feedback = score_regimen(trajectory.recommendation, standard)
    reasoning, reasoning_feedback = _score_reasoning(trajectory, sources, told)
    return Verdict(
        information=information,
        regimen=regimen,
        reasoning=reasoning,
        information_feedback=information_feedback,
        regimen_feedback=regimen_feedback,
        reasoning_feedback=reasoning_feedback,
    )


def _guideline(facts: Facts) -> Standard | JudgeFailure:
    if facts.stage is None:
        return JudgeFailure(kind="no_stage", detail="the guideline needs a stage")
    advised = advice(facts)
    return Standard(advised.preferred, advised.acceptable, advised.harm)


def _given(patient: Patient, facts: Facts) -> Standard | JudgeFailure:
    if given := read_options(patient.references["given"].treatment_plan.regimen or ""):
        return Standard(given, (), partial(_harm_beyond, given, facts))
    return JudgeFailure(kind="unreadable_reference", detail="it names no known treatment")


def _harm_beyond(given: list[Regimen], facts: Facts, regimen: Regimen) -> str | None:
    """The agent is not blamed for departing from the guideline as the clinician did."""
    if facts.stage is None:
        return None
    harm = advice(facts).harm
    return None if harm(regimen) in map(harm, given) else harm(regimen)


def _sources(record: PatientRecord) -> Sources:
    """The fields that give each deciding variable."""
    chart = chart_of(record)
    return {
        variable.name: [
            field
            for field in chart
            if field.name == variable.name or not set(variable.paths).isdisjoint(field.shows)
        ]
        for variable in deciding_variables(record)
    }


def _score_information(
    trajectory: Trajectory, sources: Sources, known: set[str]
) -> tuple[float, str]:
    given = claims_in(trajectory.one_liner)
    needed = [name for name in sources if not given[name]]
    missed = [name for name in needed if name not in known]
    useful = {field.path for fields in sources.values() for field in fields}
    extra = len(set(trajectory.fields) - useful)
    wasted = len(trajectory.answers) - len(trajectory.fields) + max(0, extra - SPARE_FIELDS)
    share = 1 - len(missed) / len(needed) if needed else 1
    feedback = f"Needed: {_listed(needed)}. Missed: {_listed(missed)}. Wasted queries: {wasted}."
    return TOP_SCORE * share / (1 + wasted / HALVING_QUERIES), feedback


def _score_reasoning(trajectory: Trajectory, sources: Sources, told: Claims) -> tuple[float, str]:
    """Only the last turn counts: earlier ones may still be guessing."""
    last = trajectory.turns[-1] if trajectory.turns else None
    cited = claims_in(f"{last.reasoning}\n{last.recommendation or ''}" if last else "")
    unsupported = [name for name, values in cited.items() if not values <= told[name]]
    documented = [
        name
        for name, fields in sources.items()
        if name == "stage" or claims_in(_lines(fields))[name]
    ]
    right = [name for name in documented if cited[name] and name not in unsupported]
    credit = max(0, len(right) - UNSUPPORTED_COST * len(unsupported))
    feedback = (
        f"Cited rightly: {_listed(right)}. "
        f"Not cited: {_listed(name for name in documented if not cited[name])}. "
        f"Cited with a value that the agent was not told: {_listed(unsupported)}."
    )
    return TOP_SCORE * credit / len(documented), feedback


def _lines(fields: Iterable[Answer | ChartField]) -> str:
    return "\n".join(f"{field.name}: {field.value}" for field in fields)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names) or "none"
