import pytest
from hypothesis import given
from hypothesis import strategies as st

from graybench.consult.cohort.generated import generated_cohort
from graybench.consult.environment.episode import Episode, advance, play
from graybench.consult.environment.reward import Components, reward
from graybench.consult.environment.settings import Rules
from graybench.consult.environment.trajectory import Trajectory
from graybench.consult.environment.verdict import Verdict
from graybench.consult.policies.scripted import guideline
from tests.consult.consultations import MEDIATOR, ONE_LINER, ask, patient, played, recommend

# Mean@3, information, regimen, reasoning, complete (Chen, Franco Valiente et al., 2026)
PUBLISHED = {
    "Llama base": (0.3388, 2.124, 1.876, 1.927, 0.859),
    "Llama GRPO": (0.5712, 2.754, 3.366, 2.688, 0.960),
    "Llama GDPO": (0.6085, 2.953, 3.453, 2.791, 0.988),
    "Qwen base": (-0.0142, 2.406, 0.437, 2.085, 0.143),
    "Qwen GRPO": (0.1994, 2.606, 1.453, 2.298, 0.439),
    "Qwen GDPO": (0.3429, 2.725, 2.033, 2.399, 0.664),
    "GLM base": (-0.0163, 2.002, 0.678, 1.723, 0.225),
    "GLM GRPO": (0.5313, 2.728, 2.967, 2.444, 0.972),
    "GLM GDPO": (0.5105, 2.629, 2.854, 2.455, 0.953),
    "GPT-5.2": (0.5121, 2.977, 2.702, 3.016, 0.831),
}


@pytest.mark.parametrize("policy", PUBLISHED)
def test_the_reward_reproduces_the_published_means(policy):
    mean, *axes = PUBLISHED[policy]
    assert Components(*axes, parse=1).reward == pytest.approx(mean, abs=0.001)


@pytest.mark.parametrize(
    ("responses", "rules", "expected"),
    [
        ([ask("stage"), recommend("x")], {}, 0.8),
        (["?", "?", recommend("x")], {}, 0.6),
        ([ask("Is she eligible?"), recommend("x")], {}, 0.6),
        ([ask("Is she eligible?"), recommend("x")], {"penalise_rejections": False}, 0.8),
        (["?", recommend("x")], {"penalise_rejections": False}, 0.6),
        ([ask("stage")] * 5, {}, 0.4),
        (["?"] * 5, {}, 0.2),
    ],
)
def test_each_penalty_applies_once(responses, rules, expected):
    episode = played(patient(), *responses, **rules)
    assert episode.done
    verdict = Verdict(information=3, regimen=4, reasoning=5)
    assert reward(verdict, episode.trajectory) == pytest.approx(expected)


def test_answers_come_in_order_and_a_rejection_spares_the_others():
    episode = played(patient(), ask("TNM", "Is she eligible?", "MSI", "TNM staging"))
    assert episode.messages[-1]["content"].split("\n") == [
        "TNM: pT3 N1 M0",
        "rejected: The record holds facts, not judgements. Ask for one recorded variable.",
        "MSI: not documented",
        "TNM: pT3 N1 M0",
        "4 turns left.",
    ]
    trajectory = episode.trajectory
    assert len(trajectory.fields) == 2
    assert (trajectory.redundant_queries, trajectory.rejected_queries) == (1, 1)


@pytest.mark.parametrize(
    ("rules", "ends"),
    [
        ({}, ["2 turns left.", "Last turn."]),
        ({"prompt": "brief"}, ["age: 61", "Last turn."]),
        ({"state_budget": False}, ["age: 61", "age: 61"]),
    ],
)
def test_the_budget_is_stated_as_the_rules_say(rules, ends):
    system, *messages = played(patient(), *[ask("age")] * 3, max_turns=3, **rules).messages
    assert [m["content"].split("\n")[-1] for m in messages[2::2]] == ends
    assert system["content"].endswith(("Turns: 3.", "latest.")) == rules.get("state_budget", True)


def test_the_agent_is_shown_neither_the_reference_nor_the_id():
    messages = played(patient(given="FOLFIRI"), ask("FOLFIRI", "regimen", "id")).messages
    shown = " ".join(m["content"] for m in messages if m["role"] != "assistant")
    assert ONE_LINER in shown
    assert "FOLFIRI" not in shown and "secret-id" not in shown


def test_a_finished_episode_cannot_go_on():
    with pytest.raises(ValueError, match="done"):
        played(patient(), recommend("x"), ask("stage"))


def test_a_resumed_episode_equals_an_unbroken_one():
    resumed = Episode(patient(), Rules(), played(patient(), ask("stage")).trajectory.turns)
    advance([resumed], [ask("age")], MEDIATOR)
    assert resumed.messages == played(patient(), ask("stage"), ask("age")).messages


def test_playing_together_equals_playing_alone():
    patients = generated_cohort(12).patients
    alone = [play([each], guideline(Rules()), MEDIATOR, Rules())[0] for each in patients]
    assert play(patients, guideline(Rules()), MEDIATOR, Rules()) == alone
    assert {len(trajectory.turns) for trajectory in alone} == {2, 3}


TEXT = st.text(st.characters() | st.just("\ud800"), max_size=12)


@given(st.lists(TEXT | TEXT.map(ask) | TEXT.map(recommend), min_size=5, max_size=5))
def test_any_responses_give_a_growing_conversation_that_can_be_stored(responses):
    episode = Episode(patient(), Rules())
    while not episode.done:
        before = episode.messages
        advance([episode], [responses.pop()], MEDIATOR)
        assert episode.messages[: len(before)] == before
    assert episode.messages[-1]["role"] == "assistant"
    stored = episode.trajectory.model_dump_json()
    assert Trajectory.model_validate_json(stored) == episode.trajectory
