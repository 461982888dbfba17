"""The folder from which a run resumes. Its name is the checksum of all that decides the run."""

import json
import shutil
from pathlib import Path
from typing import Any

from peft import PeftModel

from graybench.consult.policies.local import ADAPTER_FILES
from graybench.consult.training.progress import Progress
from graybench.files import replacing, write_text
from graybench.records import checksum


def folder_for(store: Path, kind: str, terms: dict[str, Any]) -> Path:
    return store / f"{kind}-{checksum(terms)[:16]}"


def save_adapter(model: PeftModel, folder: Path) -> None:
    with replacing(folder) as scratch:
        model.save_pretrained(scratch, selected_adapters=["default"], save_embedding_layers=False)


def copy_adapter(source: Path, folder: Path) -> None:
    with replacing(folder) as scratch:
        scratch.mkdir()
        for name in ADAPTER_FILES:
            shutil.copyfile(source / name, scratch / name)


class Checkpoints:
    """progress.json is written last and names the checkpoint, so a half-saved one is never read."""

    def __init__(self, store: Path, terms: dict[str, Any]) -> None:
        self.folder, self._terms = folder_for(store, "run", terms), terms
        self._progress = self.folder / "progress.json"

    def read(self) -> Progress:
        return Progress.read(self._progress) if self._progress.exists() else Progress()

    def trainer_state(self, update: int) -> Path:
        """Where TRL saves the adapter, the optimiser and the random state."""
        return self.folder / f"checkpoint-{update}"

    def adapter(self, step: int) -> Path:
        return self.folder / f"adapter-{step}"

    def commit(self, progress: Progress, model: PeftModel, resume_update: int | None) -> None:
        """Keep the best adapter and the state to resume from, which is None at the end."""
        if progress.best_step == progress.step:
            save_adapter(model, self.adapter(progress.step))
        write_text(self.folder / "terms.json", json.dumps(self._terms, indent=1))
        progress.write(self._progress)
        kept = {self.adapter(progress.best_step), self.trainer_state(resume_update or 0)}
        for old in {*self.folder.glob("adapter-*"), *self.folder.glob("checkpoint-*")} - kept:
            shutil.rmtree(old)
