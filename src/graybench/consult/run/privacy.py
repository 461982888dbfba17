"""Keep a cohort of the user's own from the other users of the machine."""

from graybench.consult.run.plan import ConsultPlan


def keep_private(plan: ConsultPlan) -> None:
    """Close the folders that will hold records to others: once, so that a user can undo it."""
    for folder in (plan.results, plan.journal.folder) if plan.settings.has_own_patients else ():
        if not (marker := folder / ".private").exists():
            folder.mkdir(parents=True, exist_ok=True)
            folder.chmod(0o700)
            marker.touch()
