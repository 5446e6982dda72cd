"""A Python module that needs only the standard library."""

from collections.abc import Sequence

from ..model.model import Model
from ..model.printing import scale_unit
from ..table.conditions import GRID
from .expressions import Language
from .text import title

_READER = {"number": "_number", "boolean": "_number", "category": "_text", "date": "_days"}
_READERS = """
def _number(value):
    return math.nan if value is None else float(value)


def _text(value):
    if value is None or value != value:
        return None
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value).strip()
"""
_DAYS = """
def _days(value):
    \"""Since 1970, of a date or its ISO text.\"""
    if value is None or value != value or value == "":
        return math.nan
    return (datetime.date.fromisoformat(str(value)[:10]) - datetime.date(1970, 1, 1)).days
"""
_GRADES = f"""
def _clip(level):
    return min(max(level, 0), {GRID})


def _ramp(x, low, high):
    if math.isnan(x):
        return 0
    x = min(max(x, min(low, high)), max(low, high))
    return int({GRID} * ((x - low) / (high - low)) + 0.5)
"""


class _Python(Language):
    AND, OR, NOT, TRUE, FALSE = "and", "or", "(not {})", "True", "False"
    IF = "({then} if {test} else 0)"
    NO_NUMBER, NO_TEXT = "math.isnan({})", "({} is None)"

    def among(self, variable: str, words: Sequence[str]) -> str:
        return (
            f"({variable} == {words[0]!r})" if len(words) == 1 else f"({variable} in {(*words,)!r})"
        )

    def call(self, function: str, *arguments: str) -> str:
        return super().call(f"_{function}", *arguments)


def write(model: Model) -> str:
    python, circuit, unit = _Python(model), model.circuit, model.circuit.unit
    body = [
        f"{python.variable(name)} = {_READER['date' if c.is_date else c.kind]}(row[{name!r}])"
        for name, c in circuit.tested.items()
    ]
    body += [f"{python.reference(number)} = {text}" for number, text in python.definitions()]
    body += ["rules = [", f"    (True, {[unit * amount for amount in model.base]}),  # the base"]
    for rule, points in zip(circuit.outputs, model.rule_points, strict=True):
        factor = 1 if abs(rule) in python.graded else unit
        body.append(f"    ({python.value(rule)}, {[factor * amount for amount in points]}),")
    total = "sum(value * amounts[{}] for value, amounts in rules)" + f" / {unit}" * circuit.graded
    dated = any(column.is_date for column in circuit.tested.values())
    if not model.classes:
        body += ["]", f"return {total.format(0)}"]
        decision, meaning = ["return points(row) / SCALE"], "The prediction times SCALE."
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
    return "\n".join(
        [
            '"""Call predict(row) or points(row) with a dict from column names to values.',
            "",
            'Values are numbers, text, True or False. None and NaN are missing."""',
            "",
            f"# {title(model)}",
            "import datetime\n" * dated + "import math",
            "",
            f"CLASSES = {model.classes!r}",
            f"POSITIVE = {model.positive!r}",
            f"SCALE = {model.scale!r}  # points per unit of {scale_unit(model)}",
            "\n\ndef points(row):",
            *(f"    {line}" for line in [f'"""{meaning}"""', *body]),
            "\n\ndef predict(row):",
            *(f"    {line}" for line in decision),
            "",
            _READERS + ("\n" + _GRADES) * circuit.graded + ("\n" + _DAYS) * dated,
        ]
    )
