import hashlib
import io
import random
import shutil
import subprocess
import sys
import zipfile

import pytest

from graybench import download
from graybench.errors import InputError
from graybench.planning.cases.download import download_zip
from tests.support.patients import serve


def a_zip(seed):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(zipfile.ZipInfo("noise"), random.Random(seed).randbytes(1_000_000))
    return stream.getvalue()


ZIP, OTHER_ZIP = a_zip(1), a_zip(2)
SHA256 = hashlib.sha256(ZIP).hexdigest()


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "RETRY_DELAYS_S", (0, 0))
    return tmp_path / "data" / "source.zip"


def interrupt(host, path):
    host.cuts = [500_000, 0, 0]
    with pytest.raises(InputError, match=r"stopped after [1-9].* run again to resume"):
        download_zip(host.url, path)
    assert not path.exists()
    host.starts.clear()


@pytest.mark.parametrize("chunked", [False, True])
def test_a_download_shows_progress_and_records_its_checksum(path, capsys, chunked):
    with serve(ZIP, chunked=chunked) as host:
        download_zip(host.url, path, SHA256)
    assert path.read_bytes() == ZIP
    assert path.with_suffix(".zip.sha256").read_text() == f"{SHA256}  source.zip\n"
    assert "1.00M" in capsys.readouterr().err
    assert not list(path.parent.glob("*.part*"))


def test_a_connection_that_keeps_dropping_is_resumed_while_it_gains(path):
    with serve(ZIP, cuts=[150_000] * 6) as host:
        download_zip(host.url, path)
    assert path.read_bytes() == ZIP
    assert len(host.starts) == 7
    assert host.starts == sorted(set(host.starts))


def test_a_later_run_resumes(path):
    with serve(ZIP) as host:
        interrupt(host, path)
        download_zip(host.url, path)
    assert path.read_bytes() == ZIP
    assert len(host.starts) == 1
    assert host.starts[0] > 400_000


@pytest.mark.parametrize(
    "behaviour",
    [{}, {"honours_if_range": False}, {"honours_ranges": False}, {"etag": None}],
    ids=str,
)
def test_two_versions_of_a_file_are_never_spliced(path, behaviour):
    with serve(ZIP, **behaviour) as host:
        interrupt(host, path)
        host.content, host.etag = OTHER_ZIP, host.etag and '"second"'
        download_zip(host.url, path)
    assert path.read_bytes() == OTHER_ZIP


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (b"<!DOCTYPE html><title>Sign in</title>", 200, "this is a web page, not a zip"),
        (b"", 200, "this is not a zip"),
        (ZIP[:-100], 200, "cut short"),
        (b"", 404, "HTTP 404"),
        (b"", 503, "HTTP 503"),
    ],
    ids=["page", "nothing", "truncated", "404", "503"],
)
def test_a_bad_reply_says_how_to_fetch_by_hand_and_shows_no_secret(path, content, status, cause):
    with serve(content, status=status) as host, pytest.raises(InputError) as raised:
        download_zip(host.url.replace("//", "//me:secret@") + "?token=secret", path)
    assert raised.match(rf"^{host.url}: .*{cause}.*in a browser, and set data\.path")
    assert "secret" not in str(raised.value)
    assert [file.name for file in path.parent.iterdir()] in ([], ["source.zip.lock"])


def test_a_web_page_does_not_cost_the_bytes_so_far(path):
    with serve(ZIP) as host:
        interrupt(host, path)
        host.content, host.etag = b"<html>Try later</html>", None
        with pytest.raises(InputError, match="web page"):
            download_zip(host.url, path)
        host.content, host.etag = ZIP, '"first"'
        download_zip(host.url, path)
    assert path.read_bytes() == ZIP
    assert host.starts[-1] > 400_000


@pytest.mark.parametrize("chunked", [False, True])
def test_a_mistyped_checksum_is_refused_and_costs_no_second_download(path, chunked):
    with serve(ZIP, chunked=chunked) as host:
        with pytest.raises(InputError, match=rf"data\.sha256: .* has {SHA256}"):
            download_zip(host.url, path, "0" * 64)
        assert not path.exists()
        download_zip(host.url, path, SHA256)
    assert path.read_bytes() == ZIP
    assert host.starts == [0]


def test_a_folder_that_cannot_take_the_file_is_named(path, monkeypatch):
    usage = shutil.disk_usage(path.parent.parent)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with serve(ZIP) as host:
        with pytest.raises(InputError, match=r"data\.download_folder: .* can take 1,000"):
            download_zip(host.url, path)
        path.touch()
        with pytest.raises(InputError, match=r"data\.download_folder: cannot write"):
            download_zip(host.url, path / "below_a_file.zip")


def test_processes_that_start_together_download_once(path):
    code = (
        "import pathlib, sys; from graybench.planning.cases.download import download_zip; "
        "print(flush=True); input(); download_zip(sys.argv[1], pathlib.Path(sys.argv[2]))"
    )
    with serve(ZIP) as host:
        command = [sys.executable, "-c", code, host.url, path]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        with subprocess.Popen(command, **pipes) as one, subprocess.Popen(command, **pipes) as two:
            for process in (one, two):
                process.stdout.readline()
            for process in (one, two):
                process.stdin.write(b"\n")
    assert (one.returncode, two.returncode, host.starts) == (0, 0, [0])
    assert path.read_bytes() == ZIP
