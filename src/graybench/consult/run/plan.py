"""What one invocation of the workflow may run and buy, what its tables cover, and its paths."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from graybench.consult.cohort.patient import Cohort, Patient
from graybench.consult.run.entrants import MODEL, PERSON, Entrant, training_entrants
from graybench.consult.run.terms import environment_terms
from graybench.consult.settings import ConsultSettings, load_consult_settings
from graybench.errors import InputError
from graybench.journal.store import Journal, changed_terms
from graybench.records import Json, checksum


@dataclass(frozen=True)
class ConsultPlan:
    settings: ConsultSettings
    targets: Collection[str] = ()  # as given on the command line; none means everything

    @property
    def results(self) -> Path:
        return Path("results", self.settings.name)

    @property
    def run_folder(self) -> Path:
        """What a run's jobs tell each other about its endpoints. Emptied whenever a run starts."""
        return self.results / "run"

    @property
    def cohort_path(self) -> Path:
        return self.results / "cohort.json"

    def played_path(self, name: str) -> Path:
        return self.results / "played" / f"{name}.json"

    def episodes_path(self, name: str) -> Path:
        return self.results / "episodes" / f"{name}.json"

    def receipt_path(self, stage: str, name: str) -> Path:
        return self.results / "receipts" / stage / f"{name}.json"

    def training_folder(self, run: str) -> Path:
        return self.results / "training" / run

    @cached_property
    def journal(self) -> Journal:
        return Journal(self.settings.journal, self.settings.name)

    @property
    def redraws_only(self) -> bool:
        return set(self.targets) == {"figures"}

    @property
    def uses_models(self) -> bool:
        return not self.targets or not set(self.targets) <= {"scripted", "figures"}

    @property
    def rerun(self) -> str:
        return self.settings.rerun or ""

    def is_chosen(self, name: str) -> bool:
        return self.settings.only is None or name in self.settings.only

    def retry_label(self, role: str) -> str:
        """The label under which the failed calls of `judge` or `notes` are bought once more."""
        return self.rerun if self.uses_models and self.is_chosen(role) else ""

    def may_play(self, entrant: Entrant) -> bool:
        """Whether this run may make new episodes of it."""
        if entrant.kind == "human" or self.redraws_only:
            return False
        chosen = any(map(self.is_chosen, entrant.runs or [entrant.alias]))
        if entrant.kind == "scripted":
            return chosen
        labelled_so = entrant.kind != "model" or entrant.rerun == self.rerun
        return chosen and labelled_so and self.uses_models

    @property
    def running_trainings(self) -> list[str]:
        return [run for run in self.settings.training if self.uses_models and self.is_chosen(run)]

    @cached_property
    def entrants(self) -> dict[str, Entrant]:
        """The policies in the tables: those that the target asks for, and any with episodes."""
        settings, stored = self.settings, self.stored_names
        found = [Entrant(name, "scripted") for name in settings.scripts]
        for alias in settings.models:
            names = {alias, *(name for name in stored if name.startswith(f"{alias}@"))}
            if self.rerun and self.uses_models and self.is_chosen(alias):
                names.add(f"{alias}@{self.rerun}")
            found += [Entrant(name, "model") for name in sorted(names)]
        found += [Entrant(name, "local", local) for name, local in settings.local_models.items()]
        found += training_entrants(settings, self.results / "training")
        found += [Entrant(name, "human") for name in sorted(stored) if name.startswith(PERSON)]
        return {
            e.name: e for e in found if self.uses_models or self.may_play(e) or e.name in stored
        }

    @cached_property
    def stored_names(self) -> set[str]:
        """The policies that have episodes already."""
        if self.redraws_only:
            names = {path.stem for path in (self.results / "episodes").glob("[!.]*.json")}
        else:
            free = (name for name in self._free_names if self.played_path(name).exists())
            names = {*free, *self.stored_models, *self.players}
        return names - self.players_on_other_terms.keys()

    @cached_property
    def players_on_other_terms(self) -> dict[str, list[str]]:
        """How the terms differ. People are pooled, so these stay out of the tables."""
        terms = environment_terms(self.settings)
        changes = {name: changed_terms(theirs, terms) for name, theirs in self.players.items()}
        return {name: found for name, found in changes.items() if found}

    @cached_property
    def stored_models(self) -> list[str]:
        return [s.removeprefix(MODEL) for s in self.journal.series() if s.startswith(MODEL)]

    @cached_property
    def players(self) -> dict[str, Json]:
        """The terms that each person played on."""
        players = (document["content"] for document in self.journal.frozen("players"))
        return {player["series"]: player["terms"] for player in players}

    @property
    def _free_names(self) -> list[str]:
        settings = self.settings
        trained = training_entrants(settings, self.results / "training")
        return [*settings.scripts, *settings.local_models, *(entrant.name for entrant in trained)]

    def replicates(self, entrant: Entrant) -> tuple[int, ...]:
        """A script always does the same, and a person sees a case once."""
        return (0,) if entrant.kind in ("scripted", "human") else self.settings.seeds

    def patients(self, cohort: Cohort) -> list[Patient]:
        """Those to evaluate, in a hashed order, so that the first few are a fair sample."""
        settings = self.settings
        split = None if settings.split == "all" else settings.split
        chosen = {p.id: p for track in settings.tracks for p in cohort.on(track, split)}
        if not chosen:
            raise InputError(
                f"split: none of the cohort's {len(cohort.patients)} patients is in the split "
                f"{settings.split} and on the track {' or '.join(settings.tracks)}. "
                "Change `tracks`, or try `split: all`."
            )
        return sorted(chosen.values(), key=lambda p: checksum(p.id))[: settings.max_patients]

    @property
    def design(self) -> dict[str, Any]:
        """What the tables need to know beside the episodes."""
        entrants, settings = self.entrants.values(), self.settings
        starts = {run: e.name for e in entrants if e.kind == "local" for run in e.runs}
        labels = {e.name: settings.endpoints[e.alias].label for e in entrants if e.kind == "model"}
        return {
            "name": settings.name,
            "max_turns": settings.rules.max_turns,
            "constant": "constant" if "constant" in self.entrants else None,
            "labels": {
                name: label + "".join(name.partition("@")[1:])
                for name, label in labels.items()
                if label
            },
            "runs": {
                name: {
                    "model": run.model,
                    "algorithm": run.algorithm,
                    "track": settings.track_of(name),
                    "start": starts.get(name),
                    "folder": self.training_folder(name).as_posix(),
                }
                for name, run in settings.training.items()
                if name in self.running_trainings
                or (name in self.entrants and (self.training_folder(name) / "curve.csv").exists())
            },
        }


def plan_of_job(config: Mapping[str, Any]) -> ConsultPlan:
    """A job inherits the targets of the run that started it."""
    return ConsultPlan(load_consult_settings(config), os.environ["GRAYBENCH_TARGETS"].split(":"))
