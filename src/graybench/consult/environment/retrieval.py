"""How often the mediator finds the right field, on model-labelled queries."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from graybench.consult.cohort.patient import Patient
from graybench.consult.environment.chart import ChartField, chart_of
from graybench.consult.environment.mediator import Mediator
from graybench.consult.environment.screen import screen
from graybench.records import Record
from graybench.sheets import read_sheet

QUERIES = Path(__file__).with_name("heldout_queries.csv")
"""Written without sight of the key texts. Never change a key text to suit one of them."""


class Retrieval(Record):
    """One labelled query, asked of every record."""

    query: str
    expected: str
    """The acceptable record paths, separated by `|`."""
    topic: str
    """The part of the record that holds the first of them."""
    records: int
    right: int
    """On how many records it retrieved an acceptable field. A rejected query retrieves none."""
    retrieved: str
    """The field that it retrieved most often, or `rejected`."""


def retrieval_rows(
    mediator: Mediator, patients: Sequence[Patient], queries: Path = QUERIES
) -> list[Retrieval]:
    columns = read_sheet(queries, ["query", "fields"]).columns
    labels = dict(zip(columns["query"], columns["fields"], strict=True))
    allowed = [query for query in labels if not screen(query)]
    retrieved = {query: Counter[str]() for query in labels}
    right = Counter[str]()
    for patient in patients:
        fields = {field.path: field for field in chart_of(patient.record)}
        for answer in mediator.answer([(patient.record, allowed)])[0]:
            retrieved[answer.query][answer.field or answer.name] += 1
            if answer.field and _gives(fields[answer.field], labels[answer.query].split("|")):
                right[answer.query] += 1
    return [
        Retrieval(
            query=query,
            expected=expected,
            topic=_topic(expected),
            records=len(patients),
            right=right[query],
            retrieved=max(retrieved[query], key=retrieved[query].__getitem__, default="rejected"),
        )
        for query, expected in labels.items()
    ]


def retrieval_accuracy(rows: Sequence[Retrieval]) -> float:
    """The share of pairs of a query and a record that went right."""
    return sum(row.right for row in rows) / sum(row.records for row in rows)


def _gives(field: ChartField, acceptable: list[str]) -> bool:
    """Whether the field is one of the paths, a part of one, or shows one among its values."""
    return any(
        _within(field.path, path) or any(_within(path, shown) for shown in field.shows)
        for path in acceptable
    )


def _within(path: str, outer: str) -> bool:
    return path == outer or path.startswith((f"{outer}.", f"{outer}["))


def _topic(expected: str) -> str:
    first = expected.partition("|")[0].removeprefix("oncology_profile.")
    return first.partition("[")[0].partition(".")[0].replace("_", " ")
