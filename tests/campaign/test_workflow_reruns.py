"""Nothing that a user does to a finished campaign buys a call again, as counted at the server.

One campaign goes through each step in turn, because every run of the workflow costs seconds.
"""

import shutil

from tests.support.model_server import ModelServer
from tests.support.players import escalate, right_answer
from tests.support.workflow import ROOT, Workflow

ATTEMPTS = "results/test/tables/attempts.parquet"
FIGURE = "results/test/figures/figure2.png"
DECISION = ["system", "rerun", "family", "status", "decision", "reason", "correct", "model_calls"]


def copy_project(root):
    for part in ("src", "scripts", "workflow", "config", "profiles", "envs"):
        shutil.copytree(ROOT / part, root / part)
    shutil.copy(ROOT / "Snakefile", root)
    return root


def test_a_finished_campaign_is_never_bought_again(tmp_path):
    project = copy_project(tmp_path / "project")

    def edit(path, line):
        with (project / "src/graybench/planning" / path).open("a") as file:
            file.write(f"\n{line}\n")

    def decisions():
        return workflow.table("attempts")[DECISION].to_numpy().tolist()

    with ModelServer(right_answer, key="a-key-for-tests") as server:
        endpoint = server.settings(api_key_env="TEST_KEY", max_concurrent=2)
        workflow = Workflow(
            tmp_path / "study",
            project,
            systems=["interpreter", "agent"],
            models=["m"],
            seeds=[0],
            endpoints={"m": endpoint},
        )
        stopped = workflow.run(succeeds=False)
        assert "TEST_KEY is not set" in stopped.output and "`scripted` needs" in stopped.output
        assert "Traceback" not in stopped.output and not stopped.rules
        workflow.run("--dry-run")
        workflow.run("results/test/cohort.json", "--touch")
        assert workflow.run("results/test/tables/tasks.csv").rules["verify_tasks"] == 1
        assert not server.headers

        workflow.environment["TEST_KEY"] = "a-key-for-tests"
        workflow.run(FIGURE, ATTEMPTS)
        first, contacts, plans = decisions(), len(server.headers), workflow.table("attempts")
        assert len(server.requests) == 6 + 9
        assert "Nothing to be done" in workflow.run(FIGURE, ATTEMPTS).output

        workflow.config["max_cost_usd"], endpoint["timeout_s"] = 1, 30
        edit("figures/figure2.py", "EDITED = True")
        assert {*workflow.run(FIGURE, ATTEMPTS).rules} - {"tabulate_execution"} == {"draw_figure2"}

        edit("optimize/solver.py", "EDITED = True")
        assert workflow.run(ATTEMPTS).rules["run_interpreter"] == 1
        replanned = workflow.table("attempts").solver_digest != plans.solver_digest
        assert replanned.tolist() == [True] * 6 + [False] * 6
        assert decisions() == first

        assert workflow.run(ATTEMPTS, "--forceall").rules["run_agent"] == 1
        assert (decisions(), len(server.headers)) == (first, contacts)

        edit("systems/prompts/interpreter.md", "Be brief.")
        stopped = workflow.run(ATTEMPTS, succeeds=False)
        assert "interpreter+m: prompt interpreter.md changed" in stopped.output
        assert (stopped.rules, len(server.headers)) == ({}, contacts)

        server.script = escalate
        rules = workflow.run(ATTEMPTS, "--config", "only=[interpreter]", "rerun=brief").rules
        assert (rules["freeze_campaign"], rules["run_agent"]) == (1, 0)
        with_rerun = decisions()
        assert [row for row in with_rerun if not row[1]] == first
        assert [row[4] for row in with_rerun if row[1] == "brief"] == ["escalate"] * 6
        assert len(server.requests) == 6 + 9 + 6

    del workflow.environment["TEST_KEY"]
    for folder in ("results", ".snakemake"):
        shutil.rmtree(workflow.folder / folder)
    workflow.run(ATTEMPTS)
    assert decisions() == with_rerun
