"""Formulas as pure JAX functions: their truth in three logics, quantifiers, and a loss."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike
from numpy.lib.array_utils import normalize_axis_tuple

from ._checks import rounded_truth_values
from ._formula import Formula
from ._graph import as_neuron, bottom_up, fold
from ._logics import LogicName, logic_named
from ._parsing import as_formula

Axis = int | Sequence[int] | None

# Bounds a literal's slope. At 0.1, digits learned from their sums often end in a local minimum.
_LEAST_TRUTH = 0.01


def truth(
    formula: Formula | str, values: Mapping[str, ArrayLike], logic: LogicName = "lukasiewicz"
) -> jax.Array:
    """Compute a formula's truth value, element by element, under `jit`, `grad` or `vmap`.

    On 0 and 1 all three logics are Boolean. In each, `~a` is 1 − a, and `a -> b` is the residuum
    of its AND, which is 1 just where a ≤ b.

    ============= ================= ============= =================
    logic         `a & b`           `a | b`       `a -> b` if a > b
    ============= ================= ============= =================
    "lukasiewicz" max(0, a + b − 1) min(1, a + b) 1 − a + b
    "product"     a · b             a + b − a · b b / a
    "godel"       min(a, b)         max(a, b)     b
    ============= ================= ============= =================

    Args:
        formula: A `Formula`, or its text.
        values: Each variable's truth values in [0, 1], by name, as arrays that broadcast.
        logic: "lukasiewicz", "product" or "godel".

    Returns:
        Truth values in the broadcast shape of `values`. They are flat wherever a connective
        saturates, so train on `violation`, or in product logic.

    Examples:
        >>> values = {"a": 0.5, "b": jnp.array([0.25, 1.0])}
        >>> truth("a & b", values).tolist(), truth("a & b", values, "product").tolist()
        ([0.0, 0.5], [0.125, 0.5])
    """
    formula, connectives = as_formula(formula), logic_named(logic)
    given, zero = _variables(formula, values)

    def value(node: Formula, arguments: list[jax.Array]) -> jax.Array:
        if node.operator == "variable":
            return given[node.name]
        if node.operator == "not":
            return 1 - arguments[0]
        if node.operator == "implies":
            return connectives.implies(*arguments)
        needed = 1 - as_neuron(node)[1]
        if not 0 < needed <= len(arguments):
            return zero + (needed <= 0)
        parts = jnp.stack(jnp.broadcast_arrays(*arguments))
        if needed == len(arguments):
            return connectives.all(parts, 0)
        return connectives.any(parts, 0) if needed == 1 else connectives.at_least(needed, parts)

    return zero + fold(formula, value)


class _Goal(NamedTuple):
    """A formula as something to make true, or to make false: its truth, and the loss."""

    truth: jax.Array
    cost: jax.Array


def violation(formula: Formula | str, values: Mapping[str, ArrayLike]) -> jax.Array:
    """Compute a loss that is 0 just where a formula holds, and has a gradient where it does not.

    To hold is to have the truth 1 in Łukasiewicz logic. With negations moved to the variables:

    - A literal of truth t costs −log(0.01 + 0.99 t), a cross-entropy that stays finite at 0.
    - An AND costs the sum of its parts' costs.
    - An OR, an implication or an `at_least` costs the truth that its parts lack between them,
      times the harmonic mean of 1 + their costs. So the part that is nearest is pulled hardest.

    The loss is continuous, and its gradient is the true one. A violated formula pulls on every
    variable that could help it, however saturated the connectives above it are. Pulls can cancel
    only where a variable is wanted both true and false, as in `a & ~a`.

    Args:
        formula: A `Formula`, or its text.
        values: Each variable's truth values in [0, 1], by name, as arrays that broadcast.

    Returns:
        Losses of at least 0, in the broadcast shape of `values`. Their mean asks that the formula
        hold for all elements.

    Examples:
        >>> loss = lambda a: violation("a & b", {"a": a, "b": 0.4})
        >>> round(float(loss(0.4)), 2), round(float(jax.grad(loss)(0.4)), 2)
        (1.8, -2.44)
        >>> float(violation("a -> b", {"a": 0.3, "b": 0.7}))
        0.0
    """
    formula = as_formula(formula)
    given, zero = _variables(formula, values)
    nodes = bottom_up(formula)
    wanted = {(formula, 1)}  # with the sign 1 a node is to be true, and with -1 false
    for node in reversed(nodes):
        for sign in (1, -1):
            if node.arguments and (node, sign) in wanted:
                wanted.update(_parts(node, sign))
    goals: dict[tuple[Formula, int], _Goal] = {}
    for node, sign in (key for key in product(nodes, (1, -1)) if key in wanted):
        if node.operator == "variable":
            goals[node, sign] = _literal(zero + given[node.name], sign)
        else:
            goals[node, sign] = _joined(node, sign, [goals[p] for p in _parts(node, sign)], zero)
    return jnp.where(goals[formula, 1].truth == 1, 0, goals[formula, 1].cost)


def _parts(node: Formula, sign: int) -> list[tuple[Formula, int]]:
    weights = as_neuron(node)[0]
    return [(part, sign * weight) for part, weight in zip(node.arguments, weights, strict=True)]


def _literal(value: jax.Array, sign: int) -> _Goal:
    lacking = 1 - value if sign > 0 else value
    return _Goal(value, -jnp.log1p((_LEAST_TRUTH - 1) * jax.nn.relu(lacking)))


def _joined(node: Formula, sign: int, parts: list[_Goal], zero: jax.Array) -> _Goal:
    weights, bias = as_neuron(node)
    total = sum((weight * part.truth for weight, part in zip(weights, parts, strict=True)), zero)
    # At 0 the slope of relu is 0, so a part that just holds pulls nothing.
    gap = jax.nn.relu(1 - (total + bias) if sign > 0 else total + bias)
    shown = jnp.where(gap > 1, 1, gap)
    needed = 1 - bias + weights.count(-1) if sign > 0 else bias + weights.count(1)
    if needed == len(parts):
        cost = sum((part.cost for part in parts), zero)
    else:
        cost = gap * len(parts) / sum(1 / (1 + part.cost) for part in parts) if parts else gap
    return _Goal(1 - shown if sign > 0 else shown, cost)


def forall(
    truths: ArrayLike, axis: Axis = None, logic: LogicName = "godel", *, where: Any = None
) -> jax.Array:
    """The universal quantifier over array axes: by default, the least truth value.

    Args:
        truths: Truth values in [0, 1], of any shape.
        axis: The axis or axes that the variable ranges over. None means all.
        logic: The logic whose AND joins the values. "godel" gives the infimum, which is ∀ in
            first-order fuzzy logic. "product" gives every element a gradient.
        where: Booleans that broadcast with `truths`. Only these elements count, and over none the
            result is 1.

    Returns:
        Truth values, without those axes.

    Examples:
        >>> forall(jnp.array([[0.5, 1.0], [0.5, 0.25]]), axis=1).tolist()
        [0.5, 0.25]
    """
    return logic_named(logic).all(*_domain(truths, axis, where, neutral=1))


def exists(
    truths: ArrayLike, axis: Axis = None, logic: LogicName = "godel", *, where: Any = None
) -> jax.Array:
    """The existential quantifier over array axes: by default, the greatest truth value.

    Args:
        truths: Truth values in [0, 1], of any shape.
        axis: The axis or axes that the variable ranges over. None means all.
        logic: The logic whose OR joins the values. "godel" gives the supremum, which is ∃ in
            first-order fuzzy logic. Of probabilities, "lukasiewicz" is exact for events that
            exclude each other, and "product" for independent ones.
        where: Booleans that broadcast with `truths`. Only these elements count, and over none the
            result is 0.

    Returns:
        Truth values, without those axes.

    Examples:
        >>> die, face = jnp.full(4, 0.25), jnp.arange(4)
        >>> float(exists(die, 0, "lukasiewicz", where=face > 0))
        0.75
    """
    return logic_named(logic).any(*_domain(truths, axis, where, neutral=0))


def _domain(truths: ArrayLike, axis: Axis, where: Any, neutral: int) -> tuple[jax.Array, Any]:
    x = rounded_truth_values(truths, "truths")
    if where is not None:
        where = jnp.asarray(where)
        if where.dtype != bool:
            raise ValueError(f"where must be Boolean, not {where.dtype}")
        x = jnp.where(where, x, neutral)
    axes = normalize_axis_tuple(range(x.ndim) if axis is None else axis, x.ndim)
    return x, axes


def _variables(
    formula: Formula, values: Mapping[str, ArrayLike]
) -> tuple[dict[str, jax.Array], jax.Array]:
    """The variables' values, checked, and zeros in the shape and type of the result."""
    if not isinstance(values, Mapping):
        raise TypeError(f"values must be a dict of arrays by name, not {type(values).__name__}")
    if absent := [name for name in formula.variables if name not in values]:
        raise ValueError(f"there is no value for the variable {absent[0]!r}")
    given = {
        name: rounded_truth_values(values[name], f"the variable {name!r}")
        for name in formula.variables
    }
    shapes = {name: jnp.asarray(value).shape for name, value in values.items()}
    try:
        shape = np.broadcast_shapes(*shapes.values())
    except ValueError:
        raise ValueError(f"the values' shapes do not broadcast: {shapes}") from None
    return given, jnp.zeros(shape, jnp.result_type(float, *given.values()))
