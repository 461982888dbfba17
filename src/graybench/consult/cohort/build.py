"""From the settings to a cohort, whatever its source."""

from pathlib import Path

from graybench.consult.cohort.charts import sheet_files
from graybench.consult.cohort.generated import generated_cohort
from graybench.consult.cohort.notes import notes_cohort
from graybench.consult.cohort.patient import Cohort
from graybench.consult.cohort.ready_made import ready_made_cohort, record_files
from graybench.consult.cohort.settings import CohortSettings
from graybench.consult.cohort.tcga import tcga_cohort
from graybench.consult.cohort.tcga_files import read_tables, table_files
from graybench.journal.chat import Chat


def fetch(settings: CohortSettings) -> Path | None:
    """Download the data unless it is there, and say where it lies. Generated patients: None."""
    if settings.source == "generated":
        return None
    if not settings.path:
        from graybench.consult.cohort.tcga_download import download_tables  # imports requests

        download_tables(_location(settings), settings.mirror)
    return _location(settings)


def input_files(settings: CohortSettings) -> list[Path]:
    """The user's own files that the cohort is built from."""
    if not settings.path:
        return []
    if settings.source == "notes":
        return list(sheet_files(_location(settings)).values())
    return (record_files if settings.source == "records" else table_files)(_location(settings))


def build_cohort(settings: CohortSettings, chat: Chat | None = None, threads: int = 1) -> Cohort:
    """Never downloads. `chat` is for notes alone, and must lead to `settings.notes_model`."""
    seed, style = settings.split_seed, settings.one_liner
    if settings.source == "generated":
        return generated_cohort(settings.count, seed, style or "minimal")
    if settings.source == "tcga":
        return tcga_cohort(read_tables(_location(settings)), seed, style or "minimal")
    if settings.source == "records":
        return ready_made_cohort(_location(settings), seed, style)
    if chat is None:
        raise ValueError("notes need a model to read them")
    return notes_cohort(_location(settings), chat, threads, seed, style or "paper")


def _location(settings: CohortSettings) -> Path:
    return Path(settings.path or Path(settings.download_folder, "tcga-coad")).expanduser()
