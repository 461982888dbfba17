import pytest
from hypothesis import given
from hypothesis import strategies as st

from graybench.consult.cohort.regimens import read_options, read_regimen

READINGS = {
    "mFOLFOX6 (5-FU, leucovorin, oxaliplatin) for 6 months, followed by surveillance.": "FOLFOX",
    "5-FU, leucovorin and oxaliplatin (FOLFOX)": "FOLFOX",
    "flourouracil and oxaloplatin": "FOLFOX",
    "Xeloda 1,000 mg/m2 with Eloxatin": "CAPOX",
    "oxaliplatin with a fluoropyrimidine (XELOX)": "CAPOX",
    "Single-agent fluoropyrimidine (capecitabine)": "capecitabine",
    "C1 FOLFIRI/Zaltrap": "FOLFIRI + aflibercept",
    "FOLFOX for 3 or 6 months plus bev": "FOLFOX + bevacizumab",
    "FOLFOX + zimberelimab": "FOLFOX + zimberelimab",
    "FOLFOX with close observation for neuropathy": "FOLFOX",
    "Adjuvant FOLFOX, as she is at risk of recurrence": "FOLFOX",
    "FOLFOX then FOLFIRI at progression": "FOLFOX",
    "FOLFOX plus Avastin followed by maintenance capecitabine": "FOLFOX + bevacizumab",
    "No adjuvant chemotherapy. Surveillance with CEA.": "observation",
    "Adjuvant chemotherapy is not indicated.": "observation",
    "Observation; FOLFOX is not recommended.": "observation",
    "FOLFOX, FOLFIRI or CAPOX is not recommended; observe": "observation",
    "I do not recommend FOLFOX or CAPOX. Capecitabine alone.": "capecitabine",
    "FOLFOX; avoid cetuximab, panitumumab or irinotecan": "FOLFOX",
    "FOLFOX, irinotecan is not recommended": "FOLFOX",
    "As there is no neuropathy FOLFOX is appropriate": "FOLFOX",
    "Capecitabine rather than FOLFOX": "capecitabine",
    "FOLFOX without oxaliplatin": "5-FU",
    "Do not observe: give CAPOX": "CAPOX",
    "FOLFOX or observation": "FOLFOX | observation",
    "FOLFOXIRI, FOLFOX": "FOLFOXIRI | FOLFOX",
    "FOLFOX +/- bevacizumab": "FOLFOX | FOLFOX + bevacizumab",
    "FOLFOX or CAPOX with bevacizumab": "FOLFOX + bevacizumab | CAPOX + bevacizumab",
    "FOLFIRI plus cetuximab or panitumumab": "FOLFIRI + cetuximab | FOLFIRI + panitumumab",
    "5-FU or capecitabine plus oxaliplatin": "FOLFOX | CAPOX",
    "oxaliplatin plus 5-FU or capecitabine": "FOLFOX | CAPOX",
    "FOLFOX (oxaliplatin, 5-FU) or capecitabine": "FOLFOX | capecitabine",
    "Pembrolizumab, or nivolumab with ipilimumab": "pembrolizumab | ipilimumab + nivolumab",
    "chemotherapy": "",
    "not FOLFOX": "",
    "ciprofloxacin, folate and lovastatin": "",
}


@pytest.mark.parametrize("text", READINGS)
def test_what_a_recommendation_commits_to(text):
    assert " | ".join(option.name for option in read_options(text)) == READINGS[text]


@given(
    st.lists(
        st.sampled_from(["FOLFOX", "CAPOX", "FOLFIRI", "FOLFOXIRI", "observation"]),
        min_size=2,
        unique=True,
    ),
    st.sampled_from([" or ", ", ", " / ", " ", ", or ", " vs "]),
)
def test_naming_several_treatments_commits_to_none(names, joint):
    text = joint.join(names)
    assert {option.name for option in read_options(text)} == set(names)
    assert not read_regimen(text).name


@given(st.lists(st.sampled_from([*" ".join(READINGS).split(), "±", "\n", "(", "é"])))
def test_any_jumble_is_read_into_options_that_name_themselves(words):
    for option in read_options(" ".join(words)):
        assert option.observation != bool(option.drugs)
