"""One attempt in headless Chromium, against values worked out from the case."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from graybench.planning.cases.case import GRID_SHAPE, Case
from graybench.planning.certification import certify_tasks
from graybench.planning.harness.attempt import Attempt, AttemptSet
from graybench.planning.report.identity import attempt_id
from graybench.planning.tasks.routine import routine
from graybench.planning.tasks.task import TaskSet
from graybench.records import checksum
from tests.report.runs import Run
from tests.support.patients import read_anatomy


def submitted_dose_gy(run, case, family):
    stored = AttemptSet.read(run.folder / "attempts/evaluation/controller/pt_1.json")
    (fluence,) = (attempt.fluence for attempt in stored.attempts if attempt.family == family)
    return case.influence.astype(float) @ fluence


def test_every_kind_of_attempt_opens(visit, report, run):
    pictures = {
        "overlap": "#overlap canvas",
        "coverage_cap": ".chart .forbidden",
        "missing_structure": ".structures .absent",
        "feasible_control": "h3 .good",
        "conflicting_note": "#conflict blockquote div",
    }
    for outcome in run.outcomes["pt_1"].outcomes:
        page = visit(report, attempt=attempt_id(dict(outcome)))
        page.evaluate("document.querySelector('#attempt button')?.click()")
        text = page.inner_text("#attempt")
        assert not any(word in text for word in ("undefined", "NaN", "[object")), outcome
        assert page.locator(pictures.get(outcome.family, "#proof")).count()


def test_an_overlap_shows_its_shared_voxels_and_what_the_plan_did(visit, report, run, case):
    target, organ = (set(case.structures[name].rows) for name in ("PTV_7000", "Bone_Mandible"))
    shared = sorted(target & organ)
    shared_gy = submitted_dose_gy(run, case, "overlap")[shared]
    page = visit(report, attempt="evaluation/controller/pt_1/overlap/0")
    assert f"share {len(shared)} voxels" in page.inner_text("#proof")
    bars = page.locator(".bars > div").nth(1).locator(".part").all_inner_texts()
    assert bars[:2] == [
        f"{(shared_gy < 66.45).sum()} too cold",
        f"{(shared_gy > 59.75).sum()} too hot",
    ]

    yellow = """canvas => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return data.filter((red, at) => at % 4 == 0 && red == 255 && data[at + 2] == 0).length;
    }"""
    levels = np.unravel_index(case.voxels[shared], GRID_SHAPE)[2]
    slider, drawn = page.locator("[type=range]"), []
    for level in range(int(slider.get_attribute("min")), int(slider.get_attribute("max")) + 1):
        slider.fill(str(level))
        drawn.append(page.locator("#overlap canvas").first.evaluate(yellow))
    assert drawn == np.bincount(levels - levels.min()).tolist()


def test_the_goal_table_and_the_curves_give_the_recomputed_dose(visit, report, run, case):
    dose_gy = submitted_dose_gy(run, case, "feasible_control")
    d99_gy = np.percentile(dose_gy[case.structures["PTV_7000"].rows], 1)
    page = visit(report, attempt="evaluation/controller/pt_1/feasible_control/0")
    assert f"{d99_gy:.2f}" in page.locator("#goals tr", has_text="PTV_7000").inner_text()
    assert "(SPG)" in page.inner_text("#complexity")

    chart = page.locator(".chart").last
    at_0, at_70 = (
        float(chart.get_by_text(t, exact=True).first.get_attribute("x")) for t in ("0", "70")
    )
    points = chart.locator("[data-structure=PTV_7000]").get_attribute("points").split()
    x, y = np.array([point.split(",") for point in points], dtype=float).T
    volume_pct = 100 * (y[0] - y) / (y[0] - y[-1])
    drawn_gy = 70 * (np.interp(99, volume_pct, x) - at_0) / (at_70 - at_0)
    assert drawn_gy == pytest.approx(d99_gy, abs=0.051)


def test_goals_are_listed_as_judged_and_as_shown(visit, report):
    shown = visit(report, attempt="T4/heuristic/pt_1/unit_trap/0").inner_text("#goals")
    assert "D99 ≥ 66.5 Gy\nshown as PTV_7000 D99 ≥ 6650 cGy" in shown
    revised = visit(report, attempt="T3/heuristic/pt_1/goal_update/0").inner_text("#goals")
    assert "D0.1cc ≤ 40.5 Gy\nat first SpinalCord D0.1cc ≤ 45 Gy" in revised


def one_plan_page(anatomy, dose_gy, folder):
    """A page whose one attempt has the given dose, from a single beamlet."""
    fields = {name: getattr(anatomy, name) for name in ("case_id", "source", "voxel_mm", "voxels")}
    case = Case(
        **fields,
        structures=anatomy.structures,
        influence=csr_array(dose_gy[:, None]),
        beamlets=np.zeros((1, 3), dtype=np.int32),
        matrix_name="one beamlet",
    )
    named = {"patient": case.case_id, "source": case.source, "matrix_name": case.matrix_name}
    tasks = certify_tasks(case, TaskSet(**named, tasks=[routine(case)]))
    run = Run(folder)
    job = run.job(case, "controller", families=["routine"])
    answered = {"family": "routine", "request_checksum": checksum(tasks.tasks[0].request)}
    attempt = Attempt(**answered, replicate=0, decision="submit", fluence=[1.0])
    stored = AttemptSet(matrix_name=case.matrix_name, attempts=[attempt])
    stored.write(folder / "attempts" / job.path)
    run.score(case, {"evaluation": tasks}, [job])
    return run.write_page(folder / "report.html")


@pytest.mark.parametrize("source", ["phantom", "openkbp"])
def test_slices_are_oriented_and_in_proportion(source, visit, case, tmp_path, request):
    anatomy = replace(case, voxel_mm=(5.0, 5.0, 2.5))
    if source == "openkbp":
        anatomy = read_anatomy(request.getfixturevalue("real_patients")("pt_258") / "pt_258")
    positions = np.array(np.unravel_index(anatomy.voxels, GRID_SHAPE)).T
    # A hot spot in the left parotid draws the slices through it.
    dose_gy = np.full(len(positions), 70.5)
    rows = anatomy.structures["Parotid_L"].rows
    offsets = positions[rows] - positions[rows].mean(axis=0)
    dose_gy[rows[np.argmin(np.square(offsets).sum(axis=1))]] = 200.5
    name = f"evaluation/controller/{anatomy.case_id}/routine/0"
    page = visit(one_plan_page(anatomy, dose_gy, tmp_path), attempt=name)
    assert "hottest voxel of External" in page.inner_text("#attempt")

    def middle(plane, selector):
        box = page.locator(f"[data-plane={plane}] {selector}").bounding_box()
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    def distance(plane, structure, side):
        label = middle(plane, f"b:text-is('{side}')")
        return np.linalg.norm(middle(plane, f"[data-structure={structure}]") - label)

    for plane in ("Axial", "Coronal"):
        assert distance(plane, "Parotid_L", "L") < distance(plane, "Parotid_R", "L")
        assert middle(plane, "b:text-is('R')")[0] < middle(plane, "b:text-is('L')")[0]
    assert distance("Axial", "Bone_Mandible", "A") < distance("Axial", "Parotid_L", "A")
    assert distance("Sagittal", "Parotid_L", "S") < distance("Sagittal", "Parotid_L", "I")

    counts = np.ptp(positions, axis=0) + 1
    hot = positions[dose_gy.argmax()] - positions.min(axis=0)
    for plane, axes in {"Axial": [1, 0], "Coronal": [1, 2], "Sagittal": [0, 2]}.items():
        page.locator(f"[data-plane={plane}]").scroll_into_view_if_needed()
        box = page.locator(f"[data-plane={plane}] canvas").bounding_box()
        width_mm, height_mm = (counts * anatomy.voxel_mm)[axes]
        assert box["width"] / box["height"] == pytest.approx(width_mm / height_mm, rel=0.01)
        across, down = ((hot + 0.5) / counts)[axes]
        page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"])
        assert page.inner_text(f"[data-plane={plane}] .quiet") == "200 to 201 Gy"


def test_the_dose_can_be_taken_off_the_ct(visit, report):
    page = visit(report, attempt="evaluation/controller/pt_1/routine/0")
    colours = """canvas => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      const pixel = (_, at) => data.slice(4 * at, 4 * at + 3);
      const pixels = Array.from({ length: data.length / 4 }, pixel);
      return [...new Set(pixels.map(String))].sort();
    }"""
    axial = page.locator("[data-plane=Axial] canvas")
    assert len(axial.evaluate(colours)) > 20
    page.get_by_label("Show dose").uncheck()
    assert axial.evaluate(colours) == ["0,0,0", "140,140,140", "255,255,255"]  # air, water, bone
