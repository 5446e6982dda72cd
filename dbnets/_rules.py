"""What each JAX primitive does to symbolic arrays. At least one operand is always symbolic."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from ._forms import Forms, Graph

Value = Forms | np.ndarray


def as_forms(value: Value) -> Forms:
    return value if isinstance(value, Forms) else Forms.constant(value)


def _are_bits(value: Value) -> bool:
    least, most = as_forms(value).bounds()
    return bool(np.all(least >= 0) and np.all(most <= 1))


def _bits(value: Value) -> Forms:
    if not _are_bits(value):
        raise ValueError("it has gates only for bits, but is applied to counts")
    return as_forms(value)


def _minus(graph: Graph, a: Value, b: Value) -> Forms:
    return as_forms(a).plus(as_forms(b).times(-1))


def _greater(graph: Graph, a: Value, b: Value) -> Forms:
    # Forms are whole numbers, so a bound with a fraction can be rounded.
    a = a if isinstance(a, Forms) else np.ceil(_finite(a))
    b = b if isinstance(b, Forms) else np.floor(_finite(b))
    return graph.positive(_minus(graph, a, b))


def _finite(bound: np.ndarray) -> np.ndarray:
    return np.clip(bound.astype(np.float64), -(2**40), 2**40)


def _and(graph: Graph, a: Value, b: Value) -> Forms:
    return graph.positive(_bits(a).plus(_bits(b)).plus(-1))


def _or(graph: Graph, a: Value, b: Value) -> Forms:
    return graph.positive(_bits(a).plus(_bits(b)))


def _differ(graph: Graph, a: Value, b: Value) -> Forms:
    return _or(graph, _greater(graph, a, b), _greater(graph, b, a))


def _product(graph: Graph, a: Value, b: Value) -> Forms:
    if not isinstance(b, Forms):
        return as_forms(a).times(b)
    if not isinstance(a, Forms):
        return b.times(a)
    bit, other = (a, b) if _are_bits(a) else (b, a)
    return _and(graph, bit, other) if _are_bits(other) else _gated(graph, _bits(bit), other)


def _gated(graph: Graph, bit: Forms, count: Forms) -> Forms:
    """`bit · count`, as an AND of the bit with each term of the count."""
    shape = np.broadcast_shapes(bit.shape, count.shape)
    terms = count.broadcast(shape).matrix.tocoo()
    both = _and(graph, bit.broadcast(shape).take(terms.row), Forms.of_nodes(terms.col))
    entries = (terms.data, (terms.row, np.arange(terms.nnz)))
    return Forms(sparse.csr_array(entries, (terms.shape[0], terms.nnz)) @ both.matrix, shape)


def _remainder(graph: Graph, a: Value, b: Value) -> Forms:
    if isinstance(b, Forms) or np.any(b != 2) or np.any(as_forms(a).bounds()[0] < 0):
        raise ValueError("it has gates only for the remainder of a count divided by 2")
    return graph.odd(as_forms(a).broadcast(np.broadcast_shapes(a.shape, b.shape)))


def choice(graph: Graph, which: Forms, *cases: Value) -> Forms:
    if len(cases) != 2:
        raise ValueError("it has gates only for a choice between two")
    no, yes = cases
    chosen = _product(graph, which, yes).plus(_product(graph, which.negation(), no))
    # Only one of the two terms is ever 1, but the bounds of their sum do not show it.
    return graph.positive(chosen) if _are_bits(no) and _are_bits(yes) else chosen


def _sum(x: Forms, axes: tuple[int, ...]) -> Forms:
    moved = np.moveaxis(x.positions, axes, range(-len(axes), 0))
    return x.sums(moved.reshape(*moved.shape[: moved.ndim - len(axes)], -1))


def _any(graph: Graph, x: Forms, axes: tuple[int, ...], **_: Any) -> Forms:
    return graph.positive(_sum(_bits(x), axes))


def _all(graph: Graph, x: Forms, axes: tuple[int, ...], **_: Any) -> Forms:
    return _any(graph, x.negation(), axes).negation()


def _running_sum(graph: Graph, x: Forms, axis: int, reverse: bool) -> Forms:
    included = np.tri(x.shape[axis]).T if reverse else np.tri(x.shape[axis])
    sums = x.sums(np.moveaxis(x.positions, axis, -1)[..., None, :], included)
    return sums.take(np.moveaxis(sums.positions, -1, axis))


def _dot(graph: Graph, a: Value, b: Value, dimension_numbers: Any, **_: Any) -> Forms:
    if isinstance(a, Forms) and isinstance(b, Forms):
        raise ValueError("it has gates only where one side is made of weights")
    arranged, batch_shape, free_shapes = [], (), []
    for value, summed, batch in zip((a, b), *dimension_numbers, strict=True):
        array = value.positions if isinstance(value, Forms) else value
        free = [axis for axis in range(array.ndim) if axis not in (*summed, *batch)]
        batch_shape = tuple(array.shape[axis] for axis in batch)
        free_shapes.append(tuple(array.shape[axis] for axis in free))
        sizes = (np.prod(batch_shape, dtype=int), np.prod(free_shapes[-1], dtype=int), -1)
        arranged.append(array.transpose(*batch, *free, *summed).reshape(sizes))
    left, right = arranged[0][:, :, None], arranged[1][:, None]
    sums = a.sums(left, right) if isinstance(a, Forms) else as_forms(b).sums(right, left)
    return Forms(sums.matrix, (*batch_shape, *free_shapes[0], *free_shapes[1]))


# Their parameters concern only types and placement.
ELEMENTWISE: dict[str, Callable[..., Forms]] = {
    "add": lambda graph, a, b: as_forms(a).plus(b),
    "sub": _minus,
    "neg": lambda graph, x: x.times(-1),
    "mul": _product,
    "rem": _remainder,
    "not": lambda graph, x: x.negation(),
    "and": _and,
    "min": _and,
    "or": _or,
    "max": _or,
    "xor": lambda graph, a, b: graph.odd(_bits(a).plus(_bits(b))),
    "gt": _greater,
    "lt": lambda graph, a, b: _greater(graph, b, a),
    "ge": lambda graph, a, b: _greater(graph, b, a).negation(),
    "le": lambda graph, a, b: _greater(graph, a, b).negation(),
    "ne": _differ,
    "eq": lambda graph, a, b: _differ(graph, a, b).negation(),
}

WITH_PARAMETERS: dict[str, Callable[..., Forms]] = {
    "reduce_sum": lambda graph, x, axes, **_: _sum(x, axes),
    "reduce_and": _all,
    "reduce_min": _all,
    "reduce_or": _any,
    "reduce_max": _any,
    "reduce_xor": lambda graph, x, axes, **_: graph.odd(_sum(_bits(x), axes)),
    "cumsum": _running_sum,
    "dot_general": _dot,
}
