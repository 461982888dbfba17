"""The tables of episodes and of queries, from which every statistic is computed."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from graybench.consult.episodes import EpisodeFile, EpisodeRow
from graybench.errors import InputError
from graybench.tables import typed_frame

AXES = ("information", "regimen", "reasoning")
_IDENTITY = {"episode": str, "track": str, "policy": str, "patient": str, "replicate": int}
_EPISODE_COLUMNS = {
    **_IDENTITY,
    "kind": str,
    "subgroup": str,
    "status": str,
    "failure": str,
    "failure_detail": str,
    **dict.fromkeys(("reward", *AXES), float | None),
    **dict.fromkeys(("format", "complete"), bool | None),
    **dict.fromkeys(("turns", "queries", "fields"), int | None),
    **dict.fromkeys(("redundant_queries", "rejected_queries", "invalid_turns"), int | None),
    "redundant_share": float | None,
    "recommendation": str,
}
_QUERY_COLUMNS = {
    **_IDENTITY,
    "turn": int,
    "query": str,
    "field": str,
    "value": str,
    "similarity": float | None,
    "rejected": bool,
    "redundant": bool,
}


def episode_id(file: EpisodeFile, row: EpisodeRow) -> str:
    """A player may share a name with a policy."""
    policy = f"human/{file.policy}" if file.kind == "human" else file.policy
    return f"{row.track}/{policy}/{row.patient}/{row.replicate}"


def _identity(file: EpisodeFile, row: EpisodeRow) -> dict[str, Any]:
    where = {"track": row.track, "patient": row.patient, "replicate": row.replicate}
    return {"episode": episode_id(file, row), "policy": file.policy, **where}


def _episode(file: EpisodeFile, row: EpisodeRow) -> dict[str, Any]:
    failure, _, detail = row.failure.partition(": ")
    cells = _identity(file, row) | {
        "kind": file.kind,
        "subgroup": row.subgroup,
        "status": row.status,
        "failure": failure,
        "failure_detail": detail,
        "recommendation": "",
    }
    if row.status == "judged":
        cells |= {"reward": row.reward} | {axis: getattr(row.verdict, axis) for axis in AXES}
    # A trajectory that was cut short says nothing of how many queries the policy would ask.
    if row.status in ("judged", "judge_failed") and (played := row.trajectory):
        queries = len(played.answers)
        cells |= {
            "format": not played.parse_error,
            "complete": played.complete,
            "turns": len(played.turns),
            "queries": queries,
            "fields": len(played.fields),
            "redundant_queries": played.redundant_queries,
            "rejected_queries": played.rejected_queries,
            "invalid_turns": played.invalid_turns,
            "redundant_share": played.redundant_queries / queries if queries else None,
            "recommendation": played.recommendation or "",
        }
    return cells


def episode_table(files: Sequence[EpisodeFile]) -> pd.DataFrame:
    """One row for each scheduled episode. What was not measured is missing, never 0."""
    table = typed_frame((_episode(f, row) for f in files for row in f.rows), _EPISODE_COLUMNS)
    if table.empty:
        raise InputError("no episode is scheduled: the evaluated split has no patient on any track")
    if len(repeated := table.episode[table.episode.duplicated()]):
        raise InputError(f"episode {repeated.iloc[0]} is stored twice, and would count twice")
    return table


def _queries(file: EpisodeFile, row: EpisodeRow) -> Iterator[dict[str, Any]]:
    identity, seen = _identity(file, row), set()
    for number, turn in enumerate(row.trajectory.turns if row.trajectory else (), start=1):
        for answer in turn.answers:
            field = answer.field or ""
            repeat = bool(field) and field in seen
            yield identity | dict(answer) | {"turn": number, "field": field, "redundant": repeat}
            seen.add(field)


def query_table(files: Sequence[EpisodeFile]) -> pd.DataFrame:
    rows = (query for file in files for row in file.rows for query in _queries(file, row))
    return typed_frame(rows, _QUERY_COLUMNS)
