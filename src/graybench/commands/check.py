"""`graybench check`: what the workflow checks before any work, on its own."""

import argparse
from functools import partial
from typing import Any

from graybench.commands.options import add_config_arguments, given_config
from graybench.config_file import is_consult_config
from graybench.consult.run.check import Check as ConsultCheck
from graybench.consult.run.extra import require_extra
from graybench.consult.run.plan import ConsultPlan
from graybench.consult.settings import load_consult_settings
from graybench.planning.campaign.check import Check, expected_cohort
from graybench.planning.campaign.survey import Survey
from graybench.planning.run_plan import RunPlan
from graybench.planning.settings import load_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_arguments(parser)


def _check_consult(config: dict[str, Any]) -> None:
    settings = load_consult_settings(config)
    require_extra(settings)
    ConsultCheck(ConsultPlan(settings), partial(print, flush=True)).run_alone()


def _check_planning(config: dict[str, Any]) -> None:
    settings = load_settings(config)
    plan = RunPlan(settings, targets=())
    evaluated = len(expected_cohort(plan)["evaluation"])
    is_local = settings.data.source == "phantom" or settings.data.path
    fetched = "" if is_local else "; the workflow downloads them unless it has already"
    print(f"Data: {settings.data.source}, with {evaluated} patients to evaluate{fetched}.")
    Check(Survey(plan), partial(print, flush=True)).run()


def run(arguments: argparse.Namespace) -> None:
    config = given_config(arguments)
    (_check_consult if is_consult_config(config) else _check_planning)(config)
    print("The check passed.")
