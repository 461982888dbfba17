"""Load the mediator's model at the first query: many jobs have none, and torch takes seconds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from graybench.consult.cohort.record import PatientRecord
from graybench.consult.environment.embeddings import Encoder, Vectors
from graybench.consult.environment.mediator import Mediator
from graybench.consult.environment.settings import MediatorSettings


@dataclass
class _LazyEncoder:
    settings: MediatorSettings

    @cached_property
    def _loaded(self) -> Encoder:
        from graybench.consult.environment.encoder import SentenceEncoder

        return SentenceEncoder(self.settings.model, self.settings.device)

    def queries(self, texts: Sequence[str]) -> Vectors:
        return self._loaded.queries(texts)

    def documents(self, texts: Sequence[str]) -> Vectors:
        return self._loaded.documents(texts)


def lazy_mediator(settings: MediatorSettings) -> Mediator:
    return Mediator(_LazyEncoder(settings), settings.min_similarity)


def load_now(mediator: Mediator) -> None:
    """Call before money or a person's time is spent, in case the model cannot be loaded."""
    mediator.answer([(PatientRecord(), ["stage"])])
