"""Find the patients in a zip or a folder, and reach their files without unpacking anything."""

import re
import shutil
import subprocess
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache, partial
from pathlib import Path, PurePath, PurePosixPath

from graybench.errors import InputError
from graybench.planning.cases.patient_files import PatientFile, PatientFiles, files_in_folder

# An id becomes part of paths and of Snakemake's wildcards.
PATIENT_ID = re.compile(r"pt_[0-9]{1,9}")
MAX_DEPTH = 5  # of folders above a patient's own
MAX_FOLDERS_SEARCHED = 10_000
# Where the two public sources keep the paper's 100 patients, beside others or other data.
_PAPER_FOLDERS = ("reference-plans", "test-pats")
_SIGN_OF_A_PATIENT = "possible_dose_mask.csv"  # so that a misnamed one is not passed over
_DEFLATE64 = 9
_UNPACK_ADVICE = "unpack it with 7-Zip (7z x) and set data.path to the folder"


class Collection:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._members: dict[PurePath, list[zipfile.ZipInfo]] = defaultdict(list)
        if path.is_dir():
            try:
                self._folders = _choose(path, _patient_folders(path))
            except OSError as error:
                raise InputError(f"{error.filename}: {error.strerror}") from error
            return
        with open_zip(path) as archive:
            for member in archive.infolist():
                name = PurePosixPath(member.filename.replace("\\", "/"))
                if member.is_dir() or any(map(_is_litter, name.parts)):
                    continue
                if _is_patient(name.parent) or name.name == _SIGN_OF_A_PATIENT:
                    self._members[name.parent].append(member)
        self._folders = _choose(path, self._members)

    @property
    def patients(self) -> list[str]:
        return sorted(self._folders, key=lambda patient: int(patient.removeprefix("pt_")))

    def files(self, patient: str) -> PatientFiles:
        folder = self._folders.get(patient)
        if folder is None:
            raise unknown_patient(patient, self.patients, str(self.path))
        if not self._members:
            return files_in_folder(Path(folder), patient)
        location = f"{self.path}/{folder}"
        files = []
        for member in self._members[folder]:
            name = re.split(r"[/\\]", member.filename)[-1]
            read = partial(_read_member, self.path, member)
            files.append(
                PatientFile(name, f"{location}/{name}", member.file_size, member.CRC, read)
            )
        return PatientFiles(patient, location, files)


def open_collection(path: Path) -> Collection:
    """A zip's list of files is read once, though the workflow asks about each patient in turn."""
    if not path.exists():
        raise InputError(f"data.path: there is no file or folder {path}")
    if path.is_dir():
        return Collection(path)
    status = path.stat()
    return _zipped_collection(path.absolute(), status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=1)
def _zipped_collection(path: Path, *_revision: int) -> Collection:
    return Collection(path)


def unknown_patient(patient: str, known: list[str], where: str) -> InputError:
    return InputError(
        f"{where}: the data has no {patient}; "
        f"it holds {len(known)} patients, from {known[0]} to {known[-1]}"
    )


def open_zip(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except zipfile.BadZipFile as error:
        with path.open("rb") as file:
            start = file.read(512)
        raise InputError(f"{path}: {why_not_a_zip(start)}") from error


def why_not_a_zip(first_bytes: bytes) -> str:
    if first_bytes.startswith(b"PK"):
        return "the zip is cut short or damaged; fetch it again"
    if b"<html" in first_bytes.lower() or b"<!doctype" in first_bytes.lower():
        return "this is a web page, not a zip"
    return "this is not a zip"


def _is_patient(folder: PurePath) -> bool:
    return bool(PATIENT_ID.fullmatch(folder.name.lower()))


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _patient_folders(root: Path) -> list[Path]:
    """The pt_N folders nearest to the root, which may itself be one."""
    level, n_searched = [root.absolute()], 0
    for _ in range(MAX_DEPTH + 2):
        if patients := [f for f in level if _is_patient(f) or (f / _SIGN_OF_A_PATIENT).exists()]:
            return patients
        if (n_searched := n_searched + len(level)) > MAX_FOLDERS_SEARCHED:
            break
        below = (path for folder in level for path in folder.iterdir())
        level = [path for path in below if not _is_litter(path.name) and path.is_dir()]
    return []


def _choose(path: Path, folders: Iterable[PurePath]) -> dict[str, PurePath]:
    folders = sorted(folders)
    by_id: dict[str, PurePath] = {}
    for folder in [f for f in folders if f.parent.name in _PAPER_FOLDERS] or folders:
        if not _is_patient(folder):
            raise InputError(f"{path}: rename {folder}; a patient's folder is named pt_<number>")
        if (first := by_id.setdefault(folder.name.lower(), folder)) != folder:
            raise InputError(f"{path}: one patient is in two places, {first} and {folder}")
    if not by_id:
        raise InputError(f"{path}: holds no patient; each is a folder named pt_<number>")
    return by_id


def _read_member(path: Path, member: zipfile.ZipInfo) -> bytes:
    try:
        if member.compress_type == _DEFLATE64:
            return _read_deflate64(path, member)
        with open_zip(path) as archive:
            return archive.read(member.filename)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(
            f"{path}: {member.filename} is damaged; delete the zip and fetch it again"
        ) from error
    except RuntimeError as error:  # encrypted, or compressed by a method that Python lacks
        raise InputError(f"{path}: cannot read {member.filename}; {_UNPACK_ADVICE}") from error


def _read_deflate64(path: Path, member: zipfile.ZipInfo) -> bytes:
    """Windows writes large zips with this method. Python lacks it, and Info-ZIP has it."""
    if not shutil.which("unzip"):
        raise InputError(
            f"{path}: is compressed with Deflate64; install unzip, or {_UNPACK_ADVICE}"
        )
    literal_name = re.sub(r"([][*?\\-])", r"\\\1", member.filename)  # unzip takes a pattern
    command = ["unzip", "-p", str(path.absolute()), literal_name]
    content = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL).stdout
    if len(content) != member.file_size or zlib.crc32(content) != member.CRC:
        raise InputError(
            f"{path}: unzip could not read {member.filename} (Deflate64); {_UNPACK_ADVICE}"
        )
    return content
