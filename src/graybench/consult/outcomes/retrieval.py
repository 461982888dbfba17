"""The mediator's retrieval accuracy on the cohort's own records, as two tables."""

import pandas as pd

from graybench.consult.cohort.patient import Cohort
from graybench.consult.environment.mediator import Mediator
from graybench.consult.environment.retrieval import retrieval_accuracy, retrieval_rows
from graybench.consult.outcomes.names import SOURCES

RECORDS = 20


def retrieval_tables(mediator: Mediator, model: str, cohort: Cohort) -> dict[str, pd.DataFrame]:
    """`retrieval` has all queries in its first row, then one row for each topic."""
    step = max(len(cohort.patients) // RECORDS, 1)
    rows = retrieval_rows(mediator, cohort.patients[::step][:RECORDS])
    topics = {
        topic: [r for r in rows if r.topic == topic] for topic in sorted({r.topic for r in rows})
    }
    summary = [
        {
            "topic": topic,
            "queries": len(own),
            "records": own[0].records,
            "accuracy": retrieval_accuracy(own),
        }
        for topic, own in ({"all": rows} | topics).items()
    ]
    provenance = {
        "mediator": model,
        "source": SOURCES[cohort.source],
        "judge": "none: the right fields are model-labelled",
    }
    return {
        "retrieval": pd.DataFrame(summary).assign(**provenance),
        "retrieval_queries": pd.DataFrame(map(dict, rows)).assign(**provenance),
    }
