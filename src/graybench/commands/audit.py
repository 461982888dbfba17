"""Audit a planning agent's log: decisions, dose goals, recognition and technical failures."""

import argparse
import sys
from pathlib import Path

from graybench.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "log", type=Path, help="CSV, TSV, xlsx or JSON Lines; one row per run, attempt and goal"
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="folder for the tables and figure"
    )


def run(arguments: argparse.Namespace) -> None:
    # Imported here so that the other commands start without pandas and matplotlib.
    from graybench.figures.style import save_figure
    from graybench.planning.audit.findings import audit_runs
    from graybench.planning.audit.log import read_log
    from graybench.planning.audit.tables import audit_tables, summary_text
    from graybench.planning.figures.figure4 import describe_source, draw_figure4
    from graybench.tables import write_csv

    log = read_log(arguments.log)
    audited = audit_runs(log.runs)
    tables = {arguments.out / f"{name}.csv": rows for name, rows in audit_tables(audited).items()}
    if any(path.exists() and path.samefile(arguments.log) for path in tables):
        raise InputError(f"{arguments.log}: the audit would write over it; choose another --out")
    try:
        save_figure(draw_figure4(audited, describe_source(None)), arguments.out / "figure4")
        for path, table in tables.items():
            write_csv(table, path)
    except OSError as error:
        raise InputError(f"{arguments.out}: cannot write there ({error.strerror})") from error

    lines = [summary_text(tables[arguments.out / "summary.csv"]), ""]
    if log.ignored_columns:
        lines.append(f"Columns that the audit does not use: {', '.join(log.ignored_columns[:20])}")
    lines.append(f"Findings: {sum(len(item.findings) for item in audited):,}")
    lines.append(f"Wrote {', '.join(path.name for path in tables)} and figure4 to {arguments.out}")
    encoding = sys.stdout.encoding or "utf-8"
    print("\n".join(lines).encode(encoding, "backslashreplace").decode(encoding))
