"""hardlogic predict"""

from argparse import Namespace
from collections.abc import Iterator

from .._model import Model, load
from ..model.plain import outcome, read_for
from ..table.cells import Table
from .csv_output import Row, Writer
from .inputs import chunks_of, expected_by
from .output import check_output


def run(arguments: Namespace) -> None:
    check_output(arguments.output, arguments.model, arguments.table)
    model = load(arguments.model)
    header = ["prediction"]
    header += ["points"] if len(model.base) == 1 else [f"points_{label}" for label in model.classes]
    header += [f"p_{label}" for label in model.classes]
    writer = Writer(arguments.keep, header)
    with chunks_of(arguments, expected_by(model)) as chunks, writer.to(arguments.output) as write:
        for table in chunks():
            write(table, _rows(model, table))


def _rows(model: Model, table: Table) -> Iterator[Row]:
    predicted, points, probabilities = outcome(model, *read_for(model, table))
    labels, points = list(map(str, model.classes)), points.reshape(table.n_rows, len(model.base))
    for answer, scores, shares in zip(
        predicted.tolist(), points.tolist(), probabilities.tolist(), strict=True
    ):
        yield [labels[answer] if labels else answer, *scores, *shares]
