"""Writing a whole model's text. `parsing` reads it back to an equal model."""

from collections.abc import Sequence

from .._literals import literal as value_text
from .._literals import number
from ..table.conditions import GRID
from .circuit import Circuit
from .column_text import TRENDS, WIDTH, format_column, with_set
from .plain import PlainModel, printed_rules
from .points_text import formula, scale_unit
from .printing import Printer
from .shape_text import MEANINGS, Line, body, risk_lines
from .shapes import in_usual_order
from .tokens import VERSION, name_text

TESTS_LEGEND = (
    '# A missing value fails >, <=, = and "in", and so passes != and "not in".',
    "# So does a category that is not listed below. A special code fails every > and <.",
)
_FACTORS_LEGEND = (
    "# Points add up, so their factors multiply. The factors are rounded, and the points exact.",
)
_RATES_LEGEND = ("# The figures beside the rules are of the training rows, which flatter them.",)
_LEVELS_LEGEND = (
    "# An ordered column lists its levels from the lowest. Any other word is missing.",
)
_LOOKUP_LEGEND = (
    '# lookup("0010"; a, b) is the digit at position a + 2b, counted from 0 on the left.',
)
_GRADED_LEGEND = (
    f"# ramp(x, a, b) goes from 0 at a to 1 at b, in {GRID} steps. A missing x or a code gives 0.",
    "# A rule's points are multiplied by its value, which is kept within 0 and 1 at every step:",
    "# not p is 1 - p, p and q is p + q - 1, p or q is p + q, at_least(k; ...) is the sum - k + 1.",
)


def format_model(model: PlainModel) -> str:
    printer = Printer(printed_rules(model))
    columns = model.circuit.columns
    trends = {name: value for word, value in TRENDS.items() for name in getattr(model, word)}
    lines = body(model, printer)
    blocks = [
        [
            f"hardlogic {VERSION}",
            f"predict {_subject(model)}: {_decision(model)}",
            *_loss_lines(model),
            *[f"shape {model.shape}"] * (model.shape != "rules"),
            _scale(model),
        ],
        list(printer.definitions()),
        _aligned(lines, right=len(model.base) == 1 and model.shape != "list"),
        risk_lines(model),
        _baseline_lines(model),
        (MEANINGS[model.shape], *TESTS_LEGEND)
        + _FACTORS_LEGEND * (model.link == "log")
        + _RATES_LEGEND * _has_rates(model, lines)
        + legend(model.circuit),
        [format_column(column, trends.get(column.name, 0)) for column in columns],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _subject(model: PlainModel) -> str:
    target = name_text(model.target)
    if model.is_survival:
        return f"hazard of {name_text(model.event)} over {target}"
    return f"{target} per {name_text(model.exposure)}" if model.exposure else target


def _loss_lines(model: PlainModel) -> list[str]:
    if model.power is None:
        return []
    return [
        f"loss tweedie {number(model.power)}" if model.loss == "tweedie" else f"loss {model.loss}"
    ]


def _baseline_lines(model: PlainModel) -> list[str]:
    if not model.is_survival:
        return []
    steps = [f"{number(time)}: {number(hazard)}" for time, hazard in model.baseline]
    return [
        "# Survival to a time is exp(-prediction * H). The baseline gives H from each time on, and",
        "# its last time ends the follow-up.",
        with_set("baseline", steps),
    ]


def _has_rates(model: PlainModel, lines: Sequence[Line]) -> bool:
    """An older file, which records no roles, keeps its text, since reports name it by a hash."""
    has_any = any(line.comment.startswith(("# share", "# precision")) for line in lines)
    return has_any and "roles" in model.metadata


def _scale(model: PlainModel) -> str:
    text, meaning = f"scale {number(model.scale)}", f"points per unit of {scale_unit(model)}"
    if not model.origin:
        return f"{text}  # {meaning}"
    zero = {"identity": "at a target of 0", "log": "at which that is 0"}.get(
        model.link, "at even odds"
    )
    return f"{text}, origin {number(model.origin)}  # {meaning}, and the points {zero}"


def legend(circuit: Circuit) -> tuple[str, ...]:
    """Comments on the rarer notation that it uses."""
    ordered = any(column.levels and not column.part for column in circuit.columns)
    return (
        _LEVELS_LEGEND * ordered
        + _LOOKUP_LEGEND * circuit.has_lookups
        + _GRADED_LEGEND * circuit.graded
    )


def _decision(model: PlainModel) -> str:
    if model.is_regression:
        return formula(model)
    if len(model.classes) > 2:
        return "most points of " + ", ".join(map(value_text, model.classes))
    first, second = map(value_text, model.classes)
    if model.shape == "any" and list(model.classes) == in_usual_order(model.classes):
        flagged, other = (first, second) if model.positive == model.classes[0] else (second, first)
        return f"{flagged} if any rule holds, else {other}"
    if model.positive == model.classes[0]:
        return f"{first} if points >= {-model.offsets[0]}, else {second}"
    return f"{second} if points > {-model.offsets[0]}, else {first}"


def _aligned(lines: Sequence[Line], right: bool) -> list[str]:
    """Rules, points and comments in columns. A very long entry overhangs its column."""
    rule_width = max((len(x.rule) for x in lines if len(x.rule) <= WIDTH - 22), default=0)
    points_width = max((len(x.points) for x in lines if len(x.points) <= 60), default=0)
    justify = str.rjust if right else str.ljust
    cells = ([x.rule.ljust(rule_width), justify(x.points, points_width), x.comment] for x in lines)
    return ["  ".join(filter(None, own)).rstrip() for own in cells]
