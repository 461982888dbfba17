import re

import numpy as np
import pytest

from graybench.errors import InputError
from graybench.planning.cases import tables
from graybench.planning.cases.folder import read_patient
from tests.support.patients import (
    assert_same_anatomy,
    assert_same_case,
    read_anatomy,
    write_patient,
    write_table,
)


def test_a_patient_worked_by_hand(tmp_path):
    files = {
        "possible_dose_mask": ",data\n30,\n10,\n20,\n20,\n",
        "voxel_dimensions": "4.0e+00\n5.0e+00\n2.5e+00\n",
        "PTV70": ",data\n30,\n",
        "LeftParotid": ",data\n99,\n10,\n98,\n99,\n",
        "Brainstem": ",data\n7,\n",
        "Larynx": ",data\n",
        "dose": ",data\n30,70.5\n99,3.0\n10,0.011\n",
        "ct": ",data\n10,524.0\n20,1024.0\n30,5000.0\n",
    }
    for stem, text in files.items():
        (tmp_path / f"{stem}.csv").write_text(text)
    anatomy = read_patient(tmp_path)
    assert anatomy.voxels.tolist() == [10, 20, 30]
    assert anatomy.voxel_cc == 0.05
    assert anatomy.reference_dose.tolist() == [0.011, 0, 70.5]
    assert anatomy.density.tolist() == [0.5, 1, 2.5]
    assert anatomy.prescriptions_gy == {"PTV_7000": 70}
    assert {name: (s.rows.tolist(), s.n_outside) for name, s in anatomy.structures.items()} == {
        "PTV_7000": ([2], 0),
        "Brainstem": ([], 1),
        "Parotid_L": ([0], 2),
        "External": ([0, 1, 2], 0),
    }


def test_without_a_matrix_the_engine_computes_one(patient, small_case):
    case = read_patient(patient)
    assert (case.case_id, case.source) == ("pt_6", "openkbp")
    assert_same_case(case, small_case)


def test_a_patient_needs_no_reference_dose(patient):
    (patient / "dose.csv").unlink()
    assert read_patient(patient).reference_dose is None


def test_a_corrected_ct_renames_the_matrix(patient, small_case):
    before = read_patient(patient)
    assert read_patient(patient).matrix_name == before.matrix_name
    write_table(patient / "ct.csv", small_case.voxels, np.full(len(small_case.voxels), 1000))
    after = read_patient(patient)
    assert after.influence.shape == before.influence.shape
    assert after.matrix_name != before.matrix_name


@pytest.mark.parametrize("has_matrix", [False, True])
def test_an_edited_contour_renames_the_matrix(tmp_path, small_case, has_matrix):
    patient = write_patient(tmp_path / "pt_6", small_case, matrix=has_matrix)
    before = read_patient(patient)
    (patient / "Mandible.csv").write_bytes((patient / "PTV70.csv").read_bytes())
    after = read_patient(patient)
    assert (after.influence != before.influence).nnz == 0
    assert after.matrix_name != before.matrix_name


SAVED_AS = {
    "crlf and bom": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", ", "),
    "quotes": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "upper case": str.upper,
    "empty rows": lambda text: "\n" + text.replace("\n", "\n,\n\n", 2) + ",\n\n",
    "title": lambda text: "Exported; patient 6\n\n" + text,
    "no header": lambda text: text.removeprefix(",data\n"),
    "other header": lambda text: text.replace(",data", "index,value"),
    "no last newline": lambda text: text.rstrip("\n"),
    "spare column": lambda text: text.replace("\n", ",\n"),
}


@pytest.mark.parametrize("resave", SAVED_AS.values(), ids=SAVED_AS)
def test_files_as_people_save_them_give_the_same_case(patient_with_matrix, small_case, resave):
    for path in patient_with_matrix.glob("*.csv"):
        path.write_bytes(resave(path.read_text()).encode())
    assert_same_case(read_patient(patient_with_matrix), small_case)


def test_file_names_may_be_canonical_and_in_any_case(patient, small_case):
    (patient / "LeftParotid.csv").rename(patient / "parotid_l.CSV")
    (patient / "PTV70.csv").rename(patient / "PTV_70.csv")
    (patient / "SpinalCord.csv").rename(patient / "Spinal Cord.csv")
    (patient / "Mandible.nii.gz").write_bytes(b"the original of Mandible.csv")
    (patient / "notes.csv").write_text("fractions,35\n")
    (patient / "._PTV70.csv").write_bytes(b"\0\5")
    assert_same_anatomy(read_anatomy(patient), small_case)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("PTV70.csv", ",data\n5,\n2097152,\n", r"line 3 \('2097152,'\): the index is off the"),
        ("PTV70.csv", ",data\n-1,\n", "line 2 .* off the 128 x 128 x 128 grid"),
        ("PTV70.csv", ",data\n5.5,\n", "whole number"),
        ("PTV70.csv", ",data\nx5,\n6,\n", r"line 2 \('x5,'\): expected a voxel index"),
        ("PTV70.csv", ",data\n5,\n\n6,\n7,\nsum,\n8,\n", "line 6 "),
        ("PTV70.csv", ",data\n5,0\n", "with no value"),
        ("PTV70.csv", "x,y,z\n5,6,7\n", "one flat voxel index"),
        ("PTV70.csv", ",data\n794557,\n7945", "line 3 .* cut short"),
        ("PTV70.csv", ",data\n5,\n", "wholly outside possible_dose_mask.csv"),
        ("PTV66.csv", ",data\n5,\n", "unknown structure"),
        ("Cord.csv", ",data\n5,\n", "unknown structure; .*rename it to one of .*SpinalCord"),
        ("Larynx.csv", "0\n794557\n794558\n", "line 1 .* a header or a voxel"),
        ("PTV56.tsv", "\tdata\n5\t\n", "rename it to PTV56.csv"),
        ("ptv_63.csv.gz", "", "rename it to PTV63.csv"),
        ("Larynx.csv", "", "is empty"),
        ("Larynx.csv", "<html>Not found</html>\n", "not a table of numbers"),
        ("possible_dose_mask.csv", ",data\n", "lists no voxel"),
        ("dose.csv", ",data\n5,1.0\n6,\n", "line 3 .* a voxel index and a value"),
        ("dose.csv", ",data\n5,nan\n", "a dose in Gy"),
        ("dose.csv", ",data\n5,-0.1\n", "a dose in Gy"),
        ("dose.csv", ",data\n5,7000\n", "a dose in Gy, 0 to 500"),
        ("dose.csv", ",data\n5,70,5\n", "only a voxel index and a value"),
        ("dose.csv", ",data\n5,1\n5,2\n", "listed again"),
        ("ct.csv", ",data\n5,40\n", "water must be near 1024"),
        ("voxel_dimensions.csv", "4.0\n4.0\n", "three voxel sizes"),
        ("voxel_dimensions.csv", "4.0\n4.0\n0\n", "three voxel sizes"),
        ("voxel_dimensions.csv", "0.4\n0.4\n0.3\n", "from 0.5 to 20 mm"),
        ("voxel_dimensions.csv", "4.0\nnan\n3.0\n", "three voxel sizes"),
    ],
)
def test_a_malformed_file_is_named_with_its_cause(patient, name, text, cause):
    (patient / name).write_text(text)
    with pytest.raises(InputError, match=f"^{re.escape(str(patient / name))}: .*{cause}"):
        read_patient(patient)


@pytest.mark.parametrize("name", ["possible_dose_mask.csv", "voxel_dimensions.csv", "ct.csv"])
def test_a_missing_file_is_named(patient, name):
    (patient / name).unlink()
    with pytest.raises(InputError, match=f"pt_6/{name}: missing"):
        read_patient(patient)


def test_other_faults_of_a_folder(patient, monkeypatch):
    with pytest.raises(InputError, match="pt_7: No such file"):
        read_patient(patient.with_name("pt_7"))
    (patient / "Larynx.csv").write_text(",data\n5,\n", encoding="utf-16")
    with pytest.raises(InputError, match=r"Larynx\.csv: is not UTF-8"):
        read_patient(patient)
    (patient / "Larynx.csv").rename(patient / "Parotid_L.csv")
    with pytest.raises(InputError, match=r"LeftParotid\.csv and Parotid_L\.csv both stand for"):
        read_patient(patient)
    (patient / "Parotid_L.csv").unlink()
    (patient / "PTV70.csv").unlink()
    with pytest.raises(InputError, match="pt_6: no target"):
        read_patient(patient)
    monkeypatch.setattr(tables, "MAX_TABLE_BYTES", 50)
    with pytest.raises(InputError, match="the limit is 50"):
        read_patient(patient)
