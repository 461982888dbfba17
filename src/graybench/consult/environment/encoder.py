"""The mediator's embedding model. Only this module of the environment loads torch."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer

from graybench.errors import InputError


class SentenceEncoder:
    """Queries get the model's own query prompt, if it has one, as Qwen3-Embedding does."""

    def __init__(self, model: str, device: str | None = None) -> None:
        try:
            # In half precision a vector depends on its batch by more than the mediator allows for.
            self._model = SentenceTransformer(
                model, device=device, model_kwargs={"dtype": "float32"}
            )
        except (OSError, ValueError, RuntimeError, AssertionError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise InputError(f"mediator.model: {model} cannot be loaded: {cause}") from error

    def queries(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._model.encode_query(
            list(texts), normalize_embeddings=True, show_progress_bar=False
        )

    def documents(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._model.encode_document(
            list(texts), normalize_embeddings=True, show_progress_bar=False
        )
