"""What systems, models, tasks and data sources are called in print."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from graybench.printing import one_line

SYSTEMS = {
    "controller": "Controller",
    "preflight": "Preflight",
    "arithmetic": "Arithmetic",
    "planner": "Planner",
    "heuristic": "Heuristic",
    "controller_hard_first": "Controller, hard first",
    "random_search": "Random search",
    "optuna": "Optuna search",
    "optuna_levels": "Optuna with levels",
    "sage": "SAGE-like script",
    "sage_model": "SAGE-like model",
    "interpreter": "Interpreter",
    "interpreter_reduced": "Interpreter, reduced summary",
    "agent": "Full agent",
    "always_submit": "Always submit",
    "always_escalate": "Always escalate",
}
SOURCES = {
    "openkbp_opt": "OpenKBP-Opt patients with their own influence matrices",
    "openkbp": "OpenKBP-format patients with graybench's pencil-beam matrices",
    "phantom": "generated phantoms, not patients",
}
_FAMILIES = {"coverage_cap": "Coverage/cap"}
# The names under which providers serve the paper's two models.
_PAPER_MODELS = {
    "terra": r"(openai/)?gpt-5\.6-terra(-[\d-]{8,10})?",
    "ministral": r"(\S*/)?ministral-(3[-:]8b|8b-2512)\b(?!\S*(reasoning|base))\S*",
}
MAX_LABEL_CHARACTERS = 64


class Model(NamedTuple):
    label: str
    name: str  # several are joined by " and "

    @property
    def in_paper(self) -> str | None:
        """terra or ministral, if it really is that model. Alias and label have no say."""
        for key, known in _PAPER_MODELS.items():
            if all(re.fullmatch(known, name, re.I) for name in self.name.split(" and ")):
                return key
        return None


def family_label(family: str) -> str:
    return _FAMILIES.get(family, family.replace("_", " ").capitalize())


def name_models(
    endpoints: Mapping[str, Mapping[str, str | None]], replies: Iterable[tuple[str, str]] = ()
) -> dict[str, Model]:
    """By alias. A stand-in that is called Terra or Ministral is shown under its own name.

    `replies` are attempts' `model` and `answered_by`. They outrank the name that was asked for,
    because some servers answer to any.
    """
    answered: dict[str, set[str]] = defaultdict(set)
    for alias, answered_by in replies:
        if alias and answered_by:
            answered[alias] |= {name.partition(" via ")[0] for name in answered_by.split("; ")}
    models = {}
    for alias in [*endpoints, *answered]:
        endpoint = endpoints.get(alias, {})
        name = " and ".join(sorted(answered.get(alias, ()))) or endpoint.get("model")
        model = Model(endpoint.get("label") or alias, name or "unknown model")
        poses = model.label.casefold() in _PAPER_MODELS.keys() - {model.in_paper}
        label = model.name if poses else model.label
        models[alias] = model._replace(label=one_line(label, MAX_LABEL_CHARACTERS))
    uses = Counter(model.label for model in models.values())
    return {
        alias: model._replace(label=f"{model.label} [{alias}]") if uses[model.label] > 1 else model
        for alias, model in models.items()
    }


def arm_label(system: str, model_label: str, rerun: str) -> str:
    details = ", ".join(filter(None, [model_label, rerun and f"rerun {rerun}"]))
    return SYSTEMS.get(system, system) + f" ({details})" * bool(details)
