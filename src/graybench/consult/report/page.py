"""Make report.html from the stored tables, figures and episodes."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import pandas as pd

from graybench import printing
from graybench.consult.cohort.patient import Cohort
from graybench.consult.episodes import EpisodeFile
from graybench.consult.outcomes import names
from graybench.consult.outcomes.published import CITATION
from graybench.consult.outcomes.results import Results, fixed, interval, printed_p
from graybench.consult.report.episodes import list_episodes
from graybench.report.page import image_address, write_page
from graybench.report.shelf import Shelf

ASSETS = Path(__file__).with_name("assets")


def _address(row: Any, **filters: str) -> str:
    """Where the list shows the episodes behind a row of a table."""
    who = {"kind": "human"} if row.kind == "human" else {"policy": row.policy, "kind": row.kind}
    return "#" + urlencode({"track": row.track, **who, **filters})


def write_report(
    path: Path | str,
    results: Results,
    files: Sequence[EpisodeFile],
    cohort: Cohort,
    figure_files: Iterable[Path | str],
) -> None:
    """Figures are PNG files, each known by its stem."""
    episodes, patients = Shelf("episodes"), Shelf("patients")
    listing = list_episodes(files, cohort, results.design, episodes, patients)
    context = {
        "results": results,
        "summary": results.summary,
        "names": names,
        "citation": CITATION,
        "figures": {file.stem: image_address(file) for file in map(Path, figure_files)},
        "label": results.design.label,
        "address": _address,
        "missing": pd.isna,
        "fixed": fixed,
        "interval": interval,
        "printed_p": printed_p,
        "printing": printing,
    }
    write_page(path, ASSETS, context, listing, [*episodes.chunks(), *patients.chunks()])
