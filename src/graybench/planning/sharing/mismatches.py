"""Where a campaign's record differs from what its journal, or a fresh scoring, says."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from graybench.journal.store import Journal
from graybench.planning.campaign.episode import result_event, stored_attempt
from graybench.planning.harness.attempt import Attempt, AttemptSet
from graybench.planning.harness.job import Job
from graybench.planning.outcomes.outcome import Outcome, OutcomeSet
from graybench.planning.report.identity import attempt_id
from graybench.planning.series import Series, attempt_name, is_journalled
from graybench.planning.systems.language import MODEL_SYSTEMS
from graybench.records import checksum

# In Gy for doses. Another processor rounds a computed matrix differently in its last digit.
TOLERANCE = 1e-3
_DECISION = {"decision", "reason", "failure"}


class Mismatch(NamedTuple):
    subject: str
    """An attempt's id, or a patient with or without a task."""
    quantity: str
    recorded: str
    found: str


def _differences(
    subject: str, recorded: Mapping[str, Any], found: Mapping[str, Any]
) -> Iterator[Mismatch]:
    for name in dict.fromkeys([*recorded, *found]):
        old, new = recorded.get(name), found.get(name)
        if isinstance(old, float) and isinstance(new, float) and abs(old - new) <= TOLERANCE:
            continue
        if old != new:
            yield Mismatch(subject, name, str(old), str(new))


def _measures(outcome: Outcome) -> dict[str, Any]:
    measures = outcome.model_dump(exclude={"goals", "score_parts"})
    for goal in outcome.goals:
        name = f"{goal.structure} {goal.metric} {goal.op} {goal.value:g}"
        measures |= {name: goal.achieved, f"{name} met": goal.met}
    return measures


def outcome_mismatches(recorded: OutcomeSet, rescored: OutcomeSet) -> Iterator[Mismatch]:
    old, new = ({attempt_id(dict(o)): o for o in s.outcomes} for s in (recorded, rescored))
    for name in dict.fromkeys([*old, *new]):
        if name in old and name in new:
            yield from _differences(name, _measures(old[name]), _measures(new[name]))
        else:
            yield Mismatch(name, "scheduled", str(name in old), str(name in new))


def _ending(attempt: Attempt, replays: bool) -> dict[str, Any]:
    """A system that replays has its plan made anew by each solver, so only its decision stays."""
    if replays:
        return attempt.model_dump(include=_DECISION)
    fluence = attempt.model_dump(mode="json", include={"fluence"})["fluence"]
    return attempt.model_dump(include={*_DECISION, "text"}) | {"fluence": checksum(fluence)[:16]}


def journal_mismatches(journal: Journal, job: Job, attempts_folder: Path) -> Iterator[Mismatch]:
    """So that no attempt can be left out of the results, added to them or changed, unnoticed."""
    if not is_journalled(job.system):
        return
    path = attempts_folder / job.path
    copies = {a.family: a for a in AttemptSet.read(path).attempts} if path.exists() else {}
    replays = job.system in MODEL_SYSTEMS and MODEL_SYSTEMS[job.system].replays
    for family, replicate in job.entries:
        name = attempt_id(dict(job, family=family, replicate=replicate))
        entry, copy = (
            journal.entry(Series.of(job).name, attempt_name(job, family)),
            copies.get(family),
        )
        if entry is None or copy is None:
            if entry or copy:
                yield Mismatch(name, "started, by the journal", str(bool(copy)), str(bool(entry)))
            continue
        events = entry.events()
        if replays and not result_event(events):  # it was finished later, from the stored reply
            continue
        blank = Attempt(family=family, replicate=replicate, request_checksum="")
        endings = _ending(copy, replays), _ending(stored_attempt(events, blank), replays)
        for mismatch in _differences(name, *endings):
            yield mismatch._replace(quantity=f"{mismatch.quantity}, by the journal")
