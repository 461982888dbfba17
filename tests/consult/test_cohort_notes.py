import json
import re
from datetime import date
from types import SimpleNamespace

import pytest
from pydantic import ValidationError

from graybench.consult.cohort.build import build_cohort
from graybench.consult.cohort.charts import read_charts
from graybench.consult.cohort.extraction import prompts
from graybench.consult.cohort.generated_notes import write_generated_notes
from graybench.consult.cohort.settings import CohortSettings
from graybench.errors import InputError
from graybench.journal.chat import AttemptFailed

PATIENTS = "patient,age,sex,diagnosis_date,chemotherapy_date,icd_10\n"
NOTES = "patient,date,text\n"
PLAN = re.compile(r'<note date="(.+)">\n(?:Results reviewed.\n)?Plan: start (.+)\.')


class Reader:
    """Stands in for the model. A careless one copies the plan into the record."""

    def __init__(self, careless=False):
        self.careless, self.asked = careless, []

    def ask(self, messages):
        self.asked.append(messages)
        notes = messages[1]["content"]
        if "OUTAGE" in notes:
            raise AttemptFailed("server_error", "HTTP 500")
        reply = (self.decision if messages[0]["content"] == prompts()["decision"] else self.record)(
            notes
        )
        garbled = "GARBLE" in notes or ("STUMBLE" in notes and len(messages) == 2)
        text = "Sure!" if garbled else f"```json\n{json.dumps(reply)}\n```"
        return SimpleNamespace(text=text, message={"role": "assistant", "content": text})

    def decision(self, notes):
        day, regimen = PLAN.search(notes).groups()
        return {
            "treatment_plan": {"regimen": regimen, "is_clinical_trial": "TRIAL" in notes},
            "plan_date": "2030-01-01" if "MISDATE" in notes else day,
            "is_definitive_decision": None if "UNSURE" in notes else "UNDECIDED" not in notes,
        }

    def record(self, notes):
        stage = re.search(r"Stage \w+", notes)
        record = {
            "oncology_profile": {"staging": {"stage_group": stage and stage[0]}},
            "history_freetext": PLAN.search(notes)[2] if self.careless else "Recovered well.",
            "medications": None,
        }
        return {"one_liner": "A patient with colon cancer.", "record": record}


def build(folder, reader):
    settings = CohortSettings(source="notes", path=str(folder), notes_model="in-house")
    return build_cohort(settings, reader, threads=2)


def write(folder, patients, notes):
    (folder / "patients.csv").write_text(PATIENTS + "\n".join(patients) + "\n")
    (folder / "notes.csv").write_text(NOTES + "\n".join(notes) + "\n")


def test_notes_go_nowhere_unless_a_model_is_named_for_them():
    with pytest.raises(ValidationError, match="needs `notes_model`"):
        CohortSettings(source="notes", path="charts")


def test_generated_notes_make_a_cohort_and_every_planted_plan_is_caught(tmp_path):
    write_generated_notes(tmp_path, count=30)
    cohort = build(tmp_path, Reader())
    count = len(read_charts(tmp_path)[0])
    assert len(cohort.on("given")) == len(cohort.on("guideline")) == count > 15
    assert cohort.patients[0].references["given"].pathway_origin == "extracted by a model"
    assert cohort.patients[0].record.demographics.age > 18
    with pytest.raises(InputError, match=f"no patient is left.* {count} x leak"):
        build(tmp_path, Reader(careless=True))


def test_each_step_sees_its_own_window_in_time_order(tmp_path):
    days = {
        "2024-05-02": "AFTER_START",
        "2024-05-01": "START_DAY",
        "2024-04-20": "Plan: start FOLFOX.",
        "2024-02-20": "PLAN_MINUS_60",
        "2024-02-19": "PLAN_MINUS_61",
        "2024-01-01": "DIAGNOSIS_MINUS_60",
        "2023-12-31": "DIAGNOSIS_MINUS_61",
    }
    write(
        tmp_path, ["P7,60,F,2024-03-01,2024-05-01,"], [f"p7,{d},{t}" for d, t in days.items()] * 2
    )
    (tmp_path / "diagnoses.csv").write_text(
        "patient,date,diagnosis\nP7,2010-01-01,OLD_ILLNESS\nP7,2024-04-21,LATER_ILLNESS\n"
    )
    build(tmp_path, reader := Reader())
    seen = [re.findall(r"[A-Z]+_\w+", messages[1]["content"]) for messages in reader.asked]
    assert seen == [
        ["DIAGNOSIS_MINUS_60", "PLAN_MINUS_61", "PLAN_MINUS_60", "START_DAY"],
        ["OLD_ILLNESS", "PLAN_MINUS_60"],
    ]
    assert "p7" not in json.dumps(reader.asked).lower()


def test_everyone_left_out_is_named_and_counted(tmp_path):
    marked = ["fine", "STUMBLE", "GARBLE", "OUTAGE", "MISDATE", "UNSURE", "UNDECIDED", "TRIAL"]
    patients = [f"{name},60,F,2024-03-01,2024-05-01,C18.7" for name in [*marked, "vague", "silent"]]
    patients += ["child,17,F,2024-03-01,2024-05-01,", "lung,60,F,2024-03-01,2024-05-01,C34"]
    patients += ["untreated,60,F,2024-03-01,NULL,NA"]
    notes = [f"{name},2024-04-01,Plan: start FOLFOX." for name in [*marked, "stranger"]]
    notes += [f"{name},2024-04-01,{name}" for name in marked]
    notes += ["vague,2024-04-01,Plan: start chemotherapy."]
    notes += [f"{name},2024-04-01,PRIVATE" for name in ("child", "lung", "untreated")]
    write(tmp_path, patients, notes)
    cohort = build(tmp_path, reader := Reader())
    assert [patient.id for patient in cohort.patients] == ["fine", "STUMBLE"]
    assert [(step.patients, *step.dropped) for step in cohort.attrition[:9]] == [
        (13,),
        (12, "child"),
        (11, "lung"),
        (10, "untreated"),
        (9, "silent"),
        (5, "GARBLE", "OUTAGE", "MISDATE", "UNSURE"),
        (4, "UNDECIDED"),
        (3, "vague"),
        (2, "TRIAL"),
    ]
    assert {problem.patient: problem.kind for problem in cohort.problems} == {
        "stranger": "unknown patient",
        "OUTAGE": "call failed",
        **dict.fromkeys(["GARBLE", "MISDATE", "UNSURE"], "unreadable reply"),
    }
    assert "PRIVATE" not in json.dumps(reader.asked)


@pytest.mark.parametrize(
    "dates",
    [
        "2024-03-01 09:30,2024/04/25",
        "01/03/2024,25/04/2024",
        "3/1/24,4/25/24",
        "01.03.2024,25.04.2024",
        '1-Mar-24,"April 25, 2024"',
        "20240301,20240425",
    ],
)
def test_dates_as_people_type_them(tmp_path, dates):
    write(tmp_path, [f"a,90+,F,{dates},"], ["a,2024-04-01,x"])
    (chart,), _ = read_charts(tmp_path)
    assert (chart.diagnosis_date, chart.chemotherapy_date) == (date(2024, 3, 1), date(2024, 4, 25))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("b,60,F,01/03/2024,02/04/2024,", "does not settle which is the day"),
        ("b,60,F,13/03/2024,04/25/2024,", "does not settle which is the day"),
        ("b,60,F,Fri 01/03/2024,,", "does not settle which is the day"),
        ("b,60,F,01 03 2024,,", "does not settle which is the day"),
        ("b,60,F,01. 03. 2024,,", "does not settle which is the day"),
        ("b,60,F,9:30 01/03/2024,,", "does not settle which is the day"),
        ("b,60,F,March 2024,,", "not a whole date"),
        ("b,60,F,45352,,", "not a whole date"),
        ("b,sixty,F,2024-03-01,,", "not an age"),
        ("b,60,F,2024-03-01,2024-02-01,", "before `diagnosis_date`"),
        ("A,60,F,2024-03-01,,", "two rows"),
    ],
)
def test_a_bad_row_stops_the_build_before_any_call(tmp_path, row, cause):
    write(tmp_path, ["a,60,F,2024-03-01,2024-05-01,", row], ["a,2024-04-01,x"])
    with pytest.raises(InputError, match=rf"patients\.csv, row 3: .*{cause}"):
        build(tmp_path, reader := Reader())
    assert not reader.asked
