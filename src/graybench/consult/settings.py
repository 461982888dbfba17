"""The consult benchmark's config: its keys, their checks, and how they join the defaults."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from graybench.config_file import (
    Alias,
    Dollars,
    RerunLabel,
    Seeds,
    as_list,
    read_config_file,
    refuse_repeats,
    refuse_unknown,
    refuse_word_for_nothing,
    schema_for_editors,
    validated,
    with_nulls,
)
from graybench.consult.cohort.patient import PRIVATE_SOURCES, Track
from graybench.consult.cohort.settings import CohortSettings
from graybench.consult.environment.settings import MediatorSettings, Rules
from graybench.consult.training.settings import Sampling, TrainingSettings
from graybench.errors import InputError
from graybench.llm.endpoint import Endpoint
from graybench.paths import workflow_root
from graybench.records import Record

SCRIPTS = ("constant", "guideline")
RULE_JUDGE = "rules"
START = "start"
_SERVICES = ("judge", "notes")
_LIST_KEYS = ("tracks", "policies", "models", "seeds", "records_may_go_to", "only")
_Tokens = Annotated[int, Field(ge=1, le=1_000_000)]


class LocalPolicy(Record):
    """A Hugging Face chat model that the workflow loads itself."""

    model: str = Field(min_length=1)
    """Its name on the Hugging Face Hub, or a folder."""
    adapter: Path | None = None
    """A folder that holds a PEFT adapter for it."""
    four_bit: bool = False
    """Hold the model in 4 bits. It applies on a CUDA GPU only."""
    sampling: Sampling = Sampling()


class TrainingRun(TrainingSettings):
    """One run of reinforcement learning."""

    track: Track | None = None
    """The reference to train on; null takes the first of `tracks`."""


class ReplyTokens(Record):
    """The cap on one reply from an endpoint, hidden reasoning included."""

    policy: _Tokens = 512
    judge: _Tokens = 4096
    notes: _Tokens = 16_384


class ConsultSettings(Record):
    """The consult benchmark's config. Keys that you leave out come from config/consult.yaml."""

    model_config = ConfigDict(coerce_numbers_to_str=True, hide_input_in_errors=True)

    benchmark: Literal["consult"]
    """Marks a config as this benchmark's."""
    name: Alias
    """Outputs go to results/<name>/, and paid calls to the campaign of this name."""
    cohort: CohortSettings
    tracks: Annotated[tuple[Track, ...], Field(min_length=1)]
    """The references to judge against. An episode is played once, and judged on each."""
    split: Literal["test", "validation", "train", "all"]
    """The patients to evaluate."""
    max_patients: Annotated[int, Field(ge=1)] | None = None
    """Evaluate no more than this many, for a trial. Raising it keeps the earlier ones."""
    policies: tuple[str, ...]
    """The scripted agents to evaluate: constant, guideline."""
    own_policies: dict[Alias, Annotated[str, Field(pattern=r"^.+\.py:\w+$")]] = {}
    """Python functions to evaluate, each as `file.py:function`, by a name of your choice."""
    models: tuple[Alias, ...]
    """Aliases from `endpoints` to evaluate as policies."""
    local_models: dict[Alias, LocalPolicy] = {}
    """Hugging Face models to load and evaluate, by a name of your choice."""
    training: dict[Alias, TrainingRun] = {}
    """Runs by name. Each is evaluated, as is the policy that it started from."""
    seeds: Seeds
    """One replicate each, for every policy that is a model."""
    rules: Rules
    mediator: MediatorSettings
    judge: Alias
    """`rules` for the rule-based judge, or an alias from `endpoints`."""
    endpoints: dict[Alias, Endpoint] = {}
    reply_tokens: ReplyTokens = ReplyTokens()
    records_may_go_to: tuple[Alias, ...] = ()
    """The endpoints that may see the records of a cohort of your own, as policy or judge."""
    max_cost_usd: Dollars
    """The cap on what the whole campaign spends, across jobs and runs."""
    journal: Path = Path("journal")
    """The folder that keeps paid calls and people's episodes. No rule ever deletes it."""
    only: tuple[Alias, ...] | None = None
    """Run only these policies and training runs. The tables still cover all."""
    rerun: RerunLabel = None
    """A label under which `models` play afresh, reported beside their earlier episodes."""

    @field_validator(*_LIST_KEYS, mode="before")
    @classmethod
    def _list_without_brackets(cls, value: Any) -> Any:
        return as_list(value)

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for key in ("tracks", "policies", "models", "seeds", "endpoints"):
            refuse_repeats(key, getattr(self, key))
        refuse_unknown("policies", self.policies, SCRIPTS)
        taken = [*SCRIPTS, *_SERVICES, START, *(f"{run}_{START}" for run in self.training)]
        for key in ("own_policies", "models", "local_models", "training"):
            taken += getattr(self, key)
            refuse_repeats(key, taken)
        refuse_repeats("endpoints", [RULE_JUDGE, *self.endpoints])
        notes = [self.cohort.notes_model] if self.cohort.notes_model else []
        for key, aliases in (
            ("models", self.models),
            ("cohort.notes_model", notes),
            ("records_may_go_to", self.records_may_go_to),
        ):
            if aliases and not self.endpoints:
                raise ValueError(f"{key}: {aliases[0]} needs an entry under `endpoints`")
            refuse_unknown(key, aliases, self.endpoints)
        refuse_unknown("judge", [self.judge], [RULE_JUDGE, *self.endpoints])
        listed = [*self.scripts, *self.models, *self.local_models, *self.training]
        refuse_unknown("only", self.only or (), [*listed, *_SERVICES])
        refuse_word_for_nothing(self.rerun)
        return self

    @model_validator(mode="after")
    def _check_training(self) -> Self:
        if self.training and self.split != "test":
            raise ValueError("split: training sees the other patients, so it needs `split: test`")
        for name, run in self.training.items():
            refuse_unknown(f"training.{name}.track", [run.track or self.tracks[0]], self.tracks)
        return self

    @model_validator(mode="after")
    def _check_where_records_go(self) -> Self:
        """An address on this machine is no exception: it may be a proxy for a remote model."""
        trusted = {*self.records_may_go_to, self.notes_model, RULE_JUDGE}
        others = list(dict.fromkeys(a for a in (*self.models, self.judge) if a not in trusted))
        if self.has_own_patients and others:
            raise ValueError(
                f"records_may_go_to: your patients' records would be sent to {others[0]} at "
                f"{self.endpoints[others[0]].base_url}. If they may go there, add "
                f"`records_may_go_to: [{', '.join([*self.records_may_go_to, *others])}]`."
            )
        return self

    @property
    def scripts(self) -> list[str]:
        return [*self.policies, *self.own_policies]

    @property
    def has_own_patients(self) -> bool:
        return self.cohort.source in PRIVATE_SOURCES

    @property
    def notes_model(self) -> str | None:
        return self.cohort.notes_model if self.cohort.source == "notes" else None

    @property
    def judge_model(self) -> str | None:
        return None if self.judge == RULE_JUDGE else self.judge

    @property
    def used_endpoints(self) -> dict[str, Endpoint]:
        aliases = (*self.models, self.judge_model, self.notes_model)
        return {alias: self.endpoints[alias] for alias in aliases if alias}

    def track_of(self, run: str) -> Track:
        return self.training[run].track or self.tracks[0]

    @classmethod
    def editor_schema(cls) -> dict[str, Any]:
        return schema_for_editors(cls, _LIST_KEYS)


def load_consult_settings(user: Mapping[str, Any]) -> ConsultSettings:
    """config/consult.yaml, with the user's keys in place of its own."""
    if "systems" in user or "data" in user:
        raise InputError(
            "config: `data` and `systems` are the planning benchmark's keys; "
            "consult has `cohort` and `policies`, and a config holds one benchmark"
        )
    merged = read_config_file(workflow_root() / "config" / "consult.yaml")
    for key, value in with_nulls(user).items():
        amends = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = merged[key] | value if amends else value
    return validated(ConsultSettings, merged)
