"""Learning with a user's knowledge, for any family."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._errors import InputError, excerpt, listing, suggestion
from .._knowledge import Knowledge
from ..model.circuit import Builder, Circuit, joined
from ..model.expressions import parse_expression
from ..model.model import Model
from ..model.tokens import only_statement
from .compaction import compact, exceeds
from .dataset import Dataset
from .learner import Learner
from .points import rounded_model
from .recoding import Recoding


def guided(learner: Learner, knowledge: Knowledge | None) -> Learner:
    if knowledge is not None and not isinstance(knowledge, Knowledge):
        raise InputError(f"knowledge must be a hardlogic.Knowledge or None, not {knowledge!r}")
    return _Guided(learner, knowledge) if knowledge else learner


class _Guided(Learner):
    """The family learns from a recoded table. Compaction then enforces what it could not."""

    regresses = True

    def __init__(self, inner: Learner, knowledge: Knowledge) -> None:
        self._family = type(inner)
        super().__init__(_informed(inner._data, knowledge), inner._options)
        self._keep: Circuit = _rules(self._data, knowledge.keep, "the rule to keep")
        self._start = _rules(self._data, knowledge.start, "the rule to start from")
        self._binding = bool(self._keep.outputs or self._start.outputs or self._data.trends)
        options, budget = self._options, self._options.budget
        if options.graded and (self._binding or knowledge.cuts):
            raise InputError(
                "given rules, cuts and trends need conditions that are true or false, so they "
                "cannot be used with graded ones"
            )
        if any(self._keep.only([rule]).n_literals > budget.length for rule in self._keep.outputs):
            raise InputError("a rule to keep is longer than max_rule_length")
        if not options.compact and self._binding:
            raise InputError("given rules and trends are enforced by compaction; set compact=True")
        literals = sum(self._keep.only([rule]).n_literals for rule in self._keep.outputs)
        if len(self._keep.outputs) > budget.rules or literals > budget.literals:
            raise InputError(
                f"the {len(self._keep.outputs)} rules to keep, with {literals} literals, exceed "
                "the budget; raise max_rules or max_literals"
            )

    def _fit(self, data: Dataset) -> tuple[Model, dict[str, Any]]:
        recoding = Recoding(data, joined(self._keep, self._start))
        model, details = self._family(recoding.data, self._options)._fit(recoding.data)
        model = replace(model, circuit=recoding.restore(model.circuit)).simplify()
        budget = self._options.budget
        if self._binding or (exceeds(model, budget) and not model.circuit.graded):
            pool = joined(self._start, model.circuit)
            circuit, weights = compact(self._sample(data), pool, budget, self._keep)
            model = rounded_model(data, circuit, weights, kept=len(self._keep.outputs))
        return model, details

    @property
    def family(self) -> str:  # type: ignore[override]
        return self._family.family


def _informed(data: Dataset, knowledge: Knowledge) -> Dataset:
    kinds = {column.name: column.kind for column in data.columns}

    def check(name: str, what: str, *allowed: str) -> None:
        if name not in kinds:
            hint = suggestion(str(name), kinds)
            raise InputError(f"{what}: there is no column {excerpt(name)}; {hint}")
        if kinds[name] not in allowed:
            raise InputError(f"{what}: column {excerpt(name)} is {kinds[name]}, not a number")

    def numbers(given: Mapping[str, Iterable[float]], what: str) -> dict[str, tuple[float, ...]]:
        if not isinstance(given, Mapping):
            raise InputError(f"{what} must map column names to lists of numbers")
        result = {}
        for name, values in given.items():
            check(name, what, "number")
            array = np.asarray(values)
            if array.dtype.kind not in "iuf" or not array.size or not np.isfinite(array).all():
                raise InputError(f"the {what} of {excerpt(name)} must be finite numbers")
            result[name] = tuple(np.unique(array).astype(float).tolist())
        return result

    trends = dict.fromkeys(knowledge.increasing, 1) | dict.fromkeys(knowledge.decreasing, -1)
    for name, trend in trends.items():
        check(name, "increasing" if trend > 0 else "decreasing", "number", "boolean")
    if both := [name for name in knowledge.increasing if trends[name] < 0]:
        raise InputError(f"{listing(both)} cannot be both increasing and decreasing")
    if trends and len(data.classes) > 2:
        raise InputError(
            "increasing and decreasing concern the positive class, so need two classes"
        )
    codes = numbers(knowledge.codes, "codes")
    columns = tuple(replace(column, codes=codes.get(column.name, ())) for column in data.columns)
    return replace(data, columns=columns, cuts=numbers(knowledge.cuts, "cuts"), trends=trends)


def _rules(data: Dataset, rules: Sequence[str | Model], what: str) -> Circuit:
    builder, outputs = Builder(data.columns), []
    for rule in rules:
        if isinstance(rule, Model):
            outputs += builder.adopt(rule.circuit)
        else:
            cursor = only_statement(rule, f"{what} {excerpt(rule)}")
            outputs.append(parse_expression(cursor, builder, {}))
            cursor.end()
    if any(map(builder.is_graded, outputs)):
        raise InputError(f"{what} must be true or false, and a ramp is graded")
    return builder.finish(list(dict.fromkeys(outputs)))
