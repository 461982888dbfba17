"""The files that the workflow makes without a model or an own agent."""

import os
import re
from pathlib import Path

from graybench.planning.systems.catalogue import SCRIPTS

_FREE = re.compile(
    r"(data|cohort)\.json|(cases|unverified_tasks|tasks)/.+"
    r"|tables/(tasks|track_tasks|calibration)\.\w+"
    rf"|attempts/[^/]+/({'|'.join(SCRIPTS)})(@[^/]+)?/.+"
)


def needs_no_model(results: Path, file: str) -> bool:
    return bool(_FREE.fullmatch(Path(os.path.relpath(file, results)).as_posix()))
