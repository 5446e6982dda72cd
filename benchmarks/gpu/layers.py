"""Each layer at its paper's sizes: both forms, and the gradient against the CPU's."""

from functools import partial
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import numpy as np

import dbnets
import hardlogic
import lnn
import rns_jax

from ..runner import Record, table
from ..speed.timing import race
from .device import compiled_for_device, on_cpu, relative_error, require, sized

# An accelerator rounds the operands of a gradient's products to 11 bits.
TOLERANCE = 2e-3
MOST_GIB = 8
_CALLS = 20


class Sample(NamedTuple):
    """A layer and the shape of a batch for it."""

    layer: nn.Module
    shape: tuple[int, ...]


def _then(*layers: nn.Module) -> nn.Module:
    return nn.Sequential(layers)


# Weights of which few are high, or every AND would be false and every OR true.
_FEW = dbnets.bernoulli(0.003, 0.7, 0.3)
LAYERS = {
    "RNS layer, 1,024 wide": Sample(rns_jax.LogicSelectionLayer(1024), (256, 2000)),
    "And(512)": Sample(dbnets.And(512, _FEW), (256, 784)),
    "Or(512)": Sample(dbnets.Or(512, _FEW), (256, 784)),
    "Xor(512)": Sample(dbnets.Xor(512), (256, 784)),
    "Not(64), Majority": Sample(
        _then(dbnets.Not(64, dbnets.uniform(0, 1)), dbnets.Majority()), (256, 784)
    ),
    "MaskedMajority(60, 16)": Sample(dbnets.MaskedMajority(60, 16), (6000, 784)),
    "NotVotes(20, 10)": Sample(dbnets.NotVotes(20, 10), (6000, 2940)),
    "Clauses(1000)": Sample(dbnets.Clauses(1000), (250, 784)),
    "AtLeast(1000)": Sample(dbnets.AtLeast(1000), (250, 784)),
    "ConvClauses(48, size=5, pool=3)": Sample(
        dbnets.ConvClauses(48, size=5, pool=3), (100, 28, 28, 1)
    ),
    "Lookup(8000, 2, choices=8)": Sample(dbnets.Lookup(8000, 2, choices=8), (256, 8000)),
    "Lookup(10000, choices=48)": Sample(dbnets.Lookup(10_000, choices=48), (250, 3920)),
    "Łukasiewicz net, 64 wide": Sample(lnn.LNN(widths=(64, 1), blocks=1), (4096, 111)),
}


def pullback(layer: nn.Module, variables: Any, x: jax.Array, mixture: jax.Array) -> Any:
    """The layer's output, and the gradients of a mixture of its elements."""
    y, pull = jax.vjp(layer.apply, variables, x)
    return y, pull(mixture)


def measure(name: str) -> Record:
    layer, shape = LAYERS[name]
    rng, shape = np.random.default_rng(0), (sized(shape[0], 4), *shape[1:])
    x = rng.random(shape, np.float32)
    variables = jax.device_get(on_cpu(layer.init, jax.random.key(0), x[:1]))
    if isinstance(layer, rns_jax.LogicSelectionLayer):
        x -= 0.5
    mixture = rng.standard_normal(jax.eval_shape(layer.apply, variables, x).shape, np.float32)

    arguments = jax.device_put((variables, x, mixture))
    gradient = compiled_for_device(partial(pullback, layer), *arguments)
    got, expected = gradient(*arguments), on_cpu(partial(pullback, layer), *arguments)
    errors = [relative_error(*pair) for pair in zip(got, expected, strict=True)]
    require(errors[0] <= 1e-5, f"the output of {name} is {errors[0]:.1e} off the CPU's")
    require(errors[1] <= TOLERANCE, f"the gradient of {name} is {errors[1]:.1e} off the CPU's")
    soft, hard = _both_forms(layer, variables, x, np.asarray(got[0]))
    require(hard.min() < hard.max(), f"{name} gives a constant, which shows nothing")
    require(np.array_equal(soft, hard), f"the hard and soft forms of {name} differ")

    calls = sized(_CALLS, 1)
    times = race({"all": lambda: [gradient(*arguments) for _ in range(calls)]}, 3)["all"]
    return {
        "layer": name,
        "shape": shape,
        "compared": hard.size,
        "error": errors[1],
        "ms": 1000 * times["best_s"] / calls,
        "gib": reserved_gib(gradient),
    }


def reserved_gib(compiled: Any) -> float:
    memory = compiled.memory_analysis()
    held = memory.temp_size_in_bytes + memory.argument_size_in_bytes + memory.output_size_in_bytes
    return held / 2**30


def _both_forms(layer: nn.Module, variables: Any, x: np.ndarray, y: np.ndarray) -> Any:
    """What the device's soft form says, and what the hard form or the printed circuit does."""
    if isinstance(layer, rns_jax.LogicSelectionLayer):
        net = rns_jax.RNS(2, rns_jax.Config(widths=(layer.width,)))
        gates = rns_jax.to_gates(net, {"params": {"logic_0": variables["params"]}})
        return y > 0, hardlogic.lower(gates, x.shape[1]).evaluate(x > 0)
    if isinstance(layer, lnn.LNN):
        return _crystallized_forms(variables, x.shape[1])
    hard = np.asarray(jax.jit(partial(dbnets.apply_hard, layer))(variables, x))
    return (y > 0.5 if hard.dtype == bool else y), hard


def _crystallized_forms(variables: Any, inputs: int) -> Any:
    """A sparse integer network of the same shape, and its formula, on truth values in quarters."""
    rng = np.random.default_rng(0)

    def whole(leaf: np.ndarray) -> np.ndarray:
        kept = rng.random(leaf.shape) < 3 / leaf.shape[-1]
        return (kept * rng.choice([-1, 1], leaf.shape)).astype(np.float32)

    network = jax.tree.map(whole, variables)
    x = (rng.integers(5, size=(4096, inputs)) / 4).astype(np.float32)
    return np.asarray(jax.jit(lnn.forward)(network, x))[:, 0], lnn.to_formula(network).evaluate(x)


def section(records: list[Record]) -> list[str]:
    rows = [
        (
            record["layer"],
            " × ".join(f"{size:,}" for size in record["shape"]),
            f"{record['compared']:,}",
            f"{record['error']:.0e}",
            f"{record['ms']:.2f}",
            f"{record['gib']:.2f}",
        )
        for record in records
    ]
    header = ("layer", "batch", "outputs equal in both forms", "gradient's error", "ms", "GiB")
    return [
        "Each layer's output and gradients on random inputs. The soft form on the device is "
        "compared with the hard form, the lowered circuit or the formula. The error is the "
        "distance from the CPU's gradient over its length, for the worst array. A difference "
        f"between the forms, or an error above {TOLERANCE}, stops the command. Memory is what the "
        "compiler reserves, with arguments and results.",
        table(header, rows),
    ]
