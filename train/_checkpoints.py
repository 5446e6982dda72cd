"""Saving and resuming a run with orbax."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import orbax.checkpoint as ocp

from ._epochs import Member
from ._errors import CheckpointError
from ._identity import Identity, differences, digest, is_key, plain
from ._layout import Layout
from ._processes import from_leader, leads
from ._result import Progress

_FORMAT = 2

_Arrays = dict[str, np.ndarray]


class Checkpoints:
    """The last two checkpoints of one run, numbered by the epochs done.

    They hold whole arrays, so any layout can resume them. Only the leading process touches the
    folder, but every process must make the same calls.
    """

    def __init__(
        self, directory: str | os.PathLike[str], identity: Identity, layout: Layout
    ) -> None:
        self._directory = Path(directory).absolute()
        self._identity, self._layout = identity, layout
        from_leader(layout, self._open)

    def save(self, progress: Progress, members: Member) -> None:
        members = self._layout.gather(members)
        if not leads(self._layout):
            return
        arrays = _storable(members)
        record = {
            "format": _FORMAT,
            "identity": self._identity | _shapes(members),
            "digest": digest(arrays),
            "steps": progress.steps,
            "history": {name: values.tolist() for name, values in progress.history.items()},
        }
        items = ocp.args.Composite(
            arrays=ocp.args.StandardSave(arrays), record=ocp.args.JsonSave(record)
        )
        self._manager.save(progress.epochs, args=items, force=True)

    def restore(self, fresh: Member) -> tuple[Progress, Member]:
        """The newest readable checkpoint, or else a fresh start."""
        template = self._layout.gather(fresh)
        found = from_leader(self._layout, lambda: self._newest(template))
        if found is None:
            return Progress(), fresh
        return found[0], self._layout.scatter(_filled(template, found[1]))

    def close(self) -> None:
        """Wait for the save in progress."""
        if leads(self._layout):
            self._manager.close()

    def _open(self) -> None:
        # Otherwise orbax would wait for every process of the cluster.
        index = jax.process_index()
        alone = ocp.options.MultiprocessingOptions(primary_host=index, active_processes={index})
        options = ocp.CheckpointManagerOptions(
            preservation_policy=ocp.checkpoint_managers.LatestN(2),
            cleanup_tmp_directories=True,
            create=False,
            multiprocessing_options=alone,
        )
        self._directory.mkdir(parents=True, exist_ok=True)
        handlers = {
            "arrays": ocp.StandardCheckpointHandler(multiprocessing_options=alone),
            "record": ocp.JsonCheckpointHandler(multiprocessing_options=alone),
        }
        self._manager = ocp.CheckpointManager(
            self._directory, options=options, item_handlers=handlers
        )

    def _newest(self, template: Member) -> tuple[Progress, _Arrays] | None:
        damaged: dict[int, Exception] = {}
        for epochs in sorted(self._manager.all_steps(), reverse=True):
            try:
                found = self._load(epochs, template)
            except CheckpointError:
                raise
            except Exception as error:  # orbax raises many kinds of error for a damaged file
                damaged[epochs] = error
                continue
            for number in damaged:
                warnings.warn(
                    f"the checkpoint of epoch {number} in {self._directory} is damaged; "
                    f"resuming from epoch {epochs}",
                    RuntimeWarning,
                    stacklevel=6,
                )
                self._manager.delete(number)
            return found
        if damaged:
            raise CheckpointError(
                f"every checkpoint in {self._directory} is damaged; remove them to start again"
            ) from damaged[max(damaged)]
        return None

    def _load(self, epochs: int, template: Member) -> tuple[Progress, _Arrays]:
        record = self._read(epochs, "record", ocp.args.JsonRestore())
        self._check(record, template)
        arrays = self._read(epochs, "arrays", ocp.args.StandardRestore(_storable(template)))
        if digest(arrays) != record["digest"]:
            raise OSError("the arrays do not match their digest")
        history = {name: np.array(rows, np.float32) for name, rows in record["history"].items()}
        return Progress(epochs, record["steps"], history), arrays

    def _read(self, epochs: int, item: str, arguments: Any) -> Any:
        return self._manager.restore(epochs, args=ocp.args.Composite(**{item: arguments}))[item]

    def _check(self, record: Mapping[str, Any], template: Member) -> None:
        if record["format"] != _FORMAT:
            raise CheckpointError(
                f"the checkpoint in {self._directory} has format {record['format']}, "
                f"and this version reads format {_FORMAT}"
            )
        if differing := differences(self._identity | _shapes(template), record["identity"]):
            raise CheckpointError(
                f"the checkpoint in {self._directory} is of a run that differs in: "
                f"{', '.join(differing)}. Use another folder, or the same settings"
            )


def _shapes(members: Member) -> Identity:
    leaves = jax.tree.leaves(members.state)
    return {"state shapes": " ".join(f"{leaf.dtype}{list(leaf.shape)}" for leaf in leaves)}


def _storable(members: Member) -> _Arrays:
    # Copies, since training overwrites the members while they are being written. orbax refuses
    # arrays of size zero, and they hold nothing to restore.
    leaves = enumerate(jax.tree.leaves(members))
    return {str(index): np.array(plain(leaf)) for index, leaf in leaves if leaf.size}


def _filled(template: Member, arrays: _Arrays) -> Member:
    def restored(index: int, leaf: jax.Array) -> jax.Array:
        array = jnp.asarray(arrays.get(str(index), plain(leaf)))
        if is_key(leaf):
            return jax.random.wrap_key_data(array, impl=jax.random.key_impl(leaf))
        return array

    leaves, structure = jax.tree.flatten(template)
    return jax.tree.unflatten(structure, [restored(*item) for item in enumerate(leaves)])
