"""The journal's two ways of writing: a file that appears whole and once, and a line appended."""

import json
import os
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from graybench.errors import InputError
from graybench.records import Json


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def append_line(path: Path, *contents: Json) -> None:
    """One line for each. They are on the disk when this returns."""
    with path.open("ab") as file:
        for content in contents:
            line = json.dumps(content, ensure_ascii=False, separators=(",", ":"), default=repr)
            file.write(f"{line}\n".encode(errors="replace"))
        file.flush()
        os.fsync(file.fileno())


def create_once(path: Path, *contents: Json) -> bool:
    """Whether this call made the file. A hard link is atomic on shared file systems too."""
    scratch = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        append_line(scratch, *contents)
        with suppress(FileExistsError):  # over NFS, also the answer to a repeat of our own link
            os.link(scratch, path)
        _sync_folder(path.parent)
        return scratch.samefile(path)
    except OSError as error:
        raise InputError(f"{path}: the journal cannot be written ({error.strerror})") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # not every system can open or sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def read_lines(path: Path, count: int | None = None) -> list[Json]:
    """The first `count` lines, or all. A last line that a crash cut short is left out."""
    lines: list[Json] = []
    with path.open("rb") as file:
        for line in file:
            if len(lines) == count or not line.endswith(b"\n"):
                break
            lines.append(_parse(line, f"{path}: line {len(lines) + 1}"))
    if len(lines) < (count or 1):
        raise InputError(f"{path}: line {len(lines) + 1} is missing; restore it from a backup")
    return lines


def read_document(path: Path) -> Json:
    return _parse(path.read_bytes(), str(path))


def _parse(text: bytes, where: str) -> Json:
    with suppress(ValueError):
        if isinstance(content := json.loads(text), dict):
            return content
    raise InputError(f"{where} is damaged; restore it from a backup")
