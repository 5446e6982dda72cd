"""hardlogic compare"""

import json
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from .._errors import InputError
from .._literals import literal
from .._model import load_model
from ..table.cells import Table
from ..validate.comparison import Comparison, compare_chunks
from ..validate.source import Part, expected_by_all
from ..validate.swaps import Changes
from ..validate.titles import capitalised, title
from .csv_output import Writer
from .inputs import chunks_of, roles_of
from .output import check_output, emit
from .text_tables import aligned, interval, shown

_MOST_RULES = 10


def run(arguments: Namespace) -> None:
    if arguments.keep and arguments.output is None:
        raise InputError("--keep needs --output, the file for the rows that change")
    check_output(arguments.output, arguments.model, arguments.other, arguments.table)
    models = [load_model(arguments.model), load_model(arguments.other)]
    roles = roles_of(arguments)
    with (
        chunks_of(arguments, expected_by_all(models, roles)) as chunks,
        _writing_changes(arguments, bool(models[0].classes)) as write,
    ):
        found = compare_chunks(models, chunks(), roles, write)
    emit(json.dumps(found.record()) + "\n" if arguments.json else "".join(_text(found)))


@contextmanager
def _writing_changes(
    arguments: Namespace, classifies: bool
) -> Iterator[Callable[[Part, Changes], None] | None]:
    if arguments.output is None:
        yield None
        return
    with Writer(arguments.keep, ["row", "first", "second", "rule"]).to(arguments.output) as write:

        def write_changes(part: Part, changes: Changes) -> None:
            rows = part.rows[changes.rows]
            sides = (map(str, side) if classifies else side for side in changes[1:3])
            lines = zip((part.start + rows).tolist(), *sides, changes.rules, strict=True)
            write(_as_written(part.table, rows.tolist()), lines)

        yield write_changes


def _as_written(table: Table, rows: list[int]) -> Table:
    def raw(position: int) -> list[str]:
        return list(map(table.texts(table.names[position]).__getitem__, rows))

    return replace(table, n_rows=len(rows), raw=raw)


def _text(found: Comparison) -> Iterator[str]:
    share = found.changed_share
    yield f"The prediction changes for {found.changed:,} of {found.rows:,} rows ({share:.1%})\n"
    groups = "" if found.groups is None else f" in {found.groups:,} group(s)"
    yield aligned(
        f"The second model against the first, on {found.labelled:,} labelled rows{groups}",
        ["measure", "first", "second", "difference", "95% interval"],
        (
            [capitalised(title(key)), shown(a), shown(b), shown(gap.value, "+"), interval(gap, "+")]
            for key, (a, b, gap) in found.figures.items()
        ),
    )
    for swap in found.swaps:
        rules = swap["rules"][:_MOST_RULES]
        lines = ([shown(r["main_rows"]), shown(r["rows"]), r["model"], r["rule"]] for r in rules)
        yield aligned(_heading(swap), ["main cause", "a cause", "in model", "rule"], lines)
        if more := len(swap["rules"]) - len(rules):
            yield f"  and {more:,} more, which --json lists\n"


def _heading(swap: dict[str, Any]) -> str:
    if "to" not in swap:
        return f"Predicted {swap['swap']}: {swap['rows']:,} row(s)"
    kind = "Swapped" + f" {swap['swap']}," * (swap["swap"] != "across")
    heading = (
        f"{kind} from {literal(swap['from'])} to {literal(swap['to'])}: {swap['rows']:,} row(s)"
    )
    outcomes = f", of which {swap['now_right']:,} become right and {swap['now_wrong']:,} wrong"
    return heading + outcomes * bool(swap["labelled"])
