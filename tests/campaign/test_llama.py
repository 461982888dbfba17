"""A few attempts on a real llama.cpp server. Its tiny model mostly fails, which is a result."""

from graybench.journal.endpoint_check import last_check
from graybench.planning.campaign.failure_kinds import FAULTS
from tests.support.campaign import Campaign
from tests.support.llama_server import llama_server  # noqa: F401


def test_both_systems_reach_a_real_server_and_replay(llama_server, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    campaign = Campaign(
        llama_server.settings(timeout_s=600), ["overlap"], systems=["interpreter", "agent"]
    )
    attempts = campaign.run()
    assert len(attempts) == 2
    for attempt in attempts:
        assert attempt.decision != "none" or FAULTS[attempt.failure] == "model"
        assert attempt.usage.input_tokens > 1000 and attempt.usage.output_tokens > 0
        assert "cut the prompt" not in attempt.usage.warnings
        print(attempt.decision, attempt.failure, attempt.usage)
    assert last_check(campaign.journal, "m")["facts"]["server"] == "llama.cpp"

    plan = campaign.plan("scripted")
    calls = plan.journal.ledger(100).spending().calls
    campaign.code = "edited"
    replayed = campaign.run("scripted")
    assert [(a.failure, a.messages) for a in replayed] == [
        (a.failure, a.messages) for a in attempts
    ]
    assert plan.journal.ledger(100).spending().calls == calls
