"""The TCGA-COAD cohort: who is included, and which treatment each was given first."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from graybench.consult.cohort.assembly import Candidate, assemble
from graybench.consult.cohort.drugs import SUPPORTIVE, mentions, plain
from graybench.consult.cohort.inclusion import narrow
from graybench.consult.cohort.one_liner import write_one_liner
from graybench.consult.cohort.patient import Cohort
from graybench.consult.cohort.regimens import Regimen
from graybench.consult.cohort.rule_reference import given_reference
from graybench.consult.cohort.settings import OneLinerStyle
from graybench.consult.cohort.tcga_files import Row, Tables
from graybench.consult.cohort.tcga_record import tcga_record

LAST_START_DAY = 180
REGIMEN_WINDOW_DAYS = 30
_STANDARD_BACKBONES = ("FOLFOX", "CAPOX", "FOLFIRI", "5-FU", "capecitabine")
_WITHDREW = "Subject withdrew consent"
_RECURRENCE = "Case submitted is found to be a recurrence after submission"


@dataclass(frozen=True)
class _Course:
    regimen: Regimen
    start_day: int
    on_trial: bool


_GIVEN_RULES: dict[str, Callable[[_Course], bool]] = {
    "Has a dated anticancer drug": lambda course: True,
    f"The first one starts on day 0 to {LAST_START_DAY}": lambda course: (
        0 <= course.start_day <= LAST_START_DAY
    ),
    "No trial or study drug in the first regimen": lambda course: not course.on_trial,
    "The first regimen is a standard one": lambda course: (
        course.regimen.backbone in _STANDARD_BACKBONES
        and course.regimen.additions <= {"bevacizumab"}
    ),
}


def tcga_cohort(tables: Tables, split_seed: int = 0, style: OneLinerStyle = "minimal") -> Cohort:
    noted = {(note["entity_id"].lower(), note["category"]) for note in tables.annotations}

    def never_noted(category: str) -> Callable[[Row], bool]:
        return lambda row: (row["bcr_patient_uuid"].lower(), category) not in noted

    rules: dict[str, Callable[[Row], bool]] = {
        "In the patient table": lambda row: True,
        "Has a stage group": lambda row: bool(row["ajcc_pathologic_tumor_stage"]),
        "Did not withdraw consent": never_noted(_WITHDREW),
        "The tumour is not a recurrence": never_noted(_RECURRENCE),
        "No neoadjuvant treatment": lambda row: row["history_neoadjuvant_treatment"] != "Yes",
    }
    everyone = {row["bcr_patient_barcode"]: row for row in tables.patients}
    by_barcode, attrition = narrow(everyone, rules)
    attrition = [step.replace(dropped=[]) for step in attrition]  # keep no trace of who withdrew
    courses = _first_courses([d for d in tables.drugs if d["bcr_patient_barcode"] in by_barcode])
    courses, given_steps = narrow(courses, _GIVEN_RULES, "given")

    candidates = []
    for barcode, row in by_barcode.items():
        record, course = tcga_record(row, tables.biomarkers.get(barcode, {})), courses.get(barcode)
        given = given_reference(record, course.regimen.name, course.start_day) if course else None
        one_liner = write_one_liner(record, style)
        candidates.append(Candidate(barcode, row["tissue_source_site"], one_liner, record, given))
    return assemble("tcga", "TCGA-COAD", candidates, split_seed, attrition + given_steps)


def _first_courses(entries: list[Row]) -> dict[str, _Course]:
    """Each patient's first anticancer drug, with all others that started soon after it."""
    started = defaultdict(list)
    for entry in entries:
        name = plain(entry["pharmaceutical_therapy_drug_name"])
        drugs = frozenset().union(*(mention.drugs for mention in mentions(name))) - SUPPORTIVE
        day, study_drug = entry["pharmaceutical_tx_started_days_to"], "study drug" in name
        if day and (drugs or study_drug):
            on_trial = study_drug or entry["tx_on_clinical_trial"] == "YES"
            started[entry["bcr_patient_barcode"]].append(
                _Course(Regimen(drugs), int(day), on_trial)
            )
    return {barcode: _merge_earliest(parts) for barcode, parts in started.items()}


def _merge_earliest(parts: list[_Course]) -> _Course:
    first_day = min(part.start_day for part in parts)
    parts = [part for part in parts if part.start_day <= first_day + REGIMEN_WINDOW_DAYS]
    drugs = frozenset().union(*(part.regimen.drugs for part in parts))
    return _Course(Regimen(drugs), first_day, any(part.on_trial for part in parts))
