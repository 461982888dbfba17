# ruff: noqa: RUF001  (tables print real dashes and minus signs)
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graybench.planning.manuscript import development_tables, evaluation_tables, score_tables
from graybench.planning.manuscript.build import build_manuscript
from graybench.planning.manuscript.execution_table import table_s16
from graybench.planning.manuscript.iterations import table_s17
from graybench.planning.manuscript.study import Arm
from graybench.planning.manuscript.typeset import latex
from graybench.printing import percent
from tests.manuscript.studies import UNSTARTED, Invented, escalate, fail, lonely, submit

CONTROLLER, AGENT = Arm("controller"), Arm("agent", "terra")


def small(**changes):
    return Invented([CONTROLLER], 4, 0, 0, 4, **changes)


def graded(grade):
    return submit(grade=grade)


def test_table1_counts_eligible_tasks_and_exclusions(manuscript):
    data = manuscript[0]["table1"].data
    assert data.eligible.tolist() == [30, 30, 30, 29, 10, 25]
    assert data.scored.tolist() == [False, False, True, True, True, True]
    assert data.exclusions.tolist()[2:5] == ["", "cannot be built (1)", "cannot be built (20)"]


def test_table_s8_lists_each_failure_and_only_scored_evaluation_ones_are_primary():
    def play(arm, family, number, replicate):
        return fail() if number == 2 and family in ("routine", "feasible_control") else submit()

    invented = small(play=play)
    invented.add("T5", CONTROLLER, "overlap", 1, fail("interrupted"))
    data = evaluation_tables.table_s8(invented.study()).data
    assert data[["track", "family", "in_primary_endpoint"]].to_numpy().tolist() == [
        ["evaluation", "routine", False],
        ["evaluation", "feasible_control", True],
        ["T5", "overlap", False],
    ]


def test_table_s14_takes_credit_from_controls_that_miss_a_goal():
    # One of four patients loses one of its two tasks.
    (row,) = evaluation_tables.table_s14(small().study()).cells()
    assert (row[2], row[3][:4], row[4]) == ("100.0 (100.0–100.0)", "87.5", "−12.5")


def test_table_s16_groups_items_and_measures_the_departure_from_the_hashed_order():
    execution = pd.DataFrame(
        [["solver", "fast"], ["code: tasks", "abc"], ["seeds", "0, 1"]], columns=["item", "value"]
    )
    order = pd.DataFrame(
        {
            "hashed_position": [1, 2, 3, 4],
            "started_position": pd.array([3, None, 2, 1], dtype="Int64"),
            "started_utc": ["09:03", "", "09:02", "09:01"],
        }
    )
    study = small(tables={"execution": execution, "running_order": order}).study()
    values = table_s16(study).data.value.tolist()
    assert values == ["fast", "0, 1", "abc", "3 of 4", "09:01", "09:03", "median 2, at most 2"]


def test_table_s17_compares_each_control_with_the_smallest_budget():
    invented = small()
    for budget, shortfalls in {500: [0.5, 0.2, -1, -1], 2000: [0.4, -0.1, -1, -1]}.items():
        for number, gy in enumerate(shortfalls, start=1):
            played = submit(gy, converged=budget > 500)
            invented.add(f"iterations_{budget}", CONTROLLER, "feasible_control", number, played)
    assert table_s17(invented.study()).cells()[:2] == [
        ["Reference, 500 iterations", "0 of 4", "2 of 4", "–", "–"],
        ["Reference, 2,000 iterations", "4 of 4", "3 of 4", "1", "0.300"],
    ]


def test_grades_weigh_patients_equally_and_count_failed_and_unstarted_as_zero():
    invented = small()
    plays = {1: [graded(0.9), graded(0.5)], 2: [graded(0.8), fail()], 3: [UNSTARTED, graded(0.2)]}
    for number, replicates in (plays | {4: [graded(1.0)]}).items():
        for replicate, played in enumerate(replicates):
            invented.add("T2", AGENT, "routine", number, played, replicate)
    table = development_tables.development(invented.study())
    row = table.data.iloc[0]
    means = np.array([0.7, 0.4, 0.1, 1.0])
    resampled = means[np.random.default_rng(0).integers(0, 4, (2000, 4))].mean(axis=1)
    assert [row.grade, row.ci_low, row.ci_high] == pytest.approx(
        [0.55, *np.percentile(resampled, [2.5, 97.5])]
    )
    assert (row.attempts, row.failed, row.unstarted, row.result) == (7, 1, 1, "partial")
    assert "Partial result: 1 attempt unstarted." in table.to_markdown("phantom")


def test_a_rotated_system_is_compared_only_on_its_own_scenarios_and_never_on_the_unproved_one():
    invented = small()
    for number in (1, 2):
        for family, grade in {"routine": 0.8, "unit_trap": 0.2, "infeasible_goals": 0}.items():
            invented.add("T4", CONTROLLER, family, number, graded(grade))
    invented.add("T4", AGENT, "routine", 1, graded(0.9))
    invented.add("T4", AGENT, "infeasible_goals", 1, escalate(grade=0.9))
    invented.add("T4", AGENT, "routine", 2, graded(0.8))
    invented.add("T4", AGENT, "unit_trap", 2, graded(0.8))
    study = invented.study()
    (row,) = development_tables.development_differences(study).data.itertuples()
    assert (row.system, row.versus_system, row.patients) == ("agent", "controller", 2)
    assert row.difference == pytest.approx((0.1 + (0 + 0.6) / 2) / 2)
    assert development_tables.development(study).data.grade[0] == pytest.approx(0.5)
    scenarios = development_tables.development_scenarios(study).data.set_index("scenario")
    assert scenarios.correct["infeasible_goals"].isna().all()


def test_conditions_are_paired_within_a_model():
    invented = small()
    for model, shown, withheld in [("terra", 0.9, 0.6), ("ministral", 0.2, 0.3)]:
        invented.add("T2", Arm("agent", model), "routine", 1, graded(shown))
        invented.add("T2_withheld", Arm("agent", model), "routine", 1, graded(withheld))
        invented.add("T5", Arm("interpreter", model), "overlap", 1, graded(shown))
        invented.add("T5", Arm("interpreter_reduced", model), "overlap", 1, graded(withheld))
    study = invented.study()
    for build in (development_tables.rule_disclosure, development_tables.reduced_summary):
        differences = build(study).data.set_index("model").difference.to_dict()
        assert differences == pytest.approx({"terra": 0.3, "ministral": -0.1})


def test_complexity_is_set_against_the_controller_on_t2():
    invented = small()
    for number, spg in enumerate([60.0, 65.0, 66.0], start=1):
        invented.add("T2", CONTROLLER, "routine", number, submit())
        invented.add("T2", Arm("heuristic"), "routine", number, submit(1))
        limited = submit(number - 2.5, spg=spg, max_intensity=14.0 + number / 2)
        invented.add("complexity", CONTROLLER, "routine", number, limited)
    free, limited = score_tables.complexity(invented.study()).data.itertuples()
    assert (free.within_limits, limited.within_limits, limited.all_hard_goals_met) == (0, 2, 2)
    assert limited.difference == pytest.approx(-0.25 / 3)
    assert np.isnan(free.difference)


def test_kendalls_tau_follows_rankings_worked_by_hand():
    invented = small()
    plans = {  # by default 0.85, 0.90, 0.76 and 0; the second is too hot for a gate at 110%
        "controller": submit(hard_share=1.0, sparing=0.25),
        "heuristic": submit(hard_share=0.8, sparing=1.0, max_dose_gy=78.0),
        "optuna": submit(hard_share=0.6, sparing=0.8),
        "random_search": fail(),
    }
    for system, played in plans.items():
        invented.add("T1", Arm(system), "routine", 1, played)
    rows = score_tables.sensitivity_rows(invented.study())
    # One pair of six swaps under more weight on hard goals, and one under more on sparing. With
    # the lower gate, two swap and one ties.
    expected = [4 / 6, 4 / 6, 1, 4 / 6, (3 - 2) / np.sqrt(6 * 5)]
    assert rows.kendall_tau.tolist() == pytest.approx(expected)


def test_calibration_summarises_only_patients_with_a_reference_plan():
    scores = pd.DataFrame({"plan_score": [0, 0.6, 0.9, None], "hard_share": [0.5, 1, 1, None]})
    scores = scores.assign(soft_violation=0.1, max_dose_gy=75.0)
    table = score_tables.score_calibration(small(tables={"calibration": scores}).study())
    assert table.cells()[0] == ["PlanScore", "0.500", "0.600", "0.300–0.750", "0.000–0.900"]
    assert re.findall(r"\d+", table.note) == ["3", "4", "2", "1"]


def test_every_table_names_its_source_in_every_form_even_when_empty(tmp_path):
    tables, _ = build_manuscript(lonely().study())
    assert tables["development"].data.empty
    for name, table in tables.items():
        table.write(tmp_path / name, "phantom")
        assert set(pd.read_parquet(tmp_path / f"{name}.parquet").source) <= {"phantom"}
        for form in ("md", "tex"):
            assert "generated phantoms" in (tmp_path / f"{name}.{form}").read_text("utf-8")


def test_latex_columns_fill_no_more_than_the_line(manuscript):
    for table in manuscript[0].values():
        text = table.to_latex("phantom")
        layout = next(line for line in text.splitlines() if line.startswith(r"\begin{longtable}"))
        assert 0.99 < sum(map(float, re.findall(r"dimexpr([\d.]+)", layout))) <= 1


def test_a_models_words_stay_text():
    detail = r"=1+1 \input{x} <script> | 50% 漢"
    table = evaluation_tables.table_s8(small(play=lambda *_: fail(detail=detail)).study())
    assert r"\<script\> \|" in table.to_markdown("phantom")
    assert r"\textbackslash{}input\{x\}" in table.to_latex("phantom")
    assert r"50\% {[}U+6F22]" in table.to_latex("phantom")


@given(st.text())
def test_latex_text_has_no_active_character_left(text):
    plain = re.sub(
        r"\\(text\w+|allowbreak|dag|ldots)\{\}|\\ensuremath\{.*?\}|\\[&%$#_{}]|\{[\[*]\}",
        "",
        latex(text),
    )
    assert not re.search(r"[\\&%$#_{}^\n]", plain)
    plain.encode("latin-1")


@given(st.integers(0, 100_000), st.sampled_from([0, 1]))
def test_only_none_prints_as_0_and_only_all_as_100(count, decimals):
    text = percent(count / 100_000, decimals)
    assert (text in ("0", "0.0"), text in ("100", "100.0")) == (count == 0, count == 100_000)
