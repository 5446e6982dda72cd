"""Where a run's members and rows are: side by side, in chunks, or across devices."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, Literal, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import AxisType, Mesh, NamedSharding, PartitionSpec

Shard = Literal["rows", "members"]

_AXIS = "devices"
_WHOLE, _SPLIT = PartitionSpec(), PartitionSpec(_AXIS)


class Layout(NamedTuple):
    """Each device trains `chunks` groups of `chunk_size` members, one group after another.

    Copies of the last member fill the places that are left over.
    """

    members: int | None  # None: one member, and no member axis
    chunks: int
    chunk_size: int
    shard: Shard | None
    mesh: Mesh | None

    @property
    def spans_processes(self) -> bool:
        return self.mesh is not None and self.mesh.is_multi_process

    def replicate(self, tree: Any) -> Any:
        """Give every device the whole of `tree`, which each process holds."""
        if self.mesh is None:
            return tree
        return _mover(NamedSharding(self.mesh, _WHOLE))(jax.device_get(tree))

    def scatter(self, tree: Any) -> Any:
        """Put arrays that have a value for each member where those members train."""
        if self.members is not None and self._places > self.members:
            sources = np.minimum(np.arange(self._places), self.members - 1)
            tree = jax.tree.map(lambda leaf: leaf[sources], tree)
        if self.mesh is None or self.shard == "rows":
            return self.replicate(tree)
        return _mover(NamedSharding(self.mesh, _SPLIT))(jax.device_get(tree))

    def gather(self, tree: Any) -> Any:
        """Undo `scatter`. Every process must call this, and gets arrays of its own."""
        if self.mesh is not None:
            tree = self.local(_mover(NamedSharding(self.mesh, _WHOLE))(tree))
        if self.members is not None and self._places > self.members:
            tree = jax.tree.map(lambda leaf: leaf[: self.members], tree)
        return tree

    def local(self, tree: Any) -> Any:
        """Undo `replicate`, with no copy."""
        if self.mesh is None:
            return tree
        return jax.tree.map(lambda leaf: leaf.addressable_data(0), tree)

    def each(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """`function` of one member, as a function of a chunk."""
        return function if self.members is None else jax.vmap(function)

    def map_chunks(self, function: Callable[[Any, Any], Any], common: Any, own: Any) -> Any:
        """`function(common, own)` for every chunk. `own` and the result lead with the members."""

        def on_device(common: Any, own: Any) -> Any:
            if self.chunks == 1:
                return function(common, own)
            chunks = _regroup(own, 1, (self.chunks, self.chunk_size))
            results = jax.lax.map(partial(function, common), chunks)
            return _regroup(results, 2, (self.chunks * self.chunk_size,))

        if self.shard == "members":
            # Members share nothing, so the devices need no checks and never wait for each other.
            return jax.shard_map(
                on_device, mesh=self.mesh, in_specs=(_WHOLE, _SPLIT), out_specs=_SPLIT,
                check_vma=False,
            )(common, own)  # fmt: skip
        return self._constrain(on_device(common, own), _WHOLE)

    def split_rows(self, batch: Any) -> Any:
        """Have the compiler divide a step among the devices. It adds the sums across them."""
        return self._constrain(batch, _SPLIT)

    @property
    def _places(self) -> int:
        return self.chunks * self.chunk_size * _teams(self.shard, self.mesh)

    def _constrain(self, tree: Any, spec: PartitionSpec) -> Any:
        if self.mesh is None or self.shard != "rows":
            return tree
        return jax.lax.with_sharding_constraint(tree, NamedSharding(self.mesh, spec))


def lay_out(members: int | None, chunk_size: int | None, shard: Shard | None) -> Layout:
    """The fewest chunks of at most `chunk_size`, made as even as they can be."""
    if shard not in (None, "rows", "members"):
        raise ValueError(f"shard must be 'rows', 'members' or None, not {shard!r}")
    if shard == "members" and members is None:
        raise ValueError("shard='members' needs a list of seeds or a sweep")
    mesh = Mesh(np.array(jax.devices()), (_AXIS,), axis_types=(AxisType.Auto,)) if shard else None
    per_device = -(-(members or 1) // _teams(shard, mesh))
    chunks = -(-per_device // (chunk_size or per_device))
    return Layout(members, chunks, -(-per_device // chunks), shard, mesh)


def _teams(shard: Shard | None, mesh: Mesh | None) -> int:
    """Among how many devices the members are divided."""
    return mesh.size if mesh is not None and shard == "members" else 1


@cache
def _mover(sharding: NamedSharding) -> Callable[[Any], Any]:
    # Unlike device_put, this moves arrays between processes on every backend.
    return jax.jit(lambda tree: tree, out_shardings=sharding)


def _regroup(tree: Any, axes: int, shape: tuple[int, ...]) -> Any:
    return jax.tree.map(lambda leaf: jnp.reshape(leaf, shape + leaf.shape[axes:]), tree)
