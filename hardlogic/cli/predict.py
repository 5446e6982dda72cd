"""hardlogic predict"""

import re
from argparse import Namespace
from collections.abc import Iterable

from .._errors import InputError, listing, note
from ..model.files import load
from ..model.model import outcome
from ..table.cells import parse_number
from ..table.files import read_records
from .output import check_output, emit

_FORMULA = re.compile(r"\s*(=|[-+@]\s*\S)|[\t\r]")


def run(arguments: Namespace) -> None:
    check_output(arguments.output, arguments.model, arguments.table)
    model = load(arguments.model)
    table, records = read_records(arguments.table)
    kept = [table.position(name) for name in dict.fromkeys(arguments.keep)]
    predicted, points, probabilities = outcome(model, *model.circuit.read(table))

    labels = [str(label) for label in model.classes]
    header = ["prediction"]
    header += ["points"] if len(labels) == 2 else [f"points_{label}" for label in labels]
    header += [f"p_{label}" for label in labels]
    if clashes := [name for name in arguments.keep if name in header]:
        raise InputError(f"cannot keep {listing(clashes)}: the output has a column of that name")

    writer = _Writer()
    lines = [writer.line([*(table.names[position] for position in kept), *header])]
    points = points[:, None] if points.ndim == 1 else points
    rows = zip(records, predicted, points.tolist(), probabilities.tolist(), strict=True)
    for record, index, row_points, row_probabilities in rows:
        texts = writer.line([*(record[position] for position in kept), labels[index]])
        lines.append(",".join([texts, *map(repr, row_points + row_probabilities)]))
    if writer.defused:
        note(f"put ' before {writer.defused:,} cell(s) that a spreadsheet would run as formulas")
    emit("\n".join(lines) + "\n", arguments.output)


class _Writer:
    """Writes users' text as CSV cells that stay text. The csv module would leave a carriage
    return, a tab or a semicolon unquoted, and some readers split cells at those."""

    defused = 0

    def line(self, cells: Iterable[str]) -> str:
        return ",".join(map(self._cell, cells))

    def _cell(self, text: str) -> str:
        if _FORMULA.match(text) and parse_number(text.strip()) is None:
            self.defused += 1
            text = "'" + text
        return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text
