"""The symbolic reading of a net: plain integer arrays that describe its gates."""

import math
from collections.abc import Callable
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

from ._forms import Block, Forms, Graph, Lookups
from ._interpreter import interpret
from ._layer import HardReading, Shape, Variables, read_as
from ._rules import as_forms


class GateLayer(NamedTuple):
    """With `s = Σ weights · node[sources] + bias`, a gate is `clip(s, 0, 1)`, or else `s mod 2`.

    Nodes are numbered from 0: the inputs, then each layer's gates in turn.
    """

    sources: np.ndarray
    weights: np.ndarray
    bias: np.ndarray
    parity: np.ndarray


class LookupLayer(NamedTuple):
    """A gate is the entry of its row of `tables` at the address that its `sources` spell.

    `sources` is `(gates, k)`, least significant first, and `tables` is `(gates, 2**k)` bits.
    """

    sources: np.ndarray
    tables: np.ndarray


GateLayers = list[GateLayer | LookupLayer]


class Symbolic(NamedTuple):
    """A hard net whose flattened output is `base + bits @ points`.

    Attributes:
        gates: Layers of gates. The last one gives the `bits`.
        points: Integers, `(bits, outputs)`.
        base: Integers, `(outputs,)`.
        tests: For a net that reads real numbers, what the gates' inputs are: pairs of a position
            in the flattened input and a threshold that it must exceed. Otherwise None.
    """

    gates: GateLayers
    points: np.ndarray
    base: np.ndarray
    tests: list[tuple[int, float]] | None


def to_gates(net: nn.Module, variables: Variables, shape: int | Shape) -> GateLayers:
    """Convert the hard net to gates, which `hardlogic.lower` turns into a printable circuit.

    The gates' inputs are those of the net in row-major order or, if it reads real numbers, the
    `tests` that `to_symbolic` lists.

    Args:
        net: A net, as for `apply_hard`.
        variables: Its weights, soft or hardened.
        shape: The shape of one row of input, without a batch axis.

    Returns:
        Layers of gates, as named tuples of NumPy arrays `(sources, weights, bias, parity)`, or
        `(sources, tables)` for lookups. The last has one gate for each output. Where the net gives
        votes, that gate says whether its class wins, and a tie goes to the first class.

    Raises:
        ValueError: The hard form uses an operation that has no exact gates. The message names it.
    """
    return gates_of(lambda x: winner(jnp.asarray(net.apply(variables, x))), shape)


def gates_of(function: Callable[[jax.Array], jax.Array], shape: int | Shape) -> GateLayers:
    return _layers(*_traced(function, shape))


def to_symbolic(net: nn.Module, variables: Variables, shape: int | Shape) -> Symbolic:
    """Convert the hard net to gates as `to_gates` does, but keep its votes as integer points.

    Args:
        net: A net, as for `apply_hard`.
        variables: Its weights, soft or hardened.
        shape: The shape of one row of input, without a batch axis.

    Returns:
        A named tuple of `gates`, `points`, `base` and `tests`. With `bits` the values of the last
        layer of `gates`, the net's flattened output is `base + bits @ points`, where `points` is
        `(bits, outputs)` and `base` is `(outputs,)`. `tests` is None unless the net reads real
        numbers. It then lists the gates' inputs: pairs of a position in the flattened input and a
        threshold that it must exceed.
    """
    graph, outputs = _traced(lambda x: jnp.asarray(net.apply(variables, x)), shape)
    terms, base = outputs.split()
    voters = np.unique(terms.indices)
    return Symbolic(
        _layers(graph, Forms.of_nodes(voters + 1)),
        terms[:, voters].toarray().T.astype(np.int64),
        base.astype(np.int64),
        list(graph.tests) if graph.real_inputs else None,
    )


def winner(output: jax.Array) -> jax.Array:
    """Bits as they are, and votes as the one-hot of their argmax."""
    if output.dtype == bool:
        return output
    earlier = np.tri(output.shape[-1], k=-1, dtype=np.int32)
    return jnp.all(output[..., :, None] - output[..., None, :] >= earlier, axis=-1)


def evaluate_gates(gates: GateLayers, bits: np.ndarray) -> np.ndarray:
    """The last layer's values for `(rows, inputs)` bits."""
    nodes = last = np.asarray(bits, bool)
    for layer in gates:
        if isinstance(layer, LookupLayer):
            addresses = nodes[:, layer.sources] @ (1 << np.arange(layer.sources.shape[1]))
            last = layer.tables[np.arange(len(layer.tables)), addresses]
        else:
            sources, weights, bias, parity = layer
            sums = np.stack([(row[sources] * weights).sum(axis=1) for row in nodes]) + bias
            last = np.where(parity, sums % 2, sums) > 0
        nodes = np.hstack([nodes, last])
    return last


def as_shape(shape: int | Shape) -> Shape:
    sizes = np.atleast_1d(shape)
    if sizes.ndim != 1 or (sizes.size and (sizes.dtype.kind not in "iu" or sizes.min() < 1)):
        raise ValueError(f"a shape must be whole numbers of at least 1, not {shape!r}")
    return tuple(sizes.tolist())


def _traced(function: Callable[[jax.Array], jax.Array], shape: int | Shape) -> tuple[Graph, Forms]:
    shape = (1, *as_shape(shape))

    def trace(dtype: type) -> object:
        row = jax.ShapeDtypeStruct(shape, jax.dtypes.canonicalize_dtype(dtype))
        return jax.make_jaxpr(function)(row)

    # Gates have no loops, so scans are unrolled. A new key makes every layer run and report reals.
    with read_as(HardReading(), object()) as reading, jax.disable_jit():
        traced = trace(bool)
        if reading.saw_reals:
            traced = trace(float)
    graph = Graph(math.prod(shape), reading.saw_reals)
    inputs = Forms.of_nodes(1 + np.arange(graph.n_inputs).reshape(shape))
    outputs = as_forms(interpret(graph, traced, [inputs])[0])
    if graph.reads_reals(outputs):
        raise ValueError("the net passes a real input to its output, which gates cannot do")
    return graph, outputs


def _layers(graph: Graph, bits: Forms) -> GateLayers:
    inputs = list(graph.tests.values()) if graph.real_inputs else range(1, graph.n_inputs + 1)
    order = np.concatenate([np.array(inputs, int), *(block.nodes for block in graph.blocks)])
    numbers = np.zeros(graph.n_nodes, np.int32)
    numbers[order - 1] = np.arange(len(order))
    return [_padded(block, numbers) for block in (*graph.blocks, Block(order[:0], bits, False))]


def _padded(block: Block | Lookups, numbers: np.ndarray) -> GateLayer | LookupLayer:
    if isinstance(block, Lookups):
        return LookupLayer(numbers[block.sources - 1], block.tables)
    terms, bias = block.forms.split()
    fan_in = np.diff(terms.indptr)
    used = np.arange(fan_in.max(initial=1)) < fan_in[:, None]
    sources, weights = np.zeros(used.shape, np.int32), np.zeros(used.shape, np.int64)
    sources[used], weights[used] = numbers[terms.indices], terms.data
    return GateLayer(sources, weights, bias.astype(np.int64), np.full(len(bias), block.parity))
