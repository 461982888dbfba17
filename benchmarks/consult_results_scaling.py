"""CPU time of the consult tables and report, and the report's size, as the episodes grow.

python -m benchmarks.consult_results_scaling

Twelve policies play 20 generated patients. Larger studies repeat those under new ids, with a
different response in every episode, so that the report cannot store two of them as one.
"""

import tempfile
import time
import uuid
from pathlib import Path

from graybench.consult.cohort.generated import generated_cohort
from graybench.consult.episodes import EpisodeRow
from graybench.consult.outcomes.results import Results
from graybench.consult.outcomes.tabulate import tabulate
from graybench.consult.report.page import write_report
from graybench.tables import write_table
from tests.consult.studies import crowded

PATIENTS = 20
COPIES = (1, 3, 30)  # the first warms up


def copy_of(row: EpisodeRow, copy: int) -> EpisodeRow:
    played = row.trajectory
    if played:
        turns = [turn.replace(response=turn.response + uuid.uuid4().hex) for turn in played.turns]
        played = played.replace(turns=turns)
    return row.replace(patient=f"{row.patient}-{copy}", trajectory=played)


def main(folder: Path) -> None:
    cohort = generated_cohort(PATIENTS)
    files, design = crowded({"guideline": cohort.patients}, folder)
    print("episodes  queries  tables_s  report_s  report_mb")
    for size in COPIES:
        patients = [p.replace(id=f"{p.id}-{n}") for n in range(size) for p in cohort.patients]
        grown = [
            f.replace(rows=[copy_of(r, n) for n in range(size) for r in f.rows]) for f in files
        ]
        whole, start = cohort.replace(patients=patients), time.process_time()
        tables = tabulate(grown, whole, design)
        for name, table in tables.items():
            write_table(table, folder / name)
        middle = time.process_time()
        write_report(folder / "report.html", Results(tables, design), grown, whole, [])
        report_s, size_mb = (
            time.process_time() - middle,
            (folder / "report.html").stat().st_size / 1e6,
        )
        if size != COPIES[0]:
            counts = f"{len(tables['episodes']):8,} {len(tables['queries']):8,}"
            print(f"{counts} {middle - start:9.1f} {report_s:9.1f} {size_mb:10.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
