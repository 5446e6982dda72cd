"""hardlogic predict"""

from argparse import Namespace
from collections.abc import Iterator

from .._circuit import NamedCircuit, load
from .._model import Model
from ..model.plain import outcome, read_for
from ..model.ports import read_inputs
from ..model.ports import run as run_circuit
from ..table.cells import Table
from ..table.layout import Expected
from .csv_output import Row, Writer
from .inputs import chunks_of, expected_by
from .output import check_output


def run(arguments: Namespace) -> None:
    check_output(arguments.output, arguments.model, arguments.table)
    model = load(arguments.model)
    if isinstance(model, NamedCircuit):
        _evaluate(model, arguments)
        return
    header = ["prediction"]
    header += ["points"] if len(model.base) == 1 else [f"points_{label}" for label in model.classes]
    header += [f"p_{label}" for label in model.classes]
    writer = Writer(arguments.keep, header)
    with chunks_of(arguments, expected_by(model)) as chunks, writer.to(arguments.output) as write:
        for table in chunks():
            write(table, _rows(model, table))


def _evaluate(circuit: NamedCircuit, arguments: Namespace) -> None:
    """The rows are the steps of one run, so the state goes on from chunk to chunk."""
    writer, expect = (
        Writer(arguments.keep, circuit.output_names),
        Expected.of(circuit.input_columns, None),
    )
    state = None
    with chunks_of(arguments, expect) as chunks, writer.to(arguments.output) as write:
        for table in chunks():
            values, n_rows = read_inputs(circuit, table)
            outputs, state = run_circuit(circuit, values, 1, n_rows, state)
            write(table, outputs[0].astype(int).tolist())


def _rows(model: Model, table: Table) -> Iterator[Row]:
    predicted, points, probabilities = outcome(model, *read_for(model, table))
    labels, points = list(map(str, model.classes)), points.reshape(table.n_rows, len(model.base))
    for answer, scores, shares in zip(
        predicted.tolist(), points.tolist(), probabilities.tolist(), strict=True
    ):
        yield [labels[answer] if labels else answer, *scores, *shares]
