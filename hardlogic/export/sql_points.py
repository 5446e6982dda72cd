"""The steps of a query that hold the rules, laid out as the model's shape prints them, and the
decision and probabilities that follow from their points."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from .._literals import literal
from ..model.gates import inputs_of
from ..model.plain import PlainModel, branch_classes, branch_points, printed_rules
from ..model.shapes import bins_by_column
from .expressions import chain
from .sql_language import SQL, case
from .text import comment

# The select list of each step, by its name.
Steps = dict[str, list[str]]
# PostgreSQL stops where EXP overflows or underflows.
_LARGEST_EXPONENT = 700


def as_printed(model: PlainModel) -> PlainModel:
    """Only to write the rules from: in a CASE, a list's rules need not exclude the earlier ones."""
    rules = printed_rules(model)
    return replace(
        model, circuit=rules, shape="rules", increasing=(), decreasing=(), peak=(), valley=()
    )


def score_names(model: PlainModel) -> list[str]:
    return [f"score{index}" for index in range(len(model.base))]


def gate_steps(sql: SQL) -> Steps:
    """The named gates by depth, since a SELECT cannot read its own columns."""
    depth, steps = [0], defaultdict(list)
    for number, node in enumerate(sql.circuit.nodes, 1):
        below = max((depth[abs(literal)] for literal in inputs_of(node)), default=0)
        depth.append(below + (number in sql.named))
    for number, text in sql.definitions():
        steps[depth[number]].append(sql.gate_column(number, text))
    return {f"gates{level}": ["*", *steps[level]] for level in sorted(steps)}


def point_steps(sql: SQL, model: PlainModel, passed: list[str]) -> Steps:
    """The last step has the scores, beside the columns that are `passed` on."""
    steps, scores = Steps(), score_names(model)
    if model.shape == "scorecard" and (bins := dict(_bins(sql, model))):
        steps["bins"] = [*passed, *(f"{points} AS {name}" for name, points in bins.items())]
        totals = [chain("+", [sql.integer(model.base[0]), *bins], before="\n      ")]
    elif model.shape == "list" and len(scores) == 1:
        totals = [_branches(sql, model, list(map(sql.integer, branch_points(model)[:, 0])))]
    elif model.shape == "list":
        numbers = [str(number) for number in range(model.n_rules + 1)]
        steps["list"] = [*passed, f"{_branches(sql, model, numbers)} AS branch"]
        totals = []
        for points in branch_points(model).T.tolist():
            cases = (f"WHEN {at} THEN {sql.integer(amount)}" for at, amount in enumerate(points))
            totals.append(f"CASE branch {' '.join(cases)} END")
    else:
        totals = [chain("+", sql.terms(index), before="\n      ") for index in range(len(scores))]
    sums = [f"{total} AS {score}" for total, score in zip(totals, scores, strict=True)]
    return steps | {"points": passed + sums}


def _bins(sql: SQL, model: PlainModel) -> Iterator[tuple[str, str]]:
    for name, rules in bins_by_column(model.circuit).items():
        tests = [sql.value(sql.circuit.outputs[at]) for at in rules]
        points = [sql.integer(model.rule_points[at][0]) for at in rules]
        if name in sql.variables:
            yield (
                f"points{sql.variable(name)[1:]}",
                case(list(zip(tests, points, strict=True)), "0"),
            )


def _branches(sql: SQL, model: PlainModel, results: list[str]) -> str:
    remarks = (sql.REMARK.format(comment(literal(label))) for label in branch_classes(model))
    *thens, otherwise = (result + remark for result, remark in zip(results, remarks, strict=True))
    return case(list(zip(map(sql.value, sql.circuit.outputs), thens, strict=True)), otherwise)


def totals(sql: SQL) -> list[str]:
    """The scores with the offsets that the decision adds."""
    pairs = zip(score_names(sql.model), sql.model.offsets, strict=True)
    return [f"{s} + {offset * sql.circuit.unit}" if offset else s for s, offset in pairs]


def is_second_class(sql: SQL) -> str:
    model = sql.model
    beyond = ">" if model.positive == model.classes[1] else "<"
    return f"score0 {beyond} {-model.offsets[0] * sql.circuit.unit}"


def decision(sql: SQL) -> str:
    labels = list(map(sql.label, sql.model.classes))
    if not labels:
        return sql.regression(sql.double("score0"))
    if len(labels) == 2:
        return f"CASE WHEN {is_second_class(sql)} THEN {labels[1]} ELSE {labels[0]} END"
    pairs = zip(totals(sql), labels, strict=True)
    choices = "".join(f"\n    WHEN {total} THEN {label}" for total, label in pairs)
    return f"CASE {sql.greatest(totals(sql))}{choices}\n  END"


def probabilities(sql: SQL) -> tuple[Steps, list[str]]:
    """Each class's odds against the likeliest class, and then its probability."""
    model, unit = sql.model, sql.circuit.unit
    scores = list(map(sql.double, score_names(model)))
    if len(scores) == 1:
        own = f"{scores[0]} - {sql.number(model.origin * unit)}" if model.origin else scores[0]
        scores = [own if label == model.positive else "0" for label in model.classes]
    names, odds = [f"odds{index}" for index in range(len(scores))], []
    for score, name in zip(scores, names, strict=True):
        log_odds = f"({score} - likeliest) / {sql.number(model.scale * unit)}"
        odds.append(f"EXP({sql.greatest([log_odds, str(-_LARGEST_EXPONENT)])}) AS {name}")
    steps = {"likeliest": ["*", f"{sql.greatest(scores)} AS likeliest"], "odds": ["*", *odds]}
    return steps, [f"{name} / {chain('+', names)}" for name in names]
