"""Try each endpoint once in a run, before the first call that is bought from it."""

import logging
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from filelock import FileLock

from graybench.consult.run.plan import ConsultPlan
from graybench.consult.settings import ConsultSettings
from graybench.errors import InputError
from graybench.journal.endpoint_check import check_endpoint
from graybench.journal.gate import Unstarted
from graybench.journal.origin import Origin
from graybench.llm.prices import Prices
from graybench.llm.probes import Needs
from graybench.records import StoredRecord

_PROMPT_TOKENS = 1000
_OBSERVATION_TOKENS = 300
_RUBRIC_AND_REFERENCE_TOKENS = 2500
_NOTES_TOKENS = 16_000
_SPOKEN_TOKENS = 512  # what a larger cap allows beyond this is hidden, and is not sent back

logger = logging.getLogger(__name__)


class _Checked(StoredRecord):
    format: Literal[1] = 1
    prices: Prices | None = None
    fault: str = ""


class _Run(StoredRecord):
    format: Literal[1] = 1
    origin: Origin | None


def cap_cause(cap_usd: float) -> str:
    return f"max_cost_usd ({cap_usd:g}) leaves no room for a call's worst case; raise it"


def needs_of(settings: ConsultSettings, alias: str) -> list[Needs]:
    """One for each use that the config makes of the endpoint."""
    caps = settings.reply_tokens
    turns = settings.rules.max_turns * (min(caps.policy, _SPOKEN_TOKENS) + _OBSERVATION_TOKENS)
    uses = [
        (alias in settings.models, _PROMPT_TOKENS + turns, caps.policy),
        (alias == settings.judge_model, _RUBRIC_AND_REFERENCE_TOKENS + turns, caps.judge),
        (alias == settings.notes_model, _NOTES_TOKENS, caps.notes),
    ]
    return [Needs(prompt_tokens=p, output_tokens=o, tools=False) for used, p, o in uses if used]


def try_endpoint(plan: ConsultPlan, alias: str, say: Callable[[str], object]) -> Prices | None:
    """Its prices, or None if the cap has no room. Raises InputError if it must not be used."""
    settings, uses = plan.settings, needs_of(plan.settings, alias)
    needs = Needs(
        prompt_tokens=max(use.prompt_tokens for use in uses),
        output_tokens=max(use.output_tokens for use in uses),
        tools=False,
    )
    return check_endpoint(
        plan.journal,
        alias,
        settings.endpoints[alias],
        needs,
        cap_usd=settings.max_cost_usd,
        reserved_tokens=[(use.prompt_tokens, use.output_tokens) for use in uses],
        say=say,
    )


def start_run(plan: ConsultPlan, prices: dict[str, Prices | None], origin: Origin | None) -> None:
    """Forget the last run's outages, and tell this one's jobs what the check has found."""
    shutil.rmtree(plan.run_folder, ignore_errors=True)
    _Run(origin=origin).write(plan.run_folder / "run.json")
    for alias, found in prices.items():
        _Checked(prices=found).write(_checked_path(plan, alias))


def _checked_path(plan: ConsultPlan, alias: str) -> Path:
    return plan.run_folder / "checked" / f"{alias}.json"


def checked_prices(plan: ConsultPlan, alias: str) -> Prices:
    """Raises Unstarted if this job must not call the endpoint.

    The check before the run cannot foresee every call, so a job makes up for one that it left out.
    """
    if origin := _Run.read(plan.run_folder / "run.json").origin:
        origin.refuse_unfit_node(plan.journal, plan.settings.endpoints[alias])
    path = _checked_path(plan, alias)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            try:
                _Checked(prices=try_endpoint(plan, alias, logger.warning)).write(path)
            except InputError as error:
                _Checked(fault=str(error)).write(path)
    checked = _Checked.read(path)
    if checked.prices is None:
        raise Unstarted(checked.fault or cap_cause(plan.settings.max_cost_usd))
    return checked.prices
