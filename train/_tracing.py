"""Tracing a step with the checks that compiled code skips, or without them.

A library cannot raise on a traced value. Where the axis `_AXIS` is bound, it calls
`checkify.debug_check` instead. Only this module binds it.
"""

from collections.abc import Callable
from typing import Any

import jax
from jax.experimental import checkify
from jax.extend.core import ClosedJaxpr, jaxpr_as_fun
from jax.interpreters.partial_eval import dce_jaxpr

from ._warnings import warn

_AXIS = "value_checks"
# What checkify raises on code that it cannot transform, such as a while loop under vmap.
_UNSUPPORTED = ValueError, NotImplementedError


def errors_of(function: Callable[..., Any], *arguments: Any) -> checkify.Error:
    """Run only what the checks in `function` need: no gradient, and no update."""
    traced, _ = _with_checks(function, arguments)
    needed, _ = dce_jaxpr(traced.jaxpr, [False] * len(traced.out_avals), instantiate=True)
    checks = jaxpr_as_fun(ClosedJaxpr(needed, traced.consts))
    try:
        return checkify.checkify(checks)(*jax.tree.leaves(arguments))[0]
    except _UNSUPPORTED as error:
        warn(f"the data cannot be checked, so pass check_values=False: {error}")
        return checkify.init_error


def unchecked(function: Callable[..., Any], *arguments: Any) -> Any:
    """`function(*arguments)` with its checks taken out. `errors_of` shares its one trace."""
    traced, shapes = _with_checks(function, arguments)
    compute, leaves = jaxpr_as_fun(traced), jax.tree.leaves(arguments)
    if not traced.effects:
        results = compute(*leaves)
    else:
        try:
            results = checkify.checkify(compute, errors=frozenset())(*leaves)[1]
        except _UNSUPPORTED:
            return function(*arguments)
    return jax.tree.unflatten(jax.tree.structure(shapes), results)


def _with_checks(function: Callable[..., Any], arguments: Any) -> tuple[ClosedJaxpr, Any]:
    return jax.make_jaxpr(function, axis_env=[(_AXIS, 1)], return_shape=True)(*arguments)
