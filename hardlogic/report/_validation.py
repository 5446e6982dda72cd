"""The section on cross-validation and stability, from what `hardlogic validate --json` printed."""

import json
import os
from collections.abc import Iterator, Mapping
from typing import Any

from .._disk import decode, read_bytes
from .._errors import InputError
from .._model import Model
from ..validate.titles import change_text, title
from ._blocks import Block, Cell, Text, amount, code, figures_grid, listing, remark, words
from ._making import figure_in, is_number
from ._rules import rule_texts


def read_validation(model: Model, given: Any) -> Mapping[str, Any]:
    """From a file's path or from its parsed content."""
    name, record = "the validation", given
    if isinstance(given, str | os.PathLike):
        text = decode(read_bytes(given), name := os.fspath(given))
        try:
            record = json.loads(text)
        except (ValueError, RecursionError):
            record = None
    if not _is_sound(record):
        raise InputError(f"{name} is not the JSON that hardlogic validate --json prints")
    kind = "rmse" if model.is_regression else "ks" if len(model.classes) == 2 else "classes"
    if ("concordance" if model.is_survival else kind) not in record:
        task = "is a regression" if model.is_regression else f"has {len(model.classes)} classes"
        task = "is of survival" if model.is_survival else task
        raise InputError(f"{name} is of another task than this model, which {task}")
    return record


def _is_sound(record: Any) -> bool:
    try:
        folds, stable = record["folds"], record.get("stability", {"changed": 0, "rules": []})
        numbers = [record["rows"], record.get("groups", 0), stable["changed"]]
        numbers += [fold[key] or 0 for fold in folds for key in folds[0].keys() | fold.keys()]
        texts = [*record["notes"], *folds[0]]
        for rule in stable["rules"]:
            low, high = rule["points_interval"]
            numbers += [rule["returns"], rule["points"], low, high]
            texts.append(rule["rule"])
    except (LookupError, TypeError, ValueError, AttributeError):
        return False
    return all(map(is_number, numbers)) and all(isinstance(text, str) for text in texts)


def validation(model: Model, record: Mapping[str, Any]) -> Iterator[Block]:
    folds = record["folds"]
    groups = f", in {amount(record['groups'])} groups," if "groups" in record else ""
    yield Text(
        f"The {amount(record['rows'])} held-out rows{groups} of {len(folds)} folds, from a "
        "separate run of hardlogic validate. It measures a way of fitting, and bears on this model "
        "only if that run had the same table and options."
    )
    yield from map(remark, record["notes"])
    yield figures_grid({k: figure_in(record, k) for k in record if f"{k}_interval" in record})
    lines = ([amount(fold[key]) for key in folds[0]] for fold in folds)
    yield listing("By fold", list(map(title, folds[0])), lines)


def stability(model: Model, record: Mapping[str, Any]) -> Iterator[Block]:
    if "stability" not in record:
        return
    rules, own = record["stability"]["rules"], set(rule_texts(model))
    change = change_text(record["stability"]["changed"], model.is_regression)
    yield Text(
        f"The model was learned again on bootstrap resamples of its rows. {change} A rule returns "
        "if a resample's model has it or a highly correlated one. Its points were refitted on each "
        "resample, with all the rules held fixed."
    )
    if {rule["rule"] for rule in rules} != own:
        yield remark("that run found other rules than this model's, so its table or options differ")
    lines = (
        [code(x["rule"])._replace(below="" if x["rule"] in own else "not in this model")]
        + [Cell(f"{x['returns']:.0%}", bar=min(1, max(0, x["returns"])))]
        + [Cell(f"{x['points']:+}"), Cell("{:+.1f} to {:+.1f}".format(*x["points_interval"]))]
        + [words(x.get("class", ""))] * (len(model.classes) > 2)
        for x in rules
    )
    header = ["rule", "returns", "points", "95% interval"] + ["for"] * (len(model.classes) > 2)
    yield listing("", header, lines)
