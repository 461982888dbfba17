import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from graybench.stats.ranks import holm, kruskal_wallis, wilcoxon_p


def test_wilcoxon_by_hand():
    # Ranks 1, 2, 3, 4 with the first negative: 2 of 16 signings give a sum of 8 or more.
    assert wilcoxon_p([-0.1, 0.2, 0.3, 0.4, 0]) == 4 / 16
    assert wilcoxon_p([0, 0]) == 1
    assert math.isnan(wilcoxon_p([]))


def test_rounding_error_neither_hides_a_zero_nor_breaks_a_tie():
    assert wilcoxon_p([0.1 + 0.2 - 0.3, 0.1 + 0.2, -0.3, 1]) == wilcoxon_p([0.3, -0.3, 1]) == 6 / 8


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.integers(-3, 3).filter(bool), min_size=1, max_size=8))
def test_wilcoxon_with_ties_equals_trying_every_sign(values):
    ranks = stats.rankdata(np.abs(values))
    sums = np.abs(np.array(list(product([-1, 1], repeat=len(values)))) @ ranks)
    assert wilcoxon_p(values) == pytest.approx(np.mean(sums >= abs(np.sign(values) @ ranks)))


@pytest.mark.parametrize(("size", "method"), [(25, "exact"), (26, "asymptotic")])
def test_wilcoxon_agrees_with_scipy_on_both_sides_of_the_switch(size, method):
    values = np.random.default_rng(size).normal(0.4, 1, size)
    assert wilcoxon_p(values) == pytest.approx(stats.wilcoxon(values, method=method).pvalue)


def test_47_patients_who_all_do_worse_give_the_normal_tail():
    z = (47 * 48 / 4) / math.sqrt(47 * 48 * 95 / 24)
    assert wilcoxon_p(-np.arange(1, 48)) == pytest.approx(math.erfc(z / math.sqrt(2)))


def test_kruskal_wallis_by_hand():
    # Mean ranks 3, 8 and 13: H = 12 / (15 x 16) x 5 x (25 + 0 + 25), on 2 degrees of freedom.
    groups = [range(5), range(5, 10), range(10, 15), []]
    assert kruskal_wallis(groups) == pytest.approx((12.5, math.exp(-12.5 / 2)))


def test_kruskal_wallis_gives_no_number_that_it_cannot_stand_by():
    assert kruskal_wallis([[1, 2], [3, 4]]) == pytest.approx((2.4, math.nan), nan_ok=True)
    assert np.isnan(kruskal_wallis([[0.3] * 5, [0.1 + 0.2] * 5])).all()
    assert np.isnan(kruskal_wallis([range(9)])).all()


def test_holm_by_hand():
    adjusted = holm([0.04, 0.01, math.nan, 0.03, 0.6])
    assert adjusted.tolist() == pytest.approx([0.09, 0.04, math.nan, 0.09, 0.6], nan_ok=True)
    assert holm([0.7, 0.8]).tolist() == [1, 1]
    assert holm([]).tolist() == []
