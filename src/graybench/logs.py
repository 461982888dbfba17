"""What a workflow job does with messages and errors."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from graybench.errors import InputError

ERROR_PREFIX = "graybench: "


@contextmanager
def job_log(path: str) -> Iterator[None]:
    """Log to `path`, warnings also to the terminal. Bad input ends the job with one message."""
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)
    handlers: list[logging.Handler] = [logging.FileHandler(path, encoding="utf-8"), terminal]
    logging.basicConfig(level=logging.WARNING, format="%(message)s", handlers=handlers, force=True)
    logging.getLogger("graybench").setLevel(logging.INFO)
    try:
        yield
    except InputError as error:
        logging.getLogger().removeHandler(terminal)  # the workflow shows it last, where it is seen
        logging.error("%s%s", ERROR_PREFIX, error)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception:
        logging.exception("The job failed.")
        sys.exit(1)
    finally:
        for handler in handlers:  # the process may go on to another job
            logging.getLogger().removeHandler(handler)
            handler.close()


def input_errors(folder: Path | str, since_s: float) -> list[str]:
    """The distinct messages about bad input in the logs written since a time."""
    logs = (log for log in Path(folder).rglob("*.log") if log.stat().st_mtime >= since_s)
    parts = (f"\n{log.read_text('utf-8')}".partition(f"\n{ERROR_PREFIX}") for log in logs)
    return sorted({f"{ERROR_PREFIX}{message.strip()}" for _, found, message in parts if found})
