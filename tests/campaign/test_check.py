import sys
from pathlib import Path

import pytest
import yaml

from graybench import cli
from graybench.errors import InputError
from graybench.planning.campaign.free_files import needs_no_model
from tests.support.model_server import ModelServer, error
from tests.support.players import escalate


def test_the_command_prints_attempts_and_cost_and_buys_no_attempt(
    campaign, server, monkeypatch, capsys
):
    campaign.endpoint.update(usd_per_million_input=2, usd_per_million_output=10)
    campaign.config["systems"] = ["interpreter", "agent"]
    Path("config.yaml").write_text(yaml.safe_dump(campaign.config))
    command = "graybench check --configfile config.yaml --config seeds=[0,1]"
    monkeypatch.setattr(sys, "argv", command.split())
    cli.main()
    said = capsys.readouterr().out
    assert "interpreter+m: 12, roughly $0.12" in said  # 12 x (2,500 x 2 + 500 x 10) / 1e6
    assert "agent+m: 12, roughly $1.56" in said
    assert "Estimated cost: $1.68" in said
    assert any(request.get("tools") for request in server.probes)
    assert not server.requests and not Path("results").exists()


def test_the_command_merges_its_keys_into_the_files_as_the_workflow_does(
    campaign, server, monkeypatch
):
    Path("config.yaml").write_text(yaml.safe_dump(campaign.config))
    command = ["graybench", "check", "--configfile", "config.yaml", "--config"]
    monkeypatch.setattr(sys, "argv", [*command, "endpoints={m: {temperature: 0.5}}"])
    cli.main()
    assert {request["temperature"] for request in server.probes} == {0.5}
    monkeypatch.setattr(sys, "argv", [*command, "config.yaml"])
    with pytest.raises(SystemExit, match="a file needs --configfile"):
        cli.main()


@pytest.mark.parametrize("word", ["false", "No", 0])
def test_a_word_for_no_rerun_is_not_bought_as_a_label(campaign, server, word):
    campaign.config["rerun"] = word
    with pytest.raises(InputError, match="would be read as a label"):
        campaign.check()
    assert not server.headers


@pytest.mark.parametrize("folder", ["results", "results/test/journal", "./.snakemake/journal"])
def test_a_journal_is_not_begun_in_a_folder_that_users_delete(campaign, server, folder):
    campaign.config["journal"] = folder
    with pytest.raises(InputError, match="Choose a folder outside it"):
        campaign.check()
    assert not server.headers and not list(Path().iterdir())


def test_a_missing_key_is_found_before_any_endpoint_is_contacted(campaign, server):
    campaign.config["endpoints"]["paid"] = server.settings(api_key_env="UNSET_KEY")
    campaign.config["models"] = ["m", "paid"]
    with pytest.raises(InputError, match=r"UNSET_KEY is not set.*\n.*`scripted` needs no key"):
        campaign.check()
    for target in ("scripted", "tasks"):
        campaign.check(target)
    assert not server.headers and not Path("journal").exists()


def test_a_fault_of_the_endpoint_blocks_and_a_bad_model_warns(campaign, server):
    campaign.config["systems"] = ["agent"]
    server.probe_script = lambda request: "No."
    assert campaign.check() and any("Warning" in line for line in campaign.said)
    server.probe_script = lambda request: error(401)
    with pytest.raises(InputError, match=r"endpoints\.m: bad_key"):
        campaign.check()
    server.stop()
    with pytest.raises(InputError, match=r"endpoints\.m: unreachable"):
        campaign.check()


def test_only_listed_endpoints_with_unstarted_attempts_are_contacted(campaign, server):
    server.script = escalate
    campaign.run()
    seen = len(server.headers)
    with ModelServer(escalate) as second, ModelServer() as unlisted:
        campaign.config["endpoints"] |= {"second": second.settings(), "x": unlisted.settings()}
        campaign.config["models"] = ["m", "second"]
        campaign.run()
    assert (len(server.headers), len(second.requests), unlisted.headers) == (seen, 6, [])


def test_a_download_is_neither_started_nor_needed(campaign, server):
    data = {"source": "openkbp", "url": f"{server.base_url}/patients.zip"}
    campaign.config |= {"data": data, "patients": "paper", "tracks": []}
    campaign.check()
    assert "  interpreter+m: 180" in [line.partition(",")[0] for line in campaign.said]
    assert not any(path.endswith(".zip") for path in server.fetches)


def test_an_own_agent_that_cannot_start_blocks(campaign):
    campaign.config |= {"systems": ["mine"], "agents": {"mine": {"python": "absent.py:run"}}}
    with pytest.raises(InputError, match=r"absent\.py is not a file"):
        campaign.check()


@pytest.mark.parametrize(
    ("file", "is_free"),
    [
        ("./results/test/cases/pt_1/", True),
        ("results/test/tables/tasks.csv", True),
        ("results/test/attempts/T1/controller@again/pt_1.json", True),
        ("results/test/attempts/evaluation/controller_of_mine/0/pt_1.json", False),
        ("results/test/attempts/sage/sage_model/m/0/pt_1.json", False),
        ("results/test/tables/accuracy.csv", False),
        ("all", False),
    ],
)
def test_only_files_before_any_journalled_attempt_are_spared_the_check(file, is_free):
    assert needs_no_model(Path("results/test"), file) == is_free
