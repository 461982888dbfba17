"""Answer each query with the one field of the record that is nearest to it."""

import threading
from collections.abc import Sequence

import numpy as np

from graybench.consult.cohort.record import PatientRecord
from graybench.consult.environment.chart import NOT_DOCUMENTED, ChartField, chart_of
from graybench.consult.environment.embeddings import Embeddings, Encoder, Vectors
from graybench.consult.environment.trajectory import Answer

# More than a float32 cosine moves when its texts are embedded in another batch.
BATCH_NOISE = 2e-5
_DECIMALS = 2
_RECORDS_AT_ONCE = 512


class Mediator:
    """A field's score is the best cosine between the query and its key texts or its value.

    An answer depends on the record and the query alone: not on the batch, nor on what was asked
    before. Threads may share one mediator.
    """

    def __init__(self, encoder: Encoder, min_similarity: float | None = None) -> None:
        embeddings = Embeddings(encoder)
        self._queries, self._documents = embeddings.queries, embeddings.documents
        self._min_similarity = min_similarity
        self._lock = threading.Lock()

    def answer(self, asked: Sequence[tuple[PatientRecord, Sequence[str]]]) -> list[list[Answer]]:
        """Answer each record's queries. With no query at all, the encoder is never called."""
        answers: list[list[Answer]] = []
        for start in range(0, len(asked), _RECORDS_AT_ONCE):
            batch = asked[start : start + _RECORDS_AT_ONCE]
            work = [(_owners(record) if queries else {}, queries) for record, queries in batch]
            with self._lock:
                self._queries.learn(query for _, queries in work for query in queries)
                self._documents.learn(text for owners, _ in work for text in owners)
                answers += [self._answer(*each) if each[1] else [] for each in work]
        return answers

    def _answer(self, owners: dict[str, ChartField], queries: Sequence[str]) -> list[Answer]:
        texts, answers = list(owners), []
        cosines: Vectors = self._queries.matrix(queries) @ self._documents.matrix(texts).T
        for query, row in zip(queries, cosines, strict=True):
            best = float(row.max())
            close = [texts[at] for at in np.flatnonzero(row >= best - 2 * BATCH_NOISE)]
            text = close[0]
            if len({owners[text].path for text in close}) > 1 or _rounds_either_way(best):
                text, best = self._nearest_without_batches(query, close)
            answers.append(self._reply(query, owners[text], round(best, _DECIMALS)))
        return answers

    def _nearest_without_batches(self, query: str, texts: list[str]) -> tuple[str, float]:
        """Settle a near tie with vectors that no batch has touched. The first text wins a tie."""
        vector = self._queries.alone(query)
        cosines = [float(self._documents.alone(text) @ vector) for text in texts]
        return texts[int(np.argmax(cosines))], max(cosines)

    def _reply(self, query: str, field: ChartField, similarity: float) -> Answer:
        matched = self._min_similarity is None or similarity >= self._min_similarity
        return Answer(
            query=query,
            field=field.path if matched else None,
            name=field.name if matched else "no match",
            value=field.value if matched else NOT_DOCUMENTED,
            similarity=similarity,
        )


def _owners(record: PatientRecord) -> dict[str, ChartField]:
    """Each text of both channels, with its field. Of fields that share a text, the first has it."""
    owners: dict[str, ChartField] = {}
    for field in chart_of(record):
        for text in (*field.keys, field.value_text) if field.value_text else field.keys:
            owners.setdefault(text, field)
    return owners


def _rounds_either_way(cosine: float) -> bool:
    return round(cosine - BATCH_NOISE, _DECIMALS) != round(cosine + BATCH_NOISE, _DECIMALS)
