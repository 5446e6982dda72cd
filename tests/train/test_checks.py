"""What a library refuses on concrete arrays, it refuses under `train.run`."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

import dbnets
import lnn
import rns_jax
import train
from train._tracing import unchecked

from ..dbnets.readings import slow

_rng = np.random.default_rng(0)
BITS = (_rng.random((50, 3)) < 0.5).astype(np.float32)
LABELS = BITS[:, 0].astype(np.int32)
AGES = _rng.uniform(18, 90, (50, 3)).astype(np.float32)
RNS = rns_jax.RNS(2, rns_jax.Config(widths=(4,), bounds=2))
CLAUSES = nn.Sequential([dbnets.Clauses(4), dbnets.Votes(2)])
ENCODED = nn.Sequential([dbnets.Encoder(2), dbnets.Reshape(), dbnets.Votes(2)])


def learner(net, loss=None):
    def cross_entropy(net, variables, x, y):
        return dbnets.cross_entropy(net.apply(variables, x), y)

    return train.from_optax(
        lambda key, batch: net.init(key, batch[0][:1], *(part[:1] for part in batch[2:])),
        lambda variables, key, batch, hyper: (loss or cross_entropy)(net, variables, *batch),
        optax.sgd(0.1),
    )


def by_formula(net, variables, x, y):
    return lnn.violation("a -> b", {"a": y, "b": net.apply(variables, x)[:, 0]}).mean()


def with_last(array, value):
    """The last row is in no first batch, and in no whole batch of the rows in order."""
    return np.concatenate([array[:-1], np.full_like(array[-1:], value)])


DBNET, RULES = learner(CLAUSES), learner(RNS, rns_jax.loss)
GRADUAL = lnn.gradual(lnn.LNN((2,)), steps=2, classes=2)
SIGMOID_RNS = nn.Sequential([nn.Dense(4), nn.sigmoid, RNS])
REFUSED = {
    "±1 for dbnets": (DBNET, (BITS, 2 * LABELS - 1), "from 0 to 1, but there is -1"),
    "±1 for an RNS": (RULES, (BITS, 2 * LABELS - 1), "from 0 to 1, but there is -1"),
    "±1 for gradual": (GRADUAL, (BITS, 2 * LABELS - 1), "from 0 to 1, but there is -1"),
    "one label too high": (DBNET, (BITS, with_last(LABELS, 2)), "but there is 2"),
    "an RNS after a sigmoid": (learner(SIGMOID_RNS, rns_jax.loss), (BITS, LABELS), "tanh"),
    "unscaled for an Encoder": (learner(ENCODED), (AGES, LABELS), "Encoder lies outside"),
    "unscaled for bounds": (RULES, (BITS, LABELS, AGES), "LearnedBounds lies outside"),
    "no soft bit": (DBNET, (with_last(BITS, 3), LABELS), "Clauses must hold soft bits.* 3"),
    "NaN for a bit": (DBNET, (with_last(BITS, np.nan), LABELS), "soft bits.* nan"),
    "no truth value": (GRADUAL, (with_last(BITS, -1), LABELS), r"lie in \[0, 1\], but has -1"),
    "logits in a formula": (learner(nn.Dense(1), by_formula), (AGES, LABELS), "variable 'b'"),
}
_QUICK = list(REFUSED)[:6]


@pytest.mark.parametrize("name", [*_QUICK, *slow(*list(REFUSED)[6:])])
def test_bad_values_are_refused_before_the_first_step(name):
    algorithm, data, message = REFUSED[name]
    with pytest.raises(ValueError, match=message):
        train.run(algorithm, data, epochs=1, batch_size=16, on_epoch=pytest.fail)


@pytest.mark.slow
def test_members_streams_and_validation_are_checked_too():
    good, bad = (BITS, LABELS), (BITS, with_last(LABELS, -1))
    with pytest.raises(ValueError, match="there is -1"):
        train.run(DBNET, bad, epochs=1, seed=[0, 1], shard="members")
    with pytest.raises(ValueError, match="there is -1"):
        train.run(DBNET, [good, good, bad].__getitem__, epochs=3)
    with pytest.raises(ValueError, match=r"in validation: .* there is -1"):
        train.run(
            RULES,
            good,
            epochs=1,
            validation=bad,
            evaluate=lambda state, rows: rns_jax.evaluate(RNS, state.params, *rows),
        )


@pytest.mark.slow
def test_outliers_and_rows_that_are_all_true_pass():
    outliers = with_last(AGES / 90, 40)
    assert train.run(learner(ENCODED), (outliers, LABELS), epochs=1, batch_size=1).epochs == 1
    signed = np.where(np.arange(50)[:, None] < 35, AGES, -AGES)
    assert train.run(RULES, (signed, LABELS), epochs=1, batch_size=4).epochs == 1


@pytest.mark.slow
def test_features_that_leave_their_range_in_training_are_reported():
    def loss(scale, key, batch, hyper):
        return -dbnets.soft_and(scale * batch).mean()

    algorithm = train.from_optax(lambda key, batch: 0.9, loss, optax.sgd(1.0))
    with pytest.warns(RuntimeWarning, match="after training, x must hold soft bits"):
        train.run(algorithm, np.ones((4, 2)), epochs=2)


@pytest.mark.slow
def test_without_checks_a_bad_label_is_still_no_loss_of_zero():
    with pytest.warns(RuntimeWarning, match="no longer finite"):
        assert train.run(DBNET, (BITS, -LABELS), epochs=1, check_values=False).diverged


@pytest.mark.slow
def test_a_step_that_checkify_cannot_transform_still_trains():
    def loss(weight, key, batch, hyper):
        halved = jax.vmap(lambda n: jax.lax.while_loop(lambda n: n > 1, lambda n: n / 2, n))(batch)
        return (weight - lnn.forall(halved)) ** 2

    algorithm = train.from_optax(lambda key, batch: 0.0, loss, optax.sgd(0.5))
    with pytest.warns(RuntimeWarning, match="cannot be checked"):
        assert train.run(algorithm, np.array([3.0, 8.0]), epochs=1).state.params == 0.75


def test_the_code_that_trains_has_no_checks():
    def lowered(step):
        state = jax.eval_shape(DBNET.init, jax.random.key(0), (BITS, LABELS), {})
        program = jax.jit(step).lower(jax.random.key(0), state, (BITS, LABELS), {}).as_text()
        return [program.count(f"stablehlo.{name}") for name in ("reduce", "compare", "dot")]

    assert lowered(lambda *arguments: unchecked(DBNET.step, *arguments)) == lowered(DBNET.step)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda key: rns_jax.loss(RNS, RNS.init(key, BITS), BITS, -LABELS), "there is -1"),
        (lambda key: SIGMOID_RNS.init(key, BITS), "tanh in place of a sigmoid"),
        (lambda key: SIGMOID_RNS.init(key, jnp.zeros((1, 3))), "tanh in place of a sigmoid"),
        (lambda key: ENCODED.init(key, AGES[:1]), "scale each column"),
        (lambda key: ENCODED.apply(ENCODED.init(key, BITS), BITS * [1, 1, 500]), "as 500"),
        (lambda key: dbnets.apply_hard(ENCODED, ENCODED.init(key, BITS), AGES), "scale each"),
    ],
)
def test_concrete_arrays_are_refused_at_once(call, message):
    with pytest.raises(ValueError, match=message):
        call(jax.random.key(0))
