"""Losses: for a class, and for several output bits."""

import jax
import jax.numpy as jnp
import optax
from jax.typing import ArrayLike

from ._bits import as_float, in_range
from ._values import checked_labels


def cross_entropy(logits: ArrayLike, labels: ArrayLike) -> jax.Array:
    """Compute the mean softmax cross-entropy.

    Args:
        logits: A head's output, `(..., classes)`.
        labels: Class indices, `(...)`.

    Returns:
        A scalar.

    Examples:
        >>> round(float(cross_entropy(jnp.array([[1.0, 0.0, 0.0]]), jnp.array([0]))), 5)
        0.55144
    """
    logits, labels = jnp.asarray(logits), jnp.asarray(labels)
    if logits.ndim == 0 or logits.shape[:-1] != labels.shape:
        raise ValueError(f"logits {logits.shape} need one more axis than labels {labels.shape}")
    labels = checked_labels(labels, logits.shape[-1])
    return optax.softmax_cross_entropy_with_integer_labels(as_float(logits), labels).mean()


def bit_loss(bits: ArrayLike, targets: ArrayLike, where: ArrayLike | None = None) -> jax.Array:
    """Compute the mean squared error of output bits that each have a target of their own.

    It is bounded, so it stays finite for outputs of exactly 0 or 1, as after `Harden`.

    Args:
        bits: A net's output, as soft bits of any shape.
        targets: Booleans or soft bits in the same shape.
        where: Booleans with as many axes, which broadcast to that shape: false for a bit that does
            not count, such as one of a padded step. By default all count.

    Returns:
        A scalar, which is 0 if no bit counts.

    Examples:
        >>> float(bit_loss(jnp.array([[0.5, 1.0]]), jnp.array([[False, True]])))
        0.125
    """
    bits, targets = jnp.asarray(bits), jnp.asarray(targets)
    if bits.shape != targets.shape:
        raise ValueError(f"bits {bits.shape} and targets {targets.shape} must have one shape")
    counts = jnp.ones_like(bits, bool) if where is None else jnp.asarray(where)
    fits = all(size in (1, full) for size, full in zip(counts.shape, bits.shape, strict=False))
    if counts.dtype != bool or counts.ndim != bits.ndim or not fits:
        raise ValueError(
            f"where must be Booleans with {bits.ndim} axes that broadcast to {bits.shape}, "
            f"not {counts.dtype} of {counts.shape}"
        )
    # A target that does not count may be anything, such as −1 or NaN.
    targets = in_range(jnp.where(counts, as_float(targets), 0), "targets")
    errors = jnp.where(counts, as_float(in_range(bits, "bits")) - targets, 0)
    return jnp.sum(errors**2) / jnp.maximum(jnp.broadcast_to(counts, bits.shape).sum(), 1)
