import json
from collections import Counter

import pytest
from snakemake.cli import parse_config

from graybench.errors import InputError
from graybench.planning.cohort import choose_cohort, cohort_of
from graybench.planning.schedule import schedule
from graybench.planning.settings import Settings, load_settings, read_config_file
from tests.support.workflow import ROOT

MINE = {"base_url": "http://127.0.0.1:1/v1", "model": "mine"}
SHIPPED = [p for p in sorted((ROOT / "config").glob("*.yaml")) if "consult" not in p.name]
COHORT = {"evaluation": [f"e{n}" for n in range(30)], "development": [f"d{n}" for n in range(10)]}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"sytems": ["controller"]}, "sytems: unknown key"),
        ({"data": {"pth": "x"}}, "data.pth: unknown key"),
        ({"endpoints": {"terra": {"temprature": 0}}}, "endpoints.terra.temprature: unknown key"),
        ({"systems": ["controler"]}, "systems: controler is unknown; did you mean controller"),
        ({"only": ["agnet"]}, "only: agnet is unknown"),
        ({"systems": ["controller"], "only": ["agent"]}, "only: agent"),
        ({"models": ["gpt"]}, "models: gpt is unknown"),
        ({"tracks": ["T9"]}, "tracks: T9 is unknown"),
        (
            {"agents": {"mine": {"python": "a.py:run", "version": 1.10}}},
            "version: put it in quotes",
        ),
        ({"agents": {"mine": {"python": "a.py:run"}}}, r"Add `systems: \[mine\]`"),
        ({"seeds": [0, 0]}, "seeds"),
        ({"name": "../elsewhere"}, "name"),
        ({"max_cost_usd": -1}, "max_cost_usd"),
        ({"endpoints": {"a/b": MINE}}, "endpoints.a/b"),
        ({"endpoints": {"Terra": MINE}, "models": []}, "endpoints: the name Terra"),
        ({"endpoints": {"mine": MINE}}, r"Add `models: \[mine\]`"),
        ({"systems": ["agent"], "models": []}, "models: none is listed"),
    ],
)
def test_a_bad_config_names_the_key(config, message):
    with pytest.raises(InputError, match=message):
        load_settings(config)


def test_an_endpoint_with_its_own_address_inherits_no_key():
    assert load_settings({"endpoints": {"terra": MINE}}).endpoints["terra"].api_key_env is None
    amended = load_settings({"endpoints": {"terra": {"timeout_s": 5}}}).endpoints["terra"]
    assert (amended.timeout_s, amended.model) == (5, "openai/gpt-5.6-terra")


def test_forms_that_people_type():
    settings = load_settings({"systems": "always-submit", "patients": "pt_1", "rerun": 2027})
    assert (settings.systems, settings.patient_choice) == (("always_submit",), ["pt_1"])
    assert (settings.rerun, settings.track_names) == ("2027", ())


def test_the_command_line_means_what_a_file_means():
    typed = ["rerun=null", "only=null", "systems=controller,arithmetic", "seeds=0,2"]
    settings = load_settings(parse_config([*typed, "data={source: phantom, path: null, seed: 3}"]))
    assert (settings.rerun, settings.only, settings.data.path) == (None, None, None)
    assert (settings.systems, settings.seeds) == (("controller", "arithmetic"), (0, 2))
    assert settings.data.seed == 3
    assert load_settings(parse_config(["rerun=None"])).rerun is None


def test_paths_may_start_at_home(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    settings = load_settings({"audit_log": "~/log.csv", "ratings": "~/sheet.csv"})
    assert (settings.audit_log, settings.ratings) == (tmp_path / "log.csv", tmp_path / "sheet.csv")


def test_a_repeated_key_is_refused_but_a_merged_one_may_be_replaced(tmp_path):
    path = tmp_path / "my.yaml"
    path.write_text("data: {source: phantom}\nname: a\ndata: {phantoms: 3}\n", "utf-8-sig")
    with pytest.raises(InputError, match=r"my\.yaml: line 3 repeats the key data"):
        read_config_file(path)
    path.write_text("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}\n", "utf-8-sig")
    assert read_config_file(path)["b"] == {"x": 1, "y": 3}


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_shipped_configs_load(path):
    assert load_settings(read_config_file(path)).name in (path.stem, "paper")


def test_the_schema_for_editors_is_current():
    stored = json.loads((ROOT / "workflow/schemas/config.schema.json").read_text())
    assert stored == Settings.editor_schema(), "run `make schema`"


def test_every_key_is_documented():
    manual = (ROOT / "config/README.md").read_text()
    assert [key for key in Settings.model_fields if f"`{key}`" not in manual] == []


def test_an_unknown_patient_is_named():
    with pytest.raises(InputError, match="patients: the data has no pt_9"):
        choose_cohort({"pt_1": 1, "pt_2": 2}, ["pt_1", "pt_9"])


def test_a_lone_patient_serves_the_development_tracks_too():
    cohort = choose_cohort({"pt_7": 2}, "paper")
    assert cohort == {"development": ["pt_7"], "evaluation": ["pt_7"], "calibration": []}


def test_a_list_can_leave_out_a_broken_patient(tmp_path):
    for patient, mask in (("pt_1", "PTV70.csv"), ("pt_2", "Tumour.csv")):
        (tmp_path / patient).mkdir()
        (tmp_path / patient / mask).write_text(",data\n5,\n")
    data = load_settings({"data": {"path": str(tmp_path)}}).data
    assert cohort_of(data, ["pt_1"])["evaluation"] == ["pt_1"]
    with pytest.raises(InputError, match="unknown structure"):
        cohort_of(data, "paper")


def test_the_papers_four_systems_make_1080_entries():
    systems = ["controller", "arithmetic", "interpreter", "agent"]
    jobs = schedule(load_settings({"systems": systems, "models": ["terra"], "tracks": []}), COHORT)
    assert sum(len(job.entries) for job in jobs) == 1080


def test_development_schedules():
    jobs = schedule(load_settings({"models": ["terra"]}), COHORT)

    def entries(track, system):
        chosen = (job for job in jobs if (job.track, job.system) == (track, system))
        return Counter(family for job in chosen for family, _ in job.entries)

    assert sorted(entries("T4", "agent").values()) == [6] * 6 + [7] * 2
    assert list(entries("T4", "controller").values()) == [10] * 8
    assert entries("T3", "controller") == entries("T3", "agent") == {"goal_update": 50}
    assert (entries("T5", "interpreter")["overlap"], entries("T5", "arithmetic")["overlap"]) == (
        50,
        10,
    )
    assert entries("iterations_2000", "controller") == {"feasible_control": 30}
