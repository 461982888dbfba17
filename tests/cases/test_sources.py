import hashlib
import os
import shutil
import struct
import subprocess
import sys
import zipfile

import pytest
from pydantic import ValidationError

from graybench.errors import InputError
from graybench.planning.cases.fingerprint import patient_fingerprints
from graybench.planning.cases.phantom import make_phantom
from graybench.planning.cases.settings import DataSettings
from graybench.planning.cases.sources import count_targets, fetch, load_anatomy, load_case
from tests.support.patients import (
    OPT_LAYOUT,
    assert_same_anatomy,
    assert_same_case,
    serve,
    write_cohort,
    write_patient,
    zip_folder,
)


def local(path, source="openkbp_opt", **more):
    return DataSettings(source=source, path=str(path), **more)


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    root = tmp_path_factory.mktemp("unpacked")
    write_cohort(root / OPT_LAYOUT, [6, 16, 1], matrix=True)
    for other in ("open-kbp-opt-data/paper-predictions/set_1/pt_6.csv", "__MACOSX/pt_9/._ct.csv"):
        (root / other).parent.mkdir(parents=True)
        (root / other).write_text(",data\n")
    return root


@pytest.fixture(scope="module")
def archive(unpacked, tmp_path_factory):
    return zip_folder(unpacked, tmp_path_factory.mktemp("zipped") / "core-data.zip")


def test_a_zip_and_any_folder_above_the_patients_give_the_same(archive, unpacked, small_case):
    for path in (archive, unpacked, unpacked / "open-kbp-opt-data", unpacked / OPT_LAYOUT):
        assert fetch(local(path)) == path
        assert list(count_targets(local(path)).items()) == [("pt_1", 3), ("pt_6", 1), ("pt_16", 1)]
        assert_same_case(load_case(local(path), "pt_6"), small_case)
        assert_same_anatomy(load_anatomy(local(path), "pt_6"), small_case)


def test_a_download_is_read_in_place_and_made_once(archive, tmp_path, small_case):
    with serve(archive.read_bytes()) as host:
        data = DataSettings(url=host.url, download_folder=str(tmp_path))
        assert fetch(data).read_bytes() == archive.read_bytes()
        assert_same_case(load_case(data, "pt_6"), small_case)
        assert fetch(data).parent == tmp_path
        assert host.starts == [0]
        assert fetch(data.replace(url=f"{host.url}?version=2")) != fetch(data)
    assert not any(path.is_dir() for path in tmp_path.iterdir())


def test_the_source_alone_decides_whose_matrix_is_used(unpacked, patient):
    assert "openkbp/pencil-beam" in load_case(local(unpacked, "openkbp"), "pt_6").matrix_name
    assert "openkbp_opt/dij" in load_case(local(unpacked), "pt_6").matrix_name
    for load in (load_anatomy, load_case):
        with pytest.raises(InputError, match=r"dij\.npz: missing; the source openkbp_opt needs"):
            load(local(patient.parent), "pt_6")


def test_a_checkout_of_openkbp_gives_its_test_patients(tmp_path, small_case):
    provided = tmp_path / "zipped" / "open-kbp-ce625e6" / "provided-data"
    write_patient(provided / "train-pats" / "pt_1", small_case)
    write_patient(provided / "test-pats" / "pt_241", small_case)
    for path in (provided.parent, zip_folder(tmp_path / "zipped", tmp_path / "repository.zip")):
        assert list(count_targets(local(path, "openkbp"))) == ["pt_241"]
    assert list(count_targets(local(provided / "train-pats", "openkbp"))) == ["pt_1"]
    assert list(count_targets(local(provided / "train-pats" / "pt_1", "openkbp"))) == ["pt_1"]


def test_an_empty_target_file_is_not_counted(patient):
    (patient / "PTV63.csv").write_text(",data\n")
    assert count_targets(local(patient.parent, "openkbp")) == {"pt_6": 1}


@pytest.mark.parametrize(
    ("second", "cause"),
    [("a/pt_6 copy", "rename .*pt_6 copy"), ("b/pt_6", "one patient is in two places")],
)
def test_no_patient_is_passed_over(tmp_path, small_case, second, cause):
    for name in ("a/pt_6", second):
        write_patient(tmp_path / "root" / name, small_case)
    for path in (tmp_path / "root", zip_folder(tmp_path / "root", tmp_path / "root.zip")):
        with pytest.raises(InputError, match=cause):
            fetch(local(path))


def test_paths_that_hold_no_patients_are_named(archive, tmp_path):
    with pytest.raises(InputError, match="holds no patient"):
        fetch(local(tmp_path))
    path = tmp_path / "core-data.zip"
    with pytest.raises(InputError, match=r"data\.path: there is no file or folder .*core-data"):
        fetch(local(path))
    for content, cause in (
        (archive.read_bytes()[:-1000], "cut short"),
        (b"<!DOCTYPE html><title>OneDrive</title>", "a web page"),
        (b"", "not a zip"),
    ):
        path.write_bytes(content)
        with pytest.raises(InputError, match=rf"core-data\.zip: .*{cause}"):
            fetch(local(path))


def test_a_damaged_member_is_named(patient, tmp_path):
    path = zip_folder(patient.parent, tmp_path.with_suffix(".zip"), zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(b"5.000000000", b"6.000000000"))
    with pytest.raises(InputError, match=r"pt_6/voxel_dimensions\.csv is damaged"):
        load_anatomy(local(path, "openkbp"), "pt_6")


def test_a_given_checksum_is_enforced(archive, unpacked):
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    assert fetch(local(archive, sha256=digest.upper())) == archive
    with pytest.raises(InputError, match=rf"data\.sha256: .* has {digest}"):
        fetch(local(archive, sha256="0" * 64))
    with pytest.raises(InputError, match="is a folder"):
        fetch(local(unpacked, sha256=digest))


def with_method(folder, path, method):
    """Deflate's uncompressed blocks are also valid Deflate64, so only the headers change."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=0) as archive:
        for file in folder.iterdir():
            archive.write(file, f"-data [1]/{folder.name}/{file.name}")
        for member in archive.infolist():
            member.compress_type = method
    with path.open("r+b") as file:
        for member in archive.infolist():
            file.seek(member.header_offset + 8)
            file.write(struct.pack("<H", method))
    return local(path, "openkbp")


@pytest.mark.skipif(not shutil.which("unzip"), reason="needs Info-ZIP's unzip")
def test_deflate64_is_read_with_unzip_and_checked(patient, tmp_path, small_case):
    path = tmp_path / "windows.zip"
    data = with_method(patient, path, 9)
    assert_same_case(load_case(data, "pt_6"), small_case)
    path.write_bytes(path.read_bytes().replace(b"5.000000000", b"6.000000000"))
    with pytest.raises(InputError, match=r"unzip could not read .*voxel_dimensions\.csv"):
        load_case(data, "pt_6")


@pytest.mark.parametrize(
    ("method", "cause"), [(9, "Deflate64; install unzip"), (98, "cannot read")]
)
def test_an_unreadable_method_names_a_tool(patient, tmp_path, monkeypatch, method, cause):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=f"{cause}.*7-Zip"):
        load_case(with_method(patient, tmp_path / "other.zip", method), "pt_6")


def test_phantoms_need_no_files():
    data = DataSettings(source="phantom", phantoms=6, seed=3)
    assert fetch(data) is None
    assert count_targets(data) == {"pt_1": 3, "pt_2": 2, "pt_3": 3, "pt_4": 2, "pt_5": 3, "pt_6": 1}
    assert_same_case(load_case(data, "pt_6"), make_phantom(6, seed=3))
    assert_same_anatomy(load_anatomy(data, "pt_6"), make_phantom(6, seed=3))
    with pytest.raises(ValidationError, match="phantoms are generated"):
        DataSettings(source="phantom", path="patients")


@pytest.mark.parametrize("unknown", ["pt_7", "pt_06", "../pt_6"])
def test_an_unknown_patient_is_named(archive, unknown):
    for data in (local(archive), DataSettings(source="phantom", phantoms=6)):
        with pytest.raises(InputError, match=f"no {unknown}; it holds . patients, from pt_1 to"):
            load_case(data, unknown)


def test_a_fingerprint_follows_its_own_patients_files(tmp_path):
    folder = write_cohort(tmp_path / "patients", [6, 16])

    def stamps():
        zipped = zip_folder(folder, tmp_path / "patients.zip")
        found = [patient_fingerprints(local(path)) for path in (folder, zipped)]
        return [by_patient[name] for by_patient in found for name in ("pt_6", "pt_16")]

    before = stamps()
    assert stamps() == before
    sizes = folder / "pt_6" / "voxel_dimensions.csv"
    sizes.write_text(sizes.read_text().replace("5.000", "6.000"))
    os.utime(sizes, (1e9, 1e9))
    assert [a != b for a, b in zip(before, stamps(), strict=True)] == [True, False] * 2


def test_what_the_snakefile_imports_is_light():
    modules = ", ".join(
        f"graybench.planning.cases.{m}" for m in ("fingerprint", "sources", "split", "store")
    )
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "pandas", "requests", "scipy"} & set(loaded)
