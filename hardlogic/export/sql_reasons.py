"""`column_reasons` in SQL. Lost points are counted in whole `PARTS`, so ties fall the same way."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import permutations

import numpy as np

from .._errors import InputError
from ..model.losses import (
    PARTS,
    Wording,
    class_position,
    code_and_text,
    least_harm,
    read_wording,
    rules_on_one_column,
    tested_inputs,
)
from ..model.plain import PlainModel, branch_points
from ..table.labels import Label
from .expressions import chain
from .sql_language import SQL, case
from .sql_points import Steps, is_second_class, totals
from .sql_shares import Shares

# The losses are written out for each pair of a wanted class and its rival.
_MOST_PAIRS = 30


def reasons(
    sql: SQL, model: PlainModel, top: int, to: Label | None, wording: Wording | None
) -> tuple[Steps, dict[str, str]]:
    """The steps that follow the points, and the output's columns by name."""
    if model.circuit.graded:
        raise InputError("SQL gives reasons only for rules that are true or false, not graded")
    words, names = (
        read_wording(model, {} if wording is None else wording),
        tested_inputs(sql.circuit),
    )
    if 2 * PARTS * sql.largest * len(names) >= 2**63:
        raise InputError("this model's points are too large for reasons in SQL")
    shares, sides = Shares(sql), list(_sides(sql, to))
    losses = _branch_losses if model.shape == "list" else _losses
    by_side = [(test, losses(sql, model, shares, direction)) for test, direction in sides]
    lost = []
    for at, name in enumerate(names):
        *cases, (_, last) = ((test, own.get(name, "0")) for test, own in by_side)
        lost.append(f"{case(cases, last)} AS lost{at}")
    steps = shares.steps() | {"losses": ["*", *lost]} | _ranking(sql, len(names), top)

    def worded(name: str, field: int) -> str:
        # A date's reason says "missing" if the last of its tested parts is.
        last = [column for column in sql.circuit.tested.values() if column.input_name == name][-1]
        texts = (code_and_text(words, name, missing)[field] for missing in (False, True))
        plain, gap = (sql.text(text) if text else "NULL" for text in texts)
        test = f"{sql.variable(last.name)} IS NULL"
        return plain if plain == gap else f"CASE WHEN {test} THEN {gap} ELSE {plain} END"

    fields: dict[str, Callable[[int, str], str]] = {
        "column": lambda _, name: sql.text(name),
        "points": lambda at, _: f"{sql.double(f'lost{at}')} / {PARTS}",
    }
    if any(code for code, _ in words.values()):
        fields["code"] = lambda _, name: worded(name, 0)
    if any(text for _, text in words.values()):
        fields["text"] = lambda _, name: worded(name, 1)
    outputs = {}
    for rank in range(1, top + 1):
        for field, value in fields.items():
            found = [(f"top{rank} = key{at}", value(at, name)) for at, name in enumerate(names)]
            found = [pair for pair in found if pair[1] != "NULL" and rank <= len(names)]
            outputs[f"reason_{rank}_{field}"] = case(found, "NULL", 4)
    return steps, outputs


def _sides(sql: SQL, to: Label | None) -> Iterator[tuple[str, np.ndarray]]:
    """Tests of which one holds for each row, with the signs of the scores that count as lost."""
    model = sql.model
    wanted = None if to is None else class_position(model, to)
    if model.is_regression:
        yield sql.TRUE, np.array([-1])
    elif model.positive is not None:
        for aim in (0, 1) if wanted is None else (wanted,):
            yield (
                is_second_class(sql),
                np.array([-1 if model.classes[aim] == model.positive else 1]),
            )
    else:
        scores, unit = totals(sql), np.eye(len(model.classes), dtype=int)
        pairs = [pair for pair in permutations(range(len(unit)), 2) if wanted in (None, pair[0])]
        if len(pairs) > _MOST_PAIRS:
            raise InputError(
                f"SQL gives reasons for up to 6 classes, or {_MOST_PAIRS + 1} with --reasons-to "
                f"(in Python, reasons_to), and this model has {len(unit)}"
            )
        for aim, rival in pairs:
            others = [at for at in range(len(unit)) if at not in (aim, rival)]
            order = [(rival, at) for at in others] if wanted is not None else [(rival, aim)]
            order += [(aim, at) for at in others if wanted is None]
            tests = [f"{scores[a]} {'>=' if a < b else '>'} {scores[b]}" for a, b in order]
            yield chain(sql.AND, tests), unit[rival] - unit[aim]


def _losses(sql: SQL, model: PlainModel, shares: Shares, direction: np.ndarray) -> dict[str, str]:
    harms = np.array(model.rule_points, np.int64).reshape(-1, len(direction)) @ direction
    rules, alone = sql.circuit.outputs, rules_on_one_column(model.circuit)
    terms, grouped = defaultdict[str, list[str]](list), set().union(*alone.values())
    for at, (rule, harm) in enumerate(zip(rules, harms.tolist(), strict=True)):
        for name, part in shares.parts(rule).items() if harm and at not in grouped else ():
            against = shares.holds(rule if harm > 0 else -rule)
            terms[name].append(f"{_whole(sql, abs(harm))} * {against} * {part}")
    for name, own in alone.items():
        harmed = [f"{_whole(sql, harms[at])} * {shares.holds(rules[at])}" for at in own]
        beyond = chain("+", [*harmed, str(-int(least_harm(model.circuit, own, harms)))])
        terms[model.circuit.tested[name].input_name].append(
            f"{PARTS} * {sql.greatest([beyond, '0'])}"
        )
    return {name: chain("+", own, before="\n        ") for name, own in terms.items()}


def _branch_losses(
    sql: SQL, model: PlainModel, shares: Shares, direction: np.ndarray
) -> dict[str, str]:
    harms, rules = branch_points(model) @ direction, sql.circuit.outputs
    parts = [*map(shares.parts, rules), {}]
    # A row that no rule caught has missed the best branch.
    parts[-1] = parts[harms.argmin()]
    losses = {}
    for name in tested_inputs(sql.circuit):
        *amounts, last = (
            f"{_whole(sql, harm)} * {own[name]}" if harm and name in own else "0"
            for harm, own in zip((harms - harms.min()).tolist(), parts, strict=True)
        )
        tests = (f"{shares.holds(rule)} = 1" for rule in rules)
        losses[name] = case(list(zip(tests, amounts, strict=True)), last, 8)
    return losses


def _whole(sql: SQL, amount: int) -> str:
    return f"CAST({amount} AS BIGINT)" if 2 * PARTS * sql.largest >= 2**31 else str(amount)


def _ranking(sql: SQL, count: int, top: int) -> Steps:
    """A column that lost points has a key above 0. Keys differ, and a tie goes to the first."""
    keys = [f"key{at}" for at in range(count)]
    values = (f"{count} * CAST(lost{at} AS BIGINT) - {at} AS key{at}" for at in range(count))
    steps = {"keys": ["*", *values]}
    for rank in range(1, min(top, count) + 1):
        rest = [sql.IF.format(test=f"{key} < top{rank - 1}", then=key) for key in keys]
        greatest = sql.greatest([*(rest if rank > 1 else keys), "0"])
        steps[f"top{rank}"] = ["*", f"NULLIF({greatest}, 0) AS top{rank}"]
    return steps
