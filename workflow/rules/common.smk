# Helpers that both benchmarks share. Each benchmark then sets RESULTS and LOGS.

import json
import os
import sys
import time
from collections import defaultdict
from functools import cache
from pathlib import Path

from snakemake.cli import get_argument_parser

from graybench.config_file import ALIAS_PATTERN, read_config_file
from graybench.digests import code_digest
from graybench.errors import InputError
from graybench.files import write_text
from graybench.logs import ERROR_PREFIX, input_errors
from graybench.records import checksum


def stop(message):
    sys.exit(f"{ERROR_PREFIX}{message}")


def requested_targets():
    """Snakemake parses this file before it says what was asked for, so read the command line.

    A cluster job parses the file again under another command line, and inherits the answer.
    """
    if workflow.is_main_process:
        arguments, _ = get_argument_parser().parse_known_args()
        targets = arguments.targets or ["all"]
        os.environ["GRAYBENCH_TARGETS"] = ":".join(targets)
    return os.environ.get("GRAYBENCH_TARGETS", "all").split(":")


try:
    for config_file in workflow.overwrite_configfiles:
        read_config_file(Path(config_file))  # refuses the repeated keys that Snakemake let pass
except InputError as error:
    stop(error)

TARGETS = requested_targets()
ROOT = Path(workflow.basedir)
ENVIRONMENT = str(ROOT / "envs" / "graybench.yaml")
STARTED_S = time.time()
products = []  # each stage adds what users came for


envvars:
    "GRAYBENCH_TARGETS",


onerror:
    print("", *input_errors(LOGS, STARTED_S), sep="\n", file=sys.stderr)


def table(name):
    """All four forms of a table; the first is the Parquet file."""
    return [f"{RESULTS}/tables/{name}.{form}" for form in ("parquet", "csv", "md", "tex")]


def figure(name):
    return [f"{RESULTS}/figures/{name}.{form}" for form in ("pdf", "png")]


def stamp(stage, *modules, script=None, files=(), uses=None):
    """A file to list as an input. It changes when the stage's code or settings do.

    The code is scripts/<stage>.py, `modules` and all that they import; `files` are data files.
    """
    code = code_digest(ROOT / "scripts" / f"{script or stage}.py", *modules)
    digest = checksum([code, [Path(file).read_text("utf-8") for file in files], uses])
    path = Path(RESULTS, "stamps", stage)
    if not path.is_file() or path.read_text() != digest:
        write_text(path, digest)
    return path.as_posix()
