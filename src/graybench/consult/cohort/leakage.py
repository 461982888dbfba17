"""Find the places where a record gives its own answer away."""

import datetime
import re
from collections.abc import Iterable
from dataclasses import dataclass

from graybench.consult.cohort.drugs import Mention, class_of, mentions, plain
from graybench.consult.cohort.record import PatientRecord, PriorTherapy, leaves
from graybench.consult.cohort.regimens import Regimen

_PRIOR_THERAPY = re.compile(r"oncology_profile\.prior_therapies\[(\d+)\]")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_STILL_TO_COME = re.compile(r"\b(?:plan|will\b|to (?:start|begin)|schedul|upcoming|recommend)")
# The bare words are no leak: many tumours are found at a surveillance colonoscopy.
_OBSERVATION_PLAN = re.compile(
    r"\bno (?:(?:need|indication|role) for (?:adjuvant|chemo)|adjuvant|further (?:chemo|ther))"
    r"|\b(?:adjuvant \w+|chemo\w*) (?:is |was )?not (?:indicated|recommended|needed|required)"
    r"|\b(?:surgery|resection) (?:alone|only)"
    r"|\b(?:plan|planned|recommend\w*|advis\w+|opted|elected|proceed\w*|chose)\W+(?:\w+\W+){0,3}"
    r"(?:observation|surveillance(?! colonoscop)|watchful waiting)"
    r"|\b(?:observation|surveillance) (?:alone|only|(?:is|was) (?:planned|recommended|advised))"
)


@dataclass(frozen=True)
class Leak:
    path: str
    words: str


def find_leaks(
    one_liner: str,
    record: PatientRecord,
    answers: Iterable[Regimen],
    plan_date: datetime.date | None = None,
) -> list[Leak]:
    """Every mention of a drug of the answers, under any name, or of a plan to observe.

    An entry of `prior_therapies` may speak of its own regimen, if that does lie in the past.
    """
    answers = list(answers)
    secret = {drug for answer in answers for drug in answer.drugs}
    if "fluorouracil" in secret:
        secret.add("leucovorin")
    observed = any(answer.observation for answer in answers)
    therapies, leaks = record.oncology_profile.prior_therapies, []
    for path, value in {"one_liner": one_liner, **leaves(record.model_dump())}.items():
        if not isinstance(value, str):
            continue
        text, past = plain(value), _PRIOR_THERAPY.match(path)
        hidden = secret - _drugs_given(therapies[int(past[1])], plan_date) if past else secret
        leaks += [Leak(path, text[m.start : m.end]) for m in mentions(text) if _tells(m, hidden)]
        if observed and not past:
            leaks += [Leak(path, found[0]) for found in _OBSERVATION_PLAN.finditer(text)]
    return leaks


def _tells(mention: Mention, hidden: set[str]) -> bool:
    return bool((class_of(mention.drugs) if mention.is_class else mention.drugs) & hidden)


def _drugs_given(therapy: PriorTherapy, plan_date: datetime.date | None) -> set[str]:
    regimen, last_dose = plain(therapy.regimen), _ISO_DATE.match(therapy.date_last_dose or "")
    if _STILL_TO_COME.search(regimen) or (
        plan_date and last_dose and last_dose[0] >= str(plan_date)
    ):
        return set()
    return {"leucovorin"}.union(*(mention.drugs for mention in mentions(regimen)))
