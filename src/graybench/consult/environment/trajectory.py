"""What happened in one episode: all that the judges, the tables and the report read."""

from typing import Literal

from graybench.records import Record

Action = Literal["investigate", "recommend", "invalid"]


class Answer(Record):
    """One query and what came back."""

    query: str
    field: str | None
    """Path of the record field retrieved. None if the query was rejected or matched nothing."""
    name: str = ""
    """The field's short name, which the agent saw in front of the value."""
    value: str
    """The field's value as the agent saw it, or the corrective message."""
    rejected: bool = False
    similarity: float | None = None


class Turn(Record):
    response: str
    action: Action
    reasoning: str = ""
    answers: list[Answer] = []
    recommendation: str | None = None
    observation: str | None = None
    """The message that the agent got next. None after the last turn."""


class Trajectory(Record):
    patient: str
    one_liner: str
    turns: list[Turn] = []
    rejections_penalised: bool = True

    @property
    def recommendation(self) -> str | None:
        return self.turns[-1].recommendation if self.turns else None

    @property
    def complete(self) -> bool:
        return self.recommendation is not None

    @property
    def answers(self) -> list[Answer]:
        """Every query of the episode in order, rejected ones too."""
        return [answer for turn in self.turns for answer in turn.answers]

    @property
    def fields(self) -> list[str]:
        """The distinct fields retrieved, in the order of their first retrieval."""
        return list(dict.fromkeys(answer.field for answer in self.answers if answer.field))

    @property
    def redundant_queries(self) -> int:
        """Queries that returned a field which the episode had retrieved already."""
        return sum(answer.field is not None for answer in self.answers) - len(self.fields)

    @property
    def rejected_queries(self) -> int:
        return sum(answer.rejected for answer in self.answers)

    @property
    def invalid_turns(self) -> int:
        return sum(turn.action == "invalid" for turn in self.turns)

    @property
    def parse_error(self) -> bool:
        """Whether the format penalty applies."""
        return self.invalid_turns > 0 or (self.rejections_penalised and self.rejected_queries > 0)
