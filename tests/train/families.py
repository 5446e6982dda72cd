"""A tiny learner of each family. All take bits and 0/1 labels, and read "learning_rate"."""

import flax.linen as nn
import numpy as np
import optax

import dbnets
import lnn
import rns_jax
import train

_X = np.random.default_rng(0).random((64, 6)) < 0.5
DATA = _X.astype(np.float32), (_X[:, 0] & ~_X[:, 1] | _X[:, 2]).astype(np.int32)


def rns_loss(net, variables, batch):
    return rns_jax.loss(net, variables, 2 * batch[0] - 1, batch[1])


def rns(*widths):
    config = rns_jax.Config(widths=widths)
    net = rns_jax.RNS(2, config)
    return train.from_optax(
        lambda key, batch: net.init(key, 2 * batch[0] - 1),
        lambda variables, key, batch, hyper: rns_loss(net, variables, batch),
        lambda hyper: rns_jax.optimizer(config, 100, hyper),
    )


def dbnet():
    net = nn.Sequential((dbnets.Clauses(8), dbnets.Dropout(0.05), dbnets.WeightedVotes(2)))

    def loss(variables, key, batch, hyper):
        return dbnets.cross_entropy(net.apply(variables, batch[0], rngs={"dropout": key}), batch[1])

    return train.from_optax(
        lambda key, batch: net.init(key, batch[0]),
        loss,
        lambda hyper: optax.chain(optax.adam(hyper["learning_rate"]), dbnets.stay_in_range()),
    )


_LNN = lnn.LNN(widths=(4, 1))
ALGORITHMS = {
    "rns": rns(16),
    "rns, two layers": rns(8, 4),
    "dbnet": dbnet(),
    "gradual": lnn.gradual(_LNN, steps=100),
    "gradual with a head": lnn.gradual(lnn.LNN(widths=(4,)), steps=100, classes=2),
    "levenberg_marquardt": lnn.levenberg_marquardt(_LNN),
    "straight_through": lnn.straight_through(_LNN, steps=100),
    "proximal": lnn.proximal(_LNN, steps=100),
}
