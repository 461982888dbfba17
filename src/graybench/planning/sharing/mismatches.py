"""Where a campaign's record differs from what its journal, or a fresh scoring, says."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from graybench.journal.store import Journal
from graybench.planning.campaign.episode import stored_attempt, with_conversation
from graybench.planning.campaign.frozen_tasks import frozen_tasks
from graybench.planning.harness.attempt import Attempt
from graybench.planning.harness.job import Job
from graybench.planning.outcomes.outcome import Outcome, OutcomeSet
from graybench.planning.report.identity import attempt_id
from graybench.planning.series import Series, attempt_name, is_journalled
from graybench.planning.sharing.bundle import StoredCampaign, scheduled_id
from graybench.planning.systems.language import MODEL_SYSTEMS
from graybench.planning.tasks.checksums import task_checksums
from graybench.planning.tasks.task import TaskSet
from graybench.records import Json, checksum

# In Gy for doses. Another processor rounds a computed matrix differently in its last digit.
TOLERANCE = 1e-3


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
    rows = Counter(attempt_id(dict(outcome)) for outcome in recorded.outcomes)
    for name in dict.fromkeys([*old, *new]):
        if rows[name] == 1 and name in new:
            yield from _differences(name, _measures(old[name]), _measures(new[name]))
        else:
            yield Mismatch(name, "rows", str(rows[name]), str(int(name in new)))


def frozen_mismatches(journal: Journal, tasks: TaskSet) -> Iterator[Mismatch]:
    """So that no task can be eased or excluded once its attempts are known."""
    posed = {task.track for task in tasks.tasks}
    for track, frozen in frozen_tasks(journal, tasks.patient).items():
        if track in posed:
            ours, theirs = (task_checksums([(each, {track})]) for each in (tasks, frozen))
            yield from _by_journal(f"{track}/{tasks.patient}", ours, theirs)


def _by_journal(subject: str, recorded: Json, found: Json) -> Iterator[Mismatch]:
    for mismatch in _differences(subject, recorded, found):
        yield mismatch._replace(quantity=f"{mismatch.quantity}, by the journal")


def _ending(attempt: Attempt, replays: bool) -> Json:
    """A system that replays has its plan, and the note on it, made anew by each solver."""
    ending = attempt.model_dump(include={"decision", "reason", "failure"})
    if not replays or attempt.decision == "escalate":
        fluence = attempt.model_dump(mode="json", include={"fluence"})["fluence"]
        ending |= {"text": attempt.text, "fluence": checksum(fluence)[:16]}
    return ending


def _copy_mismatches(
    name: str, copy: Attempt, events: Sequence[Json], replays: bool
) -> Iterator[Mismatch]:
    blank = Attempt(family=copy.family, replicate=copy.replicate, request_checksum="")
    stored = with_conversation(stored_attempt(events, blank), events)
    yield from _by_journal(
        name, *(a.usage.model_dump(exclude={"warnings"}) for a in (copy, stored))
    )
    # What a crash or a fault of ours cut short is finished later, from the stored reply.
    has_reply = any(event["event"] == "reply" for event in events)
    if not (replays and has_reply and stored.failure in ("interrupted", "system_error")):
        yield from _by_journal(name, _ending(copy, replays), _ending(stored, replays))


def journal_mismatches(journal: Journal, job: Job, campaign: StoredCampaign) -> Iterator[Mismatch]:
    """So that no attempt can be left out of the results, added to them or changed, unnoticed."""
    if not is_journalled(job.system):
        return
    copies = campaign.attempts(job)
    replays = job.system in MODEL_SYSTEMS and MODEL_SYSTEMS[job.system].replays
    for family, replicate in job.entries:
        name, copy = scheduled_id(job, family, replicate), copies.get((family, replicate))
        entry = journal.entry(Series.of(job).name, attempt_name(job, family))
        if entry and copy:
            yield from _copy_mismatches(name, copy, entry.events(), replays)
        else:
            yield from _by_journal(name, {"started": bool(copy)}, {"started": bool(entry)})
