"""An ONNX graph. Gates of one depth and fan-in run together, exactly, in float64."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._errors import InputError, listing
from .._version import __version__
from ..model.circuit import Circuit
from ..model.gates import AtLeast, Gate, Lookup
from ..model.plain import PlainModel
from ..model.text_form import format_model
from ..table.columns import Column
from ..table.conditions import Condition
from .float32 import for_float32
from .inputs import inputs, unit_text
from .onnx_cells import Cells, Graph
from .spellings import is_worded
from .text import formula_lines

_OUTPUTS = ("prediction", "points")
_ABOUT = 'A missing value is NaN, or "" in a text.'


def write(model: PlainModel, *, float32: Sequence[str] = ()) -> bytes:
    circuit = for_float32(model, float32).circuit
    # Even a model with no rule needs an input, to know the number of rows.
    columns = inputs(circuit) or [*circuit.columns, Column("rows", "number")][:1]
    names = _input_names(columns)
    graph = Graph(list(names.values()))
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
    labels = _labels(model)
    if not model.is_regression:
        graph("Gather", labels, graph("ArgMax", scores, axis=1, keepdims=0), output="prediction")
    else:
        value = graph("Div", graph("Sub", points, model.origin), float(model.scale))
        if model.floor is not None:
            value = graph("Max", value, float(model.floor))
        graph("Exp" if model.link == "log" else "Identity", value, output="prediction")
    points_type = "DOUBLE" if circuit.graded else "INT64"
    graph.cast(points, points_type, output="points")

    def port(name: str, kind: int, *more: int, about: str = "") -> Any:
        return helper.make_tensor_value_info(name, kind, ["rows", *more], doc_string=about)

    ports = [
        port(
            names[c.name],
            types.STRING if is_worded(c) else types.DOUBLE,
            about=c.name + unit_text(c),
        )
        for c in columns
    ]
    label_type = helper.np_dtype_to_tensor_dtype(labels.dtype)
    outputs = [
        port("prediction", label_type, about=" ".join(formula_lines(model))),
        port("points", getattr(types, points_type), *[len(labels)] * (len(labels) > 2)),
    ]
    # Patterns came with version 20. A graph without them also runs on older runtimes.
    patterns = any(map(is_worded, circuit.tested.values()))
    return helper.make_model(
        helper.make_graph(graph.nodes, "hardlogic", ports, outputs, graph.constants, _ABOUT),
        opset_imports=[helper.make_opsetid("", 20 if patterns else 18)],
        ir_version=9 if patterns else 8,
        producer_name="hardlogic",
        producer_version=__version__,
        doc_string=format_model(model),
    ).SerializeToString()


def _labels(model: PlainModel) -> np.ndarray:
    classes: tuple[Any, ...] = model.classes
    if set(map(type, classes)) != {int}:
        return np.array(classes, object if str in map(type, classes) else None)
    for kind in (np.int64, np.uint64):
        if np.iinfo(kind).min <= min(classes) and max(classes) <= np.iinfo(kind).max:
            return np.array(classes, kind)
    raise InputError(
        f"no integer type of ONNX holds the classes {listing(classes)}; make them text"
    )


def _input_names(columns: list[Column]) -> dict[str, str]:
    names = {column.name: column.name for column in columns}
    for name in names.keys() & {*_OUTPUTS, ""}:
        while names[name] in (*_OUTPUTS, "", *names):
            names[name] += "_"
    return names


def _nodes(
    graph: Graph, circuit: Circuit, names: dict[str, str], ones: str
) -> tuple[str, dict[int, int]]:
    """The values of all nodes, `(nodes, rows)`, and each node's place among them."""
    rows, depth, parts = {0: 0}, [0], [ones]
    cells = Cells(graph, circuit, names)
    groups: dict[tuple[int, str, int], dict[int, Gate]] = defaultdict(dict)
    for number, node in enumerate(circuit.nodes, 1):
        if isinstance(node, Condition):
            rows[number] = len(rows)
            value = cells.condition(node)
            parts.append(graph("Unsqueeze", graph.cast(value, "DOUBLE"), [0]))
            depth.append(0)
        else:
            depth.append(1 + max((depth[abs(literal)] for literal in node.inputs), default=0))
            fan_in = 1 << len(node.inputs).bit_length()
            groups[depth[-1], type(node).__name__, fan_in][number] = node
    state = graph("Concat", *parts, axis=0)
    for (_, kind, fan_in), gates in sorted(groups.items()):
        sources, weights = (
            np.zeros((len(gates), fan_in), np.int64),
            np.zeros((len(gates), 1, fan_in)),
        )
        for index, (number, gate) in enumerate(gates.items()):
            signs = np.sign(gate.inputs)
            sizes = _weights(gate)
            sources[index, : len(signs)] = [rows[abs(literal)] for literal in gate.inputs]
            weights[index, 0, : len(signs)] = signs * sizes
            bias = 1 - gate.count if isinstance(gate, AtLeast) else 0
            weights[index, 0, -1] = bias + sizes[signs < 0].sum()
            rows[number] = len(rows)
        sums = graph("Squeeze", graph("MatMul", weights, graph("Gather", state, sources)), [1])
        if tables := [gate.table for gate in gates.values() if isinstance(gate, Lookup)]:
            values = _entries(graph, tables, sums)
        elif kind == AtLeast.__name__:
            values = graph("Clip", sums, 0.0, 1.0)
        else:
            values = graph("Mod", sums, 2.0, fmod=1)
        state = graph("Concat", state, values, axis=0)
    return state, rows


def _weights(gate: Gate) -> np.ndarray:
    if isinstance(gate, AtLeast):
        return np.array(gate.weights)
    return (2 if isinstance(gate, Lookup) else 1) ** np.arange(len(gate.inputs))


def _entries(graph: Graph, tables: list[str], positions: str) -> str:
    """Each table's entries at its own row of `positions`."""
    longest = max(map(len, tables))
    bits = np.array([[digit == "1" for digit in table.ljust(longest)] for table in tables])
    found = graph("GatherElements", bits, graph.cast(positions, "INT64"), axis=1)
    return graph.cast(found, "DOUBLE")
