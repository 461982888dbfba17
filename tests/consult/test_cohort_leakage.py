import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graybench.consult.cohort.generated import generated_cohort
from graybench.consult.cohort.leakage import find_leaks
from graybench.consult.cohort.record import PatientRecord, leaves
from graybench.consult.cohort.regimens import read_options

# Written out here, so that the scan is not tested against its own vocabulary.
GIVEAWAYS = {
    "FOLFOX": "FOLFOX|mFOLFOX6|FOLFOX-4|oxaliplatin|oxaliplatinum|oxalliplatin|Eloxatin®|5-FU|5FU|"
    "5 FU|5\N{NON-BREAKING HYPHEN}FU|5-fluorouracil|flourouracil|Adrucil|leucovorin|folinic acid|"
    "startFOLFOXtoday|a platinum doublet",
    "CAPOX": "CAPOX|CapeOx|Cape/Ox|XELOX|Xeloda|Xeloda™|capecitabine|capecitibine|capécitabine|"
    "a fluoropyrimidine|cape 1000 mg/m2|XelodaBID",
    "FOLFIRI + bevacizumab": "FOLFIRI|irinotecan|Camptosar|CPT-11|Avastin|Mvasi|bevacizumab-awwb|"
    "bev|bevacuzimab",
    "FOLFOXIRI + panitumumab": "FOLFIRINOX|Vectibix|anti-EGFR",
    "pembrolizumab": "Keytruda|pembro|pembro\N{SOFT HYPHEN}lizumab|immunotherapy",
    "zimberelimab": "zimberelimab",
    "observation": "no adjuvant chemotherapy|plan: observation|chemotherapy is not indicated",
}
PLANTS = [(answer, name) for answer, names in GIVEAWAYS.items() for name in names.split("|")]
RECORD = generated_cohort(3).patients[1].record.model_dump() | {
    "medications": [{"name": "metformin", "indication": "diabetes"}],
    "allergies": [{"allergen": "penicillin"}],
    "diagnosis": [{"name": "Colon cancer", "relevant_keys": ["imaging"]}],
}
TEXT_PATHS = [
    path for path, value in leaves(RECORD).items() if isinstance(value, str) and value != "R0"
]


def planted(value, target, text, path=""):
    if isinstance(value, dict):
        return {k: planted(v, target, text, f"{path}.{k}".lstrip(".")) for k, v in value.items()}
    if isinstance(value, list):
        return [planted(v, target, text, f"{path}[{at}]") for at, v in enumerate(value)]
    return text if path == target else value


def leaking_paths(record, answer, one_liner="A patient.", plan_date=None):
    record = PatientRecord.model_validate(record)
    return {leak.path for leak in find_leaks(one_liner, record, read_options(answer), plan_date)}


def test_every_name_is_caught_in_the_one_liner():
    missed = [name for answer, name in PLANTS if leaking_paths({}, answer, name) != {"one_liner"}]
    assert not missed


def test_every_text_field_is_scanned():
    assert len(TEXT_PATHS) > 25
    for path in TEXT_PATHS:
        assert leaking_paths(planted(RECORD, path, "FOLFOX"), "FOLFOX") == {path}


@given(
    st.sampled_from(PLANTS),
    st.sampled_from(TEXT_PATHS),
    st.sampled_from(["{}", "Will start {}.", "({})", "x/{}+y", "plan: {}", "not for\n{}, 85 mg"]),
    st.randoms(),
)
def test_a_planted_leak_is_caught_in_any_field_case_and_setting(plant, path, frame, rng):
    answer, name = plant
    name = "".join(rng.choice([letter.upper(), letter.lower()]) for letter in name)
    assert leaking_paths(planted(RECORD, path, frame.format(name)), answer) == {path}


def test_everyday_words_and_other_drugs_raise_no_alarm():
    text = (
        "Folic acid, folate, ciprofloxacin, lovastatin, fluconazole, oxalate stones, rituximab. "
        "LV function normal; f/u in Cape Cod; 25 fu. Found at surveillance colonoscopy. "
        "Admitted for observation. Diabetes, on no treatment. No platinum allergy. Pulse ox 98."
    )
    assert leaking_paths({}, "; ".join(GIVEAWAYS), text) == set()
    assert leaking_paths({"allergies": [{"allergen": "oxaliplatin"}]}, "FOLFIRI") == set()


@pytest.mark.parametrize(
    ("therapy", "leaking"),
    [
        ({"regimen": "FOLFOX", "reason_stopped": "5-FU toxicity"}, None),
        ({"regimen": "FOLFIRI", "date_last_dose": "2024-02-29"}, None),
        ({"regimen": "FOLFIRI", "date_last_dose": "2024-03-01"}, "regimen"),
        ({"regimen": "FOLFIRI", "date_last_dose": "2024-01-05"}, None),
        ({"regimen": "FOLFIRI", "date_last_dose": "Feb 2024"}, None),
        ({"regimen": "FOLFIRI", "date_last_dose": "unknown"}, None),
        ({"regimen": "FOLFIRI", "date_last_dose": "March 5, 2024"}, "regimen"),
        ({"regimen": "FOLFIRI", "date_last_dose": "2024-03"}, "regimen"),
        ({"regimen": "FOLFIRI", "date_last_dose": "02/03/2024"}, "regimen"),
        ({"regimen": "FOLFIRI", "date_last_dose": "Not yet started"}, "regimen"),
        ({"regimen": "FOLFIRI", "response": "To start next week"}, "regimen"),
        ({"regimen": "FOLFIRI", "reason_stopped": "ongoing"}, "regimen"),
        ({"regimen": "FOLFIRI as planned", "reason_stopped": "for planned surgery"}, None),
        ({"regimen": "FOLFIRI (planned)"}, "regimen"),
        ({"regimen": "CAPOX", "reason_stopped": "to switch to irinotecan"}, "reason_stopped"),
    ],
)
def test_prior_therapies_may_name_only_what_was_given(therapy, leaking):
    record = {"oncology_profile": {"prior_therapies": [therapy]}}
    found = leaking_paths(record, "FOLFIRI", plan_date=datetime.date(2024, 3, 1))
    assert found == ({f"oncology_profile.prior_therapies[0].{leaking}"} if leaking else set())
