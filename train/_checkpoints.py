"""Saving and resuming a run with orbax."""

import hashlib
import json
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jax
import numpy as np
import orbax.checkpoint as ocp

from ._epochs import Inputs, Member, Plan
from ._errors import CheckpointError

_FORMAT = 1

History = dict[str, np.ndarray]


class Checkpoints:
    """The last two checkpoints of one run, numbered by the epochs done."""

    def __init__(
        self,
        directory: str | os.PathLike[str],
        plan: Plan,
        inputs: Inputs,
        members: Member,
        settings: Mapping[str, Any],
    ) -> None:
        self._directory = Path(directory).absolute()
        self._identity = _identity(plan, inputs, members)
        # Compared as JSON text, in which a tuple equals a list and NaN equals itself.
        self._settings = {
            name: json.dumps(value, sort_keys=True) for name, value in settings.items()
        }
        options = ocp.CheckpointManagerOptions(
            preservation_policy=ocp.checkpoint_managers.LatestN(2), cleanup_tmp_directories=True
        )
        self._manager = ocp.CheckpointManager(self._directory, options=options)

    def save(self, done: int, members: Member, history: History) -> None:
        record = {
            "format": _FORMAT,
            "identity": self._identity,
            "settings": self._settings,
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
            raise CheckpointError(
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
            raise CheckpointError(
                f"the checkpoint in {self._directory} has format {record.get('format')}, "
                f"and this version reads format {_FORMAT}"
            )
        differing = _differing(record.get("settings", {}), self._settings)
        differing += [
            name for name in _differing(record["identity"], self._identity) if name not in differing
        ]
        if differing:
            raise CheckpointError(
                f"the checkpoint in {self._directory} is of a run that differs in: "
                f"{', '.join(differing)}. Use another folder, or the same settings"
            )


def _differing(saved: Mapping[str, Any], ours: Mapping[str, Any]) -> list[str]:
    return [name for name in {**ours, **saved} if saved.get(name) != ours.get(name)]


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
