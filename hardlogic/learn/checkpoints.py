"""Which fit a checkpoint folder belongs to. The networks' own checkpoints lie inside it."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from .._disk import read_bytes, write_atomically
from .._errors import InputError
from .dataset import Dataset
from .options import Options

_FILE = "fit.json"
_FORMAT = 1


def claim(folder: Path, family: str, data: Dataset, options: Options) -> None:
    """Mark the folder as this fit's, or refuse it if it is another's."""
    ours = _identity(family, data, options)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot use {folder} for checkpoints: {error.strerror}") from None
    if not (folder / _FILE).exists():
        write_atomically(folder / _FILE, json.dumps(ours, indent=2).encode())
        return
    try:
        theirs = dict(json.loads(read_bytes(folder / _FILE)))
    except (ValueError, TypeError):
        raise InputError(f"{folder / _FILE} is damaged; remove the folder to start again") from None
    differences = [
        name if name in ("data", "weights") else f"{name} (was {theirs.get(name)}, is {value})"
        for name, value in ours.items()
        if theirs.get(name) != value
    ]
    if differences:
        raise InputError(
            f"the checkpoint in {folder} is of a fit that differs in: {', '.join(differences)}. "
            "Use another folder, or the same table and options"
        )


def _identity(family: str, data: Dataset, options: Options) -> dict[str, Any]:
    digest = hashlib.sha256(repr((data.classes, data.columns, data.cuts)).encode())
    for array in (data.labels, *data.values.values()):
        digest.update(np.ascontiguousarray(array).data)
    weights = None if data.weights is None else hashlib.sha256(data.weights.tobytes()).hexdigest()
    named = ("seed", "max_rules", "max_literals", "max_rule_length", "graded", "compact")
    return {
        "format": _FORMAT,
        "family": family,
        "target": data.target,
        "positive": data.positive,
        "data": digest.hexdigest(),
        "weights": weights,
        **{name: getattr(options, name) for name in named},
        # A function's address changes from one process to the next.
        "config": re.sub(r" at 0x\w+", "", repr(options.config)),
    }
