"""What an endpoint's faults and the spending cap do to a campaign."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from graybench.journal.buyer import MAX_REFUSALS
from graybench.journal.gate import MAX_FAULTS_IN_A_ROW, Gate
from graybench.llm.failures import Failure
from graybench.planning.campaign.failure_kinds import FAULTS
from graybench.planning.campaign.run_files import run_folder
from graybench.planning.optimize.solver import Solver
from tests.support import players
from tests.support.campaign import COHORT, in_turn, tiny_tasks
from tests.support.model_server import HANG_UP, Raw, call, completion, error
from tests.support.players import escalate, review, right_answer
from tests.support.workflow import ROOT

PRICED = {"usd_per_million_input": 0, "usd_per_million_output": 100}
HELD_USD = 0.2048  # by an interpreter: 2,048 tokens at that price


def billed(usd, answer=escalate):
    def script(request):
        usage = {"prompt_tokens": 2000, "completion_tokens": 10, "cost": usd}
        return Raw(completion(request, answer(request), usage=usage))

    return script


def spent_usd(campaign):
    spending = campaign.journal.ledger(100).spending()
    return spending.known_usd + spending.unknown_usd


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (error(500), "server_error"),
        (Raw({"error": {"code": 502, "message": "upstream down"}}), "server_error"),
        (Raw({"choices": []}), "no_choices"),
        (Raw("<html>"), "malformed_response"),
        (HANG_UP, "connection_lost"),
    ],
)
def test_a_call_that_may_have_run_is_a_failure_and_is_never_repeated(campaign, server, reply, kind):
    campaign.families, server.script = ["routine"], in_turn(reply)
    campaign.endpoint.update(PRICED)
    for _ in range(2):
        (attempt,) = campaign.run()
        assert (attempt.failure, FAULTS[kind], len(server.requests)) == (kind, "endpoint", 1)
    usage = attempt.usage
    assert (usage.model_calls, usage.input_tokens, usage.cost_usd) == (1, None, None)


@pytest.mark.parametrize(
    ("refusal", "kind"),
    [
        (error(401), "bad_key"),
        (error(402), "no_credit"),
        (error(429, "insufficient_quota"), "no_credit"),
        (error(404), "unknown_model"),
        (error(429, headers={"Retry-After": 86_400}), "rate_limited"),
    ],
)
def test_a_refusal_leaves_the_rest_unstarted_until_the_next_run(campaign, server, refusal, kind):
    campaign.config["seeds"] = [0, 1]
    server.script = in_turn(review(), review(), refusal)
    assert [attempt.failure for attempt in campaign.run()] == ["", ""]
    assert len(server.requests) == 3
    assert f"interpreter+m, 10: {kind}" in campaign.closing_words()
    server.script = escalate
    assert [attempt.failure for attempt in campaign.run()] == [""] * 12
    assert (len(server.requests), campaign.closing_words()) == (13, "")


def test_a_server_that_dies_costs_no_attempt(campaign, server):
    server.script = lambda request: server.stop() or escalate(request)
    assert [attempt.decision for attempt in campaign.run()] == ["escalate"]
    assert "5: unreachable" in campaign.closing_words()


def test_a_dead_upstream_does_not_turn_the_campaign_into_zeros(campaign, server):
    campaign.config["seeds"], server.script = [0, 1, 2], lambda request: error(502)
    assert [attempt.failure for attempt in campaign.run()] == ["server_error"] * MAX_FAULTS_IN_A_ROW
    assert len(server.requests) == MAX_FAULTS_IN_A_ROW


@pytest.mark.parametrize("fault", [error(500), error(429, headers={"Retry-After": 0})])
def test_nor_does_an_endpoint_that_answers_only_first_turns(campaign, server, fault):
    campaign.config |= {"systems": ["agent"], "seeds": [0, 1]}
    server.script = lambda request: fault if request["messages"][2:] else call("get_case_summary")
    assert [FAULTS[a.failure] for a in campaign.run()] == ["endpoint"] * MAX_FAULTS_IN_A_ROW
    assert "7: the endpoint failed 5 attempts in a row" in campaign.closing_words()


def test_nor_does_a_fault_in_our_own_code(campaign, server, monkeypatch):
    campaign.config["systems"], server.script = ["agent"], players.plan
    tiny_tasks("evaluation")
    monkeypatch.setattr(Solver, "solve", lambda *arguments: 1 / 0)
    assert [attempt.failure for attempt in campaign.run()] == ["system_error"]
    assert "5: graybench itself failed with ZeroDivisionError" in campaign.closing_words()


def test_an_attempt_in_progress_sits_out_a_rate_limit_that_another_has_met(campaign, server):
    campaign.families, campaign.config["systems"], times = ["routine"], ["agent"], []
    limited = Failure(kind="rate_limited", detail="", never_ran=True, retry_after_s=0.3)
    gate = Gate(run_folder(campaign.plan().results.absolute()) / "endpoints", "m")

    def script(request):
        times.append(time.time())
        if request["messages"][2:]:
            return escalate(request)
        gate.report_fault(limited, in_mid_attempt=False)
        return call("get_case_summary")

    server.script = script
    assert [attempt.decision for attempt in campaign.run()] == ["escalate"]
    assert times[1] - times[0] >= 0.3


def test_a_bad_model_and_scattered_faults_stop_nothing(campaign, server):
    campaign.config["seeds"] = [0, 1]
    server.script = in_turn(*[error(502), "prose"] * 6)
    assert len(campaign.run()) == 12


def test_a_rate_limit_delays_the_attempt_and_costs_nothing(campaign, server):
    times, replies = [], in_turn(error(429, headers={"Retry-After": 0.3}), review())
    campaign.families = ["routine"]
    server.script = lambda request: times.append(time.time()) or replies(request)
    (attempt,) = campaign.run()
    assert (attempt.decision, attempt.usage.model_calls) == ("submit", 1)
    assert times[1] - times[0] >= 0.3


def test_an_endless_rate_limit_ends_the_run(campaign, server):
    server.script = lambda request: error(429, headers={"Retry-After": 0})
    assert (campaign.run(), len(server.requests)) == ([], MAX_REFUSALS)


def test_a_cut_prompt_is_flagged_and_what_answered_is_named(campaign, server):
    campaign.families = ["overlap"]
    fields = {"usage": {"prompt_tokens": 9, "completion_tokens": 5}, "provider": "Acme"}
    server.script = lambda request: Raw(completion(request, escalate(request), **fields))
    (attempt,) = campaign.run()
    assert "cut the prompt" in attempt.usage.warnings
    assert attempt.usage.answered_by == "scripted via Acme"


def test_the_cap_holds_across_concurrent_jobs_and_raising_it_resumes(campaign, server):
    campaign.config |= {"seeds": [0, 1, 2, 3], "max_cost_usd": 1.0}
    campaign.endpoint.update(PRICED, max_concurrent=4)
    server.script, server.delay_s = billed(0.2), 0.05
    plan = campaign.check()
    with ThreadPoolExecutor(4) as pool:
        made = sum(map(len, pool.map(lambda job: campaign.run_job(plan, job), plan.jobs(COHORT))))
    assert made == len(server.requests) == 4
    assert 1.0 - HELD_USD < spent_usd(campaign) <= 1.0
    assert "20: max_cost_usd (1)" in campaign.closing_words()

    probes = len(server.probes)
    assert (len(campaign.run()), len(server.probes), len(server.requests)) == (4, probes, 4)
    campaign.config["max_cost_usd"], server.delay_s = 10, 0
    attempts = campaign.run()
    assert [(a.failure, a.usage.cost_usd) for a in attempts] == [("", 0.2)] * 24
    assert len(server.requests) == 24


def test_attempts_in_progress_stay_within_max_concurrent(campaign, server):
    campaign.config["seeds"], campaign.families = list(range(8)), ["overlap"]
    campaign.endpoint["max_concurrent"], server.delay_s = 2, 0.3
    plan = campaign.check()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda job: campaign.run_job(plan, job), plan.jobs(COHORT)))
    assert (len(server.requests), server.peak_concurrency) == (8, 2)


def test_an_agent_starts_only_if_the_cap_has_room_for_its_whole_episode(campaign, server):
    campaign.config |= {"systems": ["agent"], "max_cost_usd": 13}  # an episode holds 12.288
    campaign.endpoint.update(PRICED)
    server.script = billed(0.8, right_answer)
    assert [attempt.failure for attempt in campaign.run()] == [""]


def test_a_server_that_overcharges_meets_the_cap_in_mid_attempt(campaign, server):
    campaign.config |= {"systems": ["agent"], "max_cost_usd": 13}
    campaign.endpoint.update(PRICED)
    server.script = billed(6.4, lambda request: call("get_case_summary"))
    (attempt,) = campaign.run()
    assert (attempt.failure, attempt.usage.model_calls) == ("cap_reached", 2)
    assert (attempt.usage.cost_usd, len(server.requests)) == (12.8, 2)


def test_development_does_not_spend_what_the_evaluation_lacks(campaign, server):
    campaign.config |= {"systems": ["interpreter", "agent"], "tracks": ["T5"], "max_cost_usd": 5}
    campaign.endpoint.update(PRICED)
    server.script = billed(0.001)
    assert len(campaign.run()) == len(server.requests) == 6


def test_every_kind_of_failure_is_documented_with_its_fault():
    page = (ROOT / "docs" / "language-systems.md").read_text()
    listed = dict(re.findall(r"^\| `(\w+)` \| (endpoint|model|system|harness) \|", page, re.M))
    assert listed == FAULTS
    folders = (ROOT / "src/graybench" / name for name in ("journal", "planning"))
    code = "".join(path.read_text() for folder in folders for path in folder.rglob("*.py"))
    raised = re.findall(r'(?:AttemptFailed|force_end)\("(\w+)"|return "(agent_\w+)"', code)
    assert {"no_action", "agent_crash"} < {a or b for a, b in raised} <= set(FAULTS)
