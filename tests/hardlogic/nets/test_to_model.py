"""Random nets against their models. The oracle is each net's own forward pass."""

from dataclasses import replace

import flax.linen as nn
import jax
import numpy as np
import pytest

import dbnets
import lnn
import rns_jax
from hardlogic import InputError, Model, to_model
from hardlogic.table.conditions import Compare

from ...notes import allow_notes

pytestmark = allow_notes("that training did not see")

JOBS = ["cook", "vet", "pilot"]
_rng = np.random.default_rng(0)
TABLE = {
    "smoker": _rng.random(400) < 0.5,
    "job": _rng.choice([*JOBS, "unseen"], 400),
    "age": np.where(_rng.random(400) < 0.1, np.nan, _rng.uniform(10, 95, 400)),
}
ONE_HOT = np.column_stack([TABLE["smoker"], TABLE["job"][:, None] == JOBS])
BITS = np.column_stack([ONE_HOT, TABLE["age"][:, None] > [30, 60]])
AS_BITS = {"categories": {"job": JOBS}, "thresholds": {"age": [30, 60]}}


def random_variables(net, *inputs, draw):
    shapes = jax.eval_shape(net.init, jax.random.key(0), *inputs)
    return jax.tree.map(lambda like: draw(like.shape).astype(np.float32), shapes)


def hard(net, variables, x):
    return np.asarray(jax.jit(dbnets.apply_hard, static_argnums=0)(net, variables, x))


def around_thresholds(model, table, name):
    """Every row with this column on each threshold, and on the next number above it."""
    cuts = [n.value for n in model.circuit.nodes if isinstance(n, Compare) and n.column == name]
    assert cuts
    values = np.concatenate([table[name][:20], cuts, np.nextafter(cuts, np.inf)])
    rows = {column: np.tile(cells, len(values)) for column, cells in table.items()}
    return rows | {name: np.repeat(values, len(table[name]))}


def test_an_encoder_becomes_tests_in_the_columns_own_units():
    net = nn.Sequential((dbnets.Encoder(3), dbnets.Reshape(), dbnets.WeightedVotes(3)))
    variables = random_variables(net, np.zeros((1, 5)), draw=np.random.default_rng(1).random)
    categories = {"smoker": [True], "job": JOBS}
    model = to_model(net, variables, TABLE, categories=categories, ranges=(18, 91), classes="abc")
    assert [column.kind for column in model.circuit.columns] == ["boolean", "category", "number"]
    table = around_thresholds(model, TABLE, "age")
    x = np.column_stack([table["smoker"], table["job"][:, None] == JOBS, (table["age"] - 18) / 73])
    votes = hard(net, variables, x)
    assert (Model.from_text(str(model)).points(table) == votes).all()
    assert (model.predict(table) == np.array(list("abc"))[votes.argmax(axis=1)]).all()


def test_pixels_get_whole_thresholds_and_a_tie_goes_to_the_first_class():
    rng = np.random.default_rng(2)
    layers = dbnets.Encoder(2), dbnets.Reshape(axes=3), dbnets.AtLeast(6), dbnets.Votes(2)
    net, images = nn.Sequential(layers), rng.integers(256, size=(5000, 2, 3), dtype=np.uint8)
    variables = random_variables(net, images / 255, draw=rng.random)
    variables["params"]["layers_0"]["t_reals"][0] = [51 / 255, 102 / 255]  # on a pixel's value
    model = to_model(net, variables, 6, shape=(2, 3), ranges=range(256))
    cuts = {node.value for node in model.circuit.nodes if isinstance(node, Compare)}
    assert {51, 102} <= cuts <= set(range(256))
    votes = hard(net, variables, images / 255)
    assert set(np.sign(np.diff(votes).ravel())) == {-1, 0, 1}
    assert (model.predict(images.reshape(-1, 6)) == votes.argmax(axis=1)).all()


def test_a_lone_bit_speaks_for_the_second_class():
    net = dbnets.Xor(1)
    variables = random_variables(net, BITS, draw=np.ones)
    model = to_model(net, variables, TABLE, **AS_BITS, classes=["even", "odd"])
    assert (model.predict(TABLE) == np.where(BITS.sum(axis=1) % 2, "odd", "even")).all()


_CONFIG = rns_jax.Config(widths=(24,), bounds=2)


@pytest.mark.parametrize(
    ("n_scores", "config"),
    [
        (3, _CONFIG),
        pytest.param(1, replace(_CONFIG, widths=(24, 12), skip=True), marks=pytest.mark.slow),
        pytest.param(2, replace(rns_jax.PAPER, widths=(24, 12), bounds=2), marks=pytest.mark.slow),
        pytest.param(
            2,
            replace(_CONFIG, widths=(24, 12), skip=True, sparse_head=False, unconnected="false"),
            marks=pytest.mark.slow,
        ),
    ],
)
def test_an_rns_with_learned_bounds(n_scores, config):
    net, rng = rns_jax.RNS(n_scores, config), np.random.default_rng(3)
    variables = random_variables(net, ONE_HOT, np.zeros((400, 1)), draw=rng.standard_normal)
    for name, part in variables["params"].items():
        if name.startswith("logic"):
            part["w_conn"] -= 1
    variables["params"]["bounds"] = {side: rng.random((1, 2), "f") for side in ("lower", "upper")}
    model = to_model(net, variables, TABLE, categories={"job": JOBS}, ranges={"age": (18, 91)})
    table = around_thresholds(model, TABLE, "age")
    x = 2.0 * np.column_stack([table["smoker"], table["job"][:, None] == JOBS]) - 1
    scores = np.asarray(jax.jit(net.apply)(variables, x, (table["age"][:, None] - 18) / 73))
    assert len(np.unique(scores, axis=0)) > 4
    if n_scores == 1:
        np.testing.assert_allclose(model.predict(table), scores[:, 0], atol=2e-5)
    else:
        points = model.points(table).reshape(len(x), -1) / model.scale
        np.testing.assert_allclose(points, scores if n_scores > 2 else np.diff(scores), atol=2e-5)


@pytest.mark.parametrize("n_outputs", [1, 3])
def test_a_lukasiewicz_network_reads_ramps(n_outputs):
    net, rng = lnn.LNN((6, n_outputs), blocks=1), np.random.default_rng(5)
    table = TABLE | {"age": rng.integers(257, size=400)}
    x = np.column_stack([ONE_HOT, table["age"] / 256])
    variables, outputs, apply = random_variables(net, x, draw=np.ones), [], jax.jit(net.apply)
    while len(np.unique(outputs)) < 50:  # most random networks are nearly constant
        variables = jax.tree.map(lambda leaf: 1.0 * rng.integers(-1, 2, leaf.shape), variables)
        outputs = np.asarray(apply(variables, x))
    model = to_model(net, variables, table, categories={"job": JOBS}, ranges={"age": (0, 256)})
    expected = outputs.argmax(axis=1) if n_outputs > 1 else outputs[:, 0] >= 0.5
    assert (model.predict(table) == expected).all()


def test_a_graded_output_counts_from_one_half_on():
    model = to_model(None, [lnn.Layer([[1]], [0])], ["x"], ranges=(0, 256))
    assert model.predict({"x": [0, 127, 128, 256]}).tolist() == [0, 0, 1, 1]


def test_a_strategys_state_brings_its_head():
    strategy = lnn.gradual(lnn.LNN((5,)), steps=1, classes=3)
    shapes = jax.eval_shape(strategy.init, jax.random.key(0), (BITS, BITS.sum(axis=1) % 3), {})
    rng = np.random.default_rng(6)
    state = jax.tree.map(lambda like: rng.normal(size=like.shape).astype(like.dtype), shapes)
    ((weights, bias, _),) = jax.device_get(state.crystallized)
    scores = (np.clip(BITS @ weights.T + bias, 0, 1) - 0.5) @ state.head.weights.T + state.head.bias
    model = to_model(None, state, TABLE, **AS_BITS)
    np.testing.assert_allclose(model.points(TABLE) / model.scale, scores, atol=1e-5)
    assert to_model(None, state, TABLE, **AS_BITS, scale=10).scale == 10
    with pytest.raises(InputError, match="do not fit 32 bits"):
        to_model(None, state, TABLE, **AS_BITS, scale=1e12)


AND = [lnn.Layer([[1, 1]], [-1])]


def test_whole_numbers_can_be_categories():
    model = to_model(None, [lnn.Layer([[0, 1]], [0])], ["code"], categories=np.array([3, 7]))
    assert model.predict({"code": [3, 7, 9]}).tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"columns": 3}, "the net has 2 inputs, but the columns give 3"),
        ({"columns": "ab"}, "must be a list of names"),
        ({"columns": ["a", "a"]}, "declared twice"),
        ({"ranges": {"c3": (0, 1)}}, "ranges: there is no column"),
        ({"ranges": (1, 1)}, "rising pair"),
        ({"ranges": (0, 1), "thresholds": [1]}, "cannot both be for every column"),
        ({"ranges": {"c1": (0, 1)}, "thresholds": {"c1": [1]}}, "has both thresholds and ranges"),
        ({"categories": []}, "one or more"),
        ({"classes": "abc"}, "tells 2 classes apart, but classes has 3"),
        ({"classes": 2}, "must list the labels"),
        ({"columns": 1, "thresholds": [[1], [1, 2]]}, "expected a number"),
        ({"scale": 0}, "positive number"),
        ({"variables": [lnn.Layer([[0.5, 1]], [0])]}, "weights of layer 0"),
        ({"net": "rns"}, "Flax Linen module"),
        ({"net": rns_jax.RNS(2)}, "those of one RNS"),
        ({"net": dbnets.And(1), "variables": {"params": {}}}, "w_bits"),
        (
            {"net": dbnets.Majority(), "variables": {}, "ranges": (0, 1)},
            "as a bit, so give it thresholds",
        ),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        to_model(**{"net": None, "variables": AND, "columns": 2} | arguments)


class HalfAdder(nn.Module):
    @nn.compact
    def __call__(self, x):
        return jax.numpy.concatenate([dbnets.Xor(1)(x), dbnets.And(1)(x)], axis=-1)


@pytest.mark.parametrize("net", [HalfAdder(), dbnets.Lookup(2, 2), dbnets.Clauses(3)])
def test_separate_bits_are_not_merged_into_a_score(net):
    variables = random_variables(net, np.zeros((1, 2)), draw=np.ones)
    with pytest.raises(InputError, match=r"outputs are separate bits.*dbnets\.Votes"):
        to_model(net, variables, 2)


def test_two_outputs_of_a_lukasiewicz_network_must_be_classes():
    half_adder = [lnn.Layer([[1, 1], [1, 1]], [0, -1]), lnn.Layer([[1, -1], [0, 1]], [0, 0])]
    with pytest.raises(InputError, match="2 outputs are separate bits"):
        to_model(None, half_adder, 2)
    assert to_model(None, half_adder, 2, classes="ab").classes == ("a", "b")
    one_hot = to_model(None, [lnn.Layer([[-1], [1]], [1, 0])], 1)
    assert one_hot.predict({"c1": [False, True]}).tolist() == [0, 1]


@pytest.mark.parametrize(
    "net", [dbnets.CountHead(3), nn.Sequential((dbnets.Xor(1), dbnets.BitHead()))]
)
def test_a_one_hot_head_gives_classes(net):
    x = lnn.truth_table(2) > 0
    variables = random_variables(net, x, draw=np.ones)
    assert (to_model(net, variables, 2).predict(x) == hard(net, variables, x).argmax(axis=1)).all()
