"""Checksums that say whether two campaigns posed the same tasks."""

from collections.abc import Container, Iterable

from graybench.planning.tasks.task import TaskSet
from graybench.records import checksum


def task_checksums(posed: Iterable[tuple[TaskSet, Container[str]]]) -> dict[str, str]:
    """Each task set comes with the tracks of it that count."""
    matrices, tasks, witnesses = set(), [], []
    for task_set, tracks in posed:
        matrices.add((task_set.patient, task_set.matrix_name))
        for task in (task for task in task_set.tasks if task.track in tracks):
            # Without defaults, so that a field that a later release adds changes nothing.
            content = task.model_dump(
                mode="json", exclude={"proof", "witness"}, exclude_defaults=True
            )
            tasks.append([task_set.patient, content])
            witnesses.append(task.model_dump(mode="json", include={"witness"})["witness"])
    return {
        "matrices": checksum(sorted(matrices)),
        "tasks": checksum(tasks),
        "witnesses": checksum(witnesses),
    }
