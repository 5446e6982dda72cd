"""Checking a run's arguments, and making arrays of them."""

from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ._algorithm import Hyper


def check_counts(**counts: int | None) -> None:
    for name, value in counts.items():
        if value is not None and (not isinstance(value, Integral) or value < 1):
            raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}")


def on_device(data: Any) -> Any:
    data = jax.tree.map(jnp.asarray, data)
    shapes = [leaf.shape for leaf in jax.tree.leaves(data)]
    if len({shape[:1] for shape in shapes}) != 1 or shapes[0][:1] in ((), (0,)):
        raise ValueError(f"data must be arrays with the same number of rows, not shapes {shapes}")
    return data


def next_block(stream: Callable[[int], Any], epoch: int, like: Any) -> Any:
    """The stream's rows for this epoch. Only their number may differ from `like`."""

    def row(block: Any) -> Any:
        return jax.tree.map(lambda leaf: f"{leaf.dtype}{list(leaf.shape[1:])}", block)

    block = on_device(stream(epoch))
    if row(block) != row(like):
        raise ValueError(f"data({epoch}) has rows of {row(block)}, but data(0) had {row(like)}")
    return block


def seeds_and_sweep(
    seed: int | Sequence[int] | np.ndarray, sweep: Hyper
) -> tuple[jax.Array, Hyper]:
    seeds = np.asarray(seed)
    whole = seeds.dtype.kind in "iu" and seeds.size and seeds.ndim <= 1
    if not whole or seeds.min() < 0 or seeds.max() >= 2**32:
        raise ValueError(f"seed must be one or more whole numbers in [0, 2**32), not {seed!r}")
    sweep = {name: jnp.asarray(values) for name, values in sweep.items()}
    sizes = {name: values.shape[:1] for name, values in sweep.items()}
    if seeds.ndim:
        sizes["seed"] = seeds.shape
    if len(set(sizes.values())) > 1 or () in sizes.values():
        raise ValueError(f"seed and sweep need one value per member, but have the lengths {sizes}")
    shape = next(iter(sizes.values()), ())
    return jnp.asarray(np.broadcast_to(seeds, shape).astype(np.uint32)), sweep
