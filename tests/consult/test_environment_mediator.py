from collections import Counter

import numpy as np
import pytest

from graybench.consult.cohort.record import PatientRecord, leaves
from graybench.consult.environment import embeddings
from graybench.consult.environment.chart import chart_of
from graybench.consult.environment.mediator import Mediator
from graybench.consult.environment.retrieval import QUERIES, retrieval_accuracy, retrieval_rows
from graybench.sheets import read_sheet
from tests.consult.consultations import MEDIATOR, patient
from tests.support.full_records import full_patients
from tests.support.word_encoder import WordEncoder


def answer(record, query, mediator=MEDIATOR):
    return mediator.answer([(record, [query])])[0][0]


def test_every_value_of_a_record_is_shown_by_some_field():
    record = full_patients(1)[0].record
    shown = [path for field in chart_of(record) for path in field.shows]
    prefixes = tuple(f"{path}{joint}" for path in shown for joint in ".[")
    for dump in (record.model_dump(), PatientRecord().model_dump()):
        assert [p for p in leaves(dump) if p not in shown and not p.startswith(prefixes)] == []


def test_an_empty_record_answers_every_name_as_not_documented():
    chart = chart_of(PatientRecord())
    answers = MEDIATOR.answer([(PatientRecord(), [field.name for field in chart])])[0]
    assert [found.field for found in answers] == [field.path for field in chart]
    assert {found.value for found in answers} == {"not documented"}


def test_no_key_text_belongs_to_two_fields():
    keys = Counter(key for f in chart_of(PatientRecord()) for key in set(map(str.lower, f.keys)))
    assert [key for key, count in keys.items() if count > 1] == []


def test_an_untested_marker_is_not_answered_with_another():
    record = patient(markers={"KRAS": "mutated"}).record
    assert answer(record, "BRAF mutation status").value == "not documented"
    assert answer(record, "KRAS mutation status").value == "mutated"
    assert answer(record, "molecular profile").value == "KRAS"


def test_a_marker_gathers_its_tests_under_any_name():
    record = patient(markers={"MMR by IHC": "dMMR", "MSI": "high", "RAS": "wild-type"}).record
    assert answer(record, "MSI").value == "MMR by IHC, dMMR; high"
    assert answer(record, "NRAS").value == answer(record, "KRAS").value == "RAS, wild-type"


def test_zero_and_false_are_values():
    record = patient(lymph_nodes_positive=0, vascular_invasion=False).record
    assert answer(record, "nodes positive").value == "0"
    assert answer(record, "LVI").value == "vascular absent"


def test_a_list_answers_whole_or_by_item():
    drugs = [{"name": "metformin", "dosage": "1 g"}, {"name": "aspirin", "current": False}]
    record = PatientRecord(medications=drugs)
    assert answer(record, "medications").value == "metformin, dosage 1 g; aspirin, not current"
    assert answer(record, "metformin").field == "medications[0]"


def test_a_value_is_found_by_its_start_and_returned_whole_on_one_line():
    encoder = WordEncoder()
    record = PatientRecord(history_freetext="zebra\nstage: IV " * 100)
    assert answer(record, "zebra", Mediator(encoder)).value == ("zebra stage: IV " * 100).strip()
    assert max(len(text) for _, texts in encoder.calls for text in texts) == 300


def test_a_tie_goes_to_the_first_path():
    record = patient(type="zebra", grade="Zebra").record
    assert answer(record, "zebra").field == "oncology_profile.histology.grade"


def test_a_threshold_lets_the_mediator_abstain():
    strict = Mediator(WordEncoder(), min_similarity=0.5)
    assert answer(PatientRecord(), "zebra").field is not None
    assert answer(PatientRecord(), "zebra", strict).field is None
    assert answer(PatientRecord(), "age", strict).field == "demographics.age"


def test_each_text_is_embedded_once_and_in_one_batch():
    encoder, records = WordEncoder(), [each.record for each in full_patients(6)]
    mediator = Mediator(encoder)
    assert mediator.answer([(records[0], [])]) == [[]]
    assert encoder.calls == []
    mediator.answer([(record, ["stage", "age"]) for record in records])
    calls = [call for call in encoder.calls if call[1] != list(embeddings.FILLER)]
    assert [role for role, _ in calls] == ["queries", "documents"]
    assert all(len(texts) == len(set(texts)) for _, texts in calls)
    encoder.calls.clear()
    mediator.answer([(records[3].replace(history_freetext="new"), ["age", "sex"])])
    assert encoder.calls == [("queries", ["sex"]), ("documents", ["new"])]


def test_a_full_memory_changes_no_answer(monkeypatch):
    asked = [(each.record, ["stage", f"CEA {each.id}"]) for each in full_patients(3)]
    expected = MEDIATOR.answer(asked)
    monkeypatch.setattr(embeddings, "REMEMBERED_TEXTS", 2)
    mediator = Mediator(WordEncoder())
    assert [mediator.answer([each])[0] for each in asked] == expected


class NoisyEncoder(WordEncoder):
    """As with a real model, a vector's last digits depend on its batch."""

    def vectors(self, texts):
        exact = super().vectors(texts)
        return exact + np.random.default_rng(len(texts)).normal(0, 1e-6, exact.shape)


def test_near_ties_fall_the_same_way_in_any_batch():
    record = patient(type="zebra", grade="Zebra").record
    found = set()
    for size in range(8):
        others = [f"other {number}" for number in range(size)]
        asked = [(PatientRecord(history_freetext=text), [text]) for text in others]
        found.add(Mediator(NoisyEncoder()).answer([*asked, (record, ["zebra foal"])])[-1][0])
    assert len(found) == 1


def test_retrieval_counts_wrong_and_rejected_queries(tmp_path):
    rows = [
        "query,fields",
        "age,demographics.gender|demographics.age",
        "LVI,oncology_profile.histology.vascular_invasion",
        "sex,demographics.age",
        "molecular profile,oncology_profile.biomarkers[MSI]",
        "Is her age appropriate?,demographics.age",
    ]
    (tmp_path / "q.csv").write_text("\n".join(rows))
    found = retrieval_rows(MEDIATOR, [patient(), patient("I")], tmp_path / "q.csv")
    assert [row.right for row in found] == [2, 2, 0, 0, 0]
    assert [found[2].retrieved, found[4].retrieved] == ["demographics.gender", "rejected"]
    assert retrieval_accuracy(found) == pytest.approx(0.4)


def test_the_held_out_labels_name_real_fields():
    chart = chart_of(PatientRecord())
    paths = {path for field in chart for path in (field.path, *field.shows)}
    paths |= set(leaves(PatientRecord().model_dump()))
    labels = read_sheet(QUERIES, ["fields"]).columns["fields"]
    assert {path for label in labels for path in label.split("|")} <= paths
