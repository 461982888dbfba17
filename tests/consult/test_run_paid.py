"""What is paid for is never lost and never bought twice."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

from graybench.consult.cohort.generated import generated_cohort
from graybench.consult.cohort.generated_notes import write_generated_notes
from graybench.consult.environment.episode import play
from graybench.consult.outcomes.design import Design
from graybench.consult.outcomes.training import curve_table
from graybench.consult.policies.scripted import constant
from graybench.consult.run.endpoints import start_run
from graybench.consult.run.receipts import closing_words, other_terms, silent_turns
from graybench.consult.run.train_job import run_training
from graybench.errors import InputError
from tests.consult.test_cohort_notes import Reader
from tests.support.consult_campaign import ANSWER, ASK, VERDICT, ConsultCampaign, two_turns
from tests.support.model_server import ModelServer, Raw, completion, error
from tests.support.workflow import ROOT

PRICES = {"usd_per_million_input": 0, "usd_per_million_output": 1000}
JOB = """
import signal
from graybench.journal.interrupts import catching_sigterm
from {module} import ConsultCampaign
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell ignores it
with catching_sigterm():
    ConsultCampaign(**{config}).run()
"""


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def server():
    with ModelServer(two_turns) as server:
        yield server


@pytest.fixture
def judge():
    with ModelServer(lambda request: VERDICT) as server:
        yield server


@pytest.fixture
def campaign(server, judge):
    return ConsultCampaign(endpoints={"m": server.settings(), "j": judge.settings()}, models=["m"])


def statuses(rows):
    return Counter(row.status for row in rows)


def bought_once(server):
    """The four patients of a campaign have four different one-liners."""
    return len({json.dumps(request) for request in server.requests}) == len(server.requests)


def test_stored_work_needs_no_server_key_or_mediator(campaign, server, judge, monkeypatch):
    server.key = "sk-0123456789abcdefghij"
    monkeypatch.setenv("MODEL_KEY", server.key)
    campaign.config["endpoints"]["m"]["api_key_env"] = "MODEL_KEY"
    campaign.config |= {"judge": "j", "seeds": [0, 7]}
    first = campaign.run()
    assert [row.reward for row in first["m"]] == [pytest.approx(9 / 15)] * 8
    assert Counter(request["seed"] for request in server.requests) == {0: 8, 7: 8}
    assert len(judge.requests) == 4  # the two replicates did the same
    assert not any("tools" in request for request in server.probes + server.requests)
    assert not any(server.key in f.read_text() for f in Path().rglob("*") if f.is_file())

    contacts = len(server.headers) + len(judge.headers)
    monkeypatch.delenv("MODEL_KEY")
    shutil.rmtree("results")
    campaign.mediator = None
    assert campaign.run() == campaign.run("scripted") == first
    assert len(server.headers) + len(judge.headers) == contacts


def test_an_episode_is_played_once_for_all_tracks_and_judges(campaign, server, judge):
    campaign.config["tracks"] = ["guideline", "given"]
    by_rules = campaign.run()["m"]
    assert {row.track for row in by_rules} == {"guideline", "given"}
    assert not judge.headers
    contacts = len(server.headers)
    campaign.config["judge"] = "j"
    by_model = campaign.run()["m"]
    assert [row.trajectory for row in by_model] == [row.trajectory for row in by_rules]
    assert {row.verdict.regimen for row in by_model} == {5}
    assert (len(server.requests), len(server.headers)) == (8, contacts)
    assert len(judge.requests) == len(by_model)


def test_more_patients_buy_only_their_own_episodes_up_to_max_concurrent(campaign, server):
    server.delay_s = 0.15
    campaign.config["endpoints"]["m"]["max_concurrent"] = 3
    campaign.run()
    assert server.peak_concurrency == 3
    server.delay_s, campaign.config["max_patients"] = 0, 6
    assert statuses(campaign.run()["m"]) == {"judged": 6}
    assert len(server.requests) == 12


def test_a_capped_run_has_scores_and_resumes(campaign, server, judge):
    for each, text in ((server, None), (judge, VERDICT)):
        usage = {"prompt_tokens": 9999, "completion_tokens": 500}  # $0.50 a call
        each.script = lambda r, t=text, u=usage: Raw(completion(r, t or two_turns(r), usage=u))
    campaign.config |= {
        "endpoints": {"m": server.settings(**PRICES), "j": judge.settings(**PRICES)},
        "judge": "j",
        "reply_tokens": {"policy": 500, "judge": 500},
        "max_cost_usd": 3.9,
    }
    assert statuses(campaign.run()["m"]) == {"judged": 2, "unstarted": 2}
    plan = campaign.plan()
    assert 3.5 <= plan.journal.ledger(0).spending().spent_usd <= 3.9
    assert "m, 2 to play: max_cost_usd (3.9)" in closing_words(plan)
    campaign.config["max_cost_usd"] = 10
    assert statuses(campaign.run()["m"]) == {"judged": 4}
    assert (len(server.requests), len(judge.requests), closing_words(plan)) == (8, 4, "")


def test_an_outage_in_mid_episode_costs_no_episode(campaign, server):
    def last_words(request):
        if len(server.requests) == 3:
            server.stop()
        return two_turns(request)

    server.script = last_words
    assert statuses(campaign.run()["m"]) == {"judged": 1, "unstarted": 3}
    with pytest.raises(InputError, match=r"endpoints\.m: unreachable"):
        campaign.run()
    server.start()
    assert statuses(campaign.run()["m"]) == {"judged": 4}
    assert len(server.requests) == 8 and bought_once(server)


def test_an_endpoint_that_always_fails_late_does_not_burn_the_schedule(campaign, server):
    server.script = lambda r: ASK if len(r["messages"]) == 2 else error(500)
    campaign.config["max_patients"] = 6
    rows = campaign.run()["m"]
    assert statuses(rows) == {"policy_failed": 5, "unstarted": 1}
    assert all("server_error" in row.failure and row.reward is None for row in rows)
    server.script = two_turns
    assert statuses(campaign.run()["m"]) == {"policy_failed": 5, "judged": 1}


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (lambda request: Raw(completion(request, "", "length")), "reply_tokens.policy"),
        (lambda request: Raw(completion(request, "", "content_filter")), "content_filter"),
    ],
)
def test_a_models_own_silence_is_scored_and_does_not_burn_the_schedule(
    campaign, server, reply, cause
):
    server.script = reply
    campaign.config |= {"max_patients": 6, "rules": {"max_turns": 1}}
    *scored, waiting = campaign.run()["m"]
    assert [row.reward for row in scored] == [pytest.approx(-0.6)] * 5
    assert waiting.status == "unstarted" and cause in waiting.failure
    (words,) = silent_turns(campaign.plan())
    assert words.startswith("m said nothing in 5 turns") and cause in words


@pytest.mark.parametrize(("tokens", "status"), [(1500, "judged"), (100, "policy_failed")])
def test_a_model_that_loops_is_scored_but_a_cut_prompt_fails(
    campaign, server, judge, tokens, status
):
    def counting(text):
        usage = {"prompt_tokens": tokens, "completion_tokens": 500}
        return lambda request: Raw(completion(request, text, usage=usage))

    server.script, judge.script = counting("=" * 8000 + " recommendation" * 500), counting(VERDICT)
    campaign.config |= {"max_patients": 1, "rules": {"max_turns": 2}, "judge": "j"}
    assert statuses(campaign.run()["m"]) == {status: 1}


def test_blank_and_cut_off_replies_are_turns(campaign, server):
    def script(request):
        cut = Raw(completion(request, f"{ASK}<query>ag", "length"))
        return {2: "", 4: cut, 6: ANSWER}[len(request["messages"])]

    server.script = script
    turns = campaign.run()["m"][0].trajectory.turns
    assert [turn.action for turn in turns] == ["invalid", "investigate", "recommend"]
    assert [answer.query for answer in turns[1].answers] == ["stage"]
    assert not server.refusals


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_only_kill_9_loses_the_call_in_flight(campaign, server, sent):
    def fatal(request):
        if len(server.requests) == 4:
            os.kill(process.pid, sent)
            time.sleep(0.3)
        return two_turns(request)

    server.script = fatal
    process = subprocess.Popen(
        [sys.executable, "-c", JOB.format(module=ConsultCampaign.__module__, **vars(campaign))],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stderr=subprocess.DEVNULL,
    )
    assert process.wait(60) in (-sent, 128 + sent) and len(server.requests) == 4
    rows = campaign.run()["m"]
    if sent == signal.SIGKILL:
        lost = rows.pop(1)
        assert lost.failure.startswith("interrupted") and len(lost.trajectory.turns) == 1
    assert {row.status for row in rows} == {"judged"}
    assert len(server.requests) == 8 and bought_once(server)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rules": {"max_turns": 3}}, "rules.max_turns was 5 and is 3.*prompt changed"),
        ({"mediator": {"model": "other"}}, "mediator.model was"),
        ({"cohort": {"source": "generated", "count": 12, "one_liner": "paper"}}, "one_liner was"),
    ],
)
def test_changed_terms_stop_the_run_and_a_label_goes_on(campaign, server, change, message):
    old = campaign.run()["m"]
    campaign.config |= change
    with pytest.raises(InputError, match=rf"(?s){message}.*only=\[m\] rerun=LABEL"):
        campaign.run()
    assert len(server.requests) == 8
    campaign.config["rerun"] = "again"
    both = campaign.run()
    assert both["m"] == old and statuses(both["m@again"]) == {"judged": 4}
    assert other_terms(campaign.plan())[0].startswith("m is shown as it played earlier")
    del campaign.config["rerun"]
    assert campaign.run() == both and len(server.requests) == 16


def test_other_patients_under_the_same_ids_are_refused(campaign):
    campaign.run()
    campaign.config["cohort"]["split_seed"] = 1
    with pytest.raises(InputError, match="on another record of"):
        campaign.run()
    assert statuses(campaign.run("scripted")["m"]) == {"unstarted": 4}


def test_an_edited_one_liner_is_refused_until_a_label_has_played_it(campaign, server):
    cohort = generated_cohort(3, 0)
    cohort.write("records.json")
    campaign.config["cohort"] = {"source": "records", "path": "records.json"}
    campaign.config["records_may_go_to"] = ["m"]
    campaign.run()
    edited = cohort.patients[0].replace(one_liner="A patient with colon cancer.")
    cohort.replace(patients=[edited, *cohort.patients[1:]]).write("records.json")
    with pytest.raises(InputError, match=f"on another record of {edited.id}"):
        campaign.run()
    campaign.config["rerun"] = "again"
    campaign.run()
    del campaign.config["rerun"]
    rows = campaign.run()
    assert statuses(rows["m"]) == {"judged": 2, "unstarted": 1}
    assert statuses(rows["m@again"]) == {"judged": 3} and len(server.requests) == 12


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"models": ["twin"]}, "twin is what .* knows as m"),
        ({"journal": "elsewhere"}, "holds work of policy[+]m that elsewhere"),
        ({"name": "new", "journal": "results/journal"}, "lies in results/"),
    ],
)
def test_a_config_that_would_buy_it_all_again_is_refused(campaign, server, change, message):
    campaign.config["endpoints"]["twin"] = server.settings()
    campaign.run()
    campaign.config |= change
    with pytest.raises(InputError, match=message):
        campaign.run()


def test_an_edited_judge_stops_the_run_and_a_renamed_one_is_free(campaign, server, judge):
    campaign.config["judge"] = "j"
    campaign.run()
    campaign.config["endpoints"]["renamed"] = judge.settings()
    campaign.config["judge"] = "renamed"
    contacts = len(judge.headers)
    campaign.run()
    assert len(judge.headers) == contacts

    campaign.config["endpoints"]["j"]["temperature"] = 0
    campaign.config["judge"] = "j"
    with pytest.raises(InputError, match=r"(?s)temperature was null and is 0.*only=\[judge\]"):
        campaign.run()
    campaign.config |= {"only": ["judge"], "rerun": "cold"}
    assert list(campaign.run()) == ["m"]
    campaign.config |= {"only": None, "rerun": None}
    campaign.run()
    assert (len(server.requests), len(judge.requests)) == (8, 8)


def test_a_failed_verdict_is_missing_until_a_label_buys_it_again(campaign, judge):
    judge.script = lambda request: error(500) if len(judge.requests) == 2 else VERDICT
    campaign.config["judge"] = "j"
    for _ in range(2):
        rewards = [row.reward for row in campaign.run()["m"]]
        assert (rewards.count(None), len(judge.requests)) == (1, 4)
    for change in ({"only": ["judge"], "rerun": "mend"}, {"only": None, "rerun": None}):
        campaign.config |= change
        assert (statuses(campaign.run()["m"]), len(judge.requests)) == ({"judged": 4}, 5)


def test_nothing_is_bought_until_every_endpoint_has_passed(campaign, server, judge):
    campaign.config["judge"] = "j"
    assert campaign.run("scripted") == {}
    assert not server.headers
    judge.probe_script = lambda request: error(401)
    with pytest.raises(InputError, match=r"endpoints\.j: bad_key"):
        campaign.run()
    assert not server.requests


def test_notes_go_to_their_endpoint_alone_and_are_read_once(campaign, server, judge):
    write_generated_notes("charts", count=6)

    def read(request):
        if len(reader.requests) == 3:
            reader.stop()
        return Reader().ask(request["messages"]).text

    with ModelServer(read) as reader:
        campaign.config["endpoints"]["own"] = reader.settings()
        campaign.config["cohort"] = {"source": "notes", "path": "charts", "notes_model": "own"}
        with pytest.raises(InputError, match=r"would be sent to m .*records_may_go_to: \[m\]"):
            campaign.run()
        campaign.config["records_may_go_to"] = ["m"]
        with pytest.raises(InputError, match="own has not read all the notes: unreachable"):
            campaign.run()
        reader.start()
        rows = campaign.run()
        assert len(reader.requests) == 2 * len(campaign.cohort.patients) and bought_once(reader)
    assert campaign.run() == rows
    assert server.requests and "<note" not in json.dumps(server.requests) and not judge.headers
    for folder in ("journal/consult", "results/consult"):
        assert Path(folder).stat().st_mode & 0o077 == 0


def test_training_that_loses_its_judge_ends_cleanly_and_buys_no_verdict_twice(
    campaign, judge, monkeypatch
):
    def train(settings, cohort, track, rules, mediator, judge, folder, **options):
        """Stands in for the trainer, whose rollouts are seeded: they repeat on resuming."""
        for patient in cohort.patients[:3]:
            judge(play([patient], constant(), mediator, rules)[0], patient, track)

    monkeypatch.setitem(
        sys.modules, "graybench.consult.training.train", SimpleNamespace(train=train)
    )
    judge.script = lambda request: error(402) if len(judge.requests) == 2 else VERDICT
    campaign.config |= {"models": [], "judge": "j", "training": {"run": {}}, "split": "test"}
    plan = campaign.plan()
    generated_cohort(12, 0).write("cohort.json")
    words = []
    for _ in range(2):
        start_run(plan, {}, None)  # as if the check had not foreseen the need
        plan.receipt_path("train", "run").unlink(missing_ok=True)
        run_training(campaign.config, "run", "cohort.json", "train.log", gpus=1)
        words.append(closing_words(plan))
    assert "run, training stopped: no_credit" in words[0] and not words[1]
    assert curve_table(Design(**plan.design)).empty
    assert len(judge.requests) == 3 + 1 and judge.probes  # the refused call was free
