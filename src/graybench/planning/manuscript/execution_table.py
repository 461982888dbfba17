"""Table S16: execution settings, checksums, and how the order that ran compares with the plan."""

from operator import attrgetter

import pandas as pd

from graybench.planning.manuscript import cells
from graybench.planning.manuscript.study import Study
from graybench.planning.manuscript.typeset import Columns, Table
from graybench.printing import one_line

_VALUE_CHARACTERS = 400


def _order_items(order: pd.DataFrame) -> dict[str, str]:
    started = order.dropna(subset="started_position").sort_values("hashed_position")
    items = {"attempts started": cells.out_of(len(started), len(order))}
    if len(started):
        planned_place = pd.Series(range(1, len(started) + 1), started.index)
        shift = (started.started_position - planned_place).abs()
        items |= {
            "first start (UTC)": started.started_utc.min(),
            "last start (UTC)": started.started_utc.max(),
            "places from the hashed order": f"median {shift.median():g}, at most {shift.max()}",
        }
    return items


def table_s16(study: Study) -> Table:
    rows = []
    for item, value in study["execution"][["item", "value"]].to_numpy():
        section, name = item.split(": ", 1) if ": " in item else ("settings", item)
        rows.append((section, name, value))
    if len(order := study["running_order"]):
        rows += [("running order", *entry) for entry in _order_items(order).items()]
    sections = list(dict.fromkeys(section for section, _, _ in rows))
    rows.sort(key=lambda row: sections.index(row[0]))
    columns: Columns = {
        "Section": attrgetter("section"),
        "Item": attrgetter("item"),
        "Value": lambda row: one_line(row.value, _VALUE_CHARACTERS),
    }
    return Table(
        "Table S16. Execution settings and checksums",
        pd.DataFrame(rows, columns=["section", "item", "value"]),
        columns,
        "The first checksums cover every track. A freeze's cover only the tracks on which it "
        "started models or own agents, so the two can differ. "
        "The table running_order gives each attempt's hashed place and the place in which it ran.",
        sectioned=True,
    )
