"""Download a file: resumable, checked before it gets its name, and once among many processes."""

import hashlib
import re
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import requests
from filelock import FileLock
from tqdm import tqdm

from graybench.errors import InputError
from graybench.records import StoredRecord

MAX_DOWNLOAD_BYTES = 100_000_000_000
TIMEOUT_S = 60
RETRY_DELAYS_S = (0.0, 2.0, 10.0)  # counted afresh whenever a try gets further than all before
_CHUNK_BYTES = 1 << 16
_RETRIED_STATUSES = (429, 500, 502, 503, 504)


@dataclass(frozen=True)
class Expected:
    """What a download should be, and the words for when it is not."""

    section: str
    """The config section that holds `download_folder`, and `sha256` if users may set one."""
    by_hand: str
    """How to get the file without us."""
    wrong_start: Callable[[bytes], str | None]
    """Why a reply that begins so is not the file, or None. The bytes so far are kept."""
    damage: Callable[[Path], str | None]
    """Why the whole download is of no use, or None. Its bytes are dropped."""


class _Partial(StoredRecord):
    """What the bytes so far are the start of. Only the same file may be appended to them."""

    format: Literal[1] = 1
    validator: str | None  # the server's ETag or Last-Modified
    n_bytes: int | None


class _Interrupted(Exception):
    """Trying again may help."""


def download(url: str, path: Path, expected: Expected, sha256: str | None = None) -> None:
    """Leave the whole file at `path`, or else nothing there and the bytes so far beside it."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            if not path.exists():
                _download(url, path, expected, sha256)
    except OSError as error:
        raise InputError(
            f"{expected.section}.download_folder: cannot write {path}: {error.strerror}"
        ) from error


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _download(url: str, path: Path, expected: Expected, sha256: str | None) -> None:
    part, note = Path(f"{path}.part"), Path(f"{path}.part.json")
    most_bytes, delays_s = _size(part), iter(RETRY_DELAYS_S)
    while True:
        try:
            _continue(url, part, note, expected)
            break
        except (requests.RequestException, _Interrupted) as error:
            if _size(part) > most_bytes:
                most_bytes, delays_s = _size(part), iter(RETRY_DELAYS_S)
            if (delay_s := next(delays_s, None)) is None:
                cause = error if isinstance(error, _Interrupted) else type(error).__name__
                raise InputError(
                    f"{_shown(url)}: the download stopped after {_size(part):,} bytes ({cause}); "
                    f"run again to resume, or {expected.by_hand}"
                ) from error
            time.sleep(delay_s)

    if damage := expected.damage(part):
        part.unlink()
        note.unlink()
        raise InputError(f"{_shown(url)}: {damage}; {expected.by_hand}")
    digest = sha256_of(part)
    if sha256 and digest != sha256.lower():
        # The bytes stay, so that a mistyped checksum does not cost the download.
        raise InputError(
            f"{expected.section}.sha256: the download from {_shown(url)} has {digest}; "
            f"correct the setting, or delete {part} to download it again"
        )
    Path(f"{path}.sha256").write_text(f"{digest}  {path.name}\n", encoding="utf-8")
    part.replace(path)
    note.unlink()


def _continue(url: str, part: Path, note: Path, expected: Expected) -> None:
    known = _Partial.read(note) if note.exists() and _size(part) else None
    if known and known.n_bytes == _size(part):
        return
    headers = {"Accept-Encoding": "identity"}  # so that ranges count the file's own bytes
    if known and known.validator:
        headers |= {"Range": f"bytes={_size(part)}-", "If-Range": known.validator}
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_S) as reply:
        status = f"HTTP {reply.status_code}"
        if reply.status_code in _RETRIED_STATUSES:
            raise _Interrupted(status)
        if reply.status_code not in (200, 206, 416):
            raise InputError(f"{_shown(url)}: the server answered {status}; {expected.by_hand}")
        chunks = reply.iter_content(_CHUNK_BYTES)
        if reply.status_code == 200:
            known = _begin(url, reply, next(chunks, b""), part, note, expected)
        elif known is None or not _continues(reply, known, _size(part)):
            part.unlink(missing_ok=True)
            raise _Interrupted("the server cannot continue from there")

        progress = tqdm(
            desc=part.stem,
            initial=_size(part),
            total=known.n_bytes,
            unit="B",
            unit_scale=True,
            mininterval=2,
        )
        with progress, part.open("ab") as file:
            for chunk in chunks:
                progress.update(file.write(chunk))
                if file.tell() > MAX_DOWNLOAD_BYTES:
                    raise InputError(f"{_shown(url)}: exceeds {MAX_DOWNLOAD_BYTES:,} bytes")
    if known.n_bytes is None:
        known.replace(n_bytes=_size(part)).write(note)
    elif _size(part) < known.n_bytes:
        raise _Interrupted("the connection closed early")


def _begin(
    url: str, reply: requests.Response, start: bytes, part: Path, note: Path, expected: Expected
) -> _Partial:
    """Start again from the first byte, unless the reply is something else or cannot fit."""
    if cause := expected.wrong_start(start):
        raise InputError(f"{_shown(url)}: {cause}; {expected.by_hand}")
    length = "" if "Content-Encoding" in reply.headers else reply.headers.get("Content-Length", "")
    known = _Partial(validator=_validator(reply), n_bytes=int(length) if length.isdigit() else None)
    room_bytes = min(shutil.disk_usage(part.parent).free + _size(part), MAX_DOWNLOAD_BYTES)
    if (known.n_bytes or 0) > room_bytes:
        raise InputError(
            f"{expected.section}.download_folder: {_shown(url)} has {known.n_bytes:,} bytes, "
            f"and {part.parent} can take {room_bytes:,}"
        )
    part.write_bytes(b"")  # before the note changes, lest it describe another file's bytes
    known.write(note)
    part.write_bytes(start)
    return known


def _continues(reply: requests.Response, known: _Partial, offset: int) -> bool:
    sent = re.fullmatch(r"bytes ([0-9]+)-[0-9]+/.+", reply.headers.get("Content-Range", ""))
    same_file = _validator(reply) in (None, known.validator)
    return sent is not None and int(sent[1]) == offset and same_file


def _validator(reply: requests.Response) -> str | None:
    etag = reply.headers.get("ETag")
    # If-Range may not carry a weak ETag.
    return etag if etag and not etag.startswith("W/") else reply.headers.get("Last-Modified")


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _shown(url: str) -> str:
    """Without a password or query, either of which may be a secret."""
    return re.sub(r"(?<=//)[^/]*@|\?.*", "", url)
