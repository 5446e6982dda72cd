import jax
import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from rns_jax import entropy_bounds, kmeans_bounds, quantile_bounds, random_bounds

BINNINGS = [
    quantile_bounds,
    kmeans_bounds,
    lambda values, count: random_bounds(jax.random.key(0), values, count),
    lambda values, count: entropy_bounds(values, np.arange(len(values)) % 2, count),
]


def test_quantiles_hold_equal_shares():
    values = np.random.default_rng(0).lognormal(size=1000)
    assert np.bincount(np.searchsorted(quantile_bounds(values, 4), values)).tolist() == [200] * 5


def test_a_spike_uses_one_interval():
    assert quantile_bounds([0] * 94 + [1, 2, 3, 4, 5, 6], 3).tolist() == [0, 2, 4]


def test_kmeans_cuts_between_clusters():
    assert kmeans_bounds([0, 1, 2, 3, 4, 20, 22, 50, 52], 2).tolist() == [11.5, 36]


def test_entropy_cuts_are_those_of_a_best_first_tree():
    rng = np.random.default_rng(0)
    values = rng.integers(0, 200, 2000)
    labels = (np.sin(values / 15) + rng.normal(size=2000) > 0).astype(int)
    tree = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=7)
    tree = tree.fit(values[:, None], labels).tree_
    expected = np.sort(np.floor(tree.threshold[tree.feature == 0]))
    np.testing.assert_array_equal(entropy_bounds(values, labels, 6), expected)


def test_random_bounds_spread_over_the_range():
    bounds = random_bounds(jax.random.key(0), [10, 10, 10, 20], 500)
    assert 10 <= bounds[0] < 10.2
    assert 19.8 < bounds[-1] < 20


@pytest.mark.parametrize("binning", BINNINGS)
def test_columns_that_cannot_be_split(binning):
    for values in ([], [np.nan], [3, 3, np.inf]):
        assert binning(values, 5).size == 0


@pytest.mark.parametrize("binning", BINNINGS)
def test_values_keep_double_precision(binning):
    (bound,) = binning([2.0**40, 2.0**40 + 1, np.nan], 1)
    assert 2.0**40 <= bound < 2.0**40 + 1
