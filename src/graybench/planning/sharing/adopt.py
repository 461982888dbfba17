"""Take another campaign's tasks, so that the two can be compared whatever solver drew them."""

from pathlib import Path

from graybench.errors import InputError
from graybench.journal.store import Journal
from graybench.planning.campaign.frozen_tasks import departs_from_frozen, freeze_tasks
from graybench.planning.schedule import active_tracks
from graybench.planning.settings import Settings
from graybench.planning.sharing.bundle import MANIFEST, Manifest, open_bundle


def adopt_tasks(bundle: Path, settings: Settings) -> list[str]:
    """Freeze the bundle's evaluation in the config's journal. Returns its patients.

    The workflow verifies frozen tasks like any others, so the bundle need not be trusted.
    """
    journal = Journal(settings.journal, settings.name)
    if journal.series():
        raise InputError(f"{journal.folder}: has attempts already; adopt under a new `name`")
    with open_bundle(bundle, ("tasks/evaluation/",)) as campaign:
        patients, task_sets = campaign.evaluated, campaign.evaluation_tasks
        seed = Manifest.read(campaign.folder / MANIFEST).data.seed
    if settings.data.source == "phantom" and seed != settings.data.seed:
        raise InputError(
            f"{bundle}: its data.seed is {seed}, and the config's {settings.data.seed}"
        )
    families = set(active_tracks(settings)["evaluation"].families)
    for patient, tasks in task_sets.items():
        if tasks.patient != patient or {task.track for task in tasks.tasks} != {"evaluation"}:
            raise InputError(f"{bundle}: the file of {patient} holds other tasks than its own")
        if tasks.source != settings.data.source:
            raise InputError(
                f"{bundle}: its tasks are on {tasks.source}, and data.source is "
                f"{settings.data.source}"
            )
        if tasks.recipe != settings.recipe.name:
            raise InputError(
                f"{bundle}: its tasks were drawn under another `suite`, `suite_seed`, "
                "`extra_families` or `deliverable`. Its config.yaml has all but the seed."
            )
        if lacking := families - {task.family for task in tasks.tasks}:
            raise InputError(f"{bundle}: {patient} has no {min(lacking)} task")
        if departs_from_frozen(journal, tasks):
            raise InputError(
                f"{journal.folder}: has other tasks frozen for {patient}; give this campaign "
                "another `name`"
            )
    for tasks in task_sets.values():
        freeze_tasks(journal, tasks, ["evaluation"])
    return patients
