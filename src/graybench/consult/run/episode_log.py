"""An episode of a model or a person in the journal, turn by turn.

The mediator's answers are kept too. So the episode resumes, or is read back, with no mediator,
and no other processor or release can change what a paid turn was shown.
"""

from pathlib import Path

from graybench.consult.cohort.patient import Cohort, Patient
from graybench.consult.environment.episode import Episode, advance
from graybench.consult.environment.mediator import Mediator
from graybench.consult.environment.settings import Rules
from graybench.consult.environment.trajectory import Turn
from graybench.consult.run.entrants import Entrant
from graybench.consult.run.plan import ConsultPlan
from graybench.consult.run.plays import Play, Plays, Receipt
from graybench.journal.store import Journal
from graybench.records import Json, checksum


class EpisodeLog:
    def __init__(self, plan: ConsultPlan, series: str, replicate: int, patient: Patient) -> None:
        self.replicate, self.patient = replicate, patient
        self.folder = f"{replicate}/{checksum(patient.id)[:16]}"  # an id may be any text
        self._journal, self._settings = plan.journal, plan.settings
        self._kind = f"episodes/{series}/{self.folder}"
        steps = (document["content"] for document in plan.journal.frozen(self._kind))
        self._steps = sorted(steps, key=lambda step: step["number"])

    @property
    def _subject(self) -> Json:
        record = self.patient.record.model_dump(mode="json", exclude_defaults=True)
        return {
            "patient": self.patient.id,
            "one_liner": self.patient.one_liner,
            "one_liner_style": self._settings.cohort.one_liner,
            "record": checksum(record),
            "rules": self._settings.rules.model_dump(),
        }

    @property
    def is_of_another_record(self) -> bool:
        """An edited one-liner counts. Another style of one is a term of the whole series."""
        if not self._steps:
            return False
        then, now = self._steps[0], self._subject
        has_same_style = then["one_liner_style"] == now["one_liner_style"]
        return then["record"] != now["record"] or (
            has_same_style and then["one_liner"] != now["one_liner"]
        )

    @property
    def episode(self) -> Episode:
        """As far as it has got, with the one-liner and the rules that it began with."""
        first = self._steps[0] if self._steps else self._subject
        patient = self.patient.replace(one_liner=first["one_liner"])
        turns = [Turn(**step["turn"]) for step in self._steps if "turn" in step]
        return Episode(patient, Rules(**first["rules"]), turns)

    @property
    def failure(self) -> str:
        return self._steps[-1].get("failure", "") if self._steps else ""

    @property
    def silences(self) -> list[str]:
        """For each turn, why the model's call gave no text; empty if the model did reply."""
        return [step.get("silence", "") for step in self._steps if "turn" in step]

    @property
    def has_begun(self) -> bool:
        return bool(self._steps)

    @property
    def has_ended(self) -> bool:
        return bool(self.failure) or self.episode.done

    @property
    def is_playable(self) -> bool:
        return not (self.has_ended or self.is_of_another_record)

    def respond(self, response: str, mediator: Mediator, silence: str = "") -> None:
        episode = self.episode
        advance([episode], [response], mediator)
        self._add(
            {"turn": episode.trajectory.turns[-1].model_dump(mode="json"), "silence": silence}
        )

    def fail(self, failure: str) -> None:
        self._add({"failure": failure})

    def play(self, why_unstarted: str) -> Play:
        play = Play(replicate=self.replicate, patient=self.patient.id, status="unstarted")
        if self.is_of_another_record:
            return play.replace(failure="the patient's record has changed since it was played")
        episode = self.episode
        play = play.replace(trajectory=episode.trajectory if self._steps else None)
        if self.failure:
            return play.replace(status="policy_failed", failure=self.failure)
        return (
            play.replace(status="finished") if episode.done else play.replace(failure=why_unstarted)
        )

    def _add(self, step: Json) -> None:
        """If another process has taken this step first, its step stands."""
        number = len(self._steps) + 1
        step = {"number": number, **(self._subject if number == 1 else {}), **step}
        self._steps.append(self._journal.freeze(self._kind, str(number), step))


def steps_folder(journal: Journal, series: str) -> Path:
    """Holds a folder for each episode that has begun, and in that a file for each turn."""
    return journal.folder / "frozen" / "episodes" / series


def logs_of(plan: ConsultPlan, entrant: Entrant, cohort: Cohort) -> list[EpisodeLog]:
    """Replicate by replicate, so that a run that is cut short has covered the most patients."""
    patients = plan.patients(cohort)
    return [
        EpisodeLog(plan, entrant.series, replicate, patient)
        for replicate in plan.replicates(entrant)
        for patient in patients
    ]


def copy_played(plan: ConsultPlan, entrant: Entrant, cohort: Cohort) -> tuple[Plays, Receipt]:
    """The cases that a person has finished."""
    plays = (log.play("") for log in logs_of(plan, entrant, cohort))
    finished = [play for play in plays if play.status == "finished"]
    return Plays(plays=finished), Receipt(series=entrant.series if finished else "")
