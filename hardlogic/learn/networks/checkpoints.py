"""Which fit a checkpoint folder belongs to. The networks' own checkpoints lie inside it."""

import hashlib
import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..._disk import read_bytes, write_atomically
from ..._errors import InputError
from ...model.plain import PlainModel
from ..data.dataset import Dataset
from ..options import Options
from .lock import note_unsaved

_FILE = "fit.json"
_FORMAT = 3
_OPTIONS = (
    *("seed", "shape", "effort", "compact", "graded", "ands_only", "power"),
    *("max_rules", "max_literals", "max_rule_length", "min_coverage"),
)


def open_checkpoint(folder: Path, ours: dict[str, Any]) -> dict[str, Any]:
    """The identity of the fit that the folder belongs to. A new folder becomes this fit's."""
    if is_marked(folder):
        return _read_identity(folder)
    try:
        write_atomically(folder / _FILE, json.dumps(ours, indent=2).encode())
    except InputError as error:
        note_unsaved(str(error))
    return ours


def is_marked(folder: Path) -> bool:
    """Whether the folder says which fit it belongs to. Nothing is saved in one that does not."""
    return os.path.lexists(folder / _FILE)


def _read_identity(folder: Path) -> dict[str, Any]:
    with suppress(ValueError, TypeError):
        if {"format", "data"} <= (found := dict(json.loads(read_bytes(folder / _FILE)))).keys():
            return found
    raise InputError(
        f"{folder / _FILE} is damaged, or is no checkpoint's; use another folder to start again"
    )


def check_identity(folder: Path, ours: dict[str, Any], theirs: dict[str, Any]) -> None:
    differences = [
        name
        if name in ("data", "weights", "counts")
        else f"{name} (was {theirs.get(name)}, is {value})"
        for name, value in ours.items()
        if theirs.get(name) != value
    ]
    retyped = theirs["format"] == 1 and "data" in differences
    hint = ". An earlier version may have given a column another type; see --type" * retyped
    if differences:
        raise InputError(
            f"the checkpoint in {folder} is of a fit that differs in: {', '.join(differences)}. "
            "Use another folder, or the same table and options" + hint
        )


def identity_of(data: Dataset, options: Options) -> dict[str, Any]:
    dependence = (
        array
        for array in (data.groups, data.times, data.exposure, data.events)
        if array is not None
    )
    digest = hashlib.sha256(repr((data.classes, data.columns, data.cuts)).encode())
    for array in (data.labels, *data.values.values(), *dependence):
        digest.update(np.ascontiguousarray(array).data)
    known = options.knowledge
    rules = {"keep": known.keep, "start": known.start}
    return {
        "format": _FORMAT,
        "family": options.family_name,
        "target": data.target,
        "positive": data.positive,
        "data": digest.hexdigest(),
        "weights": digest_of(data.case_weights),
        "counts": digest_of(None if data.n_cases == data.n_rows else data.cases),
        **{name: getattr(options, name) for name in _OPTIONS},
        "operating_point": options.operating_point and options.operating_point.measure,
        "loss": getattr(options.loss, "__name__", options.loss),
        **{name: [_text_of(rule) for rule in own] for name, own in rules.items()},
        "increasing": list(known.increasing),
        "decreasing": list(known.decreasing),
        # A function's address changes from one process to the next.
        "config": re.sub(r" at 0x\w+", "", repr(options.family)),
    }


def _text_of(rule: str | PlainModel) -> str:
    if isinstance(rule, str):
        return rule
    return "a model " + hashlib.sha256(str(rule.circuit).encode()).hexdigest()[:12]


def digest_of(array: np.ndarray | None) -> str | None:
    return None if array is None else hashlib.sha256(array.tobytes()).hexdigest()
