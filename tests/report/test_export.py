import argparse

import numpy as np
import pandas as pd
import pytest

from graybench.commands import export
from graybench.errors import InputError
from tests.support.patients import read_anatomy, write_patient


def run_export(*arguments):
    parser = argparse.ArgumentParser()
    export.add_arguments(parser)
    export.run(parser.parse_args(list(map(str, arguments))))


@pytest.mark.parametrize("system", ["controller", "agent/local"])
def test_the_files_agree_with_the_matrix_and_read_as_openkbp(run, case, tmp_path, system):
    out, patient = tmp_path / "plan", tmp_path / "pt_1"
    run_export(run.folder, f"evaluation/{system}/pt_1/overlap/0", "--out", out)
    fluence = pd.read_csv(out / "fluence.csv")
    assert (fluence[["angle", "row", "column"]].to_numpy() == case.beamlets + np.eye(3)[0]).all()
    assert (fluence.gantry_deg == 40 * (fluence.angle - 1)).all()
    dose_gy = case.influence.astype(float) @ fluence.intensity.to_numpy()
    assert dose_gy.max() > 60

    assert (out / "dose.csv").read_text().startswith(",data\n")
    write_patient(patient, case)
    (out / "dose.csv").replace(patient / "dose.csv")
    assert read_anatomy(patient).reference_dose == pytest.approx(dose_gy)

    point = pd.read_csv(out / "dvh.csv").query("structure == 'Parotid_L'").iloc[250]
    parotid_gy = dose_gy[case.structures["Parotid_L"].rows]
    assert point.volume_fraction == pytest.approx(np.mean(parotid_gy >= point.dose_gy))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("evaluation/controller/pt_1/missing_structure/0", "escalated, so it has no submitted"),
        ("evaluation/interpreter/local/pt_1/routine/1", r"failed \(malformed_reply\)"),
        ("evaluation/controller/pt_1/routine/1", "holds no attempt"),
        ("evaluation/controller/pt_2/routine/0", "holds no attempt"),
        ("evaluation/../pt_1/routine/0", "expected track/system"),
    ],
)
def test_an_attempt_without_a_plan_is_refused(run, tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        run_export(run.folder, name, "--out", tmp_path / "plan")
    assert not (tmp_path / "plan").exists()


def test_a_patients_own_dose_is_not_written_over(run, tmp_path):
    (tmp_path / "dose.csv").write_text("the reference plan")
    with pytest.raises(InputError, match="not an empty folder"):
        run_export(run.folder, "evaluation/controller/pt_1/routine/0", "--out", tmp_path)
    assert (tmp_path / "dose.csv").read_text() == "the reference plan"
