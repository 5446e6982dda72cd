"""A layer of AND and OR neurons, as matrix products and in the paper's direct form."""

from functools import partial
from typing import Literal

import chex
import jax
import jax.numpy as jnp
import numpy as np
from jax.lax import stop_gradient
from jax.typing import ArrayLike

from ._operators import as_float, uniform_max, uniform_min

Ties = Literal["inputs", "connections"]
_Arrays = tuple[jax.Array, ...]

# Two digits in this base fill the 24 bits that float32 holds exactly.
_BASE = 2**12


def select_logic(
    x: ArrayLike,
    connections: ArrayLike,
    polarity: ArrayLike,
    operators: ArrayLike,
    *,
    ties: Ties = "inputs",
    free_polarity: bool = False,
) -> jax.Array:
    """AND or OR of each neuron's connected literals, with the uniform gradient.

    A neuron is *decided* by its false literals if it is an AND, and by its true ones if it is an
    OR. Counting those takes one matrix product, so no batch × inputs × neurons array is built.
    With no connections an AND is true and an OR is false.

    Args:
        x: Inputs, ±1, shape `(..., inputs)`.
        connections: 1 where a neuron reads an input and 0 elsewhere, `(inputs, neurons)`.
        polarity: +1 to read the input as it is and −1 to negate it, `(inputs, neurons)`.
        operators: +1 for AND and −1 for OR, `(neurons,)`.
        ties: What divides the gradient of a neuron that no literal decides: the number of
            inputs, as in the paper, or the neuron's own number of connections.
        free_polarity: Let an input that is not connected learn its polarity too.

    Returns:
        ±1, shape `(..., neurons)`.

    Examples:
        >>> x = jnp.array([1.0, -1.0])
        >>> select_logic(x, jnp.ones((2, 2)), jnp.ones((2, 2)), jnp.array([1, -1])).tolist()
        [-1.0, 1.0]
    """
    x, c, n, op = _checked(x, connections, polarity, operators, ties)
    y = _matrix_form(x.reshape(-1, x.shape[-1]), c, n, op, ties, free_polarity)
    return y.reshape(*x.shape[:-1], op.size)


def select_logic_direct(
    x: ArrayLike,
    connections: ArrayLike,
    polarity: ArrayLike,
    operators: ArrayLike,
    *,
    ties: Ties = "inputs",
    free_polarity: bool = False,
) -> jax.Array:
    """`select_logic` written with min and max: the same values and gradients, far more slowly."""
    x, c, n, op = _checked(x, connections, polarity, operators, ties)
    c, n = c.T, n.T
    x = x[..., None, :]
    connected = c * x * n
    # An unconnected input enters as the operator's neutral value.
    conjunction = uniform_min(connected + (1 - c))
    disjunction = uniform_max(connected - (1 - c))
    y = (1 + op) / 2 * conjunction + (1 - op) / 2 * disjunction
    if ties == "inputs" and not free_polarity:
        return y

    # The departures change no value. They add gradient where a neuron is undecided.
    extra = jnp.zeros_like(y)
    shared_by = _ties(stop_gradient(c).sum(axis=-1), x.shape[-1], ties)
    if ties == "connections":
        held = stop_gradient(op)
        fixed_operator = (1 + held) / 2 * conjunction + (1 - held) / 2 * disjunction
        extra += (x.shape[-1] / shared_by - 1) * fixed_operator
    if free_polarity:
        extra += jnp.sum(stop_gradient((1 - c) * x) * n, axis=-1) / shared_by
    return y + jnp.where(y == op, extra - stop_gradient(extra), 0)


def _checked(x: ArrayLike, c: ArrayLike, n: ArrayLike, op: ArrayLike, ties: Ties) -> _Arrays:
    if ties not in ("inputs", "connections"):
        raise ValueError(f"ties must be 'inputs' or 'connections', not {ties!r}")
    # Half-precision floats cannot hold the counts.
    dtype = jnp.result_type(*(as_float(array) for array in (x, c, n, op)), jnp.float32)
    x, c, n, op = (jnp.asarray(array, dtype) for array in (x, c, n, op))
    if x.ndim == 0 or op.ndim != 1 or not c.shape == n.shape == (x.shape[-1], op.size):
        raise ValueError(
            "expected x (..., inputs), connections and polarity (inputs, neurons) and operators "
            f"(neurons,), but got the shapes {x.shape}, {c.shape}, {n.shape} and {op.shape}"
        )
    for name, array, low in (("x", x, -1), ("connections", c, 0), ("polarity", n, -1),
                             ("operators", op, -1)):  # fmt: skip
        if not isinstance(array, jax.core.Tracer) and not np.isin(array, (low, 1)).all():
            raise ValueError(f"every value of {name} must be {low} or 1")
    return x, c, n, op


def _ties(fan_in: jax.Array, n_inputs: int, ties: Ties) -> jax.Array | int:
    return n_inputs if ties == "inputs" else jnp.maximum(fan_in, 1)


def _count(x: jax.Array, c: jax.Array, passing: jax.Array) -> jax.Array:
    """How many connected inputs differ from `passing`, the value that decides nothing."""
    # Operands are 0 and ±1, so the product is exact at any matmul precision.
    return (c.sum(axis=0) - x @ (c * passing)) / 2


def _count_in_pairs(x: jax.Array, c: jax.Array, passing: jax.Array) -> jax.Array:
    """`_count` in half the multiply-adds: two neurons are the two digits of one float."""
    neurons = c.shape[1]
    half = -(-neurons // 2)

    def paired(array: jax.Array) -> jax.Array:
        return array[:, :half] + _BASE * jnp.pad(array[:, half:], ((0, 0), (0, neurons % 2)))

    counts = jnp.zeros((len(x), neurons), x.dtype)
    for first in range(0, len(c), _BASE - 1):  # so that no count overflows its digit
        part = slice(first, first + _BASE - 1)
        agreement = jnp.matmul(x[:, part], paired((c * passing)[part]), precision="highest")
        both = (paired(c[part].sum(axis=0, keepdims=True)) - agreement) / 2
        high = jnp.floor(both / _BASE)
        counts += jnp.concatenate([both - _BASE * high, high[:, : neurons - half]], axis=1)
    return counts


def _forward(
    x: jax.Array, c: jax.Array, n: jax.Array, op: jax.Array, ties: Ties, free_polarity: bool
) -> tuple[jax.Array, _Arrays]:
    chex.assert_rank([x, c, n, op], [2, 2, 2, 1])
    # Pairs need all of float32's digits, which would keep an accelerator off its fast units.
    deciding = jax.lax.platform_dependent(x, c, op * n, cpu=_count_in_pairs, default=_count)
    return jnp.where(deciding == 0, op, -op), (x, c, n, op, c.sum(axis=0), deciding)


def _backward(ties: Ties, free_polarity: bool, saved: _Arrays, gradient: jax.Array) -> _Arrays:
    x, c, n, op, fan_in, deciding = saved
    # Rows that decide a neuron argue for dropping a literal, the others for adding one.
    drop = jnp.where(deciding > 0, gradient / jnp.maximum(deciding, 1), 0)
    add = jnp.where(deciding == 0, gradient / _ties(fan_in, x.shape[-1], ties), 0)
    # A row of ones brings the sums over rows along. It also makes XLA lay xᵀ out in memory,
    # without which its CPU product takes up to twice as long.
    ones = jnp.ones(len(x), x.dtype)
    columns = jnp.vstack([x.T, ones])
    dropped, added = columns @ drop, columns @ add
    x_drop, x_add = dropped[:-1], added[:-1]
    # Each share, summed over the rows in which the literal has the deciding value.
    deciding_drop = (dropped[-1] - op * n * x_drop) / 2
    deciding_add = (added[-1] - op * n * x_add) / 2

    d_c = -2 * op * jnp.where(c > 0, deciding_drop, deciding_add)
    d_n = (x_add if free_polarity else c * x_add) - c * op * n * deciding_drop
    d_x = (drop / 2 + add) @ (c * n).T - x * (drop @ (op * c).T) / 2
    # (min − max) / 2 is −1 for mixed literals, 0 for unanimous ones and +1 for none at all.
    spread = (deciding == 0).astype(x.dtype) + (deciding == fan_in).astype(x.dtype) - 1
    return d_x, d_c, d_n, ones @ (gradient * spread)


@partial(jax.custom_vjp, nondiff_argnums=(4, 5))
def _matrix_form(
    x: jax.Array, c: jax.Array, n: jax.Array, op: jax.Array, ties: Ties, free_polarity: bool
) -> jax.Array:
    return _forward(x, c, n, op, ties, free_polarity)[0]


_matrix_form.defvjp(_forward, _backward)
