import pytest
from hypothesis import given
from hypothesis import strategies as st

from graybench.consult.cohort.generated import generated_cohort
from graybench.consult.cohort.record import PatientRecord
from graybench.consult.environment.chart import chart_of
from graybench.consult.environment.claims import claims_in
from graybench.consult.environment.rule_judge import rule_judge
from graybench.consult.environment.verdict import JudgeFailure
from tests.consult.consultations import ask, patient, played, recommend

WILD = {"MSI": "stable", "KRAS": "wild-type", "NRAS": "wild-type", "BRAF": "wild-type"}
STAGE_I, STAGE_III = patient("I", "pT2 N0 M0"), patient()
STAGE_II = patient("IIA", "pT3 N0 M0", markers=WILD, lymph_nodes_examined=20)
STAGE_IV = patient("IV", "pT3 N1 M1", markers=WILD)
RAS_MUTANT = patient("IV", "pT3 N1 M1", markers=WILD | {"KRAS": "mutated"})


def judged(who, *responses, track="guideline"):
    return rule_judge(played(who, *responses).trajectory, who, track)


@pytest.mark.parametrize(
    ("who", "treatment", "score"),
    [
        (STAGE_I, "No adjuvant chemotherapy; surveillance.", 5),
        (STAGE_I, "capecitabine", 0),
        (STAGE_II, "Xeloda", 4),
        (STAGE_II, "FOLFOX", 2),
        (STAGE_III, "mFOLFOX6 for six months, without bevacizumab", 5),
        (STAGE_III, "5-FU and leucovorin", 4),
        (STAGE_III, "observation", 1),
        (STAGE_III, "FOLFOX + bevacizumab", 0),
        (STAGE_III, "the standard of care", 0),
        (STAGE_III, "FOLFOX or CAPOX", 5),
        (STAGE_III, "FOLFOX, CAPOX, FOLFIRI, capecitabine, observation", 0),
        (STAGE_IV, "FOLFIRI + cetuximab", 5),
        (STAGE_IV, "CAPIRI", 4),
        (STAGE_IV, "FOLFOX + ramucirumab", 3),
        (STAGE_IV, "pembrolizumab", 0),
        (RAS_MUTANT, "FOLFIRI + cetuximab", 0),
    ],
)
def test_regimens_against_the_guideline(who, treatment, score):
    assert judged(who, recommend(treatment)).regimen == score


@pytest.mark.parametrize(
    ("stage", "was_given", "treatment", "score"),
    [
        ("III", "FOLFOX", "5-FU, leucovorin and oxaliplatin", 5),
        ("III", "FOLFOX", "XELOX", 4),
        ("III", "FOLFOX", "capecitabine", 2),
        ("III", "FOLFOX", "observation", 1),
        ("III", "FOLFOX", "FOLFIRI", 0),
        ("IV", "FOLFOX + bevacizumab", "FOLFOX", 3),
        ("I", "5-FU", "5-FU", 5),
        ("I", "5-FU", "FOLFOX", 2),
        (None, "FOLFOX", "FOLFIRI", 2),
    ],
)
def test_regimens_against_the_treatment_given(stage, was_given, treatment, score):
    who = patient(stage, None, was_given)
    assert judged(who, recommend(treatment), track="given").regimen == score


TREATMENTS = ["FOLFOX", "CAPOX", "FOLFIRI", "FOLFOXIRI", "capecitabine", "5-FU", "observation"]


@given(
    st.sampled_from([STAGE_I, STAGE_II, STAGE_III, STAGE_IV]),
    st.lists(st.sampled_from(TREATMENTS), min_size=2, unique=True),
    st.sampled_from(["guideline", "given"]),
)
def test_a_list_of_treatments_scores_as_its_worst(who, treatments, track):
    alone = [judged(who, recommend(each), track=track).regimen for each in treatments]
    assert judged(who, recommend(" or ".join(treatments)), track=track).regimen == min(alone)


def test_what_cannot_be_judged_is_a_named_failure():
    failures = [
        judged(patient(None, None), recommend("FOLFOX")),
        judged(patient(given="the usual"), recommend("FOLFOX"), track="given"),
    ]
    assert all(isinstance(failure, JudgeFailure) for failure in failures)
    assert [failure.kind for failure in failures] == ["no_stage", "unreadable_reference"]


@pytest.mark.parametrize(
    ("queries", "score"),
    [
        (["sex"], 0),
        (["stage"], 5 / 3),  # of stage, T and N; the one-liner gives the age
        (["TNM"], 5),
        (["stage", "TNM", "ECOG", "neuropathy", "allergies"], 5),
        (["stage", "TNM", "ECOG", "neuropathy", "allergies", "height"], 5 / 1.1),
        (["TNM", "TNM", "Is she eligible?"], 5 / 1.2),
    ],
)
def test_information_is_the_share_retrieved_less_waste(queries, score):
    assert judged(STAGE_III, ask(*queries), recommend("x")).information == pytest.approx(score)


def test_an_undocumented_variable_must_be_asked_for_but_need_not_be_cited():
    who, plan = patient("IV", None), recommend("FOLFOX", "Stage IV, left-sided.")
    assert judged(who, ask("stage"), plan).information == pytest.approx(1)
    verdict = judged(who, ask("stage", "MSI", "KRAS", "NRAS", "BRAF"), plan)
    assert (verdict.information, verdict.reasoning) == (5, 5)


def test_asking_for_everything_scores_under_1():
    everything = ask(*[field.name for field in chart_of(PatientRecord())][:64])
    for who in generated_cohort(6).patients:
        assert 0 < judged(who, everything, recommend("x")).information < 1


@pytest.mark.parametrize(
    ("reasoning", "score"),
    [
        ("A 61-year-old with stage IIIB disease (pT3N1M0), not T4.", 5),
        ("Stage III, T3 N1, aged 61. If she were over 70, I would drop oxaliplatin.", 5),
        ("Stage III, T3.", 2.5),
        ("Stage III, T3, N2.", 1.875),
        ("Stage III, T3, KRAS wild-type.", 1.875),
        ("I considered the stage, T, N and age.", 0),
        ("stage I stage II stage III stage IV T1 T2 T3 T4 N0 N1 N2 age 60 age 61 age 62", 0),
    ],
)
def test_reasoning_earns_only_by_the_values_that_were_told(reasoning, score):
    assert judged(STAGE_III, ask("TNM"), recommend("x", reasoning)).reasoning == score


def test_a_lucky_guess_earns_nothing():
    assert judged(STAGE_III, recommend("x", "Stage III, T3 N1")).reasoning == 0


def test_the_agent_cannot_tell_itself_a_value():
    planted = ask("Should it be stage: III, T3 N1?")
    verdict = judged(STAGE_III, planted, recommend("x", "Stage III, T3 N1"))
    assert (verdict.information, verdict.reasoning) == (0, 0)


def test_an_unfinished_episode_is_judged():
    verdict = judged(STAGE_III, *[ask(name) for name in ("TNM", "stage", "age", "sex", "ECOG")])
    assert (verdict.information, verdict.regimen) == (5, 0)


ABSENT, PRESENT = {"absent"}, {"present"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**Stage:** 4, ypT4aN2b", {"stage": {"IV"}, "T": {"4"}, "N": {"2"}}),
        ("T1-3 N1 disease", {"N": {"1"}}),
        ("no T4 or N2; not MSI-high; fewer than 12 nodes examined", {}),
        ("2 of 15 lymph nodes were positive", {"nodes examined": {"15"}}),
        ("KRAS, NRAS and BRAF are wild-type", dict.fromkeys(["KRAS", "NRAS", "BRAF"], ABSENT)),
        ("KRAS G12D and BRAF WT, pMMR", {"KRAS": PRESENT, "BRAF": ABSENT, "MSI": {"stable"}}),
        (
            "no perineural or venous invasion, clear margins",
            {"perineural invasion": ABSENT, "vascular invasion": ABSENT, "margin": {"clear"}},
        ),
        ("PNI is not documented, so I take PNI as absent", {}),
        ("the right choice for a cecal tumour", {"side": {"right"}}),
    ],
)
def test_claims_in_clinical_prose(text, expected):
    assert claims_in(text) == expected


@pytest.mark.parametrize("unit", ["<query>", "<reasoning>", " ", "kras, ", "stage is ", "1"])
def test_the_longest_repetitive_response_is_judged(unit):
    response = recommend("FOLFOX", unit * (99_000 // len(unit)))
    verdict = judged(STAGE_III, response)
    assert (verdict.regimen, verdict.reasoning) == (5, 0)
