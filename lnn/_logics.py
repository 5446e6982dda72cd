"""The connectives of the three basic t-norm logics: Łukasiewicz, product and Gödel."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import jax
import jax.numpy as jnp

from ._connectives import psi

LogicName = Literal["lukasiewicz", "product", "godel"]


class Logic(NamedTuple):
    """`all` and `any` reduce the given axes, and `at_least` the first."""

    all: Callable[[jax.Array, Any], jax.Array]
    any: Callable[[jax.Array, Any], jax.Array]
    implies: Callable[[jax.Array, jax.Array], jax.Array]
    at_least: Callable[[int, jax.Array], jax.Array]


def _product_any(x: jax.Array, axis: Any) -> jax.Array:
    # 1 − ∏(1 − x) would round a small result to 0, whose logarithm is a common loss.
    plain = 1 - jnp.prod(1 - x, axis)
    precise = -jnp.expm1(jnp.log1p(-jnp.where(x < 0.5, x, 0.5)).sum(axis))
    return jnp.where(plain < 0.25, precise, plain)


def _product_implies(a: jax.Array, b: jax.Array) -> jax.Array:
    # The inner `where` keeps 0 / 0 out of the gradient, and 1 / a² from overflowing in it.
    scale = jax.lax.stop_gradient(jnp.where(a > b, a, 1))
    return jnp.where(a > b, (b / scale) / jnp.where(a > b, a / scale, 1), 1)


def _product_at_least(count: int, x: jax.Array) -> jax.Array:
    """The chance that so many of these independent events occur."""

    def add(chances: jax.Array, event: jax.Array) -> tuple[jax.Array, None]:
        of_one_fewer = jnp.concatenate([jnp.ones_like(chances[:1]), chances[:-1]])
        return chances + event * (of_one_fewer - chances), None

    return jax.lax.scan(add, jnp.zeros_like(x[:count]), x)[0][-1]


_LOGICS = {
    "lukasiewicz": Logic(
        all=lambda x, axis: psi(1 - (1 - x).sum(axis)),
        any=lambda x, axis: psi(x.sum(axis)),
        implies=lambda a, b: psi(1 + (b - a)),
        at_least=lambda count, x: psi(x.sum(0) - (count - 1)),
    ),
    "product": Logic(jnp.prod, _product_any, _product_implies, _product_at_least),
    # An initial value inside [0, 1] would share the gradient in a tie.
    "godel": Logic(
        all=lambda x, axis: psi(x.min(axis, initial=2)),
        any=lambda x, axis: psi(x.max(axis, initial=-1)),
        implies=lambda a, b: jnp.where(a > b, b, 1),
        at_least=lambda count, x: jnp.sort(x, axis=0)[-count],
    ),
}


def logic_named(name: str) -> Logic:
    if not isinstance(name, str) or name not in _LOGICS:
        raise ValueError(f"logic must be one of {list(_LOGICS)}, not {name!r}")
    return _LOGICS[name]
