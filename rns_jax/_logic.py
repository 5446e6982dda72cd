"""A layer of AND and OR neurons, as matrix products and in the paper's direct form."""

from numbers import Integral
from typing import get_args

import jax
import jax.numpy as jnp
from jax.lax import stop_gradient
from jax.typing import ArrayLike

from ._matrix_form import Arrays, Switches, Ties, Unconnected, count_ties, matrix_form
from ._operators import as_float, sign_ste, uniform_max, uniform_min
from ._sharding import across_devices
from ._values import inspectable, is_checked, require


def select_logic(
    x: ArrayLike,
    connections: ArrayLike,
    polarity: ArrayLike,
    operators: ArrayLike,
    *,
    ties: Ties = "inputs",
    free_polarity: bool = False,
    unconnected: Unconnected = "neutral",
    falloff: int = 1,
) -> jax.Array:
    """AND or OR of each neuron's connected literals, with a gradient that tied literals share.

    A neuron is *decided* by its false literals if it is an AND, and by its true ones if it is an
    OR. Counting those takes one matrix product, so no batch × inputs × neurons array is built.

    Args:
        x: Inputs, ±1, shape `(..., inputs)`. Values that cannot be checked, as under `jit`, are
            read through `sign_ste`.
        connections: 1 where a neuron reads an input and 0 elsewhere, `(inputs, neurons)`.
        polarity: +1 to read the input as it is and −1 to negate it, `(inputs, neurons)`.
        operators: +1 for AND and −1 for OR, `(neurons,)`.
        ties: What divides the gradient of a neuron that no literal decides: the number of
            inputs, as in the paper, or the neuron's own number of connections.
        free_polarity: Let an input that is not connected learn its polarity too.
        unconnected: How an input that is not connected enters. As "neutral" it has no effect, so
            with no connections an AND is true and an OR is false. As "false", which is how the
            authors' code has it, it makes every AND false that does not read all its inputs.
        falloff: Where `m` literals decide a neuron, each gets `1 / m ** falloff` of the gradient.
            The paper has 1. More favours the rows in which dropping one literal changes the output.

    Returns:
        ±1, shape `(..., neurons)`.

    Examples:
        >>> x = jnp.array([1.0, -1.0])
        >>> select_logic(x, jnp.ones((2, 2)), jnp.ones((2, 2)), jnp.array([1, -1])).tolist()
        [-1.0, 1.0]
    """
    switches = Switches(ties, free_polarity, unconnected, falloff)
    x, c, n, op = _checked(switches, x, connections, polarity, operators)

    def layer(x: jax.Array, *wiring: jax.Array) -> jax.Array:
        y = matrix_form(switches, x.reshape(-1, x.shape[-1]), *wiring)
        return y.reshape(*x.shape[:-1], op.size)

    return across_devices(layer, x, c, n, op)


def select_logic_direct(
    x: ArrayLike,
    connections: ArrayLike,
    polarity: ArrayLike,
    operators: ArrayLike,
    *,
    ties: Ties = "inputs",
    free_polarity: bool = False,
    unconnected: Unconnected = "neutral",
    falloff: int = 1,
) -> jax.Array:
    """`select_logic` written with min and max: the same values and gradients, far more slowly.

    Args:
        x: Inputs, ±1, `(..., inputs)`.
        connections: 1 where a neuron reads an input and 0 elsewhere, `(inputs, neurons)`.
        polarity: +1 to read the input as it is and −1 to negate it, `(inputs, neurons)`.
        operators: +1 for AND and −1 for OR, `(neurons,)`.
        ties: "inputs" or "connections", as for `select_logic`.
        free_polarity: Let an input that is not connected learn its polarity too.
        unconnected: "neutral" or "false", as for `select_logic`.
        falloff: The power of the number of deciding literals, as for `select_logic`.

    Returns:
        ±1, `(..., neurons)`.
    """
    switches = Switches(ties, free_polarity, unconnected, falloff)
    x, c, n, op = _checked(switches, x, connections, polarity, operators)
    c, n = c.T, n.T
    x = x[..., None, :]
    connected = c * x * n
    anded = connected + (1 - c) * (1 if unconnected == "neutral" else -1)
    ored = connected - (1 - c)
    conjunction, disjunction = uniform_min(anded), uniform_max(ored)
    y = (1 + op) / 2 * conjunction + (1 - op) / 2 * disjunction
    if ties == "inputs" and not free_polarity and falloff == 1:
        return y

    # The departures change no value, only the gradient.
    held, extra = stop_gradient(op), jnp.zeros_like(y)
    fixed_operator = (1 + held) / 2 * conjunction + (1 - held) / 2 * disjunction
    shared_by = count_ties(stop_gradient(c).sum(axis=-1), x.shape[-1], ties)
    if ties == "connections":
        extra += (x.shape[-1] / shared_by - 1) * fixed_operator
    if free_polarity:
        extra += jnp.sum(stop_gradient((1 - c) * x) * n, axis=-1) / shared_by
    deciding = jnp.where(op[:, None] > 0, anded < 0, ored > 0).sum(axis=-1, dtype=y.dtype)
    extra = jnp.where(
        y == op, extra, (jnp.maximum(deciding, 1) ** (1 - falloff) - 1) * fixed_operator
    )
    return y + (extra - stop_gradient(extra))


def _checked(switches: Switches, x: ArrayLike, c: ArrayLike, n: ArrayLike, op: ArrayLike) -> Arrays:
    for name, choices in (("ties", get_args(Ties)), ("unconnected", get_args(Unconnected))):
        if getattr(switches, name) not in choices:
            raise ValueError(f"{name} must be one of {choices}, not {getattr(switches, name)!r}")
    if not isinstance(switches.falloff, Integral) or switches.falloff < 1:
        raise ValueError(f"falloff must be a whole number of at least 1, not {switches.falloff!r}")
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
        if is_checked(array):
            values = inspectable(array)
            message = f"every value of {name} must be {low} or 1, but there is {{}}"
            require((values == low) | (values == 1), message, values)
    return sign_ste(x), c, n, op
