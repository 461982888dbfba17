"""Play episodes with the model in training, keep their tokens, and have them judged."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import torch

from graybench.consult.cohort.patient import Patient, Track
from graybench.consult.environment.episode import Episode, advance
from graybench.consult.environment.mediator import Mediator
from graybench.consult.environment.reward import components
from graybench.consult.environment.settings import Rules
from graybench.consult.environment.verdict import Judge, JudgeFailure
from graybench.consult.policies.local import LocalModel
from graybench.consult.policies.sampling import Sampling
from graybench.consult.policies.transcript import Transcript
from graybench.consult.training.progress import Outcome


@dataclass(frozen=True)
class Environment:
    track: Track
    rules: Rules
    mediator: Mediator
    judge: Judge
    judge_threads: int = 1

    def roll_out(
        self,
        agent: LocalModel,
        patients: Sequence[Patient],
        sampling: Sampling,
        random: torch.Generator,
    ) -> tuple[list[Transcript], list[Outcome]]:
        """One episode for each of `patients`, who may repeat."""
        episodes = [Episode(patient, self.rules) for patient in patients]
        transcripts = {episode: agent.chat.open(episode.messages) for episode in episodes}
        waiting = episodes
        while waiting:
            responses = agent.respond([transcripts[e] for e in waiting], sampling, random)
            advance(waiting, responses, self.mediator)
            waiting = [episode for episode in waiting if not episode.done]
            for episode in waiting:
                agent.chat.add_observation(transcripts[episode], episode.messages[-1]["content"])
        with ThreadPoolExecutor(self.judge_threads) as pool:
            return list(transcripts.values()), list(pool.map(self._outcome, episodes))

    def _outcome(self, episode: Episode) -> Outcome:
        trajectory = episode.trajectory
        verdict = self.judge(trajectory, episode.patient, self.track)
        counts = len(trajectory.answers), len(trajectory.turns)
        if isinstance(verdict, JudgeFailure):
            return Outcome(
                trajectory.patient, None, *counts, failure=f"{verdict.kind}: {verdict.detail}"
            )
        return Outcome(trajectory.patient, components(verdict, trajectory), *counts)
