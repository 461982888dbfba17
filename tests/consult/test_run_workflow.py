"""The real workflow: scripted agents on TCGA, then a real model on loopback beside them."""

import shutil
from importlib.util import find_spec

import pytest

from graybench.consult.episodes import EpisodeFile
from tests.support.llama_server import llama_server  # noqa: F401
from tests.support.workflow import ROOT, Workflow

needs_extra = pytest.mark.skipif(
    not find_spec("sentence_transformers"), reason="needs the extra `consult`"
)

STAND_IN = """
from tests.support.word_encoder import WordEncoder

class SentenceTransformer(WordEncoder):
    def __init__(self, *_, **__):
        super().__init__()

    def encode_query(self, texts, **_):
        return self.vectors(texts)

    encode_document = encode_query
"""


def consult_workflow(folder, **config):
    workflow = Workflow(folder)
    workflow.config = {"benchmark": "consult", "name": "test", **config}
    return workflow


@pytest.fixture(scope="module")
def study(shared_data, tmp_path_factory):
    workflow = consult_workflow(
        tmp_path_factory.mktemp("consult"),
        cohort={"path": str(shared_data / "colon")},
        mediator={"model": "sentence-transformers/all-MiniLM-L6-v2"},
        own_policies={"mine": "mine.py:respond"},
        max_patients=2,
        rules={"prompt": "brief", "max_turns": 3},
    )
    manual = (ROOT / "docs/consult.md").read_text("utf-8")
    (workflow.folder / "mine.py").write_text(manual.split("```python")[1].split("```")[0])
    workflow.run("results/test/played/guideline.json")
    # That job had the real mediator. The others are spared the seconds that torch takes to load.
    (stand_in := tmp_path_factory.mktemp("stand-in") / "sentence_transformers.py").write_text(
        STAND_IN
    )
    workflow.environment["PYTHONPATH"] += f":{ROOT}:{stand_in.parent}"
    workflow.run()  # no target: a consult config builds consult
    return workflow


@needs_extra
def test_the_scripted_agents_are_evaluated_with_no_key(study):
    assert {443, 128} <= set(study.table("attrition")["patients"])
    scores = study.table("scores").query("track == 'guideline'").set_index("policy")
    assert scores["patients"].to_dict() == {"constant": 2, "guideline": 2, "mine": 2}
    assert scores["information"][["constant", "guideline"]].to_list() == [0, 5]
    assert set(study.table("queries").query("policy == 'mine'")["query"]) == {"stage"}
    assert (study.results / "report.html").exists()
    assert not (study.folder / "journal").exists()


@needs_extra
def test_a_real_model_joins_them_and_is_bought_once(study, llama_server, monkeypatch):  # noqa: F811
    extended = study.config | {
        "endpoints": {"smol": llama_server.settings(timeout_s=600)},
        "models": ["smol"],
        "seeds": [0],
        "reply_tokens": {"policy": 16},
    }
    monkeypatch.setattr(study, "config", extended)
    run = study.run("results/test/tables/scores.parquet")
    assert run.rules == {"consult_play_model": 1, "consult_judge": 1, "tabulate_consult": 1}
    assert study.table("scores").query("policy == 'smol'")["patients"].max() == 2
    path = study.results / "episodes" / "smol.json"
    episodes = EpisodeFile.read(path)
    assert {row.status for row in episodes.rows} == {"judged"}
    assert all(row.trajectory.turns[0].response for row in episodes.rows)

    ledger = study.folder / "journal/test/ledger/ledger.json"
    spent = ledger.read_text()
    shutil.rmtree(study.results / "played")
    study.run("results/test/episodes/smol.json", "--forcerun", "consult_play_model")
    assert (EpisodeFile.read(path), ledger.read_text()) == (episodes, spent)


@needs_extra
def test_figures_runs_no_policy_judge_or_training(study, monkeypatch):
    changed = study.config | {"rules": {"max_turns": 4}, "training": {"run": {}}}
    monkeypatch.setattr(study, "config", changed)
    output = study.run("figures", "--dry-run", "--forceall").output
    assert "draw_consult" in output
    assert "consult_" not in output.replace("write_consult_", "") and "retrieval" not in output


def test_a_planning_config_is_refused_for_the_target_consult(tmp_path):
    output = Workflow(tmp_path).run("consult", succeeds=False).output
    assert "config.yaml is a planning config" in output
    assert not (tmp_path / "results").exists()
