"""Give a campaign the tasks of a bundle, so that the two can be compared."""

import argparse
from pathlib import Path

from graybench.commands.options import add_config_arguments, given_planning_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bundle", type=Path, help="a zip from `graybench pack`")
    add_config_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from graybench.planning.settings import load_settings
    from graybench.planning.sharing.adopt import adopt_tasks  # --help needs no NumPy

    settings = load_settings(given_planning_config(arguments))
    patients = adopt_tasks(arguments.bundle, settings)
    print(
        f"{settings.name} now has the bundle's tasks. To compare the two, evaluate these patients:"
    )
    print(", ".join(patients))
