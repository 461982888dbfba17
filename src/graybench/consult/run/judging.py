"""Judge a policy's episodes on every track, with a row for each one that was scheduled."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from graybench.consult.cohort.patient import Cohort, Patient, Track
from graybench.consult.environment.model_judge import ask_judge
from graybench.consult.environment.reward import reward
from graybench.consult.environment.rule_judge import LABEL, rule_judge
from graybench.consult.environment.verdict import Judge, JudgeFailure
from graybench.consult.episodes import EpisodeFile, EpisodeRow
from graybench.consult.run.entrants import Entrant
from graybench.consult.run.plan import ConsultPlan
from graybench.consult.run.plays import Play, Plays, Receipt
from graybench.consult.run.purchases import Purchases
from graybench.consult.run.series import judge_purchases
from graybench.consult.run.terms import setting_of
from graybench.journal.gate import Unstarted

_LEFT_OUT = "it has not been played with these settings yet"


def judge_of(purchases: Purchases | None) -> Judge:
    """A model judge raises Unstarted for a verdict that cannot be bought now."""
    return partial(ask_judge, purchases) if purchases else rule_judge


def judge_policy(
    plan: ConsultPlan, entrant: Entrant, cohort: Cohort, played: Plays | None
) -> tuple[EpisodeFile, Receipt]:
    settings, purchases = plan.settings, judge_purchases(plan)
    judge = judge_of(purchases)
    holds = played and played.setting in ("", setting_of(settings, entrant, cohort))
    plays = {(p.replicate, p.patient): p for p in played.plays} if played and holds else {}

    def row(replicate: int, patient: Patient, track: Track) -> EpisodeRow:
        unplayed = Play(replicate=replicate, patient=patient.id, status="unstarted")
        play = plays.get((replicate, patient.id), unplayed.replace(failure=_LEFT_OUT))
        return _judged(entrant.policy, play, patient, track, judge)

    patients = plan.patients(cohort)
    schedule = [
        (replicate, patient, track)
        for replicate in plan.replicates(entrant)
        for patient in patients
        for track in settings.tracks
        if track in patient.references
        and (entrant.kind != "human" or (replicate, patient.id) in plays)
    ]
    with ThreadPoolExecutor(purchases.threads if purchases else 1) as pool:
        rows = list(pool.map(lambda entry: row(*entry), schedule))
    finished = {key for key, play in plays.items() if play.status == "finished"}
    waiting = (r for r in rows if r.status == "unstarted" and (r.replicate, r.patient) in finished)
    receipt = Receipt(
        series=purchases.stored_series if purchases else "",
        unstarted=Counter(each.failure for each in waiting),
    )
    if purchases and finished and not receipt.unstarted:
        plan.journal.freeze(f"judged/{purchases.series}", entrant.name, {"policy": entrant.name})
    paid = entrant.kind == "model" and plan.journal.first_entry(entrant.series)
    episodes = EpisodeFile(
        policy=entrant.policy,
        kind=entrant.kind,
        judge=f"model judge {purchases.terms['model']}" if purchases else LABEL,
        mediator=paid.claim["terms"]["mediator.model"] if paid else settings.mediator.model,
        source=cohort.source,
        rows=rows,
    )
    return episodes, receipt


def _judged(policy: str, play: Play, patient: Patient, track: Track, judge: Judge) -> EpisodeRow:
    row = EpisodeRow(
        policy=policy,
        track=track,
        replicate=play.replicate,
        patient=patient.id,
        subgroup=patient.subgroup,
        status="unstarted",
        failure=play.failure,
        trajectory=play.trajectory,
    )
    if play.status != "finished":
        return row.replace(status=play.status)
    assert play.trajectory
    try:
        verdict = judge(play.trajectory, patient, track)
    except Unstarted as cause:
        return row.replace(failure=str(cause))
    if isinstance(verdict, JudgeFailure):
        return row.replace(status="judge_failed", failure=f"{verdict.kind}: {verdict.detail}")
    return row.replace(status="judged", verdict=verdict, reward=reward(verdict, play.trajectory))
