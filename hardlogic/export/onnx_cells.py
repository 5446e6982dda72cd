"""Conditions in an ONNX graph, from its inputs."""

import re
from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from .._optional import optional
from ..model.circuit import Circuit
from ..table.cells.dates import FIRST_DAY, LAST_DAY
from ..table.columns import Column
from ..table.conditions import GRID, Compare, Condition, Missing, OneOf, Ramp
from .float32 import decimals
from .inputs import input_of
from .spellings import PADDING, is_worded, texts_by_word

_OPERATORS = {">": "Greater", ">=": "GreaterOrEqual", "<": "Less", "<=": "LessOrEqual"}
# ONNX has no missing text, and onnxruntime takes `str` of any object, such as None.
ABSENT = ("None", "NaT")
# RE2 limits the size of a pattern.
_WORDS_PER_PATTERN = 500


class Graph:
    def __init__(self, inputs: list[str]) -> None:
        self.onnx = optional("onnx", "the export to ONNX")
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._prefix = "t"
        while any(name.startswith(self._prefix) for name in inputs):
            self._prefix += "_"

    def __call__(self, operator: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        """Add a node. An input that is not a name becomes a constant."""
        names = [part if isinstance(part, str) else self._constant(part) for part in inputs]
        output = output or f"{self._prefix}{len(self.nodes)}"
        self.nodes.append(self.onnx.helper.make_node(operator, names, [output], **attributes))
        return output

    def cast(self, value: str, kind: str, output: str = "") -> str:
        return self("Cast", value, to=getattr(self.onnx.TensorProto, kind), output=output)

    def any(self, tests: Sequence[str]) -> str:
        return reduce(lambda first, second: self("Or", first, second), tests)

    def _constant(self, value: Any) -> str:
        name = f"{self._prefix}c{len(self.constants)}"
        self.constants.append(self.onnx.numpy_helper.from_array(np.asarray(value), name))
        return name


class Cells:
    """Reads each tested column once. `names` are those of the graph's inputs."""

    def __init__(self, graph: Graph, circuit: Circuit, names: dict[str, str]) -> None:
        self._graph, self._columns = graph, circuit.tested
        self._texts = {n: texts_by_word(c) for n, c in circuit.tested.items() if is_worded(c)}
        self._decimals = decimals(circuit)
        self._values = {n: self._value(c, names[input_of(c)]) for n, c in circuit.tested.items()}

    def condition(self, node: Condition) -> str:
        graph, column, x = self._graph, self._columns[node.column], self._values[node.column]

        def among(numbers: Any) -> str:
            return graph.any([graph("Equal", x, float(number)) for number in numbers])

        if column.kind == "category" and isinstance(node, OneOf):
            texts = self._texts[node.column]
            return self._matches(x, [text for word in node.values for text in texts[word]])
        if column.kind == "category":
            return self._matches(x, [*column.gap_words, *self._absent(column)])
        if isinstance(node, Missing):
            return graph("Not", graph("Equal", x, x))
        if isinstance(node, OneOf):
            return among(node.values)
        test = (
            graph(_OPERATORS[node.op], x, node.value)
            if isinstance(node, Compare)
            else graph("Equal", x, x)
        )
        test = graph("And", test, graph("Not", among(column.codes))) if column.codes else test
        if not isinstance(node, Ramp):
            return test
        inside = graph("Clip", graph("Where", test, x, node.low), *sorted([node.low, node.high]))
        share = graph("Div", graph("Sub", inside, node.low), node.high - node.low)
        level = graph.cast(graph("Add", graph("Mul", share, float(GRID)), 0.5), "INT64")
        return graph("Div", graph.cast(level, "DOUBLE"), float(GRID))

    def _absent(self, column: Column) -> list[str]:
        known = {text for texts in self._texts[column.name].values() for text in texts}
        return [text for text in ABSENT if text not in known]

    def _value(self, column: Column, x: str) -> str:
        graph = self._graph
        if column.levels and not column.part:
            level: Any = np.nan
            for place, texts in enumerate(self._texts[column.name].values()):
                level = graph("Where", self._matches(x, texts), float(place), level)
            return level
        if pairs := self._decimals.get(column.name):
            # The difference of two numbers so close is exact, and so is the sum.
            found = graph.cast(graph("Equal", graph("Unsqueeze", x, [1]), [*pairs]), "DOUBLE")
            steps = graph("Mul", found, [short - cast for cast, short in pairs.items()])
            return graph("Add", x, graph("ReduceSum", steps, [1], keepdims=0))
        x = graph("Floor", x) if column.whole_range else x
        if not column.levels:
            return x
        known = graph("Equal", x, graph("Clip", x, float(FIRST_DAY), float(LAST_DAY)))
        days = graph.cast(graph("Where", known, x, 0.0), "INT64")
        # The first day of the year 1 was a Monday.
        weekday = column.part == "weekday"
        part = graph("Mod", graph("Sub", days, FIRST_DAY), 7) if weekday else self._month(days)
        return graph("Where", known, graph.cast(part, "DOUBLE"), np.nan)

    def _month(self, days: str) -> str:
        """Years are counted from March, in cycles of 400, so that leap days come last."""
        graph = self._graph

        def total(x: str, *divisors: int) -> str:
            """The sum of `x // d`, subtracted where `d` is negative."""
            parts = (graph("Div", x, divisor) for divisor in divisors)
            return reduce(lambda first, second: graph("Add", first, second), parts)

        day = graph("Mod", graph("Add", days, 719_468), 146_097)
        year = graph("Div", total(day, 1, -1460, 36_524, -146_096), 365)
        day = graph("Sub", day, graph("Add", graph("Mul", year, 365), total(year, 4, -100)))
        month = graph("Div", graph("Add", graph("Mul", day, 5), 2), 153)
        return graph("Mod", graph("Add", month, 2), 12)

    def _matches(self, x: str, words: Sequence[str]) -> str:
        """ONNX cannot trim a text, so a pattern allows for the padding."""
        padding, tests = f"[{_escaped(PADDING)}]*", []
        for start in range(0, len(words), _WORDS_PER_PATTERN):
            choices = "|".join(map(_escaped, words[start : start + _WORDS_PER_PATTERN]))
            pattern = f"{padding}(?:{choices}){padding}"
            tests.append(self._graph("RegexFullMatch", x, pattern=pattern))
        return self._graph.any(tests)


def _escaped(text: str) -> str:
    return re.sub(r"(?!\w)[\x00-\x7f]", lambda found: f"\\x{ord(found[0]):02x}", text)
