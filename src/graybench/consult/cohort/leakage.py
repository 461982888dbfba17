"""Find the places where a record gives its own answer away."""

import datetime
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from graybench.consult.cohort.dates import latest_reading
from graybench.consult.cohort.drugs import class_of, mentions, plain
from graybench.consult.cohort.record import PatientRecord, PriorTherapy, leaves
from graybench.consult.cohort.regimens import Regimen

_PRIOR_THERAPY = re.compile(r"oncology_profile\.prior_therapies\[(\d+)\]")
_NOT_OVER = (
    r"(?<!as )\b(?:plan|will\b|to (?:be )?(?:start|begin)|schedul|upcoming|recommend|ongoing|"
    r"current|pending|in progress|not (?:yet )?(?:started|begun|given))"
)
# Too loose to read a recommendation by, but enough to give one away.
_HINTS = {
    "oxaliplatin": r"\bplatinum[ -](?:based|containing|doublet|regimen|chemo\w*)",
    "capecitabine": r"\bcape (?:\d|bid\b|alone|mono\w+)|\b(?:start\w*|adjuvant) cape\b",
}
# Exports that drop line breaks leave these inside other words.
_UNMISTAKABLE = re.compile(
    r"folfoxiri|folfirinox|folfox|folfiri|capox|capeox|xelox|xeloda|eloxatin|keytruda|oxaliplatin|"
    r"fluorouracil|capecitabine|irinotecan|bevacizumab|cetuximab|panitumumab|pembrolizumab"
)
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
        leaks += [Leak(path, words) for words in dict.fromkeys(_giveaways(text, hidden))]
        if observed and not past:
            leaks += [Leak(path, found[0]) for found in _OBSERVATION_PLAN.finditer(text)]
    return leaks


def _giveaways(text: str, hidden: set[str]) -> Iterator[str]:
    for part in (text, *_UNMISTAKABLE.findall(text)):
        for mention in mentions(part):
            if (class_of(mention.drugs) if mention.is_class else mention.drugs) & hidden:
                yield part[mention.start : mention.end]
    for drug in sorted(hidden & _HINTS.keys()):
        yield from re.findall(_HINTS[drug], text)


def _drugs_given(therapy: PriorTherapy, plan_date: datetime.date | None) -> set[str]:
    """None if the entry is the plan itself. "Stopped for planned surgery" does not make it so."""
    regimen, last_dose = plain(therapy.regimen), therapy.date_last_dose or ""
    statuses = (plain(text or "") for text in (therapy.response, therapy.reason_stopped, last_dose))
    if (
        re.search(_NOT_OVER, regimen)
        or any(re.match(_NOT_OVER, status) for status in statuses)
        or (plan_date and (day := latest_reading(last_dose)) and day >= plan_date)
    ):
        return set()
    named = {"leucovorin"}.union(*(mention.drugs for mention in mentions(regimen)))
    return named.union(drug for drug, hint in _HINTS.items() if re.search(hint, regimen))
