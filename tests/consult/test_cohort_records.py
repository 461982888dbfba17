import json
from collections import Counter
from pathlib import Path

import pytest

from graybench.consult.cohort.build import build_cohort
from graybench.consult.cohort.generated import generated_cohort
from graybench.consult.cohort.patient import split_of
from graybench.consult.cohort.settings import CohortSettings
from graybench.errors import InputError


def entry(name, given="capecitabine", staging=None, **record):
    return {
        "id": name,
        "one_liner": "A patient with colon cancer.",
        "record": {"oncology_profile": {"staging": staging or {"stage_group": "III"}}, **record},
        "references": {"given": {"treatment_plan": {"regimen": given}}} if given else {},
    }


def build(path):
    return build_cohort(CohortSettings(source="records", path=str(path)))


def test_the_split_is_70_15_15_and_depends_on_the_id_and_seed_alone():
    splits = [split_of(f"p{number}", 0) for number in range(4000)]
    shares = {name: count / 4000 for name, count in Counter(splits).items()}
    assert shares == pytest.approx({"train": 0.7, "validation": 0.15, "test": 0.15}, abs=0.02)
    assert splits != [split_of(f"p{number}", 1) for number in range(4000)]
    assert split_of("TCGA-4N-A93T", 0) == "test"  # stored adapters rely on this never moving


@pytest.mark.parametrize("seed", range(3))
def test_three_generated_patients_fill_every_split_and_more_extend_them(seed):
    small = generated_cohort(3, seed)
    assert [patient.split for patient in small.on("given")] == ["train", "validation", "test"]
    assert generated_cohort(9, seed).patients[:3] == small.patients
    assert generated_cohort(3, seed + 1) != small


def test_a_cohort_file_is_read_back_as_records(tmp_path):
    cohort = generated_cohort(12)
    cohort.write(tmp_path / "cohort.json")
    assert build(tmp_path / "cohort.json").patients == cohort.patients


def test_bad_records_are_named_and_the_rest_are_kept(tmp_path):
    recurred = {"stage_group": "III", "metastatic_sites": ["liver"]}
    entries = [
        entry(7),
        entry("unreferenced", given=None, staging=recurred),
        entry("recurred", staging=recurred),
        entry("leaky", medications=[{"name": "XELODA"}]),
        entry("allergic", allergies=[{"allergen": "oxaliplatin"}]),
        entry("typo", demographcs={}),
        entry("hedged", given="FOLFOX or CAPOX"),
        entry("empty") | {"record": {}},
        entry("twin"),
        entry("twin"),
    ]
    lines = [*map(json.dumps, entries), "", '{"id": "cut', "42"]
    (tmp_path / "a.jsonl").write_text("\r\n".join(lines), encoding="utf-8-sig")
    (tmp_path / "b.JSON").write_text(json.dumps([entry("staged", given=None)], indent=2))
    cohort = build(tmp_path)
    assert [patient.id for patient in cohort.on("given")] == ["7", "recurred", "allergic"]
    assert [patient.id for patient in cohort.on("guideline")] == ["7", "staged"]
    assert [step.patients for step in cohort.attrition] == [13, 7, 7, 6, 6, 4, 2, 3]
    assert {problem.patient: problem.kind for problem in cohort.problems} == {
        **dict.fromkeys(["typo", "empty", "a.jsonl, line 12", "a.jsonl, line 13"], "malformed"),
        "twin": "repeated id",
        "unreferenced": "no reference",
        "leaky": "leak",
        "allergic": "leak on the guideline track",
    }
    assert cohort.problems[0].detail == "a.jsonl, line 6: record.demographcs: unknown key"


@pytest.mark.parametrize(
    ("text", "cause"), [("[]", "In the files: 0"), ("[{", "not valid JSON"), ("{}", "one_liner")]
)
def test_an_empty_cohort_says_why(tmp_path, text, cause):
    (path := tmp_path / "records.json").write_text(text)
    with pytest.raises(InputError, match=rf"records\.json: no patient is left.*{cause}"):
        build(path)


def test_the_example_in_the_docs_is_on_both_tracks(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "consult-cohorts.md").read_text("utf-8")
    (tmp_path / "p1.json").write_text(page.split("```json")[1].split("```")[0])
    (patient,) = build(tmp_path).patients
    assert set(patient.references) == {"guideline", "given"}
