import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from hardlogic.budgeted.images import Image
from hardlogic.budgeted.packing import packed
from hardlogic.budgeted.parities import find_parities
from hardlogic.budgeted.trees import Rows, as_gates, grow, predict, pruned
from hardlogic.learn.data.dataset import Dataset
from hardlogic.model.circuit import Builder
from hardlogic.table.columns import Column
from hardlogic.table.conditions import OneOf

from ..random_models import text_model

EVERY_ROW = np.arange(256)[:, None] >> np.arange(8) & 1 == 1


def noisy_rows(seed):
    rng = np.random.default_rng(seed)
    x = rng.random((300, 8)) < 0.5
    return Rows(x.T, (x[:, :4].sum(axis=1) + rng.random(300) * 2 > 3).astype(int), np.ones(300))


@pytest.mark.parametrize("seed", range(3))
def test_a_tree_starts_and_fits_as_scikit_learns_does(seed):
    rows = noisy_rows(seed)
    tree = grow(rows, 2, np.zeros(8))[0]
    theirs = DecisionTreeClassifier().fit(rows.bits.T, rows.labels)
    assert tree.feature[0] == theirs.tree_.feature[0]
    assert np.mean(predict(tree, rows.bits) == rows.labels) == theirs.score(
        rows.bits.T, rows.labels
    )


@pytest.mark.parametrize("cost", [0, 0.75, 3, 300])
def test_the_gates_of_a_pruned_tree_have_its_function(cost):
    tree = pruned(grow(noisy_rows(0), 2, np.zeros(8))[0], cost)
    builder = Builder(Column(name, "boolean") for name in "abcdefgh")
    literals = [builder.condition(OneOf(name, (True,))) for name in "abcdefgh"]
    circuit = builder.finish([as_gates(tree, builder, literals, 1)])
    table = dict(zip("abcdefgh", EVERY_ROW.T, strict=True))
    assert (circuit.evaluate(table)[:, 0] == predict(tree, EVERY_ROW.T)).all()


def test_packing_keeps_the_function_in_fewer_gates():
    model = text_model('(age > 40 and job = "a") or (age <= 20 and job != "b") +20')
    table = {"age": [10, 30, 50, None] * 3, "job": ["a"] * 4 + ["b"] * 4 + ["c"] * 4}
    small = packed(model).circuit
    assert len(small.nodes) == len(small.conditions().nodes) + 1 < len(model.circuit.nodes)
    assert (small.evaluate(table) == model.circuit.evaluate(table)).all()


@pytest.mark.parametrize("edges", [[40], [200], [72, 168]])
def test_pixels_are_cut_where_the_classes_differ(edges):
    rng = np.random.default_rng(0)
    y, bounds = rng.integers(len(edges) + 1, size=600), np.array([0, *edges, 256])
    pixels = {name: rng.integers(bounds[y], bounds[y + 1]).astype(float) for name in "abcd"}
    data = Dataset("y", tuple(range(len(edges) + 1)), None, y, (), pixels)
    assert Image(tuple("abcd"), (2, 2, 1)).best_thresholds(data, 3) == pytest.approx(edges, abs=12)


def test_a_noisy_parity_is_found_among_many_inputs():
    rng = np.random.default_rng(0)
    signs = rng.choice(np.array([-1, 1], np.float32), (22, 400))
    label = signs[[3, 11, 20]].prod(axis=0) * rng.choice([-1, 1], 400, p=[0.2, 0.8])
    assert list(find_parities(signs, (label / 20).astype(np.float32))) == [(3, 11, 20)]
