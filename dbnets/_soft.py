"""The soft operators. Hardening a result gives the hard twin's result on the hardened arguments.

Operators of one argument act on its last axis, and those of two act element by element.
"""

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from ._bits import as_float, guard, in_range, matching, soft_bits, with_inputs
from ._hard import clip_threshold, hard_threshold, hard_xor
from ._order import lower_median
from ._values import is_checked, require


def soft_pack(z: ArrayLike, m: ArrayLike) -> jax.Array:
    """Margin packing: move `z` within the gap between it and ½, to `min(z, ½) + m · |z − ½|`.

    The result hardens as `z` does, and yet has a gradient in `m`.

    Args:
        z: Soft bits of any shape. Each is the one input that decides an operator's result.
        m: Values in [0, 1] that broadcast with `z`, usually the mean of all the inputs.

    Returns:
        Soft bits in the broadcast shape.
    """
    z, m = matching(soft_bits(z, "z"), as_float(in_range(m, "m")))
    return pack(z, m)


def pack(z: jax.Array, m: jax.Array) -> jax.Array:
    high = z > 0.5
    return guard(jnp.where(high, 0.5 + m * (z - 0.5), z + m * (0.5 - z)), high)


def soft_not(x: ArrayLike) -> jax.Array:
    """Negation: `1 − x`, except that ½, which is low, becomes high.

    Args:
        x: Soft bits of any shape.

    Returns:
        Soft bits in the shape of `x`.
    """
    return 1 - soft_bits(x)


def soft_xnor(w: ArrayLike, x: ArrayLike) -> jax.Array:
    """The learnable NOT: `x` where `w` is high, and its negation where `w` is low.

    Args:
        w: The weights: soft bits that broadcast with `x`.
        x: The inputs: soft bits of any shape.

    Returns:
        Soft bits in the broadcast shape.

    Examples:
        >>> round(float(soft_xnor(0.2, 0.8)), 6)
        0.32
    """
    w, x = matching(soft_bits(w, "w"), soft_bits(x))
    return guard(0.5 + 2 * (w - 0.5) * (x - 0.5), (w > 0.5) == (x > 0.5))


def soft_and(x: ArrayLike) -> jax.Array:
    """AND of the last axis: the minimum, packed with the mean by `soft_pack`.

    Args:
        x: Soft bits, `(..., n)`.

    Returns:
        Soft bits, `(...)`.

    Examples:
        >>> round(float(soft_and(jnp.array([0.9, 0.2]))), 6)
        0.365
    """
    x = with_inputs(soft_bits(x))
    return pack(jnp.min(x, axis=-1), jnp.mean(x, axis=-1))


def soft_or(x: ArrayLike) -> jax.Array:
    """OR of the last axis: the maximum, packed with the mean by `soft_pack`.

    Args:
        x: Soft bits, `(..., n)`.

    Returns:
        Soft bits, `(...)`.
    """
    x = with_inputs(soft_bits(x))
    return pack(jnp.max(x, axis=-1), jnp.mean(x, axis=-1))


def soft_implies(w: ArrayLike, x: ArrayLike, *, packed: bool = True) -> jax.Array:
    """Mask to true: `x` where `w` is high, else true. Unpacked, it is `max(x, 1 − w)`.

    Args:
        w: The weights: soft bits that broadcast with `x`.
        x: The inputs: soft bits of any shape.
        packed: Apply `soft_pack`, so that both arguments always get a gradient.

    Returns:
        Soft bits in the broadcast shape.
    """
    w, x = matching(soft_bits(w, "w"), soft_bits(x))
    return implies(w, x) if packed else jnp.maximum(x, 1 - w)


def soft_keep(w: ArrayLike, x: ArrayLike, *, packed: bool = True) -> jax.Array:
    """Mask to false: `x` where `w` is high, else false. Unpacked, it is `min(w, x)`.

    Args:
        w: The weights: soft bits that broadcast with `x`.
        x: The inputs: soft bits of any shape.
        packed: Apply `soft_pack`, so that both arguments always get a gradient.

    Returns:
        Soft bits in the broadcast shape.
    """
    w, x = matching(soft_bits(w, "w"), soft_bits(x))
    return keep(w, x) if packed else jnp.minimum(w, x)


def implies(w: jax.Array, x: jax.Array) -> jax.Array:
    return pack(jnp.maximum(x, 1 - w), (x + (1 - w)) / 2)


def keep(w: jax.Array, x: jax.Array) -> jax.Array:
    return pack(jnp.minimum(w, x), (w + x) / 2)


def soft_majority(x: ArrayLike, *, direct: bool = False) -> jax.Array:
    """Majority of the last axis: the lower median, packed with the mean. A tie is low.

    Args:
        x: Soft bits, `(..., n)`.
        direct: Find the median by sorting. This is far slower, and gives the median's gradient to
            just one of the inputs that equal it, where the default shares it.

    Returns:
        Soft bits, `(...)`.
    """
    x = with_inputs(soft_bits(x))
    median = jnp.sort(x, axis=-1)[..., (x.shape[-1] - 1) // 2] if direct else lower_median(x)
    return pack(median, jnp.mean(x, axis=-1))


def soft_count_hot(x: ArrayLike) -> jax.Array:
    """A one-hot count: only the output at the number of low inputs is high.

    Args:
        x: Soft bits, `(..., n)`.

    Returns:
        Soft bits, `(..., n + 1)`.

    Examples:
        >>> (soft_count_hot(jnp.array([0.1, 0.9, 0.2])) > 0.5).tolist()
        [False, False, True, False]
    """
    ascending = jnp.sort(with_inputs(soft_bits(x)), axis=-1)
    one = jnp.ones_like(ascending[..., :1])
    return keep(jnp.concatenate([one, 1 - ascending], -1), jnp.concatenate([ascending, one], -1))


def soft_xor(x: ArrayLike) -> jax.Array:
    """Parity of the last axis, as far from ½ as the input that is nearest to ½.

    Args:
        x: Soft bits, `(..., n)`.

    Returns:
        Soft bits, `(...)`.
    """
    x = with_inputs(soft_bits(x))
    low = jnp.max(jnp.minimum(x, 1 - x), axis=-1)
    return jnp.where(hard_xor(x), 1 - low, low)


def soft_threshold(t: ArrayLike, v: ArrayLike) -> jax.Array:
    """Encode the real `v > t`: piecewise linear through (0, 0), (t, ½) and (1, 1).

    `v` should be scaled to [0, 1]. It is clipped to that range, and `t` to just inside it.

    Args:
        t: Thresholds in [0, 1] that broadcast with `v`.
        v: Real numbers of any shape, scaled to [0, 1].

    Returns:
        Soft bits in the broadcast shape.
    """
    above = hard_threshold(t, v)
    t, v = clip_threshold(t), as_float(v)
    # jnp.clip would halve the gradient at 0 and 1, which scaled features always reach.
    v = jnp.where(v > 1, 1, jnp.where(v >= 0, v, 0))
    # The upper branch is measured down from 1, so that rounding cannot pass 1.
    y = jnp.where(above, 1 - (1 - v) / (2 * (1 - t)), v / (2 * t))
    return guard(y, above)


def soft_dropout(key: jax.Array, x: ArrayLike, rate: float, *, flip: bool = True) -> jax.Array:
    """Negate bits at random, as noise in training.

    Args:
        key: A JAX random key.
        x: Soft bits of any shape.
        rate: The probability that a bit is changed.
        flip: If False, a changed bit is set to 0, and not negated.

    Returns:
        Soft bits in the shape of `x`.
    """
    check_rate(rate)
    x = soft_bits(x)
    return jnp.where(jax.random.bernoulli(key, rate, x.shape), 1 - x if flip else 0, x)


def check_rate(rate: float) -> None:
    if is_checked(rate):
        require((rate >= 0) & (rate <= 1), "the dropout rate must be in [0, 1], not {}", rate)
