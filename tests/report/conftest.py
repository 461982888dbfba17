import pytest

from graybench.planning.cases.phantom import make_phantom
from graybench.planning.cases.store import save_case
from graybench.planning.certification import certify_tasks
from graybench.planning.optimize.solver import Solver
from graybench.planning.tasks.names import PRESENTATIONS
from graybench.planning.tasks.suites import build_task_set
from tests.report.runs import MARKUP, Run
from tests.support import players
from tests.support.browser import browser, visit  # noqa: F401
from tests.support.model_server import calls


def unruly_agent(request):
    """Always submits, and puts markup wherever a model can write."""
    message = players.plan(request, MARKUP)
    if request["messages"][-1]["role"] != "tool":
        term = {"structure": MARKUP[:40], "term": "max_dose", "level": "5", "priority": 1}
        extra = [
            ("set_objectives", {"objectives": [term]}),
            ("optimize", '{"a":'),
            ("toString", {}),
        ]
        planned = [tuple(call["function"].values()) for call in message["tool_calls"]]
        message = calls(*planned, *extra)
    return message | {"content": MARKUP, "reasoning": MARKUP}


@pytest.fixture(scope="session")
def case():
    return make_phantom(1)


@pytest.fixture(scope="session")
def task_sets(case):
    solver = Solver(case)
    groups = ("evaluation", "development")
    return {group: certify_tasks(case, build_task_set(solver, group)) for group in groups}


@pytest.fixture(scope="session")
def run(case, task_sets, tmp_path_factory):
    """One phantom with all six tasks. The agent's second replicate is unstarted."""
    run = Run(tmp_path_factory.mktemp("run"))
    save_case(case, run.folder / "cases" / case.case_id)
    scripts = [
        (run.job(case, "always_escalate"), None),
        (run.job(case, "controller"), None),
        (run.job(case, "interpreter", 0), lambda request: players.escalate(request, "other")),
        (run.job(case, "interpreter", 1), players.malformed),
        (run.job(case, "agent", 0), unruly_agent),
        (run.job(case, "heuristic", track="T4", families=PRESENTATIONS), None),
        (run.job(case, "heuristic", track="T3", families=["goal_update"]), None),
    ]
    for job, script in scripts:
        run.attempt(job, case, task_sets[job.group], script)
    run.score(case, task_sets, [*(job for job, _ in scripts), run.job(case, "agent", 1)])
    return run


@pytest.fixture(scope="session")
def report(run):
    return run.write_page(run.folder / "report.html")
