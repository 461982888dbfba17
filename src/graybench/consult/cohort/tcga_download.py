"""Download the TCGA-COAD tables."""

from pathlib import Path

from graybench.consult.cohort import tcga_files
from graybench.download import Expected, download, sha256_of
from graybench.errors import InputError

_BY_HAND = "put the five TCGA-COAD files in a folder, and set cohort.path to it"


def download_tables(folder: Path, mirror: str | None) -> None:
    for name, address in tcga_files.FOLDER_URLS.items():
        download(f"{(mirror or address).rstrip('/')}/{name}", folder / name, _expected(name))
    try:
        tcga_files.read_tables(folder)
    except InputError as error:
        raise InputError(f"{error}; delete it to download it again, or {_BY_HAND}") from error


def _expected(name: str) -> Expected:
    pinned = tcga_files.SHA256.get(name)

    def damage(path: Path) -> str | None:
        return f"its SHA-256 is not {pinned}" if pinned and sha256_of(path) != pinned else None

    return Expected("cohort", _BY_HAND, _wrong_start, damage)


def _wrong_start(start: bytes) -> str | None:
    return "this is a web page, not a table" if start.lstrip().startswith(b"<") else None
