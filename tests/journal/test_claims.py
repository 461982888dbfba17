import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graybench.errors import InputError
from graybench.journal import claims
from graybench.journal.interrupts import Terminated
from graybench.journal.lines import append_line, read_lines
from graybench.journal.slots import slot
from graybench.journal.store import Journal, changed_terms

OWNER = """
import sys
from graybench.journal.store import Journal
with Journal(sys.argv[1], "c").claim("s", "a", {}, {}, {}) as claim:
    for event in sys.argv[2:]:
        claim.append(event)
    print("claimed", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def journal(tmp_path):
    return Journal(tmp_path, "c")


def claiming(journal, name="a", **terms):
    return journal.claim("s", name, terms, {}, {})


def kinds(entry):
    return [event["event"] for event in entry.events()]


def test_reading_creates_nothing(journal, tmp_path):
    assert (journal.series(), journal.entry("s", "a"), journal.frozen("tasks")) == ([], None, [])
    assert not list(tmp_path.iterdir())


def test_each_attempt_has_one_owner_among_many_rivals(journal, tmp_path):
    def claim_all(_):
        won = []
        for name in map(str, range(25)):
            with claiming(Journal(tmp_path, "c"), name) as claim:
                won += [name] * bool(claim)
        return won

    with ThreadPoolExecutor(6) as pool:
        won = [name for names in pool.map(claim_all, range(6)) for name in names]
    assert sorted(map(int, won)) == list(range(25))
    assert {entry.status for entry in journal.entries("s")} == {"finished"}


@pytest.mark.parametrize(
    ("events", "status"),
    [(["request"], "interrupted"), (["launch"], "interrupted"), ([], "released")],
)
def test_a_killed_owner_on_this_host_is_seen_at_once(journal, tmp_path, events, status):
    command = [sys.executable, "-c", OWNER, tmp_path, *events]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        owner.stdout.readline()
        entry = journal.entry("s", "a")
        assert entry.settle() == "open"
        owner.kill()
    assert entry.settle() == status
    assert kinds(entry) == ["claim", *events]
    with claiming(journal) as claim:
        assert bool(claim) == (status == "released")


def test_another_hosts_claim_lasts_until_its_heartbeat_stops(journal, monkeypatch):
    with claiming(journal) as claim:
        claim.append("request")
        monkeypatch.setattr("socket.gethostname", lambda: "another")
        entry = journal.entry("s", "a")
        assert entry.settle() == "open"
        os.utime(entry.path, (0, time.time() - claims.EXPIRY_S - 5))
        assert entry.settle() == "interrupted"
        claim.append("reply")
        claim.confirm()
        pytest.fail("an owner that has lost its claim went on")
    assert (entry.status, kinds(entry)) == ("interrupted", ["claim", "request"])
    assert b'"reply"' in entry.path.read_bytes()


def test_the_heartbeat_keeps_a_quiet_claim_alive(journal, monkeypatch):
    monkeypatch.setattr(claims, "HEARTBEAT_S", 0.01)
    with claiming(journal) as claim:
        os.utime(claim.entry.path, (0, 0))
        deadline = time.monotonic() + 10
        while claim.entry.path.stat().st_mtime == 0 and time.monotonic() < deadline:
            time.sleep(0.01)
        assert claim.entry.settle() == "open"


def test_an_exception_keeps_the_steps_before_it(journal):
    with pytest.raises(KeyboardInterrupt), claiming(journal) as claim:
        claim.append("request")
        raise KeyboardInterrupt
    entry = journal.entry("s", "a")
    assert (entry.status, kinds(entry)) == ("interrupted", ["claim", "request"])


@pytest.mark.parametrize(
    ("events", "status"),
    [(["launch", "step"], "interrupted"), (["request"], "interrupted"), (["result"], "finished")],
)
def test_sigterm_leaves_nothing_to_resume_that_would_be_done_twice(journal, events, status):
    with pytest.raises(Terminated), claiming(journal) as claim:
        for event in events:
            claim.append(event)
        raise Terminated
    assert journal.entry("s", "a").status == status


def test_a_suspended_attempt_outlives_a_successor_that_dies_before_its_own_first_call(journal):
    done = ["request", "reply", "cost"]
    with pytest.raises(Terminated), claiming(journal) as claim:
        for event in done:
            claim.append(event)
        raise Terminated
    with pytest.raises(MemoryError), claiming(journal):
        raise MemoryError
    with claiming(journal) as claim:
        assert [event["event"] for event in claim.carried] == done
    assert (claim.entry.path.name, kinds(claim.entry)) == ("a.3.jsonl", ["claim", *done])


def test_a_released_claim_is_kept_but_binds_nobody(journal):
    with claiming(journal, model="typo") as claim:
        claim.append("request")
        claim.release("unknown_model")
    assert (journal.entry("s", "a"), journal.series()) == (None, [])
    with claiming(journal, model="right") as second:
        assert second.entry.path.name == "a.2.jsonl"
    assert kinds(claim.entry) == ["claim", "request"]


def test_a_series_never_mixes_terms(journal):
    with claiming(journal, temperature=None):
        pass
    with pytest.raises(InputError, match="temperature was null and is 0"):
        claiming(journal, "b", temperature=0).__enter__()
    assert journal.entry("s", "b") is None


def test_a_term_that_a_later_release_adds_as_null_is_no_change():
    assert changed_terms({"model": "a"}, {"model": "a", "top_p": None}) == []
    assert changed_terms({"prompt": "a" * 64}, {"prompt": "b" * 64}) == ["prompt changed"]


def test_the_first_frozen_document_stands(journal):
    assert journal.freeze("tasks", "pt_1", {"n": 1}) == {"n": 1}
    assert journal.freeze("tasks", "pt_1", {"n": 2}) == {"n": 1}


@given(st.lists(st.text(), min_size=1, max_size=4), st.data())
def test_a_file_cut_anywhere_gives_its_whole_lines(tmp_path_factory, texts, data):
    path, ends = tmp_path_factory.mktemp("cut") / "lines", []
    for text in texts:
        append_line(path, {"text": text})
        ends.append(path.stat().st_size)
    size = data.draw(st.integers(ends[0], ends[-1]))
    os.truncate(path, size)
    whole = [text for text, end in zip(texts, ends, strict=True) if end <= size]
    assert [line["text"] for line in read_lines(path)] == whole


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: [lines[0], b"\0\0\n"], "line 2 is damaged"),
        (lambda lines: lines[:1], "line 2 is missing"),
    ],
)
def test_damage_is_named_and_never_read_as_unstarted(journal, damage, message):
    with claiming(journal) as claim:
        claim.append("request")
    path = claim.entry.path
    path.write_bytes(b"".join(damage(path.read_bytes().splitlines(keepends=True))))
    with pytest.raises(InputError, match=f"a.1.jsonl: {message}"):
        journal.entry("s", "a").events()


def test_a_later_format_is_refused(journal, tmp_path):
    journal.create()
    (journal.folder / "journal.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(InputError, match="has format 2"):
        Journal(tmp_path, "c")


def test_a_journal_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="the journal cannot be written"):
        Journal(tmp_path / "file", "c").create()


def test_slots_admit_as_many_as_there_are(tmp_path):
    inside, counts, pair = set(), [], threading.Barrier(2, timeout=20)

    def visit(number):
        with slot(tmp_path, 2):
            inside.add(number)
            pair.wait()
            time.sleep(0.05)
            counts.append(len(inside))
            inside.remove(number)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(visit, range(6)))
    assert max(counts) == 2
