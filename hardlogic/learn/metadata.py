"""What a model's metadata says about its training."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._errors import InputError
from .._version import __version__
from ..model.plain import PlainModel
from ..model.profile import score_profile
from ..model.quality import holding, rule_counts
from ..table.amounts import weighed
from .data.dataset import Dataset
from .drift_bins import describe_columns
from .options import SHAPE_OPTIONS, Options

_RECORDED = (
    "max_rules",
    "max_literals",
    "max_rule_length",
    "min_coverage",
    "time_limit",
    "compact",
    "effort",
    "shape",
    "graded",
)
# What a refit leaves true: how the rules were found.
_OF_THE_RULES = ("hardlogic", "family", "seed", "options", "groups", "design_effect", "history")


def describe_fit(
    model: PlainModel, data: Dataset, options: Options, details: dict[str, Any]
) -> dict[str, Any]:
    metadata = {
        "hardlogic": __version__,
        "family": options.family_name,
        "seed": options.seed,
        "options": _options(options) | _of_rows(data),
        **_dependence(data),
        **count_rows(model, data),
    }
    # Through JSON, so that NumPy's numbers become plain and a loaded model has the same.
    return json.loads(json.dumps(metadata | details | metadata, default=_plain))


def describe_refit(old: PlainModel, refitted: str) -> dict[str, Any]:
    """How the rules were found, and that the "points" or the "scale" came later."""
    kept = {key: old.metadata[key] for key in _OF_THE_RULES if key in old.metadata}
    if kept and (rows := old.metadata.get("rows_for_rules", old.metadata.get("rows"))):
        kept["rows_for_rules"] = rows
    return kept | {"refitted": refitted}


def count_rows(model: PlainModel, data: Dataset) -> dict[str, Any]:
    outcomes = data.outcomes
    counts = rule_counts(model, data.values, outcomes, data.counts)
    if data.classes:
        rows = np.bincount(data.labels, data.counts, len(data.classes))
        counts["class_rows"] = rows.astype(np.int64).tolist()
    represented = data.represented
    if data.events is not None:
        counts["events"] = int(data.cases @ data.events)
    if data.sample_weights is not None or data.exposure is not None:
        exposed = weighed(represented, data.exposure)
        counts["weighted"] = rule_counts(model, data.values, outcomes, exposed)
    if data.exposure is not None:  # which the rows that `drift` is given need not have yet
        counts["rule_rows_unexposed"] = (
            holding(model, data.values, data.n_rows) @ represented
        ).tolist()
    return counts | {
        "roles": dict(data.roles),
        **describe_columns(model.circuit, data),
        "score_profile": score_profile(model, data.values, represented),
    }


def _options(options: Options) -> dict[str, Any]:
    found = {name: getattr(options, name) for name in _RECORDED}
    for name in (*SHAPE_OPTIONS, "ands_only"):
        if getattr(options, name) != getattr(Options, name):
            found[name] = getattr(options, name)
    if isinstance(options.loss, type):
        found["loss"] = options.loss.__name__
    if options.knowledge.bounded_missing:
        found["bounded_missing"] = True
    if isinstance(options.tune, Mapping):
        found["costs"] = {str(label): float(cost) for label, cost in options.tune.items()}
    elif options.tune:
        found["tune"] = options.tune
    known = options.knowledge
    for name, rules in (("keep", known.keep), ("start", known.start)):
        if rules:
            found[name] = [
                x if isinstance(x, str) else f"{x.n_rules} rules of a model" for x in rules
            ]
    for name, numbers in (("cuts", known.cuts), ("codes", known.codes)):
        if numbers:
            found[name] = {column: np.asarray(own).tolist() for column, own in numbers.items()}
    trends = {"increasing": known.increasing, "decreasing": known.decreasing}
    return found | {name: columns for name, columns in trends.items() if columns}


def _of_rows(data: Dataset) -> dict[str, Any]:
    """How the rows were weighed and split when the rules were found. Unlike "roles", which goes
    with the counts of rows, a refit leaves this as it is."""
    found: dict[str, Any] = {role: own for role, own in data.roles.items() if role != "counts"}
    return found | ({"class_weight": list(data.class_weights)} if data.class_weights else {})


def _dependence(data: Dataset) -> dict[str, Any]:
    if data.groups is None:
        return {}
    return {"groups": len(np.unique(data.groups)), "design_effect": round(1 / data.evidence, 2)}


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise InputError(f"a proposal's details hold {value!r}, which JSON cannot")
    return value.tolist()
