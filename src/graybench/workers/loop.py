"""A worker: it runs each script whose path it reads, and answers with a line when that is done.

A script that fails ends the process, as it would have ended a process of its own.
"""

import gc
import json
import os
import runpy
import sys
from contextlib import suppress

_ALLOCATIONS_PER_COLLECTION = 200_000  # at Python's own rate, collecting takes a tenth of a job


def serve() -> None:
    answers = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a script prints is no answer
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    search_path = list(sys.path)
    for line in sys.stdin:
        runpy.run_path(json.loads(line), run_name="__main__")
        sys.path[:] = search_path
        with suppress(BrokenPipeError):  # the workflow was killed, and the loop ends too
            os.write(answers, b"\n")
        gc.collect()  # lets go of the job's mapped files
        gc.freeze()  # what is left is libraries, which need not be scanned again


if __name__ == "__main__":
    try:
        serve()
    except KeyboardInterrupt:
        sys.exit(130)
