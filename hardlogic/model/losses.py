"""The terms of reasons by column, which `column_reasons` and the export to SQL share."""

from collections.abc import Mapping, Sequence

import numpy as np

from .._errors import InputError, excerpt, listing, suggestion
from ..table.conditions import Condition
from ..table.labels import Label, find_class
from .circuit import Circuit
from .plain import PlainModel
from .value_sets import probes

Wording = Mapping[str, str | tuple[str, str]]
IS_MISSING = " is missing"
# A rule's points are divided in so many parts, a power of two, so that floats add them exactly.
PARTS = 1024


def tested_inputs(circuit: Circuit) -> list[str]:
    """The table's columns that the rules read. A date stands for its parts."""
    return list(dict.fromkeys(column.input_name for column in circuit.tested.values()))


def class_position(model: PlainModel, label: Label) -> int:
    if (position := find_class(label, model.classes)) is None:
        known = (
            "it has none" if model.is_regression else f"the classes are {listing(model.classes)}"
        )
        raise InputError(f"the model has no class {excerpt(label)}; {known}")
    return position


def rules_on_one_column(circuit: Circuit) -> dict[str, list[int]]:
    alone = dict[str, list[int]]()
    for at, output in enumerate(circuit.outputs):
        if len(tested := circuit.only([output]).tested) == 1:
            alone.setdefault(next(iter(tested)), []).append(at)
    return alone


def least_harm(circuit: Circuit, rules: Sequence[int], harms: np.ndarray) -> float:
    """That of the best ordinary value, under rules on one column. Nobody could be advised to have
    a gap. `harms` has one for each rule of the circuit."""
    own = circuit.only([circuit.outputs[at] for at in rules])
    (column,) = own.tested.values()
    values = probes(column, [node for node in own.nodes if isinstance(node, Condition)])
    totals = harms[list(rules)] @ own.truth({column.name: values}, len(values))
    ordinary = ~np.isnan(values) if column.kind == "number" else values >= 0
    ordinary &= ~np.isin(values, column.codes)
    return float(totals[ordinary].min() if ordinary.any() else totals.min())


def code_and_text(
    words: Mapping[str, tuple[str, str]], name: str, missing: bool
) -> tuple[str, str]:
    """Each is empty unless the user gave it."""
    if missing and name + IS_MISSING in words:
        return words[name + IS_MISSING]
    code, text = words.get(name, ("", ""))
    return code, text + " (missing)" * bool(text and missing)


def read_wording(model: PlainModel, wording: Wording) -> dict[str, tuple[str, str]]:
    if not isinstance(wording, Mapping):
        raise InputError("the wording must map column names to a text, or to a code and a text")
    names, words = model.circuit.input_names, {}
    for key, given in wording.items():
        if key not in names and str(key).removesuffix(IS_MISSING) not in names:
            hint = suggestion(str(key), names)
            raise InputError(f"the wording names {excerpt(key)}, which is no column; {hint}")
        pair = ("", given) if isinstance(given, str) else given
        if not (isinstance(pair, tuple | list) and len(pair) == 2):
            raise InputError(f"the wording of {excerpt(key)} must be a text, or a code and a text")
        words[key] = str(pair[0]), str(pair[1])
    return words
