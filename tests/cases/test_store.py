import dataclasses
import tracemalloc

import numpy as np
import pytest

from graybench.errors import InputError
from graybench.planning.cases.phantom import make_phantom
from graybench.planning.cases.store import open_case, save_case
from tests.support.patients import assert_same_case


@pytest.fixture
def stored(tmp_path, small_case):
    save_case(small_case, tmp_path / "pt_6")
    return tmp_path / "pt_6"


def test_a_case_comes_back_whole_and_read_only(stored, small_case):
    case = open_case(stored)
    assert_same_case(case, small_case)
    np.testing.assert_array_equal(case.density, small_case.density)
    assert (case.case_id, case.source) == ("pt_6", "phantom")
    assert case.matrix_name == small_case.matrix_name
    with pytest.raises(ValueError, match="read-only"):
        case.influence.data[0] = 0


def test_opening_copies_no_array(tmp_path):
    save_case(make_phantom(1), tmp_path)
    open_case(tmp_path)
    tracemalloc.start()
    case = open_case(tmp_path)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < case.influence.data.nbytes / 10


def test_a_case_replaces_another_and_may_lack_dose_and_density(stored):
    bare = dataclasses.replace(make_phantom(2), reference_dose=None, density=None)
    save_case(bare, stored)
    assert_same_case(open_case(stored), bare)
    assert open_case(stored).density is None


def test_damage_and_other_formats_are_named(stored):
    values = stored / "influence_values.npy"
    values.write_bytes(values.read_bytes()[:-4])
    with pytest.raises(InputError, match=r"influence_values\.npy: missing or damaged"):
        open_case(stored)
    np.save(stored / "voxels.npy", np.arange(3))
    with pytest.raises(InputError, match=r"voxels\.npy: belongs to another case"):
        open_case(stored)
    header = stored / "case.json"
    header.write_text(header.read_text().replace('"format":1', '"format":2'))
    with pytest.raises(InputError, match=r"case\.json: format"):
        open_case(stored)


def test_a_failed_save_leaves_the_old_case(stored, small_case, monkeypatch):
    def fill_the_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(np, "save", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        save_case(make_phantom(2), stored)
    assert list(stored.parent.iterdir()) == [stored]
    assert_same_case(open_case(stored), small_case)


def test_saving_never_replaces_a_patients_own_files(patient, small_case):
    with pytest.raises(InputError, match="not a stored case"):
        save_case(small_case, patient)
    assert (patient / "ct.csv").exists()
