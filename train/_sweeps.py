"""Which members a run has, and whether their values matter."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.interpreters.partial_eval import dce_jaxpr

from ._algorithm import Hyper
from ._epochs import Inputs, Member, Plan, advance, start
from ._identity import is_key
from ._warnings import warn

Seeds = int | np.integer | Sequence[int] | np.ndarray | jax.Array


class Roster(NamedTuple):
    """Each member's seed and values, as they were given. A lone member has no axis."""

    seed: Any
    sweep: dict[str, Any]


def make_roster(seed: Seeds, sweep: Hyper, grid: Hyper) -> Roster:
    """Pair the seeds with `sweep`, and cross those pairs with `grid`. The pairs change fastest."""
    seeds = np.asarray(seed)
    whole = seeds.dtype.kind in "iu" and seeds.size and seeds.ndim <= 1
    if not whole or seeds.min() < 0 or seeds.max() >= 2**32:
        raise ValueError(f"seed must be one or more whole numbers in [0, 2**32), not {seed!r}")
    if both := sweep.keys() & grid.keys():
        raise ValueError(f"{sorted(both)} cannot be in both sweep and grid")
    sweep, grid = ({name: _array(name, v) for name, v in part.items()} for part in (sweep, grid))
    sizes = {name: len(values) for name, values in sweep.items()}
    if seeds.ndim:
        sizes["seed"] = len(seeds)
    if len(set(sizes.values())) > 1:
        raise ValueError(f"seed and sweep need one value per member, but have the lengths {sizes}")
    seeds = np.broadcast_to(seeds, tuple(set(sizes.values()))).astype(np.uint32)
    if not grid:
        return Roster(seeds, dict(sweep))
    lengths = (*map(len, grid.values()), seeds.size)
    *places, pair = np.unravel_index(np.arange(math.prod(lengths)), lengths)
    crossed = {name: grid[name][place] for name, place in zip(grid, places, strict=True)}
    return Roster(seeds.ravel()[pair], crossed | {name: sweep[name][pair] for name in sweep})


def _array(name: str, values: Any) -> Any:
    """In NumPy if it can be, where 0.01 stays 0.01."""
    try:
        array = jnp.asarray(values)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name!r} must list numbers, or arrays of one shape: {error}") from None
    if not array.ndim or not len(array):
        raise ValueError(f"{name!r} needs a list with one value per member, not {values!r}")
    return array if isinstance(values, jax.Array) or is_key(array) else np.array(values)


def check_all_read(plan: Plan, inputs: Inputs, members: Member) -> None:
    """Refuse a swept name on which no result depends, and warn of such a name in `hyper`."""
    if not (inputs.hyper or inputs.sweep):
        return
    # The calls that train share these traces.
    traces = start.trace(plan, inputs), advance.trace(plan, inputs, members, 0, 1)
    leaves, structure = jax.tree.flatten(inputs)
    used = [_used(traced.jaxpr.jaxpr)[: len(leaves)] for traced in traces]
    read: Inputs = jax.tree.unflatten(structure, np.any(used, axis=0))
    if unread := [name for name in inputs.sweep if not read.sweep[name]]:
        raise ValueError(
            f"the algorithm never reads {unread} from its hyper, so a sweep of that would change "
            "nothing; check the spelling, and that init or step is handed it"
        )
    # It may be a shared set of defaults, so it does not stop the run.
    flags = {name: jax.tree.leaves(value) for name, value in read.hyper.items()}
    if unread := [n for n, own in flags.items() if own and not any(own) and n not in inputs.sweep]:
        warn(f"the algorithm never reads {unread} from its hyper", UserWarning)


def _used(jaxpr: Any) -> list[bool]:
    return dce_jaxpr(jaxpr, [True] * len(jaxpr.outvars))[1]
