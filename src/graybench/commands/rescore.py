"""Score a bundle again from the public data, and report all that does not match."""

import argparse
import sys
from pathlib import Path

from graybench.errors import InputError
from graybench.printing import counted, one_line

_SHOWN = 20
_MISMATCH_STATUS = 3  # 1 is bad input, and 2 a bad command line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bundle", type=Path, help="a zip from `graybench pack`")
    parser.add_argument(
        "--data", metavar="PATH", help="the patients, as for data.path; by default, downloaded"
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="a folder for the tables")
    parser.add_argument("--cores", type=int, metavar="N", help="by default, all")


def run(arguments: argparse.Namespace) -> None:
    if arguments.cores is not None and arguments.cores < 1:
        raise InputError("--cores: must be at least 1")
    from graybench.planning.sharing.rescore import rescore  # --help needs no NumPy
    from graybench.tables import write_tables

    rescored = rescore(arguments.bundle, arguments.data, arguments.cores)
    mismatches = rescored.mismatches
    for subject, quantity, recorded, found in mismatches[:_SHOWN]:
        values = f"recorded {one_line(recorded, 80)}, found {one_line(found, 80)}"
        print(f"{one_line(f'{subject}: {quantity}', 200)}: {values}")
    if len(mismatches) > _SHOWN:
        print(f"... and {len(mismatches) - _SHOWN:,} more, which --out writes in full.")
    for series, count in sorted(rescored.unreported.items())[:_SHOWN]:
        print(
            f"The journal has {counted(count, 'attempt')} of {one_line(series, 200)} outside the "
            "schedule, which no score includes."
        )
    subjects = len({mismatch.subject for mismatch in mismatches})
    print(
        f"Rescored {counted(rescored.attempts, 'attempt')} on "
        f"{counted(len(rescored.outcomes), 'patient')}. "
        + (
            f"Attempts, tasks or patients that do not match: {subjects:,}."
            if subjects
            else "All match."
        )
    )
    if arguments.out:
        write_tables(rescored.tables(), arguments.out)
    if mismatches:
        sys.exit(_MISMATCH_STATUS)
