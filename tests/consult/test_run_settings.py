import json

import pytest

from graybench.config_file import is_consult_config, read_config_file
from graybench.consult.cohort.generated import generated_cohort
from graybench.consult.policies.scripted import constant
from graybench.consult.run import extra
from graybench.consult.run.free_play import play_replicates
from graybench.consult.run.judging import judge_policy
from graybench.consult.run.plan import ConsultPlan
from graybench.consult.run.plays import Plays
from graybench.consult.run.terms import free_terms
from graybench.consult.settings import ConsultSettings, load_consult_settings
from graybench.errors import InputError
from graybench.planning.settings import load_settings
from tests.support.workflow import ROOT

ENDPOINTS = {"m": {"base_url": "http://127.0.0.1:1/v1", "model": "mine"}}
OWN = {"cohort": {"source": "records", "path": "x"}, "endpoints": ENDPOINTS}
SHIPPED = sorted((ROOT / "config").glob("consult*.yaml"))


def plan_of(config, *targets):
    return ConsultPlan(load_consult_settings(config), targets)


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"polices": []}, "polices: unknown key"),
        ({"policies": ["guidline"]}, "did you mean guideline"),
        ({"systems": ["agent"]}, "planning benchmark's keys"),
        ({"models": ["terra"]}, "models: terra needs an entry under `endpoints`"),
        ({"judge": "rule"}, "judge: rule is unknown; did you mean rules"),
        ({"only": ["gdpo"]}, "only: gdpo is unknown"),
        ({"training": {"Constant": {}}}, "training: the name Constant is already taken"),
        ({"training": {"a": {}}, "split": "all"}, "needs `split: test`"),
        ({"training": {"a": {"track": "given"}}, "tracks": "guideline"}, "training.a.track"),
        ({"own_policies": {"mine": "mine.py"}}, "own_policies.mine"),
        ({"own_policies": {"constant": "mine.py:f"}}, "the name constant is already taken"),
        ({"rerun": "false"}, "would be read as a label"),
        (OWN | {"judge": "m"}, "would be sent to m"),
        (OWN | {"models": ["m"]}, "would be sent to m"),
        ({"cohort": {"source": "notes", "path": "x", "notes_model": "m"}}, "cohort.notes_model"),
    ],
)
def test_a_bad_config_names_the_key(config, message):
    with pytest.raises(InputError, match=message):
        load_consult_settings(config)


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_shipped_configs_load_and_planning_refuses_them(path):
    config = read_config_file(path)
    assert is_consult_config(config) and load_consult_settings(config).name == path.stem
    with pytest.raises(InputError):
        load_settings(config)


def test_the_defaults_need_no_model_and_their_commented_examples_load():
    plan = plan_of({})
    assert list(plan.entrants) == ["constant", "guideline"] and not plan.settings.used_endpoints
    text = (ROOT / "config/consult.yaml").read_text()
    examples = [block.partition("\n#\n")[2] for block in text.split("\n\n")[1:]]
    lines = [line.removeprefix("# ") for block in examples for line in block.splitlines()]
    path = plan.results.with_name("examples.yaml")
    path.parent.mkdir()
    path.write_text("\n".join([*lines, "models: [gpt]", "judge: gpt"]))
    assert list(plan_of(read_config_file(path)).entrants)[2:] == [
        *("gpt", "smol", "start", "grpo", "gdpo")
    ]


def test_runs_share_a_starting_policy_only_if_it_is_the_same():
    warm = {"warm_up": {}}
    config = {"training": {"a": warm, "b": warm | {"algorithm": "grpo"}, "c": {}}, "only": ["b"]}
    plan = plan_of(config)
    starts = {
        name: run["start"] for name, run in plan_of(config | {"only": None}).design["runs"].items()
    }
    assert starts == {"a": "a_start", "b": "a_start", "c": "c_start"}
    assert [name for name, e in plan.entrants.items() if plan.may_play(e)] == ["a_start", "b"]
    assert plan.entrants["a_start"].local.adapter == plan.training_folder("b") / "start"
    assert plan.entrants["c_start"].local.adapter is None
    assert list(plan_of(config | {"only": None}, "scripted").entrants) == ["constant", "guideline"]


def test_episodes_played_under_other_settings_are_not_passed_off_as_current():
    cohort, plan = generated_cohort(3, 0), plan_of({"split": "all"})
    entrant = plan.entrants["constant"]
    plays = play_replicates(plan, entrant, cohort, [(0, constant())])
    changed = plan_of({"split": "all", "rules": {"max_turns": 1}})
    for each, status in ((plan, "judged"), (changed, "unstarted")):
        assert {row.status for row in judge_policy(each, entrant, cohort, plays)[0].rows} == {
            status
        }


def test_a_users_policy_is_stale_once_a_file_beside_it_changes(tmp_path):
    plan = plan_of({"own_policies": {"mine": "mine.py:respond"}})
    before = free_terms(plan.settings, plan.entrants["mine"])
    (tmp_path / "helper.py").touch()
    assert free_terms(plan.settings, plan.entrants["mine"]) != before


def test_a_script_that_only_leaves_out_stays_in_the_tables():
    Plays(plays=[]).write(plan_of({}).played_path("guideline"))
    assert list(plan_of({"only": "constant"}, "scripted").entrants) == ["constant", "guideline"]


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setattr(extra, "find_spec", lambda name: None if name == "trl" else object())
    extra.require_extra(load_consult_settings({}))
    with pytest.raises(InputError, match=r"needs trl.*pip install .*\[consult\]"):
        extra.require_extra(load_consult_settings({"training": {"a": {}}}))


def test_the_schema_for_editors_is_current():
    stored = json.loads((ROOT / "workflow/schemas/consult.schema.json").read_text())
    assert stored == ConsultSettings.editor_schema(), "run `make schema`"


def test_every_key_is_documented():
    manual = (ROOT / "config/README.md").read_text().partition("## Consult")[2]
    assert [key for key in ConsultSettings.model_fields if f"`{key}`" not in manual] == []
