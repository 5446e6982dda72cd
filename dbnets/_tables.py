"""Reading lookup tables through learned wiring, and the gradient of that.

Rows come last, so that a wire is one run of memory: x is (inputs, rows). Pins and inputs are each
dealt out in turn to a number of hands, and a pin chooses among the inputs of its own hand.
"""

from collections.abc import Callable
from functools import partial, reduce

import jax
import jax.numpy as jnp
import numpy as np

from ._indexing import add_at, take
from ._platform import by_platform
from ._sharding import on_local_rows

Arrays = tuple[jax.Array, ...]


def by_columns(function: Callable[..., jax.Array], x: jax.Array, *weights: jax.Array) -> jax.Array:
    """Apply a function from `(n, rows)` to `(width, rows)` to an `x` of `(..., n)`."""

    def of_rows(x: jax.Array, *weights: jax.Array) -> jax.Array:
        y = function(x.reshape(-1, x.shape[-1]).T, *weights)
        return y.T.reshape(*x.shape[:-1], len(y))

    return on_local_rows(of_rows, x, *weights)


def sources_of(scores: jax.Array, n: int, tables: jax.Array) -> jax.Array:
    """The input that each pin reads, `(fan_in, width)`."""
    (hands, _, choices), (width, entries) = scores.shape, tables.shape
    hand, fan_in = jnp.arange(hands)[:, None], entries.bit_length() - 1
    dealt = hand + hands * np.arange(choices) < n
    chosen = hand + hands * jnp.argmax(jnp.where(dealt[:, None], scores, -jnp.inf), axis=-1)
    return chosen.T.ravel()[: width * fan_in].reshape(width, fan_in).T


def places_of(bits: jax.Array, sources: jax.Array) -> jax.Array:
    """Where each gate's entry for each row lies in the flattened tables, `(width, rows)`."""
    fan_in, width = sources.shape
    digits = [take(bits, read).astype(jnp.int32) * 2**pin for pin, read in enumerate(sources)]
    return reduce(jnp.add, digits, jnp.arange(width, dtype=jnp.int32)[:, None] * (1 << fan_in))


def entries_of(bits: jax.Array, tables: jax.Array, sources: jax.Array) -> jax.Array:
    return take(tables.ravel(), places_of(bits, sources))


@jax.custom_vjp
def look_up(x: jax.Array, tables: jax.Array, scores: jax.Array) -> jax.Array:
    return _forward(x, tables, scores)[0]


def _forward(x: jax.Array, tables: jax.Array, scores: jax.Array) -> tuple[jax.Array, Arrays]:
    bits, sources = x > 0.5, sources_of(scores, len(x), tables)
    places = places_of(bits, sources)
    return take(tables.ravel(), places), (x, tables, scores, sources, places)


def _backward(saved: Arrays, gradient: jax.Array) -> Arrays:
    return by_platform(*saved, gradient, cpu=_pull_in_turns, accelerator=_pull_at_once)


def _pull_in_turns(*arrays: jax.Array) -> Arrays:
    x, tables, scores, sources, places, gradient = arrays
    of_hand = partial(_of_hand, x, slopes_of(tables), scores.shape, sources, places, gradient)

    # One hand at a time stays in the cache.
    def add_hand(to_x: jax.Array, hand: jax.Array) -> tuple[jax.Array, jax.Array]:
        read, to_pins, to_scores = of_hand(hand)
        return add_at(to_x, read, to_pins), to_scores

    to_x, to_scores = jax.lax.scan(add_hand, jnp.zeros_like(x), jnp.arange(len(scores)))
    to_tables = add_at(jnp.zeros_like(tables).ravel(), places, gradient).reshape(tables.shape)
    return to_x, to_tables, to_scores


def _pull_at_once(*arrays: jax.Array) -> Arrays:
    """Without a scatter, whose additions collide on an accelerator and come in any order."""
    x, tables, scores, sources, places, gradient = arrays
    hands, _, choices = scores.shape
    of_hand = partial(_of_hand, x, slopes_of(tables), scores.shape, sources, places, gradient)
    read, to_pins, to_scores = jax.vmap(of_hand)(jnp.arange(hands))
    chosen = jax.nn.one_hot(read // hands, choices, dtype=x.dtype)
    to_x = jnp.einsum("hpc,hpr->chr", chosen, to_pins).reshape(-1, x.shape[1])[: len(x)]
    entries = jnp.arange(tables.size, dtype=places.dtype).reshape(*tables.shape, 1)
    to_tables = jnp.where(places[:, None] == entries, gradient[:, None], 0).sum(axis=-1)
    return to_x, to_tables, to_scores


def slopes_of(tables: jax.Array) -> jax.Array:
    """What raising each pin adds to each entry, `(fan_in, width, entries)`."""
    entries = tables.shape[1]
    pin, address = np.ogrid[: entries.bit_length() - 1, :entries]
    return (tables[:, address | 1 << pin] - tables[:, address & ~(1 << pin)]).swapaxes(0, 1)


def _of_hand(
    x: jax.Array,
    slopes: jax.Array,
    sizes: tuple[int, ...],
    sources: jax.Array,
    places: jax.Array,
    gradient: jax.Array,
    hand: jax.Array,
) -> Arrays:
    """The inputs that a hand's pins read, the pins' gradients, and those of their scores."""
    (hands, pins, choices), (fan_in, width) = sizes, sources.shape
    gate, pin = jnp.divmod(hand + hands * np.arange(pins), fan_in)
    # The last pins and inputs of a hand may be padding.
    gate, real = jnp.minimum(gate, width - 1), gate < width
    slope = take(slopes.ravel(), take(places, gate) + slopes[0].size * pin[:, None])
    to_pins = jnp.where(real[:, None], take(gradient, gate) * slope, 0)
    # A score's gradient is what the loss would be, to first order, if the pin read that input.
    offered = take(x, jnp.minimum(hand + hands * np.arange(choices), len(x) - 1)) > 0.5
    return sources[pin, gate], to_pins, to_pins @ (offered.astype(x.dtype) - 0.5).T


look_up.defvjp(_forward, _backward)
