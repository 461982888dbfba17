import pytest

from graybench.consult.cohort.facts import Facts, facts_of, read_msi, read_mutation, read_stage
from graybench.consult.cohort.guideline import advice, deciding_variables
from graybench.consult.cohort.record import PatientRecord
from graybench.consult.cohort.regimens import read_regimen

LEFT_WILD_TYPE = Facts("IV", ras_mutant=False, braf_mutant=False, left_sided=True)


def record(**profile):
    return PatientRecord.model_validate({"oncology_profile": profile})


def standing(facts, text):
    advised, regimen = advice(facts), read_regimen(text)
    if advised.harm(regimen):
        return "harmful"
    if regimen in advised.preferred:
        return "preferred"
    return "acceptable" if regimen in advised.acceptable else "other"


@pytest.mark.parametrize(
    ("facts", "text", "expected"),
    [
        (Facts("I"), "observation", "preferred"),
        (Facts("I"), "capecitabine", "harmful"),
        (Facts("II", t=3), "capecitabine", "acceptable"),
        (Facts("II", t=4), "capecitabine", "preferred"),
        (Facts("II", t=4, msi_high=True), "capecitabine", "other"),
        (Facts("II", t=4, msi_high=True), "CAPOX", "acceptable"),
        (Facts("III"), "CAPOX", "preferred"),
        (Facts("III"), "FOLFIRI", "harmful"),
        (Facts("III"), "FOLFOX + bevacizumab", "harmful"),
        (Facts("III", msi_high=True), "FOLFOX + atezolizumab", "acceptable"),
        (Facts("IV", msi_high=True), "pembrolizumab", "preferred"),
        (Facts("IV", msi_high=False), "pembrolizumab", "harmful"),
        (Facts("IV", ras_mutant=True), "FOLFOX + panitumumab", "harmful"),
        (Facts("IV", left_sided=True), "FOLFOX + panitumumab", "other"),
        (LEFT_WILD_TYPE, "FOLFOX + panitumumab", "preferred"),
        (Facts("IV", braf_mutant=True), "encorafenib, cetuximab and FOLFOX", "acceptable"),
    ],
)
def test_the_standing_of_a_treatment(facts, text, expected):
    assert standing(facts, text) == expected


def test_results_are_read_as_charts_write_them():
    stages = {"Stage IIIB": "III", "IVA": "IV", "stage 2": "II", "pIA": "I", "in situ": None}
    assert {text: read_stage(text) for text in stages} == stages
    msi = {"dMMR": True, "MSI-H": True, "pMMR": False, "no loss": False, "not tested": None}
    msi |= {"not MSI-high": False, "unstable": True, "MSI-low": False}
    assert {text: read_msi(text) for text in msi} == msi
    kras = {"mutated p.G12D": True, "Gly13Asp": True, "mutated A155D": False, "mutated": True}
    kras |= {"wild-type": False, "not detected": False, "pending": None}
    assert {text: read_mutation("KRAS", text) for text in kras} == kras
    assert read_mutation("BRAF", "mutated V600E P403Lfs*8")
    assert read_mutation("BRAF", "mutated D594N") is False


@pytest.mark.parametrize(
    ("tnm", "stage"),
    [("pT2N0M0", "I"), ("pT4a N0 M0", "II"), ("ypT1N1bM0", "III"), ("M1b", "IV"), ("T3 N1", None)],
)
def test_a_missing_stage_group_follows_from_tnm(tnm, stage):
    assert facts_of(record(staging={"tnm_pathological": tnm})).stage == stage


def test_wild_type_kras_alone_does_not_make_ras_wild_type():
    kras = {"marker": "K-RAS", "status": "wild-type"}
    assert facts_of(record(biomarkers=[kras])).ras_mutant is None
    assert facts_of(record(biomarkers=[kras, kras | {"marker": "NRAS"}])).ras_mutant is False


def test_deciding_variables_say_where_the_record_holds_them():
    markers = [{"marker": "HER2"}, {"marker": "MMR", "status": "dMMR"}]
    found = deciding_variables(record(staging={"stage_group": "IV"}, biomarkers=markers))
    assert [(variable.name, variable.paths, variable.value) for variable in found] == [
        ("stage", ("oncology_profile.staging.stage_group",), "IV"),
        ("MSI", ("oncology_profile.biomarkers[1]",), "dMMR"),
    ]
