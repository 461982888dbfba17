"""The `graybench` command."""

import argparse
import importlib
import os
import sys

from graybench.errors import InputError
from graybench.paths import workflow_root

# Each but `run` is a module in graybench.commands, imported only when it is called.
COMMANDS = {
    "run": "run the workflow in this folder; all arguments go to Snakemake",
    "init": "write a starting config, or the SLURM profile, into this folder",
    "check": "try a config's data, endpoints and agents, and estimate the cost",
    "serve": "offer the nine functions to an MCP client",
    "play": "play cases of the consult benchmark at the terminal",
    "audit": "read the four outcomes from a planning agent's log",
    "export": "write one attempt's fluence, dose and DVH as CSV",
    "pack": "pack a campaign into a zip to share",
    "rescore": "score a packed campaign again from the public data",
    "adopt": "take the tasks of a packed campaign for one of your own",
    "compare": "compare campaigns that posed the same tasks",
}
TARGETS = ("all", "tasks", "scripted", "figures", "consult")


def _targets_first(arguments: list[str]) -> list[str]:
    """Snakemake would take a target after `--configfile F` or `--config K=V` for one more value."""
    targets: list[str] = []
    others: list[str] = []
    option = ""
    for word in arguments:
        option = word if word.startswith("-") else option
        is_target = word in TARGETS and option in ("--configfile", "--config")
        (targets if is_target else others).append(word)
    return [*targets, *others]


def _run_workflow(arguments: list[str]) -> None:
    arguments = _targets_first(arguments)
    snakefile = str(workflow_root() / "Snakefile")
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *arguments, "-s", snakefile])


def main() -> None:
    parser = argparse.ArgumentParser(prog="graybench")
    commands = parser.add_subparsers(dest="command", required=True)
    parsers = {
        name: commands.add_parser(name, help=text, description=text)
        for name, text in COMMANDS.items()
    }
    name = "".join(sys.argv[1:2])
    if name == "run":
        _run_workflow(sys.argv[2:])
    if name not in COMMANDS:
        parser.parse_args()  # prints the help or the error, and exits
    command = importlib.import_module(f"graybench.commands.{name}")
    command.add_arguments(parsers[name])
    try:
        command.run(parser.parse_args())
    except InputError as error:
        sys.exit(f"graybench: {error}")
