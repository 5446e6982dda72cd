"""Formulas of Łukasiewicz logic."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, cast

import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike

from ._checks import check_counts, check_range, is_concrete
from ._graph import Node, as_neuron, bottom_up, fold
from ._printing import written

MOST_TABLE_ROWS = 2**20
_NUMBERED = re.compile(r"x[1-9][0-9]{0,5}")


class Formula(Node):
    """A formula, from `parse` or `to_formula`. `str()` prints it, and `==` compares its structure.

    Attributes:
        operator: "variable", "true", "false", "not", "and" (⊗), "or" (⊕), "implies" or "at_least".
        arguments: The formulas that the operator joins.
        name: A variable's name.
        count: The k of `at_least(k; …)`, whose value is ψ(Σ arguments − k + 1).
    """

    def __str__(self) -> str:
        return self.format()

    def __repr__(self) -> str:
        return f"<Formula: {self}>"

    def _repr_latex_(self) -> str:
        return f"${self.format('latex')}$"

    def format(self, style: Literal["unicode", "ascii", "latex"] = "unicode") -> str:
        """Write the formula as text.

        Args:
            style: "unicode", "ascii" or "latex".

        Returns:
            The text. `parse` reads the Unicode and the ASCII style back to the same formula.
        """
        return written(self, style).text

    @property
    def variables(self) -> tuple[str, ...]:
        """The names that occur, sorted with x2 before x10."""
        names = (node.name for node in bottom_up(self) if node.operator == "variable")
        return tuple(sorted(names, key=_natural))

    @property
    def n_literals(self) -> int:
        """How many times a variable is mentioned in the printed text."""
        return written(self, "ascii").literals

    @property
    def representable(self) -> bool:
        """Whether it has only the connectives, and no `at_least`."""
        return all(node.operator != "at_least" for node in bottom_up(self))

    def evaluate(
        self, values: Mapping[str, ArrayLike] | ArrayLike, names: Sequence[str] | None = None
    ) -> Any:
        """Compute the formula's truth value, in Łukasiewicz logic.

        Args:
            values: Truth values in [0, 1]: a dict of arrays by name, or one array `(..., inputs)`.
            names: The names along that last axis. None means x1, x2, … if the variables have such
                names, and otherwise `variables`.

        Returns:
            Truth values in float64, `(...)`, or in the broadcast shape of the dict's arrays. Under
            `jit`, `grad` or `vmap` they are those of `truth`, as a JAX array.
        """
        traced = not is_concrete(dict(values) if isinstance(values, Mapping) else values)
        if not isinstance(values, Mapping):
            array: Any = jnp.asarray(values) if traced else np.asarray(values, np.float64)
            if not array.ndim:
                raise ValueError("the variables go along the last axis, but a scalar has none")
            names = input_names([self], names, array.shape[-1])
            shape, values = (
                array.shape[:-1],
                {name: array[..., at] for at, name in enumerate(names)},
            )
        elif not traced:
            shape = np.broadcast_shapes(*map(np.shape, values.values()))
        if traced:
            from ._truth import truth  # which is built on this class

            return truth(self, cast(Any, values))

        def value(node: Formula, arguments: list[np.ndarray]) -> np.ndarray:
            if node.operator != "variable":
                weights, bias = as_neuron(node)
                terms = (w * argument for w, argument in zip(weights, arguments, strict=True))
                return np.clip(sum(terms, np.full(shape, float(bias))), 0, 1)
            if node.name not in values:
                raise ValueError(f"there is no value for the variable {node.name!r}")
            given = np.asarray(values[node.name], np.float64)
            check_range(given, f"the variable {node.name!r}")
            return np.broadcast_to(given, shape).copy()

        return fold(self, value)


def truth_table(variables: int, steps: int = 1) -> np.ndarray:
    """List every combination of truth values on a grid.

    Args:
        variables: The number of columns.
        steps: Each takes the values 0, 1/steps, …, 1. With 1 the table is Boolean.

    Returns:
        Floats, `((steps + 1) ** variables, variables)`. The last column changes fastest.

    Raises:
        ValueError: The table would have more than 2²⁰ rows.

    Examples:
        >>> truth_table(1, steps=2).tolist()
        [[0.0], [0.5], [1.0]]
    """
    check_counts(0, variables=variables)
    check_counts(steps=steps)
    if (rows := (int(steps) + 1) ** int(variables)) > MOST_TABLE_ROWS:
        raise ValueError(
            f"a table of {variables} variables with {steps + 1} values each would have more than "
            f"{MOST_TABLE_ROWS:,} rows; sample points instead"
        )
    return np.indices((steps + 1,) * variables).reshape(variables, rows).T / steps


def input_names(
    formulas: Sequence[Formula], names: Sequence[str] | None, width: int | None = None
) -> list[str]:
    """The names of the columns that these formulas read, of which there must be `width`."""
    used = sorted({name for formula in formulas for name in formula.variables}, key=_natural)
    if names is None and all(map(_NUMBERED.fullmatch, used)):
        last = int(used[-1][1:]) if used else 1
        names = [f"x{number + 1}" for number in range(last if width is None else width)]
    elif names is None:
        names = used
    if isinstance(names, str) or not all(isinstance(name, str) for name in names):
        raise ValueError(f"names must be a sequence of strings, not {names!r}")
    if len(set(names)) < len(names):
        raise ValueError("names must all differ")
    if width not in (None, len(names)):
        raise ValueError(f"there are {width} inputs, but {len(names)} names")
    if absent := [name for name in used if name not in set(names)]:
        raise ValueError(f"the variable {absent[0]!r} is not among the {len(names)} inputs")
    return [str(name) for name in names]


def _natural(name: str) -> tuple[str, str]:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name), name
