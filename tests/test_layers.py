"""Imports follow the data: a part imports only parts that stand before it."""

import pytest

from graybench.digests import imported_files
from graybench.paths import PACKAGE

SHARED = (
    "errors paths printing files records logs digests jit config_file environments download "
    "sheets tables workers llm journal stats figures report"
)
PLANNING = (
    "cases cohort verify dose optimize tasks certification harness systems agents tracks settings "
    "schedule series run_plan campaign outcomes audit review manuscript figures report sharing"
)
CONSULT = "cohort environment policies training episodes settings outcomes figures report run"
BENCHMARKS = {"planning": PLANNING, "consult": CONSULT}
INTERFACES = {"api", "cli", "commands", "__init__"}


def part_of(path):
    top, *below = path.relative_to(PACKAGE).with_suffix("").parts
    return f"{top}.{below[0]}" if top in BENCHMARKS else top


@pytest.mark.parametrize("benchmark", BENCHMARKS)
def test_imports_run_one_way_and_never_between_the_benchmarks(benchmark):
    order = SHARED.split() + [f"{benchmark}.{part}" for part in BENCHMARKS[benchmark].split()]
    (other,) = BENCHMARKS.keys() - {benchmark}
    for path in PACKAGE.rglob("*.py"):
        part = part_of(path)
        if path.stem == "__init__" or part in INTERFACES or part.startswith(other):
            continue
        assert part in order, f"give {part} its place in this test's order"
        allowed = order[: order.index(part) + 1]
        assert {part_of(imported) for imported in imported_files(path)} <= set(allowed), path
