"""How a campaign was run: its settings and checksums, and the order of its attempts."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from graybench.journal.endpoint_check import last_check
from graybench.journal.store import Journal
from graybench.planning.campaign.freeze import Scheduled
from graybench.planning.campaign.terms import current_terms
from graybench.planning.series import Series, attempt_name
from graybench.tables import typed_frame

Items = Iterator[tuple[str, Any]]
_ORDER_COLUMNS = {
    "hashed_position": int,
    "started_position": int | None,
    **dict.fromkeys(["track", "system", "model", "rerun"], str),
    "replicate": int,
    **dict.fromkeys(["patient", "family", "started_utc", "status"], str),
}


def running_order_table(scheduled: Scheduled) -> pd.DataFrame:
    journal = scheduled.journal
    rows: list[dict[str, Any]] = []
    for position, (job, family) in enumerate(scheduled.running_order(), start=1):
        entry = journal.entry(Series.of(job).name, attempt_name(job, family))
        row = dict(job) | {"hashed_position": position, "family": family}
        row["started_utc"] = entry.claim["time"] if entry else ""
        rows.append(row | {"status": entry.status if entry else "unstarted"})
    started = sorted((row for row in rows if row["started_utc"]), key=lambda r: r["started_utc"])
    for position, row in enumerate(started, start=1):
        row["started_position"] = position
    return typed_frame(rows, _ORDER_COLUMNS)


def _series_items(scheduled: Scheduled) -> Items:
    """The terms on which the attempts were made, which need not be today's."""
    for series in scheduled.series:
        entry = scheduled.journal.first_entry(series.name)
        terms = entry.claim["terms"] if entry else current_terms(scheduled.settings, series)
        for name, value in terms.items():
            yield f"{series.name}: {name}", "omitted" if value is None else value


def _endpoint_items(journal: Journal, alias: str) -> Items:
    if not (check := last_check(journal, alias)):
        return
    for name in ("base_url", "timeout_s", "max_concurrent", "output_cap_field"):
        yield f"{alias}: {name}", check["endpoint"][name]
    for name, value in (check["prices"] | check["facts"]).items():
        yield f"{alias}: {name}", "unknown" if value is None else value
    yield f"{alias}: warnings", "; ".join(f["message"] for f in check["findings"]) or "none"


def _journal_items(scheduled: Scheduled, order: pd.DataFrame) -> Items:
    journal, cap_usd = scheduled.journal, scheduled.settings.max_cost_usd
    yield "seeds", ", ".join(map(str, scheduled.settings.seeds))
    yield "retries, reply cache and provider fallback", "off"
    yield from _series_items(scheduled)
    for alias in dict.fromkeys(series.model for series in scheduled.series if series.model):
        yield from _endpoint_items(journal, alias)
    for number, freeze in enumerate(journal.frozen("campaign"), start=1):
        yield f"freeze {number}: time", freeze["time"]
        yield f"freeze {number}: attempts", len(freeze["content"]["order"])
        for name, value in (freeze["content"]["checksums"] | freeze["content"]["code"]).items():
            yield f"freeze {number}: {name}", value
    counts = Counter(order.status)
    for status in ("finished", "interrupted", "unstarted"):
        yield f"journalled attempts: {status}", counts[status]
    spending = journal.ledger(cap_usd).spending()
    yield "max_cost_usd", f"{cap_usd:g}"
    yield "model calls, checks included", spending.calls
    yield "USD spent, checks included", f"{spending.known_usd:.4f}"
    yield "calls of unknown cost", spending.unknown_calls
    yield "USD counted for those calls", f"{spending.unknown_usd:.4f}"


def execution_table(
    scheduled: Scheduled, code: Mapping[str, str], order: pd.DataFrame
) -> pd.DataFrame:
    settings = scheduled.settings
    items: list[tuple[str, Any]] = [
        ("campaign", settings.name),
        ("source", settings.data.source),
        ("suite", settings.suite),
        ("solver", settings.solver),
        *[("deliverable", True)] * settings.deliverable,
        ("evaluation patients", len(scheduled.cohort["evaluation"])),
        ("tracks", ", ".join(dict.fromkeys(job.track for job in scheduled.jobs))),
        *((f"checksum: {name}", value) for name, value in scheduled.checksums().items()),
        *code.items(),
        *(_journal_items(scheduled, order) if scheduled.series else ()),
    ]
    rows = ({"item": item, "value": str(value)} for item, value in items)
    return typed_frame(rows, {"item": str, "value": str})
