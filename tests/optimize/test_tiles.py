from dataclasses import replace

import numpy as np
import pytest

from graybench.planning.optimize.influence import Influence
from graybench.planning.optimize.sweep import shuffle
from graybench.planning.optimize.tiles import Tiles
from tests.optimize.problems import random_case
from tests.support.tiny import tiny_case


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("scale", [1e-9, 1, 1e6])
def test_products_with_rows_packed_bit_by_bit_are_near_scipys(dtype, shuffled, scale):
    case, random = random_case(1, dtype), np.random.default_rng(0)
    order = (random.permutation if shuffled else np.arange)(len(case.beamlets))
    case = replace(case, influence=case.influence[:, order] * scale, beamlets=case.beamlets[order])
    influence = Influence(case)
    cord = case.influence[case.structures["SpinalCord"].rows].toarray()
    matrix = np.vstack([case.influence.toarray(), cord.sum(axis=0) / (len(cord) + 7)])
    rows = np.r_[:120, influence.rows_of("SpinalCord", mean=True)]

    tiles = Tiles(influence)
    for stride in (200, 17, 3, 1):  # the store has to grow
        tiles.add(rows[::stride])
    fluence, weights = random.random(matrix.shape[1]), random.normal(size=len(rows))
    dose_gy = np.zeros(influence.n_rows)
    tiles.project(fluence, rows, dose_gy)
    assert dose_gy[rows] == pytest.approx(matrix @ fluence, abs=1e-4 * scale)
    assert tiles.back_project(rows, weights) == pytest.approx(weights @ matrix, abs=2e-4 * scale)


def test_tiles_beyond_65535_beamlets_are_reached():
    tiles, rows, dose_gy = Tiles(Influence(tiny_case(70_000))), np.arange(70_000), np.zeros(70_000)
    tiles.add(rows)
    tiles.project(rows.astype(float), rows, dose_gy)
    assert dose_gy == pytest.approx(rows, rel=1e-6)


def test_a_shuffle_keeps_every_entry_and_parts_neighbours():
    order = np.arange(1000)
    shuffle(order, 0)
    assert sorted(order) == list(range(1000))
    assert np.abs(np.diff(order)).mean() == pytest.approx(1000 / 3, rel=0.1)
