"""Float layers under each family's logic: training, cutting, lowering and proving."""

import flax.linen as nn
import jax
import numpy as np
import optax
import pytest

import dbnets
import lnn
import rns_jax
from hardlogic import InputError, to_model, train

from ...dbnets.readings import slow

# The label is an AND of two directions, on inputs that BatchNorm must first bring to scale.
_z = np.random.default_rng(0).normal(size=(512, 3)).astype(np.float32)
X, Y = 40 + 10 * _z, ((_z[:, 0] + _z[:, 1] > 0) & (_z[:, 2] > -0.5)).astype(np.int32)
CONCEPTS, STEPS = ["a", "b", "c", "d"], 600
CONFIG = rns_jax.Config(widths=(32,), epochs=STEPS, learning_rate=0.02)
HEADS = {
    "rns": rns_jax.RNS(2, CONFIG),
    "dbnets": nn.Sequential([dbnets.Clauses(16), dbnets.WeightedVotes(2)]),
    "lnn": nn.Sequential([lnn.LNN((8,), leak=0.1), nn.Dense(2)]),
}


@pytest.fixture
def nnx():
    return pytest.importorskip("flax.nnx", exc_type=ImportError)


def squash(family):
    return nn.tanh if family == "rns" else nn.sigmoid


def hybrid(family, head=None):
    norm = nn.BatchNorm(use_running_average=False, momentum=0.9)
    return nn.Sequential([nn.Dense(4), norm, squash(family), head or HEADS[family]])


def optimizer_for(family):
    if family == "rns":
        return rns_jax.optimizer(CONFIG, steps_per_epoch=1)
    last = dbnets.stay_in_range() if family == "dbnets" else lnn.round_gradually(450)
    return optax.chain(optax.adam(0.02), last)


def assert_lowers(family, split, least=0.93):
    features, head, variables = split
    values = np.asarray(features(X))
    np.testing.assert_allclose(features(X[:1]), values[:1], atol=1e-5)  # not the batch's statistics
    if family == "lnn":
        inputs = rows = np.round(values * 256) / 256
    else:
        inputs, rows = values, values > (0 if family == "rns" else 0.5)
    model = to_model(head, variables, CONCEPTS, ranges=(0, 1) if family == "lnn" else None)
    predicted = model.predict(dict(zip(CONCEPTS, rows.T, strict=True)))
    np.testing.assert_array_equal(predicted, head.apply(variables, inputs).argmax(axis=1))
    assert (predicted == Y).mean() > least


@pytest.mark.slow
@pytest.mark.parametrize("family", HEADS)
def test_a_hybrid_with_batch_norm_trains_and_lowers(family):
    net = hybrid(family)

    def loss(variables, key, batch, hyper):
        if family == "rns":
            value, updates = rns_jax.loss(net, variables, *batch, mutable="batch_stats")
        else:
            scores, updates = net.apply(variables, batch[0], mutable="batch_stats")
            value = dbnets.cross_entropy(scores, batch[1])
        return value, {}, updates

    algorithm = train.from_optax(lambda key, b: net.init(key, b[0]), loss, optimizer_for(family))
    variables = train.run(algorithm, (X, Y), epochs=STEPS).state.params
    assert_lowers(family, dbnets.split_front_end(net, variables))


@pytest.mark.slow
@pytest.mark.parametrize("family", HEADS)
def test_an_nnx_hybrid_trains_and_lowers(family, nnx):
    def init(key, batch, hyper):
        rngs = nnx.Rngs(key)
        head = nnx.bridge.ToNNX(HEADS[family], rngs=rngs).lazy_init(np.ones((1, 4)))
        norm = nnx.BatchNorm(4, momentum=0.9, rngs=rngs)
        model = nnx.Sequential(nnx.Linear(3, 4, rngs=rngs), norm, squash(family), head)
        return model, nnx.Optimizer(model, transformation, wrt=nnx.Param)

    def loss(model, x, y):
        if family == "rns":
            return rns_jax.loss(model, None, x, y)
        return dbnets.cross_entropy(model(x), y)

    def step(key, state, batch, hyper):
        model, optimizer = nnx.clone(state)
        value, gradients = nnx.value_and_grad(loss)(model, *batch)
        optimizer.update(model, gradients)
        return (model, optimizer), {"loss": value}

    transformation = optimizer_for(family)
    model, _ = train.run(train.Algorithm(init, step), (X, Y), epochs=STEPS).state
    assert_lowers(family, dbnets.split_front_end(model))


@pytest.mark.slow
def test_gradual_trains_the_layers_around_its_lnn():
    net = hybrid("lnn")
    state = train.run(lnn.gradual(net, steps=STEPS, classes=2), (X, Y), epochs=STEPS).state
    assert_lowers("lnn", dbnets.split_front_end(net, state.variables))
    with pytest.raises(InputError, match="split_front_end"):
        to_model(None, state, CONCEPTS)


@pytest.mark.slow
@pytest.mark.parametrize("classes", [None, 2])
def test_gradual_trains_a_module_that_ends_in_its_lnn(classes):
    net = hybrid("lnn", lnn.LNN((8, 1) if classes is None else (8,)))
    strategy = lnn.gradual(net, steps=STEPS, classes=classes)
    state = train.run(strategy, (X, Y), epochs=STEPS, seed=range(3)).best_member().state
    features, head, variables = dbnets.split_front_end(net, state.variables)
    given = (head, variables) if classes is None else (None, state)
    model = to_model(*given, 4, ranges=(0, 1))
    assert (model.predict(np.asarray(features(X))) == Y).mean() > 0.93


@pytest.mark.slow
def test_gradual_uses_the_leak_of_its_lnn_unless_given_one():
    x = lnn.truth_table(3)
    batch, key = (x, x[:, 0]), jax.random.key(0)
    start = lnn.gradual(lnn.LNN((6, 1)), steps=9).init(key, batch, {})
    start = start._replace(params=jax.tree.map(lambda w: 9 * w, start.params))  # to saturate it

    def gradient(own, **given):
        strategy = lnn.gradual(lnn.LNN((6, 1), leak=own), steps=9, **given)
        return jax.jit(strategy.step)(key, start, batch, {})[0].moments.mu[0][0].weights.tolist()

    assert gradient(0.5) == gradient(0.0, leak=0.5) != gradient(0.0) == gradient(0.5, leak=0.1)


def test_the_loss_and_optimizer_of_a_wrapped_rns_are_those_of_the_rns(nnx):
    config = rns_jax.Config(widths=(4,), head_rate=0.0, l2=1.0, connection_penalty=0.1)
    rns, key = rns_jax.RNS(2, config), jax.random.key(0)
    net = nn.Sequential([nn.Dense(4), nn.tanh, rns])
    variables = jax.jit(net.init)(key, _z)
    features, _, of_head = dbnets.split_front_end(net, variables)
    loss = jax.jit(rns_jax.loss, static_argnums=0)
    expected = loss(rns, {"params": of_head["params"]["layers_0"]}, features(_z), Y)
    assert jax.jit(lambda w: rns_jax.loss(net, w, _z, Y))(variables) == pytest.approx(expected)

    module = nnx.bridge.ToNNX(net, rngs=nnx.Rngs(0)).lazy_init(_z[:1])
    state = nnx.state(module, nnx.Param)
    nnx.replace_by_pure_dict(state, variables["params"])
    assert jax.jit(lambda w: rns_jax.loss(module, w, _z, Y))(state) == pytest.approx(expected)
    optimizer = rns_jax.optimizer(config, 1)
    updates, _ = jax.jit(optimizer.update)(state, optimizer.init(state), state)
    assert updates["layers_0"]["kernel"][...].all()
    assert not updates["layers_2"]["head"]["kernel"][...].any()
    with pytest.raises(ValueError, match="must be an RNS or call one"):
        rns_jax.loss(nn.Sequential([nn.tanh]), {}, _z, Y)


@pytest.mark.slow
def test_a_hybrid_is_evaluated_on_many_rows(nnx):
    net = nn.Sequential([nn.Dense(4), nn.tanh, HEADS["rns"]])
    module = nnx.bridge.ToNNX(net, rngs=nnx.Rngs(0)).lazy_init(_z)
    variables = {"params": nnx.to_pure_dict(nnx.state(module, nnx.Param))}
    expected = rns_jax.evaluate(net, variables, _z[:411], Y[:411])
    for given in ((net, variables), (module, None)):
        got = rns_jax.evaluate(*given, np.tile(_z[:411], (5, 1)), np.tile(Y[:411], 5))
        np.testing.assert_allclose(jax.tree.leaves(got), jax.tree.leaves(expected), rtol=1e-5)
    bits = np.asarray(dbnets.split_front_end(module).features(_z)) > 0
    head = nnx.bridge.ToNNX(HEADS["rns"], rngs=nnx.Rngs(0)).lazy_init(bits)
    np.testing.assert_array_equal(to_model(head, None, 4).predict(bits), head(bits).argmax(axis=1))


DROPPING = {
    "dbnets": nn.Sequential([dbnets.Dropout(0.5)]),
    "rns": rns_jax.RNS(2, rns_jax.Config(widths=(32,), dropout=0.5)),
}


@pytest.mark.parametrize("family", ["dbnets", *slow("rns")])
@pytest.mark.parametrize("streams", [{}, {"dropout": 1}])
def test_dropout_follows_the_mode_of_nnx(family, streams, nnx):
    x = _z[:16] > 0
    module = nnx.bridge.ToNNX(DROPPING[family], rngs=nnx.Rngs(0, **streams)).lazy_init(x)
    model, call = nnx.Sequential(module), nnx.jit(lambda model: model(x))

    def varies():
        return (call(model) != call(model)).any()

    assert varies() == bool(streams)
    model.eval()
    assert not varies()
    model.train()
    assert varies()


@pytest.mark.slow
@pytest.mark.parametrize("family", HEADS)
def test_a_head_trained_under_a_constraint_is_proved_to_obey_it(family):
    # No training row has d, so only the constraint says what it means.
    head, everything = HEADS[family], lnn.truth_table(4)
    x = everything[everything[:, 3] == 0]
    y = (x[:, 0] * x[:, 1]).astype(int)

    def loss(variables, key, batch, hyper):
        yes = nn.softmax(head.apply(variables, everything))[:, 1]
        broken = lnn.violation("d -> yes", {"d": everything[:, 3], "yes": yes}).mean()
        error = dbnets.cross_entropy(head.apply(variables, batch[0]), batch[1])
        return error + hyper["weight"] * broken

    algorithm = train.from_optax(lambda key, b: head.init(key, b[0]), loss, optimizer_for(family))
    result = train.run(algorithm, (x, y), epochs=STEPS, grid={"weight": [0.0, 1.0]})
    free, bound = (
        to_model(head, result.member(at).state.params, CONCEPTS, classes=["no", "yes"])
        for at in range(2)
    )
    assert free.prove("d = true implies yes").status == "refuted"
    assert bound.prove("d = true implies yes").status == "proved"
    assert ((bound.predict(x > 0) == "yes") == y).all()


@pytest.mark.parametrize("family", HEADS)
def test_a_whole_hybrid_is_refused_with_the_remedy(family):
    net = nn.Sequential([nn.Dense(4), squash(family), HEADS[family]])
    shapes = jax.eval_shape(net.init, jax.random.key(0), X)
    with pytest.raises(InputError, match="split_front_end"):
        to_model(net, jax.tree.map(lambda like: np.ones(like.shape, "f"), shapes), 3)
