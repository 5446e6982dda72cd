"""`column_reasons` in SQL. Lost points are counted in whole `PARTS`, so ties fall the same way."""

from collections import defaultdict
from collections.abc import Iterator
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
    # A key's last bits tell its column.
    span = 1 << len(names).bit_length()
    if 2 * PARTS * sql.largest * span >= 2**63:
        raise InputError("this model's points are too large for reasons in SQL")
    shares, sides = Shares(sql), list(_sides(sql, to))
    losses = _branch_losses if model.shape == "list" else _losses
    by_side = [(test, losses(sql, model, shares, direction)) for test, direction in sides]
    keys = []
    for at, name in enumerate(names):
        *cases, (_, last) = ((test, own.get(name, "0")) for test, own in by_side)
        keys.append(f"{span} * {sql.whole(case(cases, last))} + {span - 1 - at} AS key{at}")
    steps = shares.steps() | {"losses": ["*", *keys], "ranks": ["*", *_ranks(sql, len(names), top)]}

    def worded(name: str, field: int) -> str:
        # A date's reason says "missing" if the last of its tested parts is.
        last = [column for column in sql.circuit.tested.values() if column.input_name == name][-1]
        texts = (code_and_text(words, name, missing)[field] for missing in (False, True))
        plain, gap = (sql.text(text) if text else "NULL" for text in texts)
        test = f"{sql.variable(last.name)} IS NULL"
        return plain if plain == gap else f"CASE WHEN {test} THEN {gap} ELSE {plain} END"

    texts = {"column": list(map(sql.text, names))}
    for at, field in enumerate(("code", "text")):
        if any(pair[at] for pair in words.values()):
            texts[field] = [worded(name, at) for name in names]
    outputs = {}
    for rank in range(1, top + 1):
        key, place = f"top{rank}", sql.dialect.low_bits.format(x=f"top{rank}", mask=span - 1)
        found = {field: _lookup(place, span, own) for field, own in texts.items()}
        points = f"{sql.double(f'{key} - {place}')} / {span * PARTS}"
        for field, value in ({"column": "", "points": points} | found).items():
            given = [(f"{key} >= {span}", value)] * (rank <= len(names) and value != "NULL")
            outputs[f"reason_{rank}_{field}"] = case(given, "NULL", 4)
    return steps, outputs


def _ranks(sql: SQL, count: int, top: int) -> Iterator[str]:
    """The largest keys. No rank reads another, since an engine may write each out in full."""
    keys = [f"key{at}" for at in range(count)]
    given = {"keys": ", ".join(keys), "rows": ", ".join(f"({key})" for key in keys)}
    for skip in range(min(top, count)):
        yield f"{sql.dialect.ranked.format(skip=skip, **given)} AS top{skip + 1}"


def _lookup(place: str, span: int, texts: list[str]) -> str:
    """The text of a key's column. Places count down, so that a tie goes to the first column."""
    known = [f"WHEN {span - 1 - at} THEN {text}" for at, text in enumerate(texts) if text != "NULL"]
    return "\n      ".join([f"CASE {place}", *known, "END"]) if known else "NULL"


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
    return sql.whole(str(amount)) if 2 * PARTS * sql.largest >= 2**31 else str(amount)
