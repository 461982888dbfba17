"""A person at the terminal."""

import io
import sys

import pytest

from graybench import cli
from graybench.consult.run import sitting
from graybench.consult.run.receipts import other_terms
from tests.support.consult_campaign import ConsultCampaign

QUERY = "stage\n\nI need the stage.\n"
ANSWER = "\nCAPOX\nStage III.\n"


@pytest.fixture
def campaign(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    campaign = ConsultCampaign()
    monkeypatch.setattr(sitting, "lazy_mediator", lambda settings: campaign.mediator)
    monkeypatch.setattr("graybench.commands.play.require_extra", lambda settings: None)
    return campaign


@pytest.fixture
def play(campaign, monkeypatch, capsys):
    def play(player, typed, *options):
        config = [f"{key}={value}" for key, value in campaign.config.items()]
        monkeypatch.setattr(
            sys, "argv", ["graybench", "play", player, *options, "--config", *config]
        )
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        cli.main()
        return capsys.readouterr().out

    return play


def test_a_sitting_resumes_in_mid_case_and_finished_cases_enter_the_tables(campaign, play):
    assert "finished 1 of 4" in play("Ada", ANSWER + QUERY)
    assert len(campaign.run()["Ada"]) == 1
    resumed = play("ADA", ANSWER * 3, "--cases", "1")
    assert "Turn 2" in resumed and "Turn 1" not in resumed and "finished 2 of 4" in resumed
    rows = campaign.run()["Ada"]
    assert [[turn.action for turn in row.trajectory.turns] for row in rows] == [
        ["recommend"],
        ["investigate", "recommend"],
    ]
    assert {(row.status, row.trajectory.recommendation) for row in rows} == {("judged", "CAPOX")}


def test_players_get_different_cases_first(campaign, play):
    play("Ada", ANSWER * 2)
    play("Ben", ANSWER * 2)
    assert len({row.patient for rows in campaign.run().values() for row in rows}) == 4


def test_episodes_under_other_rules_are_kept_but_not_mixed_in(campaign, play):
    play("Ada", ANSWER)
    campaign.config["rules"] = {"max_turns": 2}
    with pytest.raises(SystemExit, match=r"Ada has played on other terms: rules\.max_turns"):
        play("Ada", ANSWER)
    assert campaign.run() == {}
    assert "Ada's episodes are kept" in other_terms(campaign.plan())[0]
    del campaign.config["rules"]
    assert len(campaign.run()["Ada"]) == 1


@pytest.mark.parametrize("player", ["../Ada", "Constant"])
def test_a_name_that_would_clash_is_refused(campaign, play, player):
    campaign.config["policies"] = ["constant"]
    with pytest.raises(SystemExit, match="player: "):
        play(player, ANSWER)
