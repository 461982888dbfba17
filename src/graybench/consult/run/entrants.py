"""The policies that a config enters, beside those that only the journal knows of."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from graybench.consult.episodes import PolicyKind
from graybench.consult.settings import START, ConsultSettings, LocalPolicy
from graybench.consult.training.settings import start_of
from graybench.records import checksum

MODEL = "policy+"
PERSON = "person+"


class Entrant(NamedTuple):
    name: str
    """Also the name of its files: `alias@label` for a rerun, `person+name` for a person."""
    kind: PolicyKind
    local: LocalPolicy | None = None
    runs: tuple[str, ...] = ()
    """The training runs that it came out of, or that started from it."""

    @property
    def policy(self) -> str:
        return self.name.removeprefix(PERSON)

    @property
    def alias(self) -> str:
        return self.name.partition("@")[0]

    @property
    def rerun(self) -> str:
        return self.name.partition("@")[2]

    @property
    def series(self) -> str:
        """Where the journal files the episodes of a model or a person."""
        return self.name if self.kind == "human" else MODEL + self.name


def training_entrants(settings: ConsultSettings, folder: Path) -> Iterator[Entrant]:
    """Each starting policy once, followed by the runs that start from it."""
    groups = defaultdict(list)
    for name, run in settings.training.items():
        decoding = run.sampling.model_dump(exclude={"batch"})
        groups[checksum([run.model, run.four_bit, decoding, start_of(run)])].append(name)
    for names in groups.values():
        owner = next((name for name in names if name in (settings.only or ())), names[0])
        run = settings.training[owner]
        untrained = LocalPolicy(model=run.model, four_bit=run.four_bit, sampling=run.sampling)
        start = untrained.replace(adapter=folder / owner / START if run.warm_up else None)
        name = START if len(groups) == 1 else f"{names[0]}_{START}"
        yield Entrant(name, "local", start, tuple(names))
        for name in names:
            trained = untrained.replace(
                adapter=folder / name / "adapter", sampling=settings.training[name].sampling
            )
            yield Entrant(name, "trained", trained, (name,))
