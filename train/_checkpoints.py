"""Saving and resuming a run with orbax."""

import hashlib
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jax
import numpy as np
import orbax.checkpoint as ocp

from ._epochs import Inputs, Member, Plan

_FORMAT = 1

History = dict[str, np.ndarray]


class Checkpoints:
    """The last two checkpoints of one run, numbered by the epochs done."""

    def __init__(
        self, directory: str | os.PathLike[str], plan: Plan, inputs: Inputs, members: Member
    ) -> None:
        self._directory = Path(directory).absolute()
        self._identity = _identity(plan, inputs, members)
        options = ocp.CheckpointManagerOptions(
            preservation_policy=ocp.checkpoint_managers.LatestN(2), cleanup_tmp_directories=True
        )
        self._manager = ocp.CheckpointManager(self._directory, options=options)

    def save(self, done: int, members: Member, history: History) -> None:
        record = {
            "format": _FORMAT,
            "identity": self._identity,
            "history": {name: values.tolist() for name, values in history.items()},
        }
        items = ocp.args.Composite(
            arrays=ocp.args.StandardSave(_storable(members)), record=ocp.args.JsonSave(record)
        )
        self._manager.save(done, args=items, force=True)

    def restore(self, fresh: Member) -> tuple[int, Member, History]:
        """The newest readable checkpoint as (epochs done, members, history), else a fresh start."""
        damaged: dict[int, Exception] = {}
        for done in sorted(self._manager.all_steps(), reverse=True):
            # orbax and its storage layer raise many kinds of error for a damaged file.
            try:
                record = self._read(done, "record", ocp.args.JsonRestore())
            except Exception as error:
                damaged[done] = error
                continue
            self._check(record)
            try:
                arrays = self._read(done, "arrays", ocp.args.StandardRestore(_storable(fresh)))
            except Exception as error:
                damaged[done] = error
                continue
            for number in damaged:
                warnings.warn(
                    f"the checkpoint of epoch {number} in {self._directory} is damaged; "
                    f"resuming from epoch {done}",
                    RuntimeWarning,
                    stacklevel=3,
                )
                self._manager.delete(number)
            leaves, structure = jax.tree.flatten(fresh)
            leaves = [arrays.get(str(index), leaf) for index, leaf in enumerate(leaves)]
            history = {name: np.array(rows, np.float32) for name, rows in record["history"].items()}
            return done, jax.tree.unflatten(structure, leaves), history
        if damaged:
            raise ValueError(
                f"every checkpoint in {self._directory} is damaged; remove them to start again"
            ) from damaged[max(damaged)]
        return 0, fresh, {}

    def close(self) -> None:
        """Wait for the save in progress."""
        self._manager.close()

    def _read(self, done: int, item: str, arguments: Any) -> Any:
        return self._manager.restore(done, args=ocp.args.Composite(**{item: arguments}))[item]

    def _check(self, record: Mapping[str, Any]) -> None:
        if record.get("format") != _FORMAT:
            raise ValueError(
                f"the checkpoint in {self._directory} has format {record.get('format')}, "
                f"and this version reads format {_FORMAT}"
            )
        saved = record["identity"]
        differing = [name for name, value in self._identity.items() if saved.get(name) != value]
        if differing:
            raise ValueError(
                f"the checkpoint in {self._directory} is of a run that differs in: "
                f"{', '.join(differing)}. Use another folder, or the same settings"
            )


def _storable(members: Member) -> dict[str, jax.Array]:
    # orbax refuses arrays of size zero, and they hold nothing to restore.
    return {str(index): leaf for index, leaf in enumerate(jax.tree.leaves(members)) if leaf.size}


def _identity(plan: Plan, inputs: Inputs, members: Member) -> dict[str, Any]:
    shapes = [f"{leaf.dtype}{list(leaf.shape)}" for leaf in jax.tree.leaves(members.state)]
    return {name: _digest(value) for name, value in inputs._asdict().items()} | {
        "batch_size": plan.batch_size,
        "monitor": plan.monitor,
        "maximize": plan.maximize,
        "state shapes": shapes,
    }


def _digest(tree: Any) -> str:
    digest = hashlib.sha256()
    for leaf in jax.tree.leaves(tree):
        array = np.ascontiguousarray(leaf)
        digest.update(f"{array.dtype}{array.shape}".encode())
        digest.update(array.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()
