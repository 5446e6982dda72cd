"""An ONNX graph. Gates of one depth and fan-in run together, exactly, in float64."""

from collections import defaultdict
from typing import Any

import numpy as np

from .._optional import optional
from .._version import __version__
from ..model.circuit import Circuit
from ..model.gates import AtLeast, Gate, Parity
from ..model.model import Model
from ..table.columns import Column
from ..table.conditions import GRID, Compare, Condition, Missing, OneOf, Ramp

_OPERATORS = {">": "Greater", ">=": "GreaterOrEqual", "<": "Less", "<=": "LessOrEqual"}
_OUTPUTS = ("prediction", "points")


class _Graph:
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

    def _constant(self, value: Any) -> str:
        name = f"{self._prefix}c{len(self.constants)}"
        self.constants.append(self.onnx.numpy_helper.from_array(np.asarray(value), name))
        return name


def write(model: Model) -> bytes:
    circuit = model.circuit
    # Even a model with no rule needs an input, to know the number of rows.
    columns = list(circuit.tested.values()) or [*circuit.columns, Column("rows", "number")][:1]
    names = _input_names(columns)
    graph = _Graph(list(names.values()))
    helper, types = graph.onnx.helper, graph.onnx.TensorProto

    shape = graph("Concat", [1], graph("Shape", names[columns[0].name]), axis=0)
    state, rows = _nodes(graph, circuit, names, graph("Expand", 1.0, shape))
    # The state's first row is all ones, which carries the base and every negation.
    matrix = np.zeros((len(model.base), len(circuit.outputs) + 1))
    for index, (rule, amounts) in enumerate(zip(circuit.outputs, model.rule_points, strict=True)):
        matrix[:, index + 1] = np.sign(rule) * np.array(amounts)
        matrix[:, 0] += (rule < 0) * np.array(amounts)
    matrix[:, 0] += model.base
    rules = graph("Gather", state, [0, *(rows[abs(rule)] for rule in circuit.outputs)], axis=0)
    points = graph("Transpose", graph("MatMul", matrix, rules))

    scores = graph("Add", points, np.array(model.offsets, float))
    if len(model.base) == 1:
        points = graph("Squeeze", points, [1])
    if len(model.classes) == 2:
        scores = graph("Mul", scores, [float(label == model.positive) for label in model.classes])
    labels = np.array(model.classes, object if str in map(type, model.classes) else None)
    if model.classes:
        graph("Gather", labels, graph("ArgMax", scores, axis=1, keepdims=0), output="prediction")
    else:
        graph("Div", points, float(model.scale), output="prediction")
    points_type = "DOUBLE" if circuit.graded else "INT64"
    graph.cast(points, points_type, output="points")

    def port(name: str, kind: int, *more: int, about: str = "") -> Any:
        return helper.make_tensor_value_info(name, kind, ["rows", *more], doc_string=about)

    inputs = [
        port(
            names[c.name],
            types.STRING if c.kind == "category" else types.DOUBLE,
            about=c.name + ", in days since 1970" * c.is_date,
        )
        for c in columns
    ]
    outputs = [
        port("prediction", helper.np_dtype_to_tensor_dtype(labels.dtype)),
        port("points", getattr(types, points_type), *[len(labels)] * (len(labels) > 2)),
    ]
    return helper.make_model(
        helper.make_graph(graph.nodes, "hardlogic", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid("ai.onnx.ml", 2)],
        ir_version=8,
        producer_name="hardlogic",
        producer_version=__version__,
        doc_string=str(model),
    ).SerializeToString()


def _input_names(columns: list[Column]) -> dict[str, str]:
    names = {column.name: column.name for column in columns}
    for name in names.keys() & {*_OUTPUTS, ""}:
        while names[name] in (*_OUTPUTS, "", *names):
            names[name] += "_"
    return names


def _nodes(
    graph: _Graph, circuit: Circuit, names: dict[str, str], ones: str
) -> tuple[str, dict[int, int]]:
    """The values of all nodes, `(nodes, rows)`, and each node's place among them."""
    rows, depth, parts = {0: 0}, [0], [ones]
    groups: dict[tuple[int, bool, int], dict[int, Gate]] = defaultdict(dict)
    for number, node in enumerate(circuit.nodes, 1):
        if isinstance(node, Condition):
            rows[number] = len(rows)
            value = _condition(graph, node, circuit.tested[node.column], names[node.column])
            parts.append(graph("Unsqueeze", graph.cast(value, "DOUBLE"), [0]))
            depth.append(0)
        else:
            depth.append(1 + max((depth[abs(literal)] for literal in node.inputs), default=0))
            fan_in = 1 << len(node.inputs).bit_length()
            groups[depth[-1], isinstance(node, Parity), fan_in][number] = node
    state = graph("Concat", *parts, axis=0)
    for (_, parity, fan_in), gates in sorted(groups.items()):
        sources, weights = (
            np.zeros((len(gates), fan_in), np.int64),
            np.zeros((len(gates), 1, fan_in)),
        )
        for index, (number, gate) in enumerate(gates.items()):
            signs = np.sign(gate.inputs)
            sizes = np.array(gate.weights) if isinstance(gate, AtLeast) else abs(signs)
            sources[index, : len(signs)] = [rows[abs(literal)] for literal in gate.inputs]
            weights[index, 0, : len(signs)] = signs * sizes
            bias = 1 - gate.count if isinstance(gate, AtLeast) else 0
            weights[index, 0, -1] = bias + sizes[signs < 0].sum()
            rows[number] = len(rows)
        sums = graph("Squeeze", graph("MatMul", weights, graph("Gather", state, sources)), [1])
        values = graph("Mod", sums, 2.0, fmod=1) if parity else graph("Clip", sums, 0.0, 1.0)
        state = graph("Concat", state, values, axis=0)
    return state, rows


def _condition(graph: _Graph, node: Condition, column: Column, x: str) -> str:
    def among(numbers: Any) -> str:
        tests = [graph("Equal", x, float(number)) for number in numbers]
        while len(tests) > 1:
            tests.append(graph("Or", tests.pop(), tests.pop()))
        return tests[0]

    if column.kind == "category":
        words = list(node.values) if isinstance(node, OneOf) else column.gap_words
        keys: Any = {"keys_strings": words, "values_int64s": [1] * len(words), "default_int64": 0}
        return graph("LabelEncoder", x, domain="ai.onnx.ml", **keys)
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
