import tracemalloc
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from graybench.stats.bootstrap import SEED, mean_with_interval
from graybench.stats.kendall import kendall_tau
from graybench.stats.sign_flip import sign_flip_p


@given(st.lists(st.integers(-24, 24), max_size=9))
def test_sign_flip_equals_enumeration(twenty_fourths):
    sums = [abs(np.dot(s, twenty_fourths)) for s in product((1, -1), repeat=len(twenty_fourths))]
    expected = np.mean([total >= abs(sum(twenty_fourths)) for total in sums])
    assert sign_flip_p([1 - (24 - n) / 24 for n in twenty_fourths]) == expected


def test_sign_flip_of_equal_steps_is_the_sign_test_at_any_size():
    expected = stats.binomtest(190, 340).pvalue
    assert sign_flip_p([1 / 3] * 190 + [-1 / 3] * 150) == pytest.approx(expected)


def test_the_interval_of_a_proportion_is_the_binomials():
    mean, low, high = mean_with_interval([1] * 12 + [0] * 18)
    assert mean == 0.4
    assert (low, high) == pytest.approx(stats.binom.ppf([0.025, 0.975], 30, 0.4) / 30)


def test_the_interval_agrees_with_scipy_and_repeats():
    values = np.random.default_rng(1).random(30)
    expected = stats.bootstrap([values], np.mean, method="percentile", rng=0).confidence_interval
    assert mean_with_interval(values)[1:] == pytest.approx(tuple(expected), abs=0.005)
    assert mean_with_interval(values) == mean_with_interval(values)


@pytest.mark.parametrize("patients", [7, 256, 443, 1701])  # odd blocks; the last are not kept
def test_the_interval_is_to_the_bit_that_of_one_draw_of_all_resamples(patients):
    values = np.random.default_rng(1).random(patients)
    draws = np.random.default_rng(SEED).integers(0, patients, size=(10_000, patients))
    expected = np.percentile(values[draws].mean(axis=1), [2.5, 97.5])
    assert mean_with_interval(values)[1:] == tuple(expected)


def test_the_intervals_memory_does_not_grow_with_the_patients():
    tracemalloc.start()
    mean_with_interval(np.arange(2000))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 8e6  # all resamples at once would take 320 MB


def test_one_patient_has_no_interval():
    assert mean_with_interval([0.5]) == pytest.approx((0.5, np.nan, np.nan), nan_ok=True)


@given(st.lists(st.tuples(st.integers(0, 4), st.sampled_from([0.1, 0.2, 0.7, np.nan])), min_size=2))
def test_kendalls_tau_is_scipys_to_the_bit(pairs):
    first, second = zip(*pairs, strict=True)
    np.testing.assert_equal(kendall_tau(first, second), stats.kendalltau(first, second).statistic)
