"""The one episode implementation, for evaluation, training and a person at the terminal."""

from collections.abc import Callable, Sequence

from graybench.consult.cohort.patient import Patient
from graybench.consult.environment.mediator import Mediator
from graybench.consult.environment.parser import MAX_RESPONSE_CHARACTERS, Parsed, parse
from graybench.consult.environment.screen import screen
from graybench.consult.environment.settings import Rules
from graybench.consult.environment.trajectory import Answer, Trajectory, Turn
from graybench.consult.environment.wording import observation, system_prompt

Messages = list[dict[str, str]]
Policy = Callable[[Sequence[Messages]], list[str]]
"""Gives the next response in each conversation. It sees these messages and nothing else."""


class Episode:
    def __init__(self, patient: Patient, rules: Rules, turns: Sequence[Turn] = ()) -> None:
        """Give the `turns` played so far to resume an episode."""
        self.patient, self.rules = patient, rules
        self._turns = list(turns)

    @property
    def messages(self) -> Messages:
        """The conversation so far. It only ever grows, and ends on the agent's turn once done."""
        messages = [
            {"role": "system", "content": system_prompt(self.rules)},
            {"role": "user", "content": self.patient.one_liner},
        ]
        for turn in self._turns:
            messages.append({"role": "assistant", "content": turn.response})
            if turn.observation is not None:
                messages.append({"role": "user", "content": turn.observation})
        return messages

    @property
    def done(self) -> bool:
        return bool(self._turns) and self._turns[-1].observation is None

    @property
    def trajectory(self) -> Trajectory:
        return Trajectory(
            patient=self.patient.id,
            one_liner=self.patient.one_liner,
            turns=self._turns,
            rejections_penalised=self.rules.penalise_rejections,
        )

    def add_turn(self, response: str, parsed: Parsed, answers: list[Answer]) -> None:
        turns_left = self.rules.max_turns - len(self._turns) - 1
        goes_on = turns_left > 0 and parsed.action != "recommend"
        turn = Turn(
            response=response[:MAX_RESPONSE_CHARACTERS],
            action=parsed.action,
            reasoning=parsed.reasoning,
            answers=answers,
            recommendation=parsed.recommendation,
            observation=observation(parsed, answers, turns_left, self.rules) if goes_on else None,
        )
        self._turns.append(turn)


def advance(episodes: Sequence[Episode], responses: Sequence[str], mediator: Mediator) -> None:
    """Play one turn of each episode. The queries of all of them go to the mediator together."""
    if any(episode.done for episode in episodes):
        raise ValueError("an episode that is done cannot be advanced")
    # Half of a surrogate pair could be neither embedded nor stored.
    responses = [response.encode(errors="replace").decode() for response in responses]
    turns = [parse(response) for response in responses]
    refusals = {query: screen(query) for turn in turns for query in turn.queries}
    asked = [
        (episode.patient.record, [query for query in turn.queries if not refusals[query]])
        for episode, turn in zip(episodes, turns, strict=True)
    ]
    for episode, response, turn, found in zip(
        episodes, responses, turns, map(iter, mediator.answer(asked)), strict=True
    ):
        answers = [
            Answer(query=query, field=None, name="rejected", value=refusal, rejected=True)
            if (refusal := refusals[query])
            else next(found)
            for query in turn.queries
        ]
        episode.add_turn(response, turn, answers)


def play(
    patients: Sequence[Patient], policy: Policy, mediator: Mediator, rules: Rules
) -> list[Trajectory]:
    """One episode for each patient, all in step, so that the policy and the mediator can batch."""
    episodes = [Episode(patient, rules) for patient in patients]
    while waiting := [episode for episode in episodes if not episode.done]:
        advance(waiting, policy([episode.messages for episode in waiting]), mediator)
    return [episode.trajectory for episode in episodes]
