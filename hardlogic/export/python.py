"""A Python module that needs only the standard library."""

from collections.abc import Sequence

from ..model.plain import PlainModel
from ..model.points_text import scale_unit
from ..table.conditions import GRID
from .expressions import Language
from .float32 import for_float32
from .python_cells import Readers
from .text import formula_lines, title

MODULES = ("datetime", "math", "numbers", "re", "zoneinfo")
_GRADES = f"""\
def _clip(level):
    return min(max(level, 0), {GRID})


def _ramp(x, low, high):
    if math.isnan(x):
        return 0
    x = min(max(x, min(low, high)), max(low, high))
    return int({GRID} * ((x - low) / (high - low)) + 0.5)
"""


class Python(Language):
    AND, OR, NOT, TRUE, FALSE = "and", "or", "(not {})", "True", "False"
    IF = "({then} if {test} else 0)"
    NO_NUMBER, NO_TEXT = "math.isnan({})", "({} is None)"

    def among(self, variable: str, words: Sequence[str]) -> str:
        return (
            f"({variable} == {words[0]!r})" if len(words) == 1 else f"({variable} in {(*words,)!r})"
        )

    def call(self, function: str, *arguments: str) -> str:
        return super().call(f"_{function}", *arguments)


def write(model: PlainModel, *, float32: Sequence[str] = ()) -> str:
    model = for_float32(model, float32)
    python, circuit, unit = Python(model), model.circuit, model.circuit.unit
    readers = Readers(python, circuit.tested)
    body = [*readers.statements]
    body += [f"{python.reference(number)} = {text}" for number, text in python.definitions()]
    body += ["rules = [", f"    (True, {[unit * amount for amount in model.base]}),  # the base"]
    for rule, points in zip(circuit.outputs, model.rule_points, strict=True):
        factor = 1 if abs(rule) in python.graded else unit
        body.append(f"    ({python.value(rule)}, {[factor * amount for amount in points]}),")
    total = "sum(value * amounts[{}] for value, amounts in rules)" + f" / {unit}" * circuit.graded
    if model.is_regression:
        body += ["]", f"return {total.format(0)}"]
        value = "(points(row) - ORIGIN) / SCALE"
        if model.link == "log":
            value = f"math.exp({value})"
        elif model.floor is not None:
            value = f"max({float(model.floor)!r}, {value})"
        decision, meaning = [f"return {value}"], "The score times SCALE, plus ORIGIN."
    elif len(model.classes) == 2:
        body += ["]", f"return {total.format(0)}"]
        beyond = ">" if model.positive == model.classes[1] else "<"
        decision = [f"return CLASSES[1 if points(row) {beyond} {-model.offsets[0]} else 0]"]
        meaning = "The points towards POSITIVE."
    else:
        body += ["]", f"return [{total.format('index')} for index in range(len(CLASSES))]"]
        decision = [
            f"scores = [sum(pair) for pair in zip(points(row), {list(model.offsets)})]",
            "return CLASSES[scores.index(max(scores))]",
        ]
        meaning = "The points of each of CLASSES."
    helpers = readers.definitions() + [_GRADES] * circuit.graded
    modules = [name for name in MODULES if name == "math" or f"{name}." in "".join(helpers)]
    return "\n".join(
        [
            '"""Call predict(row) or points(row) with a dict from column names to values.',
            "",
            "Values are numbers, text, True or False, and dates and times or their ISO text.",
            'None and NaN are missing. A value that cannot be read raises ValueError."""',
            "",
            *(f"# {line}" for line in [title(model), *formula_lines(model)]),
            *(f"import {name}" for name in modules),
            "",
            f"CLASSES = {model.classes!r}",
            f"POSITIVE = {model.positive!r}",
            f"SCALE = {model.scale!r}  # points per unit of {scale_unit(model)}",
            f"ORIGIN = {model.origin!r}  # the points at which that is 0",
            "\n\ndef points(row):",
            *(f"    {line}" for line in [f'"""{meaning}"""', *body]),
            "\n\ndef predict(row):",
            *(f"    {line}" for line in decision),
            *_survival(model),
            "".join(f"\n\n{helper}" for helper in helpers),
        ]
    )


def _survival(model: PlainModel) -> list[str]:
    if not model.is_survival:
        return []
    return [
        "\n\n# Each time, and the cumulative hazard from then on at a hazard ratio of 1.",
        "BASELINE = [",
        *(f"    {step!r}," for step in model.baseline),
        "]",
        "\n\ndef survival(row, time):",
        '    """The chance that the event has not happened by this time."""',
        "    if not 0 <= time <= BASELINE[-1][0]:",
        '        raise ValueError(f"the follow-up is from 0 to {BASELINE[-1][0]}")',
        "    hazard = max((own for start, own in BASELINE if start <= time), default=0.0)",
        "    return math.exp(-predict(row) * hazard)",
    ]
