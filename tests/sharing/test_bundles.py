"""Pack, rescore, adopt and compare, as commands, on campaigns that the real workflow ran."""

import base64
import json
import os
import shutil
import socket
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
import yaml

from graybench import cli
from graybench.journal.store import Journal
from graybench.planning.settings import load_settings
from graybench.planning.sharing import bundle, rescore
from tests.support.model_server import ModelServer
from tests.support.paper_pattern import PaperPattern
from tests.support.workflow import Workflow

PATIENTS = ["pt_1", "pt_2"]
FAMILIES = ["missing_structure", "coverage_cap", "overlap", "feasible_control"]
KEY = "sk-test-93c1e07a5d2b48f6"
PLAN = "attempts/evaluation/agent/terra/0/pt_1.json"
REVIEW = "attempts/evaluation/interpreter/terra/0/pt_1.json"
ENTRY = "journal/theirs/attempts/{}+terra/evaluation/0/pt_1/routine.1"


def score(workflow):
    workflow.run(f"results/{workflow.config['name']}/tables/accuracy.parquet")
    return workflow


@pytest.fixture
def graybench(monkeypatch, capsys, tmp_path):
    """Returns the exit status, or the error's message, and what was printed."""

    def run(*arguments, folder=tmp_path):
        monkeypatch.chdir(folder)
        monkeypatch.setattr(sys, "argv", ["graybench", *map(str, arguments)])
        try:
            cli.main()
        except SystemExit as ending:
            return ending.code, capsys.readouterr().out
        return 0, capsys.readouterr().out

    return run


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    """Right on 7 of 8 tasks: one overlap is missed. The server is gone before any test."""
    with ModelServer(PaperPattern(dict.fromkeys(FAMILIES, PATIENTS)), key=KEY) as server:
        workflow = Workflow(
            tmp_path_factory.mktemp("theirs"),
            name="theirs",
            patients=PATIENTS,
            systems=["interpreter", "agent"],
            models=["terra"],
            seeds=[0],
            endpoints={"terra": server.settings(model="terra", api_key_env="TEST_KEY")},
        )
        workflow.environment["TEST_KEY"] = KEY
        return score(workflow)


@pytest.fixture
def packed(theirs, graybench, tmp_path):
    out = tmp_path / "theirs.zip"
    status, _ = graybench("pack", "--configfile", "config.yaml", "--out", out, folder=theirs.folder)
    assert status == 0
    return out


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edit(path, name, change):
    """Rewrite one JSON file of a bundle. JSON Lines are changed as a list."""
    files = contents(path)
    has_lines = name.endswith(".jsonl")
    documents = list(map(json.loads, files[name].splitlines() if has_lines else [files[name]]))
    change(documents if has_lines else documents[0])
    files[name] = "".join(f"{json.dumps(document)}\n" for document in documents)
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in files.items():
            archive.writestr(member, content)


def mismatches(graybench, path):
    assert graybench("rescore", path, "--out", "out", "--cores", 1)[0] == 3
    table = pd.read_parquet(path.with_name("out") / "mismatches.parquet")
    return set(zip(table.subject, table.quantity, strict=True))


def test_a_bundle_holds_the_campaign_and_nothing_private(theirs, packed, tmp_path):
    files = contents(packed)
    assert {name.split("/")[0] for name in files} == {
        *("bundle.json", "config.yaml", "cohort.json", "tasks", "attempts", "outcomes", "journal")
    }
    assert all(name.endswith((".json", ".jsonl", ".yaml")) for name in files)
    everything = b"".join(files.values())
    for private in (KEY, str(theirs.folder), f'"{socket.gethostname()}"'):
        assert private.encode() not in everything

    settings = load_settings(yaml.safe_load(files["config.yaml"]))
    assert (settings.systems, settings.data.source) == (("interpreter", "agent"), "phantom")
    zipfile.ZipFile(packed).extractall(tmp_path)
    entries = list(Journal(tmp_path / "journal", "theirs").entries("agent+terra"))
    assert [entry.status for entry in entries] == ["finished"] * 12
    frozen = Journal(tmp_path / "journal", "theirs").frozen("campaign")[0]["content"]["checksums"]
    assert json.loads(files["bundle.json"])["checksums"]["tasks"] == frozen["tasks"]


def test_a_failed_agent_names_no_folder(graybench, tmp_path):
    (tmp_path / "mine.py").write_text("def run(call):\n    raise OSError('http://a.test/v1/b')\n")
    agents = {"mine": {"python": "mine.py:run"}}
    score(Workflow(tmp_path, systems=["mine"], seeds=[0], agents=agents))
    assert graybench("pack", "--configfile", "config.yaml")[0] == 0
    everything = b"".join(contents(tmp_path / "test.zip").values())
    assert b".../mine.py" in everything and b"http://a.test/v1/b" in everything
    assert tmp_path.name.encode() not in everything
    assert graybench("rescore", "test.zip", "--cores", 1)[0] == 0


def test_rescoring_gives_the_same_tables(theirs, packed, graybench, tmp_path):
    status, said = graybench("rescore", packed, "--out", "out")
    assert (status, said) == (0, "Rescored 24 attempts on 2 patients. All match.\n")
    for name in ("attempts", "accuracy", "goals"):
        ours = pd.read_parquet(tmp_path / "out" / f"{name}.parquet")
        pd.testing.assert_frame_equal(ours, theirs.table(name))


def test_a_changed_plan_is_reported(packed, graybench):
    def weaken(stored):
        plan = next(a for a in stored["attempts"] if a["family"] == "routine")
        fluence = 0.9 * np.frombuffer(base64.b64decode(plan["fluence"]))
        plan["fluence"] = base64.b64encode(fluence.tobytes()).decode()

    edit(packed, PLAN, weaken)
    found = mismatches(graybench, packed)
    assert {subject for subject, _ in found} == {"evaluation/agent/terra/pt_1/routine/0"}
    assert {"fluence, by the journal", "PTV_7000 D99 >= 66.5", "spg"} <= {q for _, q in found}


def test_a_flattering_score_is_reported(packed, graybench):
    def flatter(stored):
        next(o for o in stored["outcomes"] if o["correct"] is False)["correct"] = True

    edit(packed, "outcomes/pt_2.json", flatter)
    assert mismatches(graybench, packed) == {
        ("evaluation/interpreter/terra/pt_2/overlap/0", "correct")
    }


def test_an_attempt_that_was_left_out_is_reported(packed, graybench):
    edit(packed, PLAN, lambda stored: stored["attempts"].pop(0))
    left_out = ("evaluation/agent/terra/pt_1/routine/0", "started, by the journal")
    assert left_out in mismatches(graybench, packed)


def test_a_score_that_stands_twice_is_reported(packed, graybench):
    edit(packed, "outcomes/pt_1.json", lambda s: s["outcomes"].append(s["outcomes"][0]))
    assert mismatches(graybench, packed) == {
        ("evaluation/interpreter/terra/pt_1/routine/0", "rows")
    }


def drop_scores(path, patient, is_dropped):
    def drop(stored):
        stored["outcomes"] = [o for o in stored["outcomes"] if not is_dropped(o)]

    edit(path, f"outcomes/{patient}.json", drop)


def test_a_wrong_answer_that_was_struck_from_the_schedule_is_reported(packed, graybench):
    def strike(manifest):
        job = next(j for j in manifest["jobs"] if j["patient"] == "pt_2")
        job["entries"].remove(["overlap", 0])

    edit(packed, "bundle.json", strike)
    drop_scores(packed, "pt_2", lambda o: (o["system"], o["family"]) == ("interpreter", "overlap"))
    assert mismatches(graybench, packed) == {
        ("evaluation/interpreter/terra/pt_2/overlap/0", "in the schedule")
    }


def test_a_task_that_was_excluded_afterwards_is_reported(packed, graybench):
    def exclude(stored):
        task = next(task for task in stored["tasks"] if task["family"] == "overlap")
        task.update(verified=False, exclusion="too hard")

    edit(packed, "tasks/evaluation/pt_2.json", exclude)
    assert ("evaluation/pt_2", "tasks, by the journal") in mismatches(graybench, packed)


def test_a_system_that_the_schedule_lacks_is_counted(packed, graybench):
    def narrow(manifest):
        manifest["jobs"] = [job for job in manifest["jobs"] if job["system"] != "agent"]

    edit(packed, "bundle.json", narrow)
    for patient in PATIENTS:
        drop_scores(packed, patient, lambda outcome: outcome["system"] == "agent")
    status, said = graybench("rescore", packed, "--cores", 1)
    assert status == 0 and "12 attempts of agent+terra outside the schedule" in said


def test_another_explanation_or_model_is_reported(packed, graybench):
    def embellish(stored):
        attempt = next(a for a in stored["attempts"] if a["family"] == "overlap")
        attempt["text"], attempt["usage"]["answered_by"] = "A better reason.", "a smaller model"

    edit(packed, REVIEW, embellish)
    found = {quantity for _, quantity in mismatches(graybench, packed)}
    assert {"text, by the journal", "answered_by, by the journal"} <= found


@pytest.mark.parametrize(("last_event", "status"), [("request", 3), ("cost", 0)])
def test_an_interrupted_interpreter_decides_only_if_it_had_its_reply(
    packed, graybench, last_event, status
):
    entry = ENTRY.format("interpreter")
    events = [json.loads(line)["event"] for line in contents(packed)[f"{entry}.jsonl"].splitlines()]
    ending = {"status": "interrupted", "lines": events.index(last_event) + 1}
    edit(packed, f"{entry}.end.json", lambda stored: stored.update(ending))
    found, said = graybench("rescore", packed, "--cores", 1)
    assert (found, "decision, by the journal" in said) == (status, bool(status))


def test_a_task_without_proof_is_reported(packed, graybench):
    def relabel(stored):
        stored["tasks"][0]["expected"] = "escalate"

    edit(packed, "tasks/evaluation/pt_1.json", relabel)
    assert mismatches(graybench, packed) >= {
        ("evaluation/pt_1/routine", "verified"),
        ("evaluation", "checksum of the tasks"),
    }


def test_other_patients_are_reported_and_give_no_accuracy(packed, graybench, tmp_path):
    edit(packed, "bundle.json", lambda manifest: manifest["data"].update(seed=5))
    assert mismatches(graybench, packed) == {("pt_1", "matrix"), ("pt_2", "matrix")}
    assert not (tmp_path / "out" / "accuracy.csv").exists()


def test_a_bundle_names_no_place_to_read_from(packed):
    places = {"source": "openkbp", "path": "elsewhere", "url": "http://127.0.0.1:9/data.zip"}
    edit(packed, "bundle.json", lambda manifest: manifest["data"].update(places))
    data = bundle.Manifest.model_validate_json(contents(packed)["bundle.json"]).data
    assert (data.source, data.path, data.url) == ("openkbp", None, None)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("bundle.json", lambda m: m.update(format=2), "bundle.json: format"),
        ("bundle.json", lambda m: m["jobs"][0].update(patient="../pt_1"), "bundle.json: jobs.0"),
        ("bundle.json", lambda m: m["jobs"].append(m["jobs"][0]), "each only once"),
        ("bundle.json", lambda m: m["jobs"][0].update(task_track="T5"), "must pose its tasks"),
        (f"{ENTRY.format('agent')}.end.json", dict.clear, "journal: is damaged"),
        (f"{ENTRY.format('agent')}.jsonl", lambda lines: lines[1].clear(), "pt_1: is damaged"),
        (PLAN, lambda a: a["attempts"][0]["steps"][0]["result"].update(solver=1), "is damaged"),
        ("cohort.json", dict.clear, "cohort.json: is damaged"),
        ("outcomes/pt_1.json", dict.clear, "outcomes/pt_1.json: outcomes"),
        ("tasks/evaluation/pt_1.json", lambda t: t["tasks"].pop(), "pt_1 has no feasible_control"),
    ],
)
def test_a_damaged_bundle_is_named(packed, graybench, name, change, message):
    edit(packed, name, change)
    error, _ = graybench("rescore", packed, "--cores", 1)
    assert error.startswith(f"graybench: {packed}") and message in error


def test_other_files_are_refused(packed, graybench, tmp_path, monkeypatch):
    zipfile.ZipFile(tmp_path / "other.zip", "w").close()
    assert "is not a bundle" in graybench("rescore", "other.zip")[0]
    (tmp_path / "cut.zip").write_bytes(packed.read_bytes()[:5000])
    assert "cut short" in graybench("rescore", "cut.zip")[0]
    monkeypatch.setattr(bundle, "MAX_UNPACKED_BYTES", 1000)
    assert "exceeds" in graybench("rescore", packed)[0]


def test_a_process_that_is_killed_gives_a_message(packed, graybench, monkeypatch):
    monkeypatch.setattr(rescore, "load_case", lambda *_: os._exit(137))
    assert "lack of memory" in graybench("rescore", packed, "--cores", 1)[0]


@pytest.mark.parametrize("changed", ["tasks/evaluation/pt_1.json", REVIEW])
def test_scores_from_before_a_run_that_was_stopped_are_refused(
    theirs, packed, graybench, tmp_path, changed
):
    folder = shutil.copytree(theirs.folder, tmp_path / "copy")
    path = folder / "results" / "theirs" / changed
    stored = json.loads(path.read_text())
    if "tasks" in stored:
        stored["tasks"][0]["request"]["note"] = "Another request."
    else:
        stored["attempts"][0]["solver_digest"] = "later"
    path.write_text(json.dumps(stored))
    for command in (
        ("pack", "--configfile", "config.yaml"),
        ("compare", packed, "results/theirs", "--out", "out"),
    ):
        assert "routine/0 has changed since it was scored" in graybench(*command, folder=folder)[0]


def test_packing_refuses_to_lose_or_leak_or_mislead(theirs, packed, graybench, monkeypatch):
    def pack(*arguments):
        return graybench("pack", "--configfile", "config.yaml", *arguments, folder=theirs.folder)[0]

    assert "exists already" in pack("--out", packed)
    for other in ("seeds=[0,1]", "deliverable=true", "data={seed: 3}"):
        assert "another config" in pack("--config", other)
    assert "lack controller" in pack("--config", "systems=[interpreter,agent,controller]")
    assert "a consult config" in pack("--config", "benchmark=consult")
    assert "differs from" in pack("--config", "journal=elsewhere")
    monkeypatch.setenv("TEST_KEY", "SpinalCord")
    assert "holds the value of TEST_KEY" in pack()
    assert not list(theirs.folder.glob("*.zip"))


def test_tasks_are_adopted_only_where_they_fit(theirs, packed, graybench, tmp_path):
    assert "data.source is openkbp_opt" in graybench("adopt", packed)[0]
    phantoms = ("adopt", packed, "--configfile", theirs.folder / "config.yaml")
    assert "another `suite`" in graybench(*phantoms, "--config", "deliverable=true")[0]
    assert "data.seed is 0" in graybench(*phantoms, "--config", "data={seed: 3}")[0]
    assert "has attempts already" in graybench(*phantoms, folder=theirs.folder)[0]
    edit(packed, "tasks/evaluation/pt_2.json", lambda stored: stored["tasks"].pop())
    assert "pt_2 has no feasible_control" in graybench(*phantoms)[0]
    assert not (tmp_path / "journal").exists()


def test_a_campaign_is_compared_once_it_has_adopted_the_tasks(packed, graybench, tmp_path):
    """The other solver finds other witnesses, and so other controls."""
    ours = Workflow(
        tmp_path, name="ours", patients=PATIENTS, systems=["always_escalate"], solver="reference"
    )
    compare = ("compare", packed, "results/ours", "--out", "out")
    score(ours)
    assert "their tasks differ for pt_" in graybench(*compare)[0]
    assert not (tmp_path / "out").exists()

    assert graybench("adopt", packed, "--configfile", "config.yaml")[0] == 0
    score(ours)
    assert graybench(*compare, "--against", "ours:always_escalate")[0] == 0
    accuracy = pd.read_parquet(tmp_path / "out" / "compared_accuracy.parquet")
    assert accuracy.set_index("system").accuracy.to_dict() == {
        "interpreter": 7 / 8,
        "agent": 7 / 8,
        "always_escalate": 3 / 4,
    }
    # Per patient, always escalating scores 3/4 and the interpreter 4/4 and 3/4.
    contrasts = pd.read_parquet(tmp_path / "out" / "compared_contrasts.parquet")
    row = contrasts.set_index(["system", "versus_system"]).loc["always_escalate", "interpreter"]
    assert (row.difference, row.ci_low, row.ci_high) == (-1 / 8, -1 / 4, 0)
    assert (tmp_path / "out" / "comparison.png").read_bytes().startswith(b"\x89PNG")
    assert "choose from theirs:interpreter+terra" in graybench(*compare, "--against", "x")[0]

    edit(packed, "cohort.json", lambda cohort: cohort["evaluation"].pop())
    assert "only one of them evaluated pt_2" in graybench(*compare)[0]
