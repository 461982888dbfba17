"""An encoder for the mediator that needs no model: texts are near if they share words."""

import re
import zlib

import numpy as np

from graybench.consult.cohort.record import PatientRecord
from graybench.consult.environment.chart import chart_of


def _words(text):
    return re.findall(r"\w+", text.lower())


# Each word of a key text has an axis of its own. All other words share the remaining axes.
_KEYS = " ".join(key for field in chart_of(PatientRecord()) for key in field.keys)
_AXES = {word: axis for axis, word in enumerate(dict.fromkeys(_words(_KEYS)))}
_SHARED_AXES = 256


class WordEncoder:
    def __init__(self):
        self.calls = []

    def queries(self, texts):
        self.calls.append(("queries", list(texts)))
        return self.vectors(texts)

    def documents(self, texts):
        self.calls.append(("documents", list(texts)))
        return self.vectors(texts)

    def vectors(self, texts):
        vectors = np.full((len(texts), len(_AXES) + _SHARED_AXES), 1e-3, np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for word in _words(text):
                vector[_AXES.get(word, -1 - zlib.crc32(word.encode()) % _SHARED_AXES)] = 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
