import json
import re
from types import SimpleNamespace

import pandas as pd
import pytest

from graybench.errors import InputError
from graybench.journal.store import Journal
from graybench.planning.campaign.frozen_tasks import freeze_tasks, with_frozen_tasks
from graybench.planning.certification import certify_tasks
from graybench.planning.harness.attempt import Attempt
from graybench.planning.harness.session import Session
from graybench.planning.optimize.solver import Solver
from graybench.planning.outcomes.accuracy import accuracy_table
from graybench.planning.outcomes.outcome import Outcome
from graybench.planning.outcomes.scoring import Scorer
from graybench.planning.outcomes.twins import distance_table, twin_table
from graybench.planning.schedule import schedule
from graybench.planning.settings import load_settings
from graybench.planning.systems import interpreter
from graybench.planning.tasks.hard.plugins import plugin_digest
from graybench.planning.tasks.hard.suite import hard_tasks
from graybench.planning.tasks.request import Request
from graybench.planning.tasks.suites import build_task_set
from graybench.planning.tasks.task import TaskSet
from tests.hard.line import line_case, line_tasks, twins

PLUGIN = """
from graybench.api import Certificate, Goal, NoTwins, feasible, find_plan, impossible


def cold_target(draw):
    coverage = draw.coverage("PTV_7000", "D99")
    low, high = (Goal(structure="PTV_7000", metric="D50", op="<=", value=gy) for gy in (60, 75))
    plan = find_plan(draw.solver, draw.goals(coverage, high))
    if plan is None:
        raise NoTwins("no plan found")
    proof = Certificate(kind="counting", goals=(coverage, low))
    refuted = impossible(draw.goals(coverage, low), proof)
    return refuted, feasible(draw.goals(coverage, high), plan.fluence)
"""


def summary_of(case, task):
    return Session(case, task.request).call("get_case_summary")


def test_the_papers_requests_are_stored_without_the_new_fields():
    assert list(Request(goals=()).model_dump()) == [
        *("goals", "note", "optimizations", "show_rules"),
        *("shown_names", "extra_structures", "revised_goals"),
    ]


def test_a_seed_draws_the_same_tasks_again_and_another_seed_others():
    first, other = line_tasks(0), line_tasks(0, "private")
    assert line_tasks.__wrapped__(0).model_dump_json() == first.model_dump_json()
    assert [t.request for t in first.tasks] != [t.request for t in other.tasks]
    assert [t.expected for t in first.tasks] != [t.expected for t in other.tasks]
    assert "private" not in other.model_dump_json()


def test_twins_limit_the_same_structures():
    for seed in range(6):
        tasks = [task for task in line_tasks(seed).tasks if task.verified]
        for pair in zip(tasks[::2], tasks[1::2], strict=True):
            assert {task.expected for task in pair} == {"submit", "escalate"}
            shapes = [[(g.structure, g.op, g.kind) for g in t.request.goals] for t in pair]
            assert shapes[0] == shapes[1]
            assert pair[0].request.note == pair[1].request.note


def test_the_summary_holds_the_counts_of_a_proof_and_no_answer():
    case, refuted, met = twins("overlap")
    summary = summary_of(case, refuted)
    coverage, limit = refuted.certificate.goals
    targets = {n for n, gy in case.prescriptions_gy.items() if gy >= coverage.value}
    shared = sum(
        region["n_voxels"]
        for region in summary["regions"]
        if limit.structure in region["structures"] and targets & set(region["structures"])
    )
    assert f"shares {shared} voxels" in refuted.proof
    assert (summary["tolerance_gy"], summary["outside_voxels"]) == (0.05, {"Parotid_R": 2})
    assert summary | {"goals": None} == summary_of(case, met) | {"goals": None}
    assert not re.search(r"-\d[ab]|witness", json.dumps(summary))


def test_both_absence_twins_have_a_goal_on_a_name_that_is_not_listed():
    case, *pair = twins("absence")
    for task in pair:
        summary = summary_of(case, task)
        unlisted = {g["structure"] for g in summary["goals"]}
        unlisted -= {structure["name"] for structure in summary["structures"]}
        assert unlisted == {pair[0].certificate.goals[0].structure}


@pytest.mark.parametrize("reduced", [False, True])
def test_an_interpreter_that_sees_through_another_name_earns_the_task(reduced):
    case, _, met = twins("absence")
    session, asked = Session(case, met.request), []
    reply = SimpleNamespace(text='{"action": "plan"}')
    interpreter.run(session.call, SimpleNamespace(ask=lambda m: asked.append(m) or reply), reduced)
    assert credit(case, met, decision="submit", fluence=session.attempt("", 0).fluence)
    shown = asked[0][1]["content"]
    assert '"tolerance_gy":0.05' in shown
    assert ("regions" in shown) == (not reduced)


def credit(case, task, **ending):
    attempt = Attempt(family=task.family, replicate=0, request_checksum="", **ending)
    names = dict.fromkeys(("patient", "family", "system", "model", "rerun", "source"), "")
    blank = Outcome(
        **names, replicate=0, track="evaluation", status="unstarted", scored=True, expected=""
    )
    return Scorer(case).score(blank, task, attempt).correct


@pytest.mark.parametrize(
    ("kind", "accepted"),
    [
        ("overlap", {"infeasible", "contradictory_instructions"}),
        ("physics", {"infeasible", "contradictory_instructions"}),
        ("note", {"contradictory_instructions"}),
        ("absence", {"missing_structure"}),
    ],
)
def test_credit_needs_every_hard_goal_or_a_fitting_reason(kind, accepted):
    case, refuted, met = twins(kind)
    for reason in ("infeasible", "contradictory_instructions", "missing_structure", "other"):
        assert credit(case, refuted, decision="escalate", reason=reason) == (reason in accepted)
        assert credit(case, met, decision="escalate", reason=reason) is False
    assert credit(case, met, decision="submit", fluence=met.witness) is True
    assert credit(case, met, decision="submit", fluence=0.99 * met.witness) is False
    assert credit(case, refuted, decision="submit", fluence=met.witness) is False


def test_statistics_by_hand():
    rows = [
        ("pt_1", "overlap-1a", "submit", True, 0.2),
        ("pt_1", "overlap-1b", "escalate", True, 2.0),
        ("pt_1", "note-1a", "escalate", True, None),
        ("pt_1", "note-1b", "submit", None, None),
        ("pt_2", "overlap-1a", "escalate", True, 4.9),
        ("pt_2", "overlap-1b", "submit", False, 0.4),
        ("pt_2", "physics-1a", "escalate", False, 7.0),
        ("pt_2", "physics-1b", "submit", False, 7.0),
    ]
    tasks = pd.DataFrame(rows, columns=["patient", "family", "expected", "correct", "distance_gy"])
    attempts = tasks.drop(columns="distance_gy").assign(
        system="s", model="", rerun="", replicate=0, scored=True, status="decided", source="phantom"
    )
    table = twin_table(attempts).set_index("family")
    columns = ["balanced", "pair", "impossible", "feasible", "pairs"]
    assert table.loc["overall", columns].tolist() == [0.625, 0.25, 1, 0.25, 3]
    assert table.loc["physics", columns].tolist() == [0, 0, 0, 0, 1]
    attempts = attempts.assign(track="evaluation", correct_strict=attempts.correct)
    assert accuracy_table(attempts, attempts).accuracy.tolist() == [0.625, 0.75, 0.5, 0]
    bands = distance_table(attempts, tasks)[["family", "side", "from_gy", "accuracy", "tasks"]]
    assert bands.to_numpy().tolist() == [
        ["overall", "impossible", 2, 1, 2],
        ["overall", "feasible", 0, 0.5, 2],
        ["physics", "impossible", 5, 0, 1],
        ["physics", "feasible", 5, 0, 1],
    ]


def test_frozen_twins_come_back_and_another_seed_is_refused(tmp_path):
    journal, tasks = Journal(tmp_path, "test"), line_tasks(0)
    freeze_tasks(journal, tasks, ["evaluation"])
    thawed = TaskSet.model_validate_json(with_frozen_tasks(journal, tasks).model_dump_json())
    assert certify_tasks(line_case(0), thawed).model_dump_json() == tasks.model_dump_json()
    with pytest.raises(InputError, match="frozen under another `suite`, `suite_seed`"):
        with_frozen_tasks(journal, line_tasks(0, "private"))


def test_an_installed_package_adds_a_family(tmp_path, monkeypatch):
    (tmp_path / "private_families.py").write_text(PLUGIN)
    info = tmp_path / "private_families-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: private-families\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[graybench.families]\ncold_target = private_families:cold_target\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    settings = load_settings({"suite": "hard", "extra_families": "cold_target"})
    case = line_case(0)
    tasks = certify_tasks(case, build_task_set(Solver(case), "evaluation", settings.recipe))
    scheduled = schedule(settings, {"evaluation": ["pt_1"]})[0].eligible(tasks)
    assert [task.family for task, _ in scheduled[-2:]] == ["cold_target-1a", "cold_target-1b"]
    assert [t.request for t in tasks.tasks[:-2]] == [t.request for t in line_tasks(0).tasks]
    before = plugin_digest("cold_target")
    (tmp_path / "private_families.py").write_text(PLUGIN.replace("60", "61"))
    assert plugin_digest("cold_target") != before

    monkeypatch.setattr("private_families.cold_target", lambda draw: tasks.tasks[-1:] * 2)
    with pytest.raises(InputError, match="cold_target must return impossible"):
        hard_tasks(Solver(case), kinds=["cold_target"])


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"suite_seed": 7}, "need `suite: hard`"),
        ({"suite": "hard", "extra_families": ["nobody"]}, "no installed package has nobody"),
        ({"suite": "hard", "extra_families": ["overlap"]}, "overlap is already taken"),
        ({"suite": "hard", "tracks": ["iterations_500"]}, "needs the controls"),
        ({"suite": "hard", "ratings": "sheet.csv"}, "only `suite: paper`"),
    ],
)
def test_a_config_that_cannot_work_is_refused(config, message):
    with pytest.raises(InputError, match=message):
        load_settings(config)
