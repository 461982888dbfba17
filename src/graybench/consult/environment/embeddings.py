"""Vectors for the mediator: each distinct text is embedded once, and filler words count little."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from graybench.consult.environment.key_texts import FILLER

REMEMBERED_TEXTS = 50_000
FILLER_REMOVED = 0.75  # not all of it, so that a query of filler alone keeps a direction

Vectors = NDArray[np.float32]


class Encoder(Protocol):
    """Gives one row for each text."""

    def queries(self, texts: Sequence[str]) -> Vectors: ...

    def documents(self, texts: Sequence[str]) -> Vectors: ...


class Memory:
    def __init__(self, encode: Callable[[Sequence[str]], Vectors]) -> None:
        self._encode = encode
        self._vectors: dict[str, Vectors] = {}
        # The vector of a text in a batch of its own, which nothing else can have touched.
        self.alone = lru_cache(maxsize=4096)(lambda text: encode([text])[0].astype(np.float64))

    def learn(self, texts: Iterable[str]) -> None:
        """Embed the new texts together. When full, forget all but the texts that are wanted now."""
        wanted, known = dict.fromkeys(texts), self._vectors
        if new := [text for text in wanted if text not in known]:
            if len(known) + len(new) > REMEMBERED_TEXTS:
                self._vectors = {text: known[text] for text in wanted if text in known}
            self._vectors.update(zip(new, self._encode(new), strict=True))

    def matrix(self, texts: Iterable[str]) -> Vectors:
        return np.array([self._vectors[text] for text in texts])


class Embeddings:
    """Unit vectors, shrunk along the directions that words like "the patient's tumor" take.

    Such words fit every field, and can outweigh the one word that matters: "Is the tumor
    HER2 positive?" is nearer to "tumor type" than to "HER2".
    """

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self.queries = Memory(lambda texts: self._shrunk(encoder.queries(texts)))
        self.documents = Memory(lambda texts: self._shrunk(encoder.documents(texts)))

    @cached_property
    def _filler_basis(self) -> NDArray[np.float64]:
        filler = np.vstack([self._encoder.queries(FILLER), self._encoder.documents(FILLER)])
        _, sizes, directions = np.linalg.svd(filler.astype(np.float64), full_matrices=False)
        return directions[sizes > 1e-3 * sizes[0]]  # with no query prompt, each row comes twice

    def _shrunk(self, vectors: Vectors) -> Vectors:
        basis = self._filler_basis
        rest = vectors - FILLER_REMOVED * (vectors @ basis.T) @ basis
        return (rest / np.linalg.norm(rest, axis=1, keepdims=True)).astype(np.float32)
