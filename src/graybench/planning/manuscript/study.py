"""One run's stored tables: all that its figures, tables and quoted numbers are made from."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from graybench.planning.manuscript.labels import SOURCES, SYSTEMS, Model, arm_label, name_models
from graybench.planning.systems.catalogue import BASELINES, SCRIPTS

KINDS = ("Scripts", "Language systems", "Own agents", "Trivial baselines")


class Arm(NamedTuple):
    """What one bar of a figure, or one row of a table, stands for."""

    system: str
    model: str = ""
    rerun: str = ""

    @property
    def kind(self) -> str:
        scripts, language, own, baselines = KINDS
        if self.system in SCRIPTS:
            return baselines if self.system in BASELINES else scripts
        return language if self.model else own

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        same = [table[name].to_numpy() == value for name, value in self._asdict().items()]
        return table[np.all(same, axis=0)]


def _arms_in(rows: pd.DataFrame, chosen: Any = slice(None)) -> list[Arm]:
    keys = zip(*(rows[name].to_numpy()[chosen] for name in Arm._fields), strict=True)
    return list(map(Arm._make, dict.fromkeys(keys)))


def unstarted(rows: pd.DataFrame) -> int:
    return int((rows.status.to_numpy() == "unstarted").sum())


def has_started(rows: pd.DataFrame) -> bool:
    return unstarted(rows) < len(rows)


@dataclass(frozen=True)
class Study:
    tables: Mapping[str, pd.DataFrame]
    cohort: Mapping[str, Sequence[str]]
    endpoints: Mapping[str, Mapping[str, str | None]]
    """The `label` and `model` of each alias, in the order of the config's `models`."""
    audits_own_log: bool = False
    """Whether the audit's tables are of a user's log, and not of the SAGE-like system's."""

    @classmethod
    def read(cls, files: Mapping[str, Any], settings: Mapping[str, Any]) -> Self:
        """`files` names the cohort's file and each table's Parquet file."""
        tables = {
            name: pd.read_parquet(path)
            for name, path in files.items()
            if Path(path).suffix == ".parquet"
        }
        return cls(tables, json.loads(Path(files["cohort"]).read_text()), **settings)

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.tables[name]

    @property
    def source(self) -> str:
        return str(self["tasks"].source.iloc[0])

    @property
    def solver(self) -> str:
        return str(self["execution"].set_index("item").value["solver"])

    @property
    def source_note(self) -> str:
        return f"Data: {SOURCES[self.source]}."

    @cached_property
    def all_attempts(self) -> pd.DataFrame:
        return pd.concat([self["attempts"], self["track_attempts"]], ignore_index=True)

    @cached_property
    def models(self) -> dict[str, Model]:
        """By alias, those with attempts in the tables, which may outlast the config's entry."""
        stored = dict.fromkeys(filter(None, self.all_attempts.model.unique()))
        aliases = [*(alias for alias in self.endpoints if alias in stored), *stored]
        called = self._models_called()
        endpoints = {a: {**self.endpoints.get(a, {}), **called.get(a, {})} for a in aliases}
        return name_models(endpoints, self.all_attempts[["model", "answered_by"]].to_numpy())

    def _models_called(self) -> dict[str, dict[str, str]]:
        """The record of the execution outranks the config, which may have changed since."""
        called: dict[str, dict[str, str]] = {}
        for row in self["execution"].itertuples():
            if series := re.fullmatch(r"[^+]+\+([^@]+)(@.+)?: model", row.item):
                names = called.setdefault(series[1], {"model": row.value})
                if row.value not in names["model"].split(" and "):
                    names["model"] += f" and {row.value}"
        return called

    def track(self, *names: str) -> pd.DataFrame:
        return self.all_attempts[self.all_attempts.track.isin(names)]

    def scheduled_arms(self, rows: pd.DataFrame) -> list[Arm]:
        """In the order of print: by kind, model and system; users' names as they are stored."""
        models, places = ["", *self.models], {name: place for place, name in enumerate(SYSTEMS)}
        return sorted(
            _arms_in(rows),
            key=lambda a: (KINDS.index(a.kind), models.index(a.model), places.get(a.system, 0)),
        )

    def arms(self, rows: pd.DataFrame) -> list[Arm]:
        """Those that ran."""
        started = set(_arms_in(rows, rows.status.to_numpy() != "unstarted"))
        return [arm for arm in self.scheduled_arms(rows) if arm in started]

    def label(self, arm: Arm) -> str:
        return arm_label(arm.system, arm.model and self.models[arm.model].label, arm.rerun)

    def partial_note(self, rows: pd.DataFrame) -> str:
        """Empty if every one of these attempts was made."""
        if not unstarted(rows):
            return ""
        note = f"Partial result: {unstarted(rows):,} of {len(rows):,} attempts are unstarted."
        waiting = [arm for arm in self.scheduled_arms(rows) if not has_started(arm.rows(rows))]
        names = "; ".join(map(self.label, waiting))
        return f"{note} Not started, and so not shown: {names}." if waiting else note
