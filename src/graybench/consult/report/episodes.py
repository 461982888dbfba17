"""The list of episodes, and what the page shows when one is opened."""

from collections.abc import Sequence
from typing import Any

from graybench.consult.cohort.patient import Cohort, Patient
from graybench.consult.environment.chart import NOT_DOCUMENTED, chart_of
from graybench.consult.environment.reward import INCOMPLETE_PENALTY, PARSE_PENALTY
from graybench.consult.episodes import EpisodeFile, EpisodeRow
from graybench.consult.outcomes.design import Design
from graybench.consult.outcomes.episodes import episode_id
from graybench.consult.outcomes.names import KINDS, STATUS_WORDS, TRACKS
from graybench.consult.outcomes.references import right_answer
from graybench.consult.outcomes.results import fixed
from graybench.printing import one_line
from graybench.report.listing import Column, Listing
from graybench.report.shelf import Shelf

_EXCERPT_CHARACTERS = 300


def _columns(files: Sequence[EpisodeFile], design: Design) -> list[Column]:
    policies = {file.policy: design.label(file.policy) for file in files}
    return [
        Column(name="patient", title="Patient", filters=True),
        Column(name="track", title="Track", filters=True, labels=TRACKS),
        Column(name="policy", title="Policy", filters=True, labels=policies),
        Column(name="kind", title="Kind", look="hidden", filters=True, labels=KINDS),
        Column(name="subgroup", title="Subgroup", look="hidden", filters=True),
        Column(name="replicate", title="Rep.", look="minor"),
        Column(name="result", title="Result", look="badge", filters=True, labels=STATUS_WORDS),
        Column(name="reward", title="Reward"),
        Column(name="regimen", title="Regimen", look="minor", filters=True),
        Column(name="queries", title="Queries", look="minor"),
        Column(name="format", title="Format", look="hidden", filters=True),
        Column(name="failure", title="Failure", look="hidden", filters=True),
        Column(name="reference", title="Reference", look="excerpt"),
        Column(name="text", title="Recommendation or failure", look="excerpt"),
    ]


def _listed(file: EpisodeFile, row: EpisodeRow, patient: Patient) -> dict[str, str]:
    played, verdict = row.trajectory, row.verdict
    finished = played is not None and played.complete
    judged = "finished" if finished else "unfinished"
    return {
        "id": episode_id(file, row),
        "patient": row.patient,
        "track": row.track,
        "policy": file.policy,
        "kind": file.kind,
        "subgroup": row.subgroup,
        "replicate": str(row.replicate),
        "result": judged if row.status == "judged" else row.status,
        "reward": "" if row.reward is None else fixed(row.reward),
        "regimen": f"{verdict.regimen:.3g}" if verdict else "",
        "queries": str(len(played.answers)) if played else "",
        "format": ("parser error" if played.parse_error else "kept") if played else "",
        "failure": row.failure.partition(": ")[0],
        "reference": right_answer(patient, row.track),
        "text": one_line(
            row.failure or (played and played.recommendation) or "", _EXCERPT_CHARACTERS
        ),
    }


def _details(row: EpisodeRow) -> dict[str, Any]:
    played = row.trajectory
    penalties = played and [
        ("parser error", PARSE_PENALTY * played.parse_error),
        ("no recommendation", INCOMPLETE_PENALTY * (not played.complete)),
    ]
    return {
        "turns": played.turns if played else [],
        "verdict": row.verdict,
        "penalties": [(cause, size) for cause, size in penalties or () if size],
        "failure": row.failure,
    }


def _hidden(patient: Patient) -> dict[str, Any]:
    fields = [
        (field.path, field.value)
        for field in chart_of(patient.record)
        if field.value != NOT_DOCUMENTED
    ]
    return {"one_liner": patient.one_liner, "record": fields, "references": patient.references}


def list_episodes(
    files: Sequence[EpisodeFile], cohort: Cohort, design: Design, episodes: Shelf, patients: Shelf
) -> Listing:
    """Fills the two shelves. A patient is stored once, and only if an episode needs them."""
    files = sorted(files, key=lambda file: list(KINDS).index(file.kind))
    needed = {row.patient for file in files for row in file.rows}
    by_id = {patient.id: patient for patient in cohort.patients if patient.id in needed}
    places = {name: patients.add(_hidden(patient)) for name, patient in by_id.items()}
    rows = [
        _listed(file, row, by_id[row.patient])
        | {"place": episodes.add(_details(row)), "patient_place": places[row.patient]}
        for file in files
        for row in file.rows
    ]
    return Listing(columns=_columns(files, design), rows=rows)
