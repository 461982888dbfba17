import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from graybench.errors import InputError
from graybench.llm.ledger import CapReached, Ledger

PRELUDE = """
import sys, time
from graybench.llm.ledger import CapReached, Ledger
ledger = Ledger(sys.argv[1], 10)
"""


def start_process(folder, code):
    command = [sys.executable, "-c", PRELUDE + code, folder]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def spend(ledger, worst_usd, cost_usd):
    with ledger.reserve() as reservation:
        reservation.begin_call(worst_usd)
        reservation.settle_call(cost_usd)


def until_someone_waits(folder):
    deadline = time.monotonic() + 30
    while '"waiting":true' not in (folder / "ledger.json").read_text():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_the_cap_can_be_met_exactly_and_raised_later(tmp_path):
    for _ in range(3):
        spend(Ledger(tmp_path, 0.3), 0.1, 0.1)
    with pytest.raises(CapReached, match=r"max_cost_usd is 0.3: \$0.3000 is spent"):
        spend(Ledger(tmp_path, 0.3), 1e-6, 0)
    spend(Ledger(tmp_path, 0.4), 0.1, 0.1)
    assert Ledger(tmp_path, 0.4).spending().known_usd == 0.4


def test_free_calls_go_on_when_the_cap_is_spent(tmp_path):
    spend(Ledger(tmp_path, 5), 5, 5)
    spend(Ledger(tmp_path, 0), 0, 0)
    assert Ledger(tmp_path, 0).spending().calls == 2


def test_processes_share_one_cap_and_use_all_that_it_safely_allows(tmp_path):
    code = """
print(flush=True); input()
calls = 0
try:
    while True:
        with ledger.reserve(4) as reservation:
            reservation.begin_call(4)
            calls += 1
            reservation.settle_call(0.25)
except CapReached:
    print(calls)
"""
    processes = [start_process(tmp_path, code) for _ in range(3)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        print(file=process.stdin, flush=True)
    # A call needs $4 of room, so the last starts when $6 is spent.
    assert sum(int(process.communicate()[0]) for process in processes) == 25
    assert Ledger(tmp_path, 10).spending().known_usd == 6.25


def test_a_killed_process_leaves_its_call_counted_and_frees_the_rest(tmp_path):
    code = """
with ledger.reserve(9) as reservation:
    reservation.begin_call(2); reservation.settle_call(1)
    reservation.begin_call(3)
    print(flush=True); input()
"""
    ledger = Ledger(tmp_path, 10)
    with ThreadPoolExecutor() as pool, start_process(tmp_path, code) as process:
        process.stdout.readline()
        assert ledger.spending().reserved_usd == 8
        waiting = pool.submit(spend, ledger, 6, 0)
        until_someone_waits(tmp_path)
        process.kill()
        waiting.result()
    spending = ledger.spending()
    assert (spending.known_usd, spending.unknown_usd, spending.reserved_usd) == (1, 3, 0)
    with pytest.raises(CapReached):
        spend(ledger, 6.01, 0)


@pytest.mark.parametrize(("cost_usd", "fits"), [(1, True), (7, False), (None, False)])
def test_a_call_waits_for_others_to_settle_before_it_is_judged(tmp_path, cost_usd, fits):
    ledger = Ledger(tmp_path, 10)
    with ThreadPoolExecutor() as pool, ledger.reserve(8) as reservation:
        reservation.begin_call(8)
        waiting = pool.submit(spend, ledger, 5, 0)
        until_someone_waits(tmp_path)
        reservation.settle_call(cost_usd)
    assert isinstance(waiting.exception(), type(None) if fits else CapReached)


def test_a_reserved_attempt_finishes_whatever_others_spend(tmp_path):
    ledger = Ledger(tmp_path, 10)
    with ledger.reserve(6) as attempt:
        spend(ledger, 4, 9)  # billed above its own worst case
        for _ in range(3):
            attempt.begin_call(2)
            attempt.settle_call(2)
        with pytest.raises(CapReached):
            attempt.begin_call(0.01)
    assert ledger.spending().known_usd == 15


def test_two_attempts_that_both_outgrow_their_reservations_do_not_deadlock(tmp_path):
    both_hold = Barrier(2, timeout=30)

    def attempt():
        with Ledger(tmp_path, 10).reserve(5) as reservation:
            both_hold.wait()
            reservation.begin_call(7)

    with ThreadPoolExecutor() as pool:
        results = [pool.submit(attempt) for _ in range(2)]
    assert {type(each.exception()) for each in results} == {CapReached, type(None)}


def test_a_call_interrupted_by_an_exception_counts_as_its_worst_case(tmp_path):
    ledger = Ledger(tmp_path, 10)
    with pytest.raises(KeyboardInterrupt), ledger.reserve(9) as reservation:
        reservation.begin_call(2)
        raise KeyboardInterrupt
    assert (ledger.spending().unknown_usd, ledger.spending().unknown_calls) == (2, 1)


def test_the_books_do_not_grow_with_the_number_of_calls(tmp_path):
    for _ in range(20):
        spend(Ledger(tmp_path, 10), 0.1, 0.1)
    assert json.loads((tmp_path / "ledger.json").read_text())["entries"] == {}
    assert list((tmp_path / "owners").iterdir()) == []


@pytest.mark.parametrize("text", ["", '{"format": 2}'])
def test_damaged_books_are_an_error_and_never_a_fresh_start(tmp_path, text):
    (tmp_path / "ledger.json").write_text(text)
    with pytest.raises(InputError, match=r"ledger\.json"):
        spend(Ledger(tmp_path, 10), 1, 1)
    assert (tmp_path / "ledger.json").read_text() == text


def test_an_owner_that_was_taken_for_dead_goes_on_and_its_call_counts_once(tmp_path):
    ledger = Ledger(tmp_path, 10)
    with ledger.reserve(5) as reservation:
        reservation.begin_call(3)
        next((tmp_path / "owners").iterdir()).unlink()
        assert ledger.spending().unknown_usd == 3
        reservation.settle_call(1)
        reservation.begin_call(3)
        reservation.settle_call(2)
    assert (ledger.spending().spent_usd, ledger.spending().calls) == (5, 2)
