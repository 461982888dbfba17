"""Patients whose right treatment is known, and episodes with given responses."""

from graybench.consult.cohort.patient import Patient
from graybench.consult.cohort.record import PatientRecord
from graybench.consult.cohort.reference import Reference, TreatmentPlan
from graybench.consult.environment.episode import Episode, advance
from graybench.consult.environment.mediator import Mediator
from graybench.consult.environment.parser import write_response
from graybench.consult.environment.settings import Rules
from tests.support.word_encoder import WordEncoder

MEDIATOR = Mediator(WordEncoder())
ONE_LINER = "61-year-old woman with adenocarcinoma of the sigmoid colon, after resection."


def patient(stage="IIIB", tnm="pT3 N1 M0", given="FOLFOX", markers=None, **histology):
    profile = {
        "staging": {"stage_group": stage and f"Stage {stage}", "tnm_pathological": tnm},
        "histology": {"primary_site": "sigmoid colon", **histology},
        "biomarkers": [{"marker": name, "status": s} for name, s in (markers or {}).items()],
    }
    reference = Reference(treatment_plan=TreatmentPlan(regimen=given))
    return Patient(
        id="secret-id",
        split="test",
        subgroup="A",
        one_liner=ONE_LINER,
        record=PatientRecord(oncology_profile=profile, demographics={"age": 61}),
        references={"guideline": reference, "given": reference},
    )


def ask(*queries):
    return write_response(queries=queries)


def recommend(treatment, reasoning=""):
    return write_response(reasoning, recommendation=treatment)


def played(who, *responses, **rules):
    episode = Episode(who, Rules(**rules))
    for response in responses:
        advance([episode], [response], MEDIATOR)
    return episode
