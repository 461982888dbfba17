"""SIGTERM in mid-attempt, as a cluster sends it, and jobs on another node than the check's."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from graybench.errors import InputError
from graybench.journal.interrupts import Terminated, catching_sigterm
from graybench.journal.origin import Origin
from graybench.planning.campaign.run_files import Permit, permit_path
from graybench.planning.optimize.solver import Solver
from graybench.planning.systems import agent, template
from tests.support.campaign import COHORT, tiny_tasks
from tests.support.model_server import error
from tests.support.players import plan


@pytest.fixture
def campaign(campaign):
    campaign.families, campaign.config["systems"] = ["routine"], ["agent"]
    campaign.endpoint.update(usd_per_million_input=1, usd_per_million_output=1)
    tiny_tasks("evaluation")
    return campaign


def terminating(script, in_calls):
    """The signal comes while each of those calls, counted from 1, is in flight."""
    made = []

    def answer(request):
        made.append(request)
        if len(made) in in_calls:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGTERM)
        return script(request)

    return answer


def run_until_terminated(campaign):
    with pytest.raises(Terminated):
        campaign.run()
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def halved(solve):
    def other_solver(*arguments):
        solution = solve(*arguments)
        return replace(solution, fluence=solution.fluence / 2, dose_gy=solution.dose_gy / 2)

    return other_solver


def story(attempt):
    steps = [(step.function, step.arguments) for step in attempt.steps]
    roles = [message["role"] for message in attempt.messages]
    return attempt.decision, attempt.failure, steps, roles, attempt.usage.model_calls


@pytest.mark.parametrize(
    ("system", "in_calls"),
    [("agent", [1]), ("agent", [2]), ("agent", [1, 2]), ("interpreter", [1])],
)
def test_a_terminated_attempt_ends_as_an_undisturbed_one_does(campaign, server, system, in_calls):
    campaign.config["systems"] = [system]
    (undisturbed,) = campaign.run()
    calls = len(server.requests)
    campaign.config["name"], server.script = "terminated", terminating(plan, in_calls)
    for _ in in_calls:
        run_until_terminated(campaign)
    (resumed,) = campaign.run()
    assert story(resumed) == story(undisturbed) and resumed.decision == "submit"
    assert np.array_equal(resumed.fluence, undisturbed.fluence)
    assert resumed.reported_gy == pytest.approx(undisturbed.reported_gy, abs=1e-3)
    assert len(server.requests) == 2 * calls
    assert resumed.usage.cost_usd == pytest.approx(undisturbed.usage.cost_usd, rel=0.01)
    assert campaign.journal.ledger(1).spending().unknown_calls == 0


def test_a_solve_is_not_waited_for(campaign, server, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Solver, "solve", lambda *_: signal.raise_signal(signal.SIGTERM) or 1 / 0)
        run_until_terminated(campaign)
    (attempt,) = campaign.run()
    assert (attempt.decision, len(server.requests)) == ("submit", 2)


def test_a_plan_that_the_model_has_seen_is_not_solved_again(campaign, server, monkeypatch):
    server.script = terminating(plan, [2])
    run_until_terminated(campaign)
    monkeypatch.delattr(Solver, "solve")
    (attempt,) = campaign.run()
    assert (attempt.decision, attempt.failure) == ("submit", "")


def test_an_outage_at_the_resumption_loses_nothing(campaign, server):
    server.script = terminating(plan, [1])
    run_until_terminated(campaign)
    server.script = lambda request: error(401)
    assert campaign.run() == []
    server.script = plan
    (attempt,) = campaign.run()
    assert (attempt.decision, attempt.usage.model_calls) == ("submit", 2)
    assert [len(request["messages"]) for request in server.requests] == [2, 5, 5]


def test_a_request_that_is_too_long_fails_a_resumed_attempt_as_any_other(campaign, server):
    server.script = terminating(plan, [1])
    run_until_terminated(campaign)
    server.script = lambda request: error(400, "the prompt is too long")
    assert [attempt.failure for attempt in campaign.run()] == ["context_overflow"]


def test_a_refusal_that_comes_with_the_signal_is_no_failure(campaign, server):
    server.script = terminating(lambda request: error(401), [1])
    run_until_terminated(campaign)
    server.script = plan
    assert [attempt.decision for attempt in campaign.run()] == ["submit"]


def test_an_attempt_whose_code_has_changed_is_not_started_afresh(campaign, server, monkeypatch):
    server.script = terminating(plan, [1])
    run_until_terminated(campaign)
    monkeypatch.setattr(agent, "opening", lambda *_: [{"role": "user", "content": "other"}])
    (attempt,) = campaign.run()
    assert (attempt.failure, len(server.requests)) == ("interrupted", 1)


def test_a_plan_from_another_solver_is_marked(campaign, server):
    server.script = terminating(plan, [2])
    run_until_terminated(campaign)
    campaign.code = "second"
    assert [attempt.solver_digest for attempt in campaign.run()] == ["first+second"]


def test_an_interpreter_keeps_no_plan_from_another_solver(campaign, server, monkeypatch):
    campaign.config["systems"] = ["interpreter"]
    with monkeypatch.context() as patch:
        patch.setattr(template, "submit", lambda *_: signal.raise_signal(signal.SIGTERM))
        patch.setattr(Solver, "solve", halved(Solver.solve))
        run_until_terminated(campaign)
    campaign.code = "second"
    (resumed,) = campaign.run()
    assert (resumed.solver_digest, len(server.requests)) == ("second", 1)
    campaign.config["name"] = "undisturbed"
    assert story(resumed) == story(undisturbed := campaign.run()[0])
    assert np.array_equal(resumed.fluence, undisturbed.fluence)


def test_a_suspended_attempt_binds_its_series(campaign, server):
    server.script = terminating(plan, [1])
    run_until_terminated(campaign)
    campaign.endpoint["temperature"] = 0.3
    with pytest.raises(InputError, match="made on other terms"):
        campaign.run()
    del campaign.endpoint["temperature"]
    campaign.config |= {"models": ["renamed"], "endpoints": {"renamed": campaign.endpoint}}
    with pytest.raises(InputError, match="would be bought again"):
        campaign.run()
    assert len(server.requests) == 1


def test_a_renamed_campaign_goes_on_with_its_suspended_attempt(campaign, server):
    server.script = terminating(plan, [1])
    run_until_terminated(campaign)
    campaign.journal.folder.rename(campaign.journal.folder.with_name("renamed"))
    campaign.config["name"] = "renamed"
    (attempt,) = campaign.run()
    assert (attempt.decision, len(server.requests)) == ("submit", 2)


def test_attempts_in_other_threads_are_suspended_too(campaign, server):
    signalled = threading.Event()

    def script(request):
        answer = terminating(plan, [1])(request)
        assert signalled.wait(60)
        return answer

    server.script = script
    with pytest.raises(Terminated), catching_sigterm(), ThreadPoolExecutor(1) as pool:
        try:
            pool.submit(campaign.run).result()
        finally:
            signalled.set()
    server.script = plan
    (attempt,) = campaign.run()
    assert (attempt.decision, len(server.requests)) == ("submit", 2)


@pytest.mark.parametrize(
    ("is_local", "sees_lock", "cause"),
    [(False, True, ""), (True, True, "address that all nodes reach"), (False, False, "flock")],
)
def test_another_node_buys_only_with_the_same_server_and_locks(
    campaign, server, monkeypatch, is_local, sees_lock, cause
):
    run = campaign.check()
    origin = Origin.here(run.journal).replace(host="login")
    origin = origin if sees_lock else origin.replace(owner="held_elsewhere")
    path = permit_path(run.results)
    Permit.read(path).replace(origin=origin).write(path)
    monkeypatch.setattr("graybench.llm.endpoint.Endpoint.is_local", is_local)
    (job,) = run.jobs(COHORT)
    assert len(campaign.run_job(run, job)) == (0 if cause else 1)
    assert len(server.requests) == (0 if cause else 2)
    assert cause in campaign.closing_words()
