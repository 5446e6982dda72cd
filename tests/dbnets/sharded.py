"""Run as a script, since JAX must be told of its two devices before it starts."""

import flax.linen as nn
import jax
import numpy as np
from jax.sharding import PartitionSpec as P

import dbnets
from benchmarks.gpu.device import accelerator_forms

from .readings import assert_close, drawn_weights, interior

NETS = {
    "neurons": ([dbnets.And(6), dbnets.Or(4)], (8,)),
    "majority": ([dbnets.MaskedMajority(2, 4), dbnets.Reshape()], (8,)),
    "images": (
        [dbnets.ConvClauses(3, size=2, pool=2), dbnets.Reshape(axes=3), dbnets.Lookup(4, 3)],
        (5, 5, 1),
    ),
    "gates": (
        [
            dbnets.ConvGates(2, size=2, choices=1),
            dbnets.Reshape(axes=2),
            dbnets.Recurrent(dbnets.Gates(4), state=4),
            dbnets.Reshape(),
        ],
        (4, 3, 1),
    ),
}


def is_order(path):
    """Fixed wiring is kept as signs, and has no gradient."""
    return "order_scores" in str(path)


def check(layers, shape):
    rng, net = np.random.default_rng(0), nn.Sequential([*layers, dbnets.ClassVotes(2)])
    x, labels = interior(rng, (6, *shape)), rng.integers(2, size=6)
    variables = jax.tree.map_with_path(
        lambda path, w: w - 0.5 * is_order(path), drawn_weights(net, x, rng, interior)
    )

    def loss(variables, x, labels):
        return dbnets.cross_entropy(net.apply(variables, x), labels)

    def results(loss, variables, x, labels):
        def both(variables, x, labels):
            hard = dbnets.apply_hard(net, variables, x)
            return jax.value_and_grad(loss, (0, 1))(variables, x, labels), hard

        return jax.device_get(jax.jit(both)(variables, x, labels))

    expected = results(loss, variables, x, labels)
    gradients = jax.tree.leaves_with_path(expected[0])
    assert all(gradient.any() or is_order(path) for path, gradient in gradients)
    with jax.set_mesh(jax.make_mesh((2,), ("rows",), (jax.sharding.AxisType.Explicit,))):
        placed = jax.device_put(variables, P()), *jax.device_put((x, labels), P("rows"))
        mapped = jax.shard_map(
            lambda *arguments: jax.lax.pmean(loss(*arguments), "rows"),
            in_specs=(P(), P("rows"), P("rows")),
            out_specs=P(),
        )
        for each in (loss, mapped):
            assert_close(results(each, *placed), expected)


if __name__ == "__main__":
    jax.config.update("jax_num_cpu_devices", 2)
    jax.config.update("jax_disable_most_optimizations", True)
    for name, net in NETS.items():
        print(name, flush=True)
        check(*net)
        with accelerator_forms():
            check(*net)
