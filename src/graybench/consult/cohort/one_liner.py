"""The sentence that opens an episode, written from the record."""

from graybench.consult.cohort.facts import facts_of
from graybench.consult.cohort.record import PatientRecord
from graybench.consult.cohort.settings import OneLinerStyle

_PERSON = {"male": "man", "m": "man", "female": "woman", "f": "woman"}


def write_one_liner(record: PatientRecord, style: OneLinerStyle) -> str:
    histology, age = record.oncology_profile.histology, record.demographics.age
    person = _PERSON.get((record.demographics.gender or "").lower(), "patient")
    stage = facts_of(record).stage if style == "paper" else None
    words = [
        "Adult" if age is None else f"{age}-year-old",
        f"{person} with",
        stage and f"stage {stage}",
        (histology.type or "cancer").lower(),
        f"of the {(histology.primary_site or 'colon').lower()}",
    ]
    tnm = record.oncology_profile.staging.tnm_pathological
    return " ".join(filter(None, words)) + (", after resection." if tnm else ".")
