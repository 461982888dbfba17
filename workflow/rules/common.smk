# Helpers that both benchmarks share. Each benchmark then sets RESULTS and LOGS.

import gc
import json
import os
import sys
import time
import uuid
from collections import defaultdict
from functools import cache
from pathlib import Path

from snakemake.cli import get_argument_parser

from graybench.config_file import ALIAS_PATTERN, is_consult_config, read_config_file
from graybench.digests import code_digest
from graybench.errors import InputError
from graybench.files import write_text
from graybench.logs import ERROR_PREFIX, input_errors
from graybench.records import checksum

gc.freeze()  # spares every later collection a scan of Snakemake's own objects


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
IS_CONSULT = "consult" in TARGETS or is_consult_config(config)
if IS_CONSULT and workflow.overwrite_configfiles and not is_consult_config(config):
    stop(
        f"{workflow.overwrite_configfiles[0]} is a planning config, and the target is `consult`. "
        "Leave out the target; or, if the file is for consult, add the line `benchmark: consult`."
    )
if IS_CONSULT and "tasks" in TARGETS:
    stop("the target `tasks` is planning's; consult has `consult`, `scripted` and `figures`")

ROOT = Path(workflow.basedir)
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
    path = Path(RESULTS, "stamps", stage)
    if not workflow.is_main_process:  # a cluster job only needs the name
        return path.as_posix()
    code = code_digest(ROOT / "scripts" / f"{script or stage}.py", *modules)
    digest = checksum([code, [Path(file).read_text("utf-8") for file in files], uses])
    if not path.is_file() or path.read_text() != digest:
        write_text(path, digest)
    return path.as_posix()


def rerun_stamp(name, outdated):
    """Inputs that rerun one job if `outdated`, for what the journal knows and no file's time shows."""
    path = Path(RESULTS, "stamps", name)
    if outdated and workflow.is_main_process:
        write_text(path, uuid.uuid4().hex)
    return [path.as_posix()] if path.exists() else []
