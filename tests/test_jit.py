import getpass
import socket
import tempfile

from graybench import jit


def test_a_user_without_a_name_gets_a_cache(monkeypatch, tmp_path):
    def unknown():
        raise KeyError("getpwuid(): uid not found")

    monkeypatch.setattr(getpass, "getuser", unknown)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert jit._cache_folder(tmp_path).is_relative_to(tmp_path)


def test_nodes_that_share_a_temporary_folder_share_no_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    folders = set()
    for node in ("first", "second"):
        monkeypatch.setattr(socket, "gethostname", lambda node=node: node)
        folders.add(jit._cache_folder.__wrapped__(tmp_path))
    assert len(folders) == 2
