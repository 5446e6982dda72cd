"""`column_reasons` for a PMML Scorecard. Derived fields rank the columns, since evaluators differ
on ties and on rows with few reasons, and all add up the columns that share a code."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

import numpy as np

from .._errors import InputError, listing
from .._literals import number
from ..model.losses import (
    Wording,
    class_position,
    code_and_text,
    least_harm,
    read_wording,
    rules_on_one_column,
    tested_inputs,
)
from ..model.plain import PlainModel
from ..table.labels import Label
from .pmml_circuit import truths
from .pmml_fields import Fields, apply, bit, element, remainder


class ReasonCodes:
    """The points that a scorecard's columns lose on the way to one class, or to a higher value."""

    def __init__(self, model: PlainModel, to: Label | None, wording: Wording | None) -> None:
        if to is None and not model.is_regression:
            raise InputError(
                "PMML counts lost points in one direction, so name one of "
                f"{listing(model.classes)} with --reasons-to (in Python, reasons_to)"
            )
        self._circuit = model.circuit
        self._words = read_wording(model, {} if wording is None else wording)
        upwards = to is None or model.classes[class_position(model, to)] == model.positive
        self._sign = -1 if upwards else 1
        self._harms = self._sign * np.array(model.rule_points)[:, 0]
        self._rules = rules_on_one_column(model.circuit)
        self.algorithm = "pointsBelow" if self._sign < 0 else "pointsAbove"

    def attributes(self, rules: Sequence[int]) -> dict[str, str]:
        """For a characteristic of these rules. A column's first has the whole of its baseline."""
        (column,) = self._circuit.only([self._circuit.outputs[rules[0]]]).tested.values()
        own = self._rules[column.name]
        best = self._sign * least_harm(self._circuit, own, self._harms) if rules[0] == own[0] else 0
        return {"reasonCode": self._code(column.input_name, False), "baselineScore": number(best)}

    def ranked(self, fields: Fields, top: int) -> Iterator[Element]:
        """The code of each rank, which is missing where a row has fewer reasons."""
        # Places count down, so that a tie goes to the first column.
        names = tested_inputs(self._circuit)[::-1]
        codes = [self._code(name, missing) for name in names for missing in (False, True)]
        keys = list(self._keys(fields, names, len(codes)))
        rest: list[Element | str] = [*keys]
        for rank in range(1, top + 1):
            key = fields.derive(f"reason {rank}", apply("max", *rest, 0))
            rest = [apply("*", other, bit("lessThan", other, key)) for other in keys]
            place = apply("if", apply("lessThan", key, len(codes)), -1, remainder(key, len(codes)))
            bins = (
                element("DiscretizeBin", _only(at), binValue=code) for at, code in enumerate(codes)
            )
            yield element("Discretize", *bins, field=fields.derive(f"place {rank}", place))

    def _keys(self, fields: Fields, names: list[str], span: int) -> Iterator[str]:
        """For each column, its lost points times `span`, plus the place of its code."""
        circuit, values = self._circuit, truths(self._circuit, fields)
        losses = defaultdict(list)
        for name, own in self._rules.items():
            harms = (apply("*", int(self._harms[at]), values[at]) for at in own)
            beyond = apply("sum", *harms, -least_harm(circuit, own, self._harms))
            losses[circuit.tested[name].input_name].append(apply("max", beyond, 0))
        # A date's reason says "missing" if the last of its tested parts is.
        last = {column.input_name: column for column in circuit.tested.values()}
        for at, name in enumerate(names):
            lost = apply("*", span, apply("sum", *losses[name]))
            missing = bit("isMissing", fields.value(last[name]))
            yield fields.derive(f"key of {name}", apply("sum", lost, 2 * at, missing))

    def _code(self, name: str, missing: bool) -> str:
        return code_and_text(self._words, name, missing)[0] or name


def _only(value: int) -> Element:
    return element("Interval", closure="closedClosed", leftMargin=value, rightMargin=value)
