import dataclasses
import lzma
import threading
from collections import Counter
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import openpyxl
import pytest

from graybench.consult.cohort import tcga_files as files
from graybench.consult.cohort.build import build_cohort, fetch, input_files
from graybench.consult.cohort.facts import facts_of
from graybench.consult.cohort.guideline import advice
from graybench.consult.cohort.patient import Cohort
from graybench.consult.cohort.regimens import read_regimen
from graybench.consult.cohort.settings import CohortSettings
from graybench.consult.cohort.tcga import tcga_cohort
from graybench.errors import InputError

STUDY = "coadread_tcga_pan_can_atlas_2018"


@pytest.fixture(scope="module")
def colon(shared_data):
    return shared_data / "colon"


@pytest.fixture(scope="module")
def cohort(colon):
    return build_cohort(CohortSettings(path=str(colon)))


@pytest.fixture
def unpacked(colon, tmp_path):
    (folder := tmp_path / "unpacked").mkdir()
    for path in colon.glob("*.xz"):
        (folder / path.stem).write_bytes(lzma.decompress(path.read_bytes()))
    return folder


def as_exports(folder):
    """Turn the biomarker table back into cBioPortal's two exports, with rows to be ignored."""
    rows = [line.split("\t") for line in (folder / files.BIOMARKERS).read_text().splitlines()[1:]]
    (folder / files.BIOMARKERS).unlink()
    book = openpyxl.Workbook()
    book.active.append(["Study ID", "Patient ID", "Sample ID", "MSIsensor Score"])
    lines = ["STUDY_ID\tSAMPLE_ID\tAPC\tBRAF\tKRAS\tNRAS"]
    for patient, sample, _, _, score, _, _, kras, nras, braf in reversed(rows):
        book.active.append([STUDY, patient, sample, float(score) if score else "NA"])
        lines.append(f"{STUDY}\t{sample}\tWT\t{braf}\t{kras}\t{nras}")
    book.active.append(["another_study", rows[0][0], rows[0][1], 50])
    book.active.append([STUDY, "TCGA-XX-RECT", "TCGA-XX-RECT-01", 50])
    book.save(folder / files.SCORES)
    (folder / files.MUTATIONS).write_text("\n".join(lines) + "\n")


@contextmanager
def mirror(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            url = f"http://127.0.0.1:{server.server_port}"
            yield CohortSettings(mirror=url, download_folder=str(folder.parent / "data"))
        finally:
            server.shutdown()


def test_attrition_and_no_false_alarm(cohort):
    counts = [step.patients for step in cohort.attrition]
    assert counts == [459, 448, 447, 446, 443, 443, 443, 148, 140, 134, 128, 128]
    assert (len(cohort.on("guideline")), len(cohort.on("given"))) == (443, 128)
    assert cohort.problems == []


def test_treatments_given_by_stage(cohort):
    given = [
        (facts_of(p.record).stage, read_regimen(p.references["given"].treatment_plan.regimen))
        for p in cohort.on("given")
    ]
    counts = Counter((stage, regimen.backbone) for stage, regimen in given)
    backbones = ("FOLFOX", "CAPOX", "FOLFIRI", "5-FU", "capecitabine")
    table = [[counts[stage, name] for name in backbones] for stage in ("I", "II", "III", "IV")]
    assert table == [[0, 0, 1, 2, 0], [16, 0, 0, 0, 3], [52, 4, 1, 11, 7], [17, 1, 9, 1, 3]]
    assert round(100 * sum(row[0] for row in table) / len(given)) == 66
    assert Counter(s for s, r in given if "bevacizumab" in r.drugs) == {"II": 1, "III": 3, "IV": 13}


def test_guideline_situations(cohort):
    assert Counter(advice(facts_of(p.record)).situation for p in cohort.patients) == {
        "I": 75,
        "II, MSI-high, no risk feature": 21,
        "II, MSI-high, risk feature": 18,
        "II, other, no risk feature": 81,
        "II, other, risk feature": 56,
        "III, T1-3 N1": 67,
        "III, T4 or N2": 60,
        "IV, MSI-high": 2,
        "IV, other": 63,
    }


def test_the_agent_sees_no_barcode_and_must_ask_for_the_stage(cohort):
    for patient in cohort.patients:
        assert "TCGA" not in patient.one_liner + patient.record.model_dump_json()
        assert "stage" not in patient.one_liner.lower()


def test_consent_follows_the_annotation_and_outcomes_never_reach_a_record(colon, cohort):
    assert "TCGA-A6-2670" not in cohort.model_dump_json()
    tables = files.read_tables(colon)
    outcomes = ("vital_status", "tumor_status", "pharmaceutical_tx_adjuvant", "death_days_to")
    assert set(outcomes) <= set(tables.patients[0])
    rows = [row | dict.fromkeys(outcomes, "changed") for row in tables.patients[:40]]
    note = {
        "entity_id": rows[0]["bcr_patient_uuid"].upper(),
        "category": "Subject withdrew consent",
    }
    changed = dataclasses.replace(tables, patients=rows, annotations=[*tables.annotations, note])
    patients = tcga_cohort(changed).patients
    assert cohort.patients[0].id == rows[0]["bcr_patient_barcode"]
    assert len(patients) > 30
    assert patients == cohort.patients[1 : len(patients) + 1]


def test_a_download_gives_the_same_cohort_and_is_made_once(unpacked, cohort, tmp_path):
    as_exports(unpacked)
    with mirror(unpacked) as settings:
        fetch(settings)
    assert fetch(settings) == tmp_path / "data" / "tcga-coad"
    build_cohort(settings).write(tmp_path / "cohort.json")
    assert Cohort.read(tmp_path / "cohort.json") == cohort


@pytest.mark.parametrize(
    ("content", "cause"), [(b"a\tb\n", "its SHA-256 is not"), (b"<html>", "this is a web page")]
)
def test_a_wrong_download_is_not_kept(tmp_path, content, cause):
    (folder := tmp_path / "mirror").mkdir()
    (folder / files.PATIENTS).write_bytes(content)
    with mirror(folder) as settings, pytest.raises(InputError, match=f"{cause}.*cohort.path"):
        fetch(settings)
    assert {path.suffix for path in (tmp_path / "data" / "tcga-coad").iterdir()} <= {".lock"}


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [(files.ANNOTATIONS, "withdrew", "gave"), (files.BIOMARKERS, "G12D", "WT")],
)
def test_a_changed_or_missing_table_is_named(unpacked, name, old, new):
    settings, path = CohortSettings(path=str(unpacked)), unpacked / name
    assert len(input_files(settings)) == 4
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=f"{name}: .*not the published"):
        build_cohort(settings)
    path.unlink()
    with pytest.raises(InputError, match=f"it needs {name}"):
        build_cohort(settings)
