"""What the analysis needs to know of a study beyond its episodes."""

from graybench.consult.cohort.patient import Track
from graybench.printing import one_line
from graybench.records import Record

MAX_LABEL_CHARACTERS = 64


class Run(Record):
    """The training behind one policy."""

    model: str
    algorithm: str
    track: Track
    start: str | None = None
    """The evaluated policy that reinforcement learning started from."""
    folder: str
    """Holds curve.csv and validation.csv."""


class Design(Record):
    name: str
    max_turns: int = 5
    constant: str | None = None
    """The policy that gives every patient the same answer."""
    labels: dict[str, str] = {}
    runs: dict[str, Run] = {}
    """By the name of the trained policy."""

    @property
    def training_figures(self) -> dict[str, list[str]]:
        """The trained policies in each figure of curves: those of one model on one track."""
        groups: dict[tuple[str, str], list[str]] = {}
        for policy, run in self.runs.items():
            groups.setdefault((run.model, run.track), []).append(policy)
        return {
            "training" + f"_{number}" * (number > 1): policies
            for number, policies in enumerate(groups.values(), start=1)
        }

    def label(self, policy: str) -> str:
        """Policies that share a label are told apart by their names."""
        label = self.labels.get(policy, policy)
        if sum(other == label for other in self.labels.values()) > 1:
            label += f" [{policy}]"
        return one_line(label, MAX_LABEL_CHARACTERS)
