"""Keep a journal out of the folders that users are told they may delete."""

from pathlib import Path

from graybench.errors import InputError
from graybench.journal.store import Journal


def refuse_disposable(journal: Journal) -> None:
    for disposable in (Path("results"), Path(".snakemake")):
        if journal.folder.resolve().is_relative_to(disposable.resolve()):
            raise InputError(
                f"journal: {journal.folder} lies in {disposable}/, which is safe to delete only as "
                "long as the paid attempts are kept elsewhere. Choose a folder outside it."
            )
