"""The characteristics of a PMML Scorecard. A bin is written as the set of values that it holds,
since PMML's predicates have no negation, and take a missing value for "unknown"."""

from collections.abc import Iterator
from itertools import groupby
from xml.etree.ElementTree import Element

import numpy as np

from .._literals import number
from ..model.circuit import Circuit
from ..model.plain import PlainModel
from ..model.shapes import bins_by_column
from ..model.value_sets import probes
from ..table.columns import Column
from ..table.conditions import Condition
from .pmml_fields import Fields, element
from .pmml_reasons import ReasonCodes
from .spellings import is_worded, texts_by_word


def characteristics(model: PlainModel, fields: Fields, codes: ReasonCodes | None) -> Element:
    """One for each column of a scorecard, or for each item of a score."""
    if model.shape == "scorecard":
        groups = list(bins_by_column(model.circuit).items())
    else:
        groups = [(f"item {at + 1}", [at]) for at in range(model.n_rules)]
    made = element("Characteristics")
    for name, rules in groups:
        bins = model.circuit.only([model.circuit.outputs[at] for at in rules])
        points = [model.rule_points[at][0] for at in rules]
        attributes = [
            element("Attribute", _predicate(bins.only([output]), fields), partialScore=amount)
            for output, amount in zip(bins.outputs, points, strict=True)
        ]
        rest = element("Attribute", element("True"), partialScore=0)
        reason = codes.attributes(rules) if codes else {}
        made.append(element("Characteristic", *attributes, rest, name=name, **reason))
    return made


def _predicate(rule: Circuit, fields: Fields) -> Element:
    (column,) = rule.tested.values()
    values = probes(column, [node for node in rule.nodes if isinstance(node, Condition)])
    holds = rule.truth({column.name: values}, len(values))[0]
    if is_worded(column):
        field = fields.word(column)
        tests = list(_words(field, column, holds))
    elif column.kind == "boolean":
        field, words = fields.value(column), np.array(["0", "1"])[holds[1:]]
        tests = [_test(field, "equal", word) for word in words]
    else:
        field = fields.value(column)
        tests = list(_ranges(field, values[1:].tolist(), holds[1:].tolist()))
    return _joined("or", [*tests, *[_test(field, "isMissing")] * bool(holds[0])])


def _words(field: str, column: Column, holds: np.ndarray) -> Iterator[Element]:
    """The probes start with a missing value, as which an unknown level counts too."""
    forms = list(texts_by_word(column).values())
    others, known = holds[0 if column.levels else 1], holds[len(holds) - len(forms) :]
    listed = [
        text for texts, own in zip(forms, known, strict=True) if own != others for text in texts
    ]
    if others:
        tests = [_test(field, "notEqual", text) for text in listed]
        yield _joined("and", [_test(field, "isNotMissing"), *tests])
    else:
        yield from (_test(field, "equal", text) for text in listed)


def _ranges(field: str, values: list[float], holds: list[bool]) -> Iterator[Element]:
    """No value lies between two probes that differ in truth, so either can be the bound."""

    def bound(operator: str, inside: float, outside: float) -> Element:
        closed = len(number(inside)) <= len(number(outside)) and np.isfinite(inside)
        closed = closed or not np.isfinite(outside)
        return _test(
            field, operator + "OrEqual" * bool(closed), number(inside if closed else outside)
        )

    for held, run in groupby(range(len(values)), holds.__getitem__):
        first, last = min(places := list(run)), max(places)
        if not held:
            continue
        if first == last and np.isfinite(values[first]):
            yield _test(field, "equal", number(values[first]))
            continue
        tests = [bound("greaterThan", values[first], values[first - 1])] if first else []
        if last + 1 < len(values):
            tests.append(bound("lessThan", values[last], values[last + 1]))
        yield _joined("and", tests or [_test(field, "isNotMissing")])


def _test(field: str, operator: str, value: str | None = None) -> Element:
    operator = operator.replace("ThanOr", "Or")
    given = {} if value is None else {"value": value}
    return element("SimplePredicate", field=field, operator=operator, **given)


def _joined(operator: str, tests: list[Element]) -> Element:
    if len(tests) < 2:
        return tests[0] if tests else element("False")
    return element("CompoundPredicate", *tests, booleanOperator=operator)
