import io
import sys

import pytest

from graybench.consult.cohort.generated import generated_cohort
from graybench.consult.environment.episode import play
from graybench.consult.environment.reward import reward
from graybench.consult.environment.rule_judge import rule_judge
from graybench.consult.environment.settings import Rules
from graybench.consult.policies.own import load_policy
from graybench.consult.policies.scripted import constant, guideline
from graybench.consult.policies.terminal import ask_person
from graybench.errors import InputError
from tests.consult.consultations import MEDIATOR, ONE_LINER, ask, patient, played, recommend


def rewards(patients, policy, **rules):
    trajectories = play(patients, policy, MEDIATOR, Rules(**rules))
    return [
        reward(rule_judge(trajectory, who, "guideline"), trajectory)
        for trajectory, who in zip(trajectories, patients, strict=True)
    ]


@pytest.mark.parametrize(("prompt", "style"), [("full", "minimal"), ("brief", "paper")])
def test_the_guideline_agent_gets_full_marks_from_the_messages_alone(prompt, style):
    patients = generated_cohort(60, style=style).patients
    assert set(rewards(patients, guideline(Rules()), prompt=prompt)) == {1}


def test_the_guideline_agent_gets_full_marks_on_real_records(tcga_cohort):
    assert set(rewards(tcga_cohort.on("guideline"), guideline(Rules()))) == {1}


@pytest.mark.parametrize(
    ("who", "treatment"),
    [
        (patient("IIA", "pT3 N0 M0", lymph_nodes_examined=12), "observation"),
        (patient("IIA", "pT3 N0 M0", lymph_nodes_examined=11), "capecitabine"),
        (patient("IIA", "pT3 N0 M0", vascular_invasion=True), "capecitabine"),
        (patient("IIB", "pT4a N0 M0", markers={"MMR": "dMMR"}), "observation"),
        (patient(None, "pT3 N2 M0"), "FOLFOX"),
        (patient("IV", None, markers={"MSI": "MSI-high"}), "pembrolizumab"),
        (patient(None, None), "FOLFOX"),
    ],
)
def test_the_guideline_agent_acts_on_the_answers(who, treatment):
    assert play([who], guideline(Rules()), MEDIATOR, Rules())[0].recommendation == treatment


@pytest.mark.parametrize("max_turns", [1, 2])
@pytest.mark.parametrize("state_budget", [True, False])
def test_the_guideline_agent_decides_in_its_last_turn(max_turns, state_budget):
    rules = Rules(max_turns=max_turns, state_budget=state_budget)
    assert play([patient("IV")], guideline(rules), MEDIATOR, rules)[0].complete


def test_the_constant_answer_earns_the_regimen_axis_alone():
    assert rewards([patient(), patient("I")], constant()) == pytest.approx([1 / 3, 0])


def test_a_person_plays_the_episode_that_a_model_would(monkeypatch, capsys):
    who = patient(notes="a\x1b[2Jb")
    typed = ["stage", "pathology notes", "", "", "", "", "", "FOLFOX", "Stage III"]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed) + "\n"))
    (trajectory,) = play([who], lambda each: [ask_person(*each)], MEDIATOR, Rules())
    expected = played(who, ask("stage", "pathology notes"), recommend("FOLFOX", "Stage III"))
    assert trajectory == expected.trajectory
    shown = capsys.readouterr().out
    assert f"{ONE_LINER}\nstage: Stage IIIB\npathology notes: a [2Jb\n4 turns left." in shown
    assert "pT3" not in shown


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("absent.py:respond", "absent.py: no such file"),
        ("mine.py:reply", "mine.py has no function reply"),
        ("mine.py:respond", "must return text, and returned NoneType"),
    ],
)
def test_a_users_policy_that_cannot_play_is_named(tmp_path, monkeypatch, target, message):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "beside_mine.py").write_text("ANSWER = None")
    (tmp_path / "mine.py").write_text("from beside_mine import ANSWER\nrespond = lambda _: ANSWER")
    with pytest.raises(InputError, match=message):
        play([patient()], load_policy(f"{tmp_path}/{target}"), MEDIATOR, Rules())
