"""The planning config: its keys, their checks, and how a user's settings join the paper's."""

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
    schema_for_editors,
    validated,
    with_nulls,
)
from graybench.errors import InputError
from graybench.llm.endpoint import Endpoint
from graybench.paths import workflow_root
from graybench.planning.agents.settings import OwnAgent
from graybench.planning.cases.settings import DataSettings
from graybench.planning.systems.catalogue import LANGUAGE_SYSTEMS, SCRIPTS
from graybench.planning.tasks.hard.plugins import find_plugin
from graybench.planning.tasks.recipe import Recipe
from graybench.planning.tracks import TRACKS
from graybench.records import Record

_PATIENT_GROUPS = ("paper", "all")
_LIST_KEYS = ("patients", "systems", "tracks", "models", "seeds", "only", "extra_families")


class Settings(Record):
    """graybench's config. Keys that you leave out take their values from config/config.yaml."""

    model_config = ConfigDict(coerce_numbers_to_str=True, hide_input_in_errors=True)

    name: Alias
    """Outputs go to results/<name>/, and paid attempts to the campaign of this name."""
    data: DataSettings
    patients: Annotated[tuple[Alias, ...], Field(min_length=1, max_length=10_000)]
    """paper (the 10/30/60 split), all, or a list. With the last two, every one is evaluated."""
    suite: Literal["paper", "hard"]
    suite_seed: Annotated[str, Field(min_length=1, max_length=1000)] = "0"
    """Any text or number. Each one draws another hard suite; keep it private to hold tasks out."""
    extra_families: tuple[Annotated[str, Field(pattern="^[a-z][a-z0-9_]{0,39}$")], ...] = ()
    """Families to add to the hard suite, from the entry point group graybench.families."""
    deliverable: bool = False
    """Hold every plan and witness to intensity <= 15 and SPG <= 65."""
    solver: Literal["fast", "reference"]
    systems: Annotated[tuple[Alias, ...], Field(min_length=1)]
    """The systems to evaluate: built-in ones, and names from `agents`."""
    tracks: tuple[str, ...]
    """Tracks beside the evaluation. paper: all with the paper's patients and suite, else none."""
    models: tuple[Alias, ...]
    """Aliases from `endpoints`. Only these are ever called."""
    seeds: Seeds
    """One replicate each, for language systems and your own agents."""
    max_cost_usd: Dollars
    """The cap on what the whole campaign spends, across jobs and runs."""
    endpoints: dict[Alias, Endpoint]
    agents: dict[Alias, OwnAgent] = {}
    """Your own agents. List one in `systems` to run it."""
    journal: Path = Path("journal")
    """The folder that keeps paid attempts. No rule ever deletes it."""
    audit_log: Path | None = None
    """A planning log of your own to draw Figure 4 from."""
    ratings: Path | None = None
    """A filled-in copy of the rating sheet, to compare with the automatic rating."""
    only: tuple[Alias, ...] | None = None
    """Run only these systems. The tables still cover all of `systems`."""
    rerun: RerunLabel = None
    """A label under which systems make fresh attempts, reported beside the old ones."""

    @field_validator(*_LIST_KEYS, mode="before")
    @classmethod
    def _list_without_brackets(cls, value: Any) -> Any:
        return as_list(value)

    @field_validator("audit_log", "ratings")
    @classmethod
    def _expand_home(cls, path: Path | None) -> Path | None:
        return path and path.expanduser()

    @field_validator("systems", "only")
    @classmethod
    def _accept_hyphens(cls, names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        """always-submit is always_submit."""
        return names and tuple(
            built_in if (built_in := name.replace("-", "_")) in SCRIPTS else name for name in names
        )

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        built_in = [*SCRIPTS, *LANGUAGE_SYSTEMS]
        refuse_repeats("agents", [*built_in, *self.agents])
        for key in ("patients", "systems", "tracks", "models", "seeds", "endpoints"):
            refuse_repeats(key, getattr(self, key))
        refuse_unknown("systems", self.systems, [*built_in, *self.agents])
        refuse_unknown("only", self.only or (), [*built_in, *self.agents])
        on_tracks = [s for n in self.track_names if n in TRACKS for s in TRACKS[n].systems]
        if idle := set(self.only or ()) - {*self.systems, *on_tracks}:
            raise ValueError(f"only: {min(idle)} is not in `systems`, so nothing would run")
        refuse_unknown("models", self.models, self.endpoints)
        refuse_unknown("tracks", self.track_names, TRACKS)
        if not self.models and set(self.systems) <= set(LANGUAGE_SYSTEMS):
            raise ValueError("models: none is listed, and every one of `systems` needs one")
        return self

    @model_validator(mode="after")
    def _check_suite(self) -> Self:
        if self.suite == "paper":
            if self.extra_families or self.suite_seed != Recipe().suite_seed:
                raise ValueError("suite: suite_seed and extra_families need `suite: hard`")
            return self
        refuse_repeats("extra_families", ["overall", *self.recipe.kinds])
        for name in self.extra_families:
            find_plugin(name)
        if borrowing := [n for n in self.track_names if TRACKS[n].tasks_of == "evaluation"]:
            raise ValueError(f"tracks: {borrowing[0]} needs the controls of `suite: paper`")
        if self.ratings:
            raise ValueError("ratings: only `suite: paper` has a rating sheet")
        return self

    @property
    def recipe(self) -> Recipe:
        return Recipe(**self.model_dump(include=set(Recipe.model_fields)))

    @classmethod
    def editor_schema(cls) -> dict[str, Any]:
        """A JSON Schema of a user's config file, in which every key may be left out."""
        schema = schema_for_editors(cls, _LIST_KEYS)
        schema["properties"]["suite_seed"]["type"] = ["string", "integer"]
        return schema

    @property
    def patient_choice(self) -> str | list[str]:
        first, *others = self.patients
        return first if first in _PATIENT_GROUPS and not others else list(self.patients)

    @property
    def track_names(self) -> tuple[str, ...]:
        if self.tracks != ("paper",):
            return self.tracks
        return tuple(TRACKS) if self.patient_choice == self.suite == "paper" else ()


def load_settings(user: Mapping[str, Any]) -> Settings:
    """The paper's config, with the user's keys in place of its own."""
    user = with_nulls(user)
    paper = read_config_file(workflow_root() / "config" / "config.yaml")
    merged = paper | dict(user)
    if isinstance(user.get("data"), dict):
        merged["data"] = paper["data"] | user["data"]
    if isinstance(user.get("endpoints"), dict):
        merged["endpoints"] = dict(paper["endpoints"])
        for alias, given in user["endpoints"].items():
            # An entry with its own address stands alone: it must not inherit a key or prices.
            amends = isinstance(given, dict) and "base_url" not in given
            merged["endpoints"][alias] = (
                paper["endpoints"].get(alias, {}) | given if amends else given
            )
    settings = validated(Settings, merged)
    added = [alias for alias in settings.endpoints if alias not in paper["endpoints"]]
    if added and "models" not in user and set(settings.systems) & set(LANGUAGE_SYSTEMS):
        raise InputError(
            f"config: models is not set, so the paper's paid models would run and {added[0]} "
            f"would not. Add `models: [{', '.join(added)}]`."
        )
    if settings.agents and "systems" not in user:
        raise InputError(
            "config: systems is not set, so the paper's systems would run and your agents would "
            f"not. Add `systems: [{', '.join(settings.agents)}]`."
        )
    return settings
