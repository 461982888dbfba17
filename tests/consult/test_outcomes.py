"""The tables, against answers worked by hand from episodes with chosen scores."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from graybench.consult.cohort.generated import generated_cohort
from graybench.consult.cohort.patient import AttritionStep
from graybench.consult.cohort.rule_reference import given_reference
from graybench.consult.environment.mediator import Mediator
from graybench.consult.environment.reward import Components
from graybench.consult.environment.trajectory import Answer, Trajectory, Turn
from graybench.consult.environment.verdict import Verdict
from graybench.consult.outcomes.cohort import attrition_table, backbone_table, make_up_table
from graybench.consult.outcomes.design import Design
from graybench.consult.outcomes.names import TABLES
from graybench.consult.outcomes.published import published_table
from graybench.consult.outcomes.retrieval import retrieval_tables
from graybench.consult.outcomes.tabulate import tabulate
from graybench.consult.outcomes.training import curve_table, moving_average
from graybench.errors import InputError
from graybench.tables import write_table
from tests.consult.studies import WordEncoder, file_of, invented_run, row_of, unscored

COHORT = generated_cohort(18)
PATIENTS = [
    patient.replace(subgroup=subgroup)
    for patient, subgroup in zip(COHORT.patients, "AAAAAABBBBBCCCCCDD", strict=True)
]
DESIGN = Design(name="test", constant="constant")


def episode(policy, patient, scores, replicate=0, fields=(), finished=True):
    """`scores` is the three axes, or one number for all. A field of None is a rejected query."""
    answers = [Answer(query="q", field=f, value="v", rejected=f is None) for f in fields]
    turns = [Turn(response="", action="investigate", answers=answers)] * bool(answers)
    turns += [Turn(response="", action="recommend", recommendation="FOLFOX")] * finished
    played = Trajectory(patient=PATIENTS[patient].id, one_liner="", turns=turns)
    axes = np.broadcast_to(scores, 3)
    verdict = Verdict(information=axes[0], regimen=axes[1], reasoning=axes[2])
    return row_of(policy, "guideline", replicate, PATIENTS[patient], played, verdict)


def level(policy, kind, scores):
    """One episode for each patient, whose reward is a fifth of the score."""
    return file_of(policy, kind, [episode(policy, at, score) for at, score in enumerate(scores)])


def row(table, **where):
    (found,) = table[(table[list(where)] == pd.Series(where)).all(axis=1)].to_dict("records")
    return found


def picked(found, *names):
    return pytest.approx([found[name] for name in names], nan_ok=True)


@pytest.fixture(scope="module")
def worked():
    """Rewards: (0.4, 0.6, 0.8), (1, -0.2 unfinished, judge failed), and none for the third."""
    rows = [
        episode("m", 0, (5, 1, 0), 0, ["a"]),
        episode("m", 0, (1, 4, 4), 1, ["a", "b", "a", "a"]),
        episode("m", 0, 5, 2, [None]),
        episode("m", 1, 5, 0),
        episode("m", 1, (3, 0, 0), 1, ["a"], finished=False),
        unscored(episode("m", 1, 0, 2, ["a", "b"]), "judge_failed", "unreadable: no JSON: cut"),
        unscored(episode("m", 2, 0, 0, "abcdefg", False), "policy_failed", "context: too long"),
        unscored(episode("m", 2, 0, 1), "unstarted").replace(trajectory=None),
        unscored(episode("m", 2, 0, 2), "unstarted").replace(trajectory=None),
    ]
    return tabulate(
        [file_of("m", "model", rows), level("constant", "scripted", [1] * 3)], COHORT, DESIGN
    )


def test_patients_weigh_alike_and_a_failure_is_missing_not_0(worked):
    scores, sd = row(worked["scores"], policy="m"), 0.2 / math.sqrt(2)
    assert picked(scores, "k", "patients", "mean_at_k", "sd") == [3, 2, 0.5, sd]
    assert picked(scores, "ci_low", "ci_high") == [0.5 - 0.196, 0.5 + 0.196]
    assert picked(scores, "information", "format", "complete") == [(11 / 3 + 4) / 2, 5 / 6, 0.75]
    axes = [scores[name] for name in ("information", "regimen", "reasoning", "complete", "format")]
    assert Components(*axes).reward == pytest.approx(0.5)


def test_the_best_is_of_all_k_replicates_and_of_each_axis_apart(worked):
    assert picked(row(worked["scores"], policy="m"), "best_at_k", "best_patients") == [0.8, 1]
    rows = [episode("m", 0, axes, at) for at, axes in enumerate([(5, 1, 0), (1, 4, 4)])]
    best = row(tabulate([file_of("m", "model", rows)], COHORT, DESIGN)["scores"], policy="m")
    assert picked(best, "k", "best_at_k", "best_information", "best_regimen") == [2, 0.6, 5, 4]
    assert picked(best, "sd", "ci_low") == [math.nan, math.nan]


def test_finished_episodes_only(worked):
    finished = row(worked["finished_scores"], policy="m")
    assert picked(finished, "finished", "judged", "mean_at_k") == [4, 5, (0.6 + 1) / 2]


def test_behaviour_counts_unjudged_episodes_but_not_those_cut_short(worked):
    asked = row(worked["behaviour"], policy="m")
    assert picked(asked, "patients", "queries", "fields") == [2, (6 / 3 + 3 / 3) / 2, 1]
    assert picked(asked, "redundant_share", "queries_per_turn") == [1 / 12, 1.5 / (5 / 3)]
    queries = worked["queries"]
    assert queries.redundant[queries.replicate == 1].tolist() == [False, False, True, True, False]
    assert row(queries, rejected=True)["field"] == ""


def test_failures_are_named_and_unstarted_episodes_make_a_result_partial(worked):
    assert worked["failures"][
        ["status", "failure", "first_detail", "episodes"]
    ].values.tolist() == [
        ["judge_failed", "unreadable", "no JSON: cut", 1],
        ["policy_failed", "context", "too long", 1],
        ["unstarted", "", "", 2],
    ]
    assert worked["episodes"].reward.isna().sum() == 4
    assert worked["scores"].result.tolist() == ["partial", "complete"]
    assert {*worked["contrasts"].result, *worked["summary"].result} == {"partial"}


def test_a_difference_is_over_the_patients_that_both_have(worked):
    contrast = row(worked["contrasts"], measure="reward")
    assert (contrast["policy"], contrast["versus"]) == ("m", "constant")
    assert picked(contrast, "patients", "difference", "ci_low", "ci_high") == [2, 0.3, 0.2, 0.4]
    asked = row(worked["behaviour_contrasts"], measure="queries")
    assert picked(asked, "difference", "p_wilcoxon") == [1.5, 0.5]


def test_every_table_names_its_source_and_judge_and_can_be_stored(worked, tmp_path):
    assert tuple(worked) == TABLES
    for name, table in worked.items():
        write_table(table, tmp_path / name)
        stored = pd.read_parquet(tmp_path / f"{name}.parquet")
        if name != "published":
            assert set(stored.source) <= {"generated patients, not real ones"}
            assert stored.judge.str.contains("not checked by an oncologist").all()


@pytest.fixture(scope="module")
def scores():
    names = ("constant", "start", "grpo", "gdpo", "served")
    rng = np.random.default_rng(0)
    return {name: rng.uniform(0.4 * at, 3 + 0.4 * at, 18) for at, name in enumerate(names)}


@pytest.fixture(scope="module")
def trained(scores, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    runs = {name: invented_run(folder / name, name, steps=6) for name in ("grpo", "gdpo")}
    kinds = ("scripted", "local", "trained", "trained", "model")
    files = [level(name, kind, scores[name]) for name, kind in zip(scores, kinds, strict=True)]
    files[2] = files[2].replace(rows=files[2].rows[::-1])
    files += [level("gdpo", "human", [5, 3]), level("second", "human", [1])]
    return tabulate(files, COHORT, DESIGN.replace(runs=runs))


def test_contrasts_agree_with_scipy_and_are_corrected_within_their_comparison(trained, scores):
    contrasts = trained["contrasts"].query("measure == 'reward'")
    assert contrasts.comparison.value_counts().to_dict() == {
        "start": 2,
        "constant": 4,
        "model": 2,
        "other": 2,
    }
    for contrast in contrasts.itertuples():
        differences = (scores[contrast.policy] - scores[contrast.versus]) / 5
        assert contrast.difference == pytest.approx(differences.mean())
        assert contrast.p_wilcoxon == pytest.approx(stats.wilcoxon(differences).pvalue)
    starts = contrasts[contrasts.comparison == "start"].sort_values("p_wilcoxon")
    assert set(starts.versus) == {"start"}
    assert starts.p_holm.iloc[0] == pytest.approx(2 * starts.p_wilcoxon.iloc[0])
    first = next(starts.itertuples())
    differences = (scores[first.policy] - scores["start"]) / 5
    expected = stats.bootstrap([differences], np.mean, method="percentile", rng=0)
    assert (first.ci_low, first.ci_high) == pytest.approx(expected.confidence_interval, abs=0.01)


def test_the_three_largest_subgroups_agree_with_scipy(trained, scores):
    def split(values):
        return values[:6] / 5, values[6:11] / 5, values[11:16] / 5

    rows = trained["subgroups"].query("policy == 'grpo'")
    assert rows[["subgroup", "patients"]].values.tolist() == [["A", 6], ["B", 5], ["C", 5]]
    assert rows.mean_at_k.tolist() == pytest.approx([*map(np.mean, split(scores["grpo"]))])
    assert picked(rows.iloc[0], "kruskal_h", "p_kruskal") == [
        *stats.kruskal(*split(scores["grpo"]))
    ]
    gains = split(scores["grpo"] - scores["start"])
    found = row(trained["subgroup_contrasts"], policy="grpo", versus="start", subgroup="B")
    expected = [gains[1].mean(), stats.wilcoxon(gains[1]).pvalue, stats.kruskal(*gains).pvalue]
    assert picked(found, "difference", "p_wilcoxon", "p_kruskal") == expected


def test_people_are_pooled_and_policies_are_held_to_the_patients_played(trained, scores, worked):
    people, gdpo = row(trained["humans"], kind="human"), row(trained["humans"], policy="gdpo")
    assert picked(people, "players", "patients", "reward") == [2, 2, 0.6]
    mean = scores["gdpo"][:2].mean() / 5
    assert picked(gdpo, "patients", "reward", "difference") == [2, mean, mean - 0.6]
    # A player who took a policy's name stays out of its score.
    assert row(trained["scores"], policy="gdpo")["scheduled"] == 18
    assert worked["humans"].empty


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (level("b", "model", [1]).replace(judge="model judge x"), "different judges: a by rule"),
        (level("a", "model", [1]), "stored twice"),
        (file_of("b", "model", [episode("b", 0, 1).replace(patient="x")]), "has no patient x"),
    ],
)
def test_episodes_that_cannot_share_a_table_are_refused(second, message):
    with pytest.raises(InputError, match=message):
        tabulate([level("a", "model", [1]), second], COHORT, DESIGN)


def test_the_summary_owns_up_to_evaluating_on_training_patients():
    patients = [p.replace(split="train" if at else "test") for at, p in enumerate(PATIENTS)]
    cohort = COHORT.replace(patients=patients)
    for scores, splits in [([1], "test"), ([1, 1], "train and test")]:
        assert (
            tabulate([level("a", "model", scores)], cohort, DESIGN)["summary"].splits[0] == splits
        )


def test_no_episodes_and_a_damaged_curve_are_named(tmp_path):
    with pytest.raises(InputError, match="no episode is scheduled"):
        tabulate([file_of("a", "model", [])], COHORT, DESIGN)
    design = DESIGN.replace(runs={"a": invented_run(tmp_path, "grpo", steps=2)})
    (tmp_path / "curve.csv").write_text("step\n1\n")
    with pytest.raises(InputError, match=r"curve\.csv: cannot be read"):
        curve_table(design)


def test_the_moving_average_spans_15_steps_and_skips_an_unjudged_one():
    averaged = moving_average(pd.Series([0.0] * 15 + [15.0] + [0.0] * 6 + [math.nan] + [0.0] * 9))
    assert averaged[[7, 8, 15, 23]].tolist() == pytest.approx([0, 1, 15 / 14, 0])


def test_the_cohort_tables_by_hand():
    given = ["FOLFOX", "FOLFOX + bevacizumab", "capecitabine", "CAPOX"]
    splits = ["test", "train", "test", "validation"]
    patients = [
        p.replace(split=split, references={"given": given_reference(p.record, regimen, 30)})
        for p, regimen, split in zip(PATIENTS[:4], given, splits, strict=True)
    ]
    sizes = [(9, None), (7, None), (6, "guideline"), (5, "given"), (4, "given")]
    steps = [AttritionStep(step="s", patients=size, track=track) for size, track in sizes]
    cohort = COHORT.replace(patients=patients, attrition=steps)
    assert attrition_table(cohort).left_out.tolist() == [0, 2, 1, 2, 1]
    folfox = row(backbone_table(cohort, "mFOLFOX6"), is_constant_answer=True)
    assert picked(folfox, "matched", "share", "test_matched", "test_patients") == [2, 0.5, 1, 2]
    assert row(backbone_table(cohort, "observation"), is_constant_answer=True)["matched"] == 0
    make_up = make_up_table(cohort)
    assert picked(row(make_up, value="all"), "train", "validation", "test") == [1, 1, 2]
    assert set(make_up.groupby("characteristic").patients.sum()) == {4}


def test_published_numbers_are_labelled_and_consistent_with_the_reward():
    published = published_table()
    assert len(published) == 14
    for each in published.itertuples():
        assert "not measured here" in each.origin and "other patients" in each.source
        axes = Components(each.information, each.regimen, each.reasoning, each.complete, 1)
        assert axes.reward == pytest.approx(each.mean_at_3, abs=0.001)
        if each.cases == "test set":
            half = 1.96 * each.sd / math.sqrt(142)
            ends = each.mean_at_3 - half, each.mean_at_3 + half
            assert (each.ci_low, each.ci_high) == pytest.approx(ends, abs=0.001)


def test_retrieval_accuracy_by_topic_adds_up_to_the_whole():
    tables = retrieval_tables(
        Mediator(WordEncoder()), "words", COHORT.replace(patients=PATIENTS[:2])
    )
    whole, topics = tables["retrieval"].iloc[0], tables["retrieval"].iloc[1:]
    queries = tables["retrieval_queries"]
    assert whole.queries == topics.queries.sum() == len(queries) >= 200
    assert 0 < whole.accuracy == pytest.approx(queries.right.sum() / (2 * len(queries)))
    assert np.average(topics.accuracy, weights=topics.queries) == pytest.approx(whole.accuracy)
