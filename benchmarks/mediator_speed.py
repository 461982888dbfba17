"""The mediator's retrieval accuracy, and its CPU time against embedding the record for each query.

The baseline is not charged for the mediator's many key texts: it embeds one key text and one
value for each field. Run from the repository's root: python -m benchmarks.mediator_speed
"""

import argparse
import random
import time
from collections.abc import Sequence

from graybench.consult.cohort.patient import Cohort, Patient
from graybench.consult.cohort.record import PatientRecord
from graybench.consult.environment.chart import chart_of
from graybench.consult.environment.embeddings import Encoder
from graybench.consult.environment.encoder import SentenceEncoder
from graybench.consult.environment.mediator import Mediator
from graybench.consult.environment.retrieval import QUERIES, retrieval_accuracy, retrieval_rows
from graybench.sheets import read_sheet
from tests.support.full_records import full_patients

PATIENTS = 100
QUERIES_PER_PATIENT = 10
BASELINE_QUERIES = 20

Asked = Sequence[tuple[PatientRecord, Sequence[str]]]


def baseline_ms(encoder: Encoder, asked: Asked) -> float:
    started_s = time.process_time()
    for record, (query, *_) in asked[:BASELINE_QUERIES]:
        chart = chart_of(record)
        texts = [field.name for field in chart] + [f.value_text for f in chart if f.value_text]
        (encoder.documents(texts) @ encoder.queries([query])[0]).argmax()
    return 1000 * (time.process_time() - started_s) / len(asked[:BASELINE_QUERIES])


def mediator_ms(mediator: Mediator, asked: Asked) -> float:
    started_s = time.process_time()
    mediator.answer(asked)
    return 1000 * (time.process_time() - started_s) / sum(len(queries) for _, queries in asked)


def measure(label: str, encoder: Encoder, patients: list[Patient]) -> None:
    rng, pool = random.Random(0), read_sheet(QUERIES, ["query"]).columns["query"]
    records = [patient.record for patient in patients[:PATIENTS]]
    asked = [(record, rng.sample(pool, QUERIES_PER_PATIENT)) for record in records]
    unseen = [
        (record, [f"{query} ({number})" for query in queries])
        for number, (record, queries) in enumerate(asked)
    ]
    slow_ms, mediator = baseline_ms(encoder, asked), Mediator(encoder)
    print(f"{label}: embedding the record for each query takes {slow_ms:.0f} ms")
    cases = {"from a cold start": asked, "every query new": unseen, "every query known": asked}
    for name, work in cases.items():
        fast_ms = mediator_ms(mediator, work)
        print(f"  {name}: {fast_ms:.2f} ms a query, {slow_ms / fast_ms:.0f} times faster")
    rows = retrieval_rows(mediator, patients)
    print(f"  right: {retrieval_accuracy(rows):.1%} of {len(rows)} x {len(patients)} records")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--cohort", help="a cohort.json that the workflow wrote, to measure too")
    arguments = parser.parse_args()
    encoder = SentenceEncoder(arguments.model, "cpu")
    encoder.queries(["The first call pays for lazy imports."])
    if arguments.cohort:
        cohort = Cohort.read(arguments.cohort)
        measure(cohort.source, encoder, cohort.patients)
    measure("generated, every field filled", encoder, full_patients(PATIENTS))


if __name__ == "__main__":
    main()
