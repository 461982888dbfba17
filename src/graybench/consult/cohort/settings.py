"""The config keys that choose a cohort."""

from typing import Literal, Self

from pydantic import Field, model_validator

from graybench.consult.cohort.patient import Source
from graybench.records import Record

OneLinerStyle = Literal["minimal", "paper"]


class CohortSettings(Record):
    source: Source = "tcga"
    path: str | None = None
    """tcga: a folder with the tables, in place of a download. notes: a folder with the patients
    and notes sheets. records: a JSON file, or a folder of them."""
    download_folder: str = Field("data", min_length=1)
    mirror: str | None = None
    """An address under which the five TCGA files lie, by their own names."""
    one_liner: OneLinerStyle | None = None
    """`paper` gives the stage away and `minimal` does not. Unset: `paper` for notes, `minimal`
    for tcga and generated patients, and each ready-made record's own."""
    split_seed: int = 0
    count: int = Field(40, ge=3, le=100_000)
    """How many patients to generate."""
    notes_model: str | None = None
    """The alias of the one model that may be sent clinical notes. There is no default."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.source in ("notes", "records") and not self.path:
            raise ValueError(f"source {self.source} needs `path`")
        if self.source == "notes" and not self.notes_model:
            raise ValueError("source notes needs `notes_model`, the model that may read the notes")
        if self.source == "generated" and self.path:
            raise ValueError("source generated reads no `path`")
        return self
