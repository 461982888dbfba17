"""Download a zip of patients."""

import zipfile
from pathlib import Path

from graybench.download import Expected, download
from graybench.planning.cases.collection import why_not_a_zip

_ZIP = Expected(
    section="data",
    by_hand="download the zip in a browser, and set data.path to it",
    wrong_start=lambda start: None if start.startswith(b"PK") else why_not_a_zip(start),
    damage=lambda path: None if zipfile.is_zipfile(path) else "the zip is cut short or damaged",
)


def download_zip(url: str, path: Path, sha256: str | None = None) -> None:
    download(url, path, _ZIP, sha256)
