"""Random models and awkward rows, and a plain-Python reading of a model as the oracle."""

import itertools
import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from hardlogic import Model
from hardlogic.model.circuit import AtLeast, Builder, Parity
from hardlogic.table.columns import Column
from hardlogic.table.conditions import Compare, Missing, OneOf, Ramp

COLUMNS = (
    Column("x", "number", codes=(-7,)),
    Column("2 fast", "number", missing=("refused",)),
    Column("job", "category", ("a=True", "it's", '"; DROP TABLE', "größe\nklein")),
    Column("and", "boolean"),
    Column("id", "ignored"),
)
THRESHOLDS = {"x": [-7, 0.1, 3], "2 fast": [-1e-300, 2.5]}


def _around(points):
    near = [math.nextafter(point, side) for point in points for side in (-math.inf, math.inf)]
    return [None, -math.inf, math.inf, *points, *near]


CELLS = {name: _around(points) for name, points in THRESHOLDS.items()}
CELLS |= {"job": [None, "unseen", *COLUMNS[2].categories], "and": [None, False, True]}
# Every case that the conditions below can tell apart.
ROWS = [dict(zip(CELLS, row, strict=True)) for row in itertools.product(*CELLS.values())]
TABLE = {name: [row[name] for row in ROWS] for name in CELLS}


def _condition(rng, columns):
    column = columns[rng.integers(len(columns))]
    if rng.random() < 0.15:
        return Missing(column.name)
    if column.kind == "number" and rng.random() < 0.85:
        op = [">", ">=", "<", "<="][rng.integers(4)]
        return Compare(column.name, op, float(rng.choice(THRESHOLDS[column.name])))
    choices = THRESHOLDS.get(column.name) or column.choices
    return OneOf(column.name, tuple(choices[i] for i in rng.integers(len(choices), size=2)))


RAMPS = [Ramp("x", -8, 3.5), Ramp("x", 5, 0), Ramp("2 fast", -1, 4)]


def random_model(seed, graded=False):
    rng = np.random.default_rng(seed)
    builder = Builder(COLUMNS)
    columns = [COLUMNS[i] for i in rng.integers(4, size=rng.integers(1, 6))]
    nodes = [builder.true, *(builder.condition(_condition(rng, columns)) for _ in range(10))]
    nodes += [builder.condition(ramp) for ramp in RAMPS * 2 * graded]

    def literals(count):
        return [int(rng.choice(nodes) * rng.choice([1, 1, -1])) for _ in range(count)]

    for kind in rng.integers(6, size=rng.integers(1, 25)):
        inputs = literals(rng.integers(2, 5))
        if kind == 0 and not any(map(builder.is_graded, inputs)):
            nodes.append(builder.parity(inputs))
        elif kind <= 1:
            weights = rng.integers(1, 4, len(inputs)).tolist()
            nodes.append(builder.at_least(int(rng.integers(-1, 8)), inputs, weights))
        else:
            nodes.append((builder.all_of if kind % 2 else builder.any_of)(inputs))
    outputs = nodes[-3:] + literals(3)
    classes = [("no", "yes"), (False, True), (-1, 0, 2), (0.5, 1.0), ("a", "b #", "")][seed % 5]
    width = 1 if len(classes) == 2 else len(classes)
    base, offsets, *points = map(tuple, rng.integers(-3, 4, (2 + len(outputs), width)).tolist())
    return Model(
        target="the `class`",
        classes=classes,
        positive=classes[seed % 2] if width == 1 else None,
        circuit=builder.finish(outputs),
        rule_points=tuple(points),
        base=base,
        offsets=offsets,
        scale=12.5,
    )


def random_regression(seed):
    return replace(random_model(5 * seed), classes=(), positive=None, offsets=(0,), scale=0.3)


def points_by_hand(model, row):
    truth = [None]

    def value(literal):
        return truth[literal] if literal > 0 else 1 - truth[-literal]

    for node in model.circuit.nodes:
        if isinstance(node, AtLeast):
            total = sum(w * value(i) for w, i in zip(node.weights, node.inputs, strict=True))
            truth.append(min(1, max(0, total - node.count + 1)))
        elif isinstance(node, Parity):
            truth.append(sum(map(value, node.inputs)) % 2 == 1)
        elif (cell := row[node.column]) is None or isinstance(node, Missing):
            truth.append(cell is None and isinstance(node, Missing))
        elif isinstance(node, Ramp):
            share = min(1, max(0, (cell - node.low) / (node.high - node.low)))
            truth.append(Fraction(int(256 * share + 0.5), 256) * ((node.column, cell) != ("x", -7)))
        elif isinstance(node, OneOf):
            truth.append(cell in node.values)
        else:
            passes = {">": cell > node.value, ">=": cell >= node.value, "<": cell < node.value,
                      "<=": cell <= node.value}[node.op]  # fmt: skip
            truth.append(passes and (node.column, cell) != ("x", -7))
    rules = zip(model.circuit.outputs, model.rule_points, strict=True)
    fired = [[value(output) * amount for amount in points] for output, points in rules]
    return [sum(column) for column in zip(model.base, *fired, strict=True)]


def text_model(*rules):
    """A two-class model with these lines, over a few ordinary columns."""
    return Model.from_text(
        "\n".join(
            [
                "hardlogic 1",
                'predict y: "yes" if points > 0, else "no"',
                "scale 10",
                "base 0",
                *rules,
                "column age: number",
                "column debt: number, codes {-7}",
                'column job: category {"a", "b", "c", "d"}',
                "column smoker: boolean",
            ]
        )
    )


DATED = text_model(
    "1969-12-30 < joined <= 2024-02-29 +5",
    "joined is missing -3",
    'column joined: date, written "DD/MM/YYYY"',
)
DATED_ROWS = [
    dict.fromkeys(["age", "debt", "job", "smoker"]) | {"joined": day}
    for day in ["1969-12-30", "1969-12-31", "2024-02-29", "2024-03-01", None]
]


def rule_lines(model):
    lines = str(model).split("\n\n", 1)[1].split("\n\n#")[0].splitlines()
    return [" ".join(line.split()) for line in lines if line and line.split() != ["base", "+0"]]
