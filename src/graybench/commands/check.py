"""`graybench check`: what the workflow checks before any work, on its own."""

import argparse

from graybench.commands.options import add_config_arguments, given_config
from graybench.config import load_settings
from graybench.planning.campaign.check import Check, expected_cohort
from graybench.planning.campaign.survey import Survey
from graybench.planning.run_plan import RunPlan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    settings = load_settings(given_config(arguments))
    plan = RunPlan(settings, targets=())
    evaluated = len(expected_cohort(plan)["evaluation"])
    is_local = settings.data.source == "phantom" or settings.data.path
    fetched = "" if is_local else "; the workflow downloads them unless it has already"
    print(f"Data: {settings.data.source}, with {evaluated} patients to evaluate{fetched}.")
    Check(Survey(plan), lambda line: print(line, flush=True)).run()
    print("The check passed.")
