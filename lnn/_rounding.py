"""Rounding and freezing a network's parameters a few at a time, as it trains."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax

from ._checks import check_counts

# Shares of the steps: when weights, and then biases, start to freeze.
_WEIGHTS, _BIASES = 0.45, 0.85


def settled(
    name: str, before: jax.Array, moved: jax.Array, frozen: jax.Array, time: jax.Array, last: Any
) -> tuple[jax.Array, jax.Array]:
    """A parameter after a step, and what of it has come near enough to an integer to freeze."""
    if name == "weights":
        moved, reach = moved.clip(-1, 1), (time - _WEIGHTS) / (_BIASES - _WEIGHTS)
    else:
        reach = (time - _BIASES) / (1 - _BIASES)
    # The update is masked, and not just the gradient, since an optimizer may have momentum.
    moved = jnp.where(frozen, before, moved)
    whole = jnp.round(moved)
    frozen = frozen | last | (2 * abs(moved - whole) <= reach)
    return jnp.where(frozen, jnp.where(whole == 0, 0, whole), moved), frozen


class RoundingState(NamedTuple):
    frozen: list[jax.Array]
    step: jax.Array


def round_gradually(steps: int) -> optax.GradientTransformation:
    """Make the rounding of `gradual` an optax transformation, for a loss or a loop of your own.

    It acts on every Łukasiewicz layer among the parameters, and leaves float layers to train on.
    Give those layers a `leak`, such as 0.1, or a saturated neuron stops learning.

    Args:
        steps: The length of the schedule. After it, the layers hold only integers. Train a third
            longer, so that any float layers can adapt to the last roundings.

    Returns:
        A transformation of Linen variables, NNX state or a network, to put last in a chain, as in
        `optax.chain(optax.adam(0.03), round_gradually(1000))`. Its `update` needs the parameters.
    """
    check_counts(steps=steps)

    def init(params: Any) -> RoundingState:
        leaves = jax.tree.leaves(params)
        frozen = [jnp.zeros(leaves[place].shape, bool) for place in _ours(params)]
        return RoundingState(frozen, jnp.int32(0))

    def update(updates: Any, state: RoundingState, params: Any = None) -> tuple[Any, RoundingState]:
        if params is None:
            raise ValueError("round_gradually needs the weights: pass them to the update")
        (changes, structure), leaves = jax.tree.flatten(updates), jax.tree.leaves(params)
        step, frozen = state.step + 1, []
        for (place, name), was in zip(_ours(params).items(), state.frozen, strict=True):
            before = leaves[place]
            moved = before + changes[place]
            after, now = settled(name, before, moved, was, step / steps, step >= steps)
            changes[place] = (after - before).astype(before.dtype)
            frozen.append(now)
        return jax.tree.unflatten(structure, changes), RoundingState(frozen, step)

    return optax.GradientTransformation(init, update)


def _ours(params: Any) -> dict[int, str]:
    """The names of the layers' leaves, by position. Flax's own layers have a "kernel" instead."""
    paths = []
    for path, _ in jax.tree.leaves_with_path(params):
        names = [jax.tree_util.keystr((step,), simple=True) for step in path]
        paths.append(tuple(names[:-1] if names[-1:] == ["value"] else names))  # NNX's box
    layers = {path[:-1] for path in paths if path[-1:] == ("weights",)}
    layers &= {path[:-1] for path in paths if path[-1:] == ("bias",)}
    if not layers:
        raise ValueError("round_gradually finds no Łukasiewicz layer among these parameters")
    return {
        place: path[-1]
        for place, path in enumerate(paths)
        if path[:-1] in layers and path[-1] in ("weights", "bias", "merge")
    }
