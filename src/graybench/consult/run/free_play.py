"""The episodes of policies that cost nothing: scripts, and models that the job loads itself."""

from collections.abc import Iterable

from graybench.consult.cohort.patient import Cohort
from graybench.consult.environment.episode import Policy, play
from graybench.consult.run.entrants import Entrant
from graybench.consult.run.lazy_encoder import lazy_mediator
from graybench.consult.run.plan import ConsultPlan
from graybench.consult.run.plays import Play, Plays
from graybench.consult.run.terms import setting_of


def play_replicates(
    plan: ConsultPlan, entrant: Entrant, cohort: Cohort, policies: Iterable[tuple[int, Policy]]
) -> Plays:
    """`policies` holds one for each replicate. All share a mediator, so a text is embedded once."""
    settings, patients = plan.settings, plan.patients(cohort)
    mediator = lazy_mediator(settings.mediator)
    plays = [
        Play(replicate=replicate, patient=played.patient, status="finished", trajectory=played)
        for replicate, policy in policies
        for played in play(patients, policy, mediator, settings.rules)
    ]
    return Plays(setting=setting_of(settings, entrant, cohort), plays=plays)
