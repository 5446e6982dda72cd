"""The section on how the model was made. Metadata is unchecked, so what is odd counts as absent."""

import hashlib
import json
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from .._literals import literal
from .._model import Model
from ..validate.intervals import Figure
from ..validate.titles import MAIN_FIGURES
from ._blocks import Block, Grid, Text, amount, code, figures_listing, listing, picture, words
from ._structure import plot_training, training_losses

_FACTS = {
    "hardlogic": "hardlogic version",
    "rows": "training rows",
    "rows_for_rules": "rows for the rules",
    "rows_for_points": "rows for the points",
    "roles": "columns about the rows",
    "groups": "groups",
    "design_effect": "design effect",
    "family": "family",
    "seed": "seed",
}


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and abs(value) <= sys.float_info.max


def figure_in(record: Mapping[str, Any], key: str) -> Figure:
    """The inverse of `validate.metrics.flattened`."""
    value, ends = record.get(key), record.get(f"{key}_interval")
    sound = isinstance(ends, list) and len(ends) == 2 and all(map(is_number, ends))
    return Figure(value if is_number(value) else None, tuple(ends) if sound else None)  # type: ignore[arg-type]


def fingerprint(model: Model) -> str:
    return hashlib.sha256(f"{model}\n".encode("utf-8", "backslashreplace")).hexdigest()


def _mapping(model: Model, key: str) -> dict[str, Any]:
    return found if isinstance(found := model.metadata.get(key), dict) else {}


def _plain(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def making(model: Model) -> Iterator[Block]:
    known = model.metadata
    facts = {name: _plain(known[key]) for key, name in _FACTS.items() if known.get(key, {}) != {}}
    if isinstance(rows := known.get("class_rows"), list) and len(rows) == len(model.classes):
        pairs = zip(model.classes, rows, strict=True)
        facts |= {f"rows of {literal(label)}": _plain(count) for label, count in pairs}
    options = {k: _plain(v) for k, v in _mapping(model, "options").items() if v is not None}
    if not options:
        yield Text(
            "The model has no record of the options that found its rules. A text keeps none."
        )
    else:
        yield Text("This is the model file's own record, which an edit by hand does not update.")
    if (refitted := known.get("refitted")) in ("points", "scale"):
        yield Text(
            f"The rules came first. The {refitted} and the counts of training rows are from a "
            "later refit."
        )
    yield Grid(
        [
            listing(caption, [], ([words(name), code(value)] for name, value in own.items()))
            for caption, own in (("Training", facts), ("Options", options))
        ]
    )
    estimate, small = _mapping(model, "estimate"), []
    if figures := {key: figure_in(estimate, key) for key in MAIN_FIGURES if key in estimate}:
        held = amount(figure_in(estimate, "rows").value)
        folds = figure_in(estimate, "folds").value or 1
        how = f"{amount(folds)} folds" if folds > 1 else "a trial fit"
        small.append(figures_listing(f"Estimate: {how}, on {held} held-out rows", figures))
    curve = [picture("Training curve", plot_training(model))] if training_losses(model) else []
    yield Grid([*small, *curve])
