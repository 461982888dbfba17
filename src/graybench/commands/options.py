"""Options that several commands share."""

import argparse
from pathlib import Path
from typing import Any

from graybench.config_file import is_consult_config, read_config_file
from graybench.errors import InputError


def add_config_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--configfile", type=Path, metavar="FILE", help="the config; without one, the paper's"
    )
    parser.add_argument(
        "--config",
        nargs="+",
        default=[],
        metavar="KEY=VALUE",
        help="keys that replace the file's, as for the workflow",
    )


def given_config(arguments: argparse.Namespace) -> dict[str, Any]:
    """Read and merged by Snakemake's own code, so that a command sees what the workflow would."""
    from snakemake.cli import parse_config
    from snakemake.utils import update_config

    try:
        given = parse_config(arguments.config)
    except ValueError:  # its text quotes the entry, which might hold a key
        raise InputError(
            "--config: write KEY=VALUE, as in only=[agent]; a file needs --configfile"
        ) from None
    config = read_config_file(arguments.configfile) if arguments.configfile else {}
    update_config(config, given)
    return config


def given_planning_config(arguments: argparse.Namespace) -> dict[str, Any]:
    if is_consult_config(config := given_config(arguments)):
        raise InputError(f"{arguments.command}: is for planning, and this is a consult config")
    return config
