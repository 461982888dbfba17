"""The figures, and the report in headless Chromium, from episodes that were really played."""

from typing import NamedTuple

import pandas as pd
import pytest

from graybench.consult.cohort.generated import generated_cohort
from graybench.consult.cohort.patient import Cohort
from graybench.consult.environment.parser import write_response
from graybench.consult.figures.comparison import draw_comparison
from graybench.consult.figures.diagram import draw_diagram
from graybench.consult.figures.example import choose_episodes, draw_example
from graybench.consult.figures.subgroups import draw_subgroups
from graybench.consult.figures.training import draw_training
from graybench.consult.outcomes.results import Results, fixed
from graybench.consult.outcomes.tabulate import tabulate
from graybench.consult.report.page import write_report
from tests.consult import studies
from tests.consult.studies import MARKUP
from tests.support.browser import browser, visit  # noqa: F401
from tests.support.figures import faults, words

# ruff: noqa: F811

COHORT = generated_cohort(8)
COHORT = COHORT.replace(
    patients=[p.replace(subgroup="AB"[at % 2]) for at, p in enumerate(COHORT.patients)]
)


class Study(NamedTuple):
    results: Results
    files: list
    cohort: Cohort

    @classmethod
    def of(cls, files, design, cohort=COHORT):
        return cls(Results(tabulate(files, cohort, design), design), files, cohort)

    def figures(self):
        results = self.results
        curves = list(results.design.training_figures.values())[:1]
        drawn = [draw(results) for draw in (draw_comparison, draw_subgroups, draw_diagram)]
        return [*drawn, draw_example(*self), *(draw_training(results, each) for each in curves)]

    def page(self, folder):
        write_report(folder / "report.html", *self, [])
        return folder / "report.html"


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crowded")
    return Study.of(*studies.crowded({"guideline": COHORT.patients}, folder, replicates=2))


@pytest.fixture(scope="module")
def private():
    """Both tracks of a user's own notes, with markup wherever a user or a model can write."""
    patients = [p.replace(subgroup=MARKUP, one_liner=MARKUP) for p in COHORT.patients]
    cohort = COHORT.replace(source="notes", patients=patients)
    on_tracks = {track: cohort.on(track) for track in ("guideline", "given")}
    files, design = studies.baselines(on_tracks)
    turns = [write_response(MARKUP, [MARKUP], None), MARKUP, write_response(MARKUP, [], MARKUP)]

    def unruly(conversations):
        return [turns[len(messages) // 2 - 1] for messages in conversations]

    files[1] = studies.played("unruly", "model", unruly, on_tracks)
    return Study.of(files, design.replace(name=MARKUP, labels={"unruly": MARKUP}), cohort)


@pytest.fixture(scope="module")
def unstarted(tmp_path_factory):
    (constant, _), design = studies.baselines({"guideline": COHORT.patients[:4]})
    rows = [studies.unscored(row, "unstarted").replace(trajectory=None) for row in constant.rows]
    files = [
        studies.file_of(name, kind, rows)
        for name, kind in [("constant", "scripted"), ("gdpo", "trained"), ("player", "human")]
    ]
    run = studies.invented_run(tmp_path_factory.mktemp("stopped"), "gdpo", steps=0)
    return Study.of(files, design.replace(runs={"gdpo": run}))


@pytest.mark.parametrize("name", ["crowded", "private", "unstarted"])
def test_labels_are_clear_and_every_figure_says_what_it_rests_on(name, request):
    study = request.getfixturevalue(name)
    for figure in study.figures():
        assert faults(figure) == []
        assert study.results.summary.source in words(figure)
        assert "not checked by an oncologist" in words(figure)
        is_diagram = "Only the agent is ever trained" in words(figure)
        assert ("Partial result" in words(figure)) == (name != "private" and not is_diagram)


def test_the_comparison_draws_each_policys_own_interval_on_its_row(crowded):
    figure, scores = draw_comparison(crowded.results), crowded.results["scores"]
    intervals = {
        line.get_ydata()[0]: list(line.get_xdata())
        for line in figure.axes[0].lines
        if len(set(line.get_xdata())) == 2
    }
    for row in scores[scores.policy != "served"].itertuples():
        y = next(text for text in figure.texts if text.get_text() == row.policy).get_position()[1]
        assert intervals[min(intervals, key=lambda at: abs(at - y))] == [row.ci_low, row.ci_high]
    assert "Mean@2" in words(figure)


def test_the_curves_show_the_chosen_checkpoint_and_the_constant_answer(crowded):
    results = crowded.results
    assert list(results.design.training_figures) == ["training", "training_2", "training_3"]
    reward, _, _, regimen, _ = draw_training(results, ["qwen_gdpo"]).axes
    folder = results.design.runs["qwen_gdpo"].folder
    chosen = pd.read_csv(f"{folder}/validation.csv").query("chosen")
    stars = [line.get_xydata().tolist() for line in reward.lines if line.get_marker() == "*"]
    assert stars == [chosen[["step", "reward"]].values.tolist()]
    constant, raw, averaged = regimen.lines
    expected = pd.read_csv(f"{folder}/curve.csv").regimen / 5
    assert list(raw.get_ydata()) == pytest.approx(list(expected))
    assert averaged.get_ydata()[7] == pytest.approx(expected[:15].mean())
    assert constant.get_ydata()[0] == results["scores"].set_index("policy").regimen["constant"] / 5


def test_the_example_is_a_median_episode_beside_its_start(crowded):
    first, second = choose_episodes(crowded.results).itertuples()
    scores, episodes = crowded.results["scores"], crowded.results["episodes"]
    assert first.policy == scores.set_index("policy").mean_at_k.drop("guideline").idxmax()
    rewards = episodes.reward[episodes.policy == first.policy]
    assert first.reward == rewards.quantile(0.5, interpolation="lower")
    start = crowded.results.design.runs[first.policy].start
    assert (second.policy, second.patient) == (start, first.patient)


def test_the_page_gives_the_scores_and_leads_to_the_episodes_behind_them(visit, crowded, tmp_path):
    page = visit(crowded.page(tmp_path))
    assert "generated patients" in page.inner_text("header")
    assert "not checked by an oncologist" in page.inner_text("header")
    assert page.inner_text("#missing").startswith("Partial result: 1 of 182 episodes unstarted")
    assert page.locator("#private").count() == 0
    mean = crowded.results["scores"].set_index("policy").mean_at_k["glm_gdpo"]
    row = page.locator(".scores tr", has_text="glm_gdpo")
    assert row.locator("b").inner_text() == fixed(mean, 3)
    row.locator("a").click()
    page.wait_for_selector("#count:text-is('16 of 182 episodes')")
    page.locator("#failures tr", has_text="unreadable reply").locator("a").click()
    page.wait_for_selector("#count:text-is('1 of 182 episodes')")
    page.click("#list a[data-id]")
    assert "No score. It is left out of every mean." in page.inner_text(".verdict")
    assert MARKUP in page.inner_text(".verdict")


def test_an_episode_shows_each_querys_field_the_reference_and_the_feedback(
    visit, crowded, tmp_path
):
    row = crowded.files[1].rows[0]
    page = visit(crowded.page(tmp_path), attempt=f"guideline/guideline/{row.patient}/0")
    fields = page.locator(".transcript td:nth-child(2) code").all_inner_texts()
    assert fields == [answer.field for answer in row.trajectory.answers] != []
    reference = COHORT.patients[0].references["guideline"]
    assert reference.treatment_plan.regimen in page.locator(".verdict dd").nth(1).inner_text()
    assert reference.decision_pathway.narrative_summary in page.inner_text("#attempt")
    assert row.verdict.regimen_feedback in page.inner_text("#verdict")
    page.click("summary:has-text('documented fields')")
    page.wait_for_selector("tr:has-text('stage_group') .badge:text-is('retrieved')")


def test_patient_data_is_declared_and_text_stays_text(visit, private, tmp_path):
    path = private.page(tmp_path)
    page = visit(path)
    assert "This file holds patient data" in page.inner_text("#private")
    assert "holds patient data" in words(draw_example(*private))
    page = visit(path, attempt=f"guideline/unruly/{COHORT.patients[0].id}/0")
    assert "holds patient data" in page.inner_text("header")
    assert page.inner_text(".transcript").count(MARKUP) == 5
    assert page.evaluate("[window.ran ?? 0, document.images.length]") == [0, 0]


def test_a_study_with_nothing_started_still_opens(visit, unstarted, tmp_path):
    path = unstarted.page(tmp_path)
    assert "nan" not in visit(path).text_content("#overview").lower().split()
    page = visit(path, attempt=f"guideline/gdpo/{COHORT.patients[0].id}/0")
    assert "Unstarted" in page.inner_text(".verdict")
