"""The results at the top of the page, arranged from the stored tables. Nothing is re-estimated."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from graybench import printing
from graybench.planning.manuscript import labels
from graybench.planning.systems.catalogue import BASELINES

Row = Mapping[str, Any]
_ARM = ("system", "model", "rerun")
_NO_VALUE = "(none)"  # how the page's filters write an empty value


def _arm(row: Row, prefix: str = "") -> tuple[str, ...]:
    return tuple(row[prefix + name] for name in _ARM)


def _arm_label(arm: tuple[str, ...], model_labels: Mapping[str, str]) -> str:
    system, model, rerun = arm
    return labels.arm_label(system, model_labels.get(model, model), rerun)


def _address(row: Row, has_reruns: bool) -> str:
    """Where the list shows the attempts behind a rate."""
    filters = {"track": "evaluation", "system": row["system"], "model": row["model"]}
    filters["rerun"] = row["rerun"] or _NO_VALUE * has_reruns
    filters["family"] = "" if row["family"] == "overall" else row["family"]
    return "#" + urlencode({name: value for name, value in filters.items() if value})


def _arms(tables: Mapping[str, Sequence[Row]], model_labels: Mapping[str, str]) -> list[Row]:
    has_reruns = any(row["rerun"] for row in tables["accuracy"])
    rates: dict[tuple[str, ...], dict[str, Row]] = defaultdict(dict)
    decisions: dict[tuple[str, ...], dict[str, Row]] = defaultdict(dict)
    for row in tables["accuracy"]:
        rates[_arm(row)][row["family"]] = {**row, "address": _address(row, has_reruns)}
    for row in tables["decisions"]:
        decisions[_arm(row)][row["family"]] = row
    twins = {_arm(r): r for r in tables.get("twin_accuracy", ()) if r["family"] == "overall"}
    return [
        {
            "label": _arm_label(arm, model_labels),
            "is_baseline": arm[0] in BASELINES,
            "rates": rates[arm],
            "decisions": decisions[arm],
            "twins": twins.get(arm),
            "failed": sum(row["failed"] for row in decisions[arm].values()),
            "attempts": sum(row["attempts"] for row in decisions[arm].values()),
        }
        for arm in sorted(rates, key=lambda arm: arm[0] in BASELINES)
    ]


def summarise(tables: Mapping[str, Sequence[Row]], model_labels: Mapping[str, str]) -> Row:
    """What report.html is filled from."""
    schedule = tables["schedule"]
    evaluation = [row for row in schedule if row["track"] == "evaluation"]
    source = schedule[0]["source"]
    families = [row["family"] for row in tables["accuracy"] if row["family"] != "overall"]
    contrasts = [
        {
            **row,
            "first": _arm_label(_arm(row), model_labels),
            "second": _arm_label(_arm(row, "versus_"), model_labels),
        }
        for row in tables["contrasts"]
        if row["prespecified"]
    ]
    return {
        "source": source,
        "source_words": labels.SOURCES[source],
        "patients": len({row["patient"] for row in evaluation}),
        "evaluation": Counter(row["status"] for row in evaluation),
        "other_tracks": Counter(row["status"] for row in schedule if row["track"] != "evaluation"),
        "families": {family: labels.family_label(family) for family in families},
        "has_twins": "twin_accuracy" in tables,
        "arms": _arms(tables, model_labels),
        "contrasts": contrasts,
        "pct": printing.percent,
        "signed": printing.signed,
        "p_value": printing.p_value,
        "counted": printing.counted,
    }
