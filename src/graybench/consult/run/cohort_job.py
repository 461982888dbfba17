"""Build the config's cohort, with notes read through the journal."""

from graybench.consult.cohort.build import build_cohort
from graybench.consult.cohort.patient import Cohort
from graybench.consult.run.plan import ConsultPlan
from graybench.consult.run.purchases import Purchases
from graybench.consult.run.series import notes_purchases
from graybench.errors import InputError
from graybench.journal.gate import Unstarted


class NotesUnread(InputError):
    """A cohort of only some patients would pass for the whole, so there is none."""


def cohort_of(plan: ConsultPlan, notes: Purchases | None) -> Cohort:
    if notes is None:
        return build_cohort(plan.settings.cohort)
    try:
        return build_cohort(plan.settings.cohort, notes, notes.threads)
    except Unstarted as cause:
        raise NotesUnread(
            f"cohort: {notes.alias} has not read all the notes: {cause}\n"
            "Once that is mended, the same command resumes; nothing is bought twice."
        ) from None


def stored_cohort(plan: ConsultPlan) -> Cohort:
    """Without a download or a paid call."""
    if notes := notes_purchases(plan):
        notes.withheld = "only the workflow has them read; run it first"
    return cohort_of(plan, notes)
