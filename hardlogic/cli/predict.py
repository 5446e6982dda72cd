"""hardlogic predict"""

from argparse import Namespace

from ..model.files import load
from ..model.model import outcome
from ..table.files import read_records
from .csv_output import write_rows
from .output import check_output


def run(arguments: Namespace) -> None:
    check_output(arguments.output, arguments.model, arguments.table)
    model = load(arguments.model)
    table, records = read_records(arguments.table)
    predicted, points, probabilities = outcome(model, *model.circuit.read(table))

    labels = [str(label) for label in model.classes]
    header = ["prediction"]
    header += ["points"] if len(labels) == 2 else [f"points_{label}" for label in labels]
    header += [f"p_{label}" for label in labels]
    points = points[:, None] if points.ndim == 1 else points
    results = zip(predicted.tolist(), points.tolist(), probabilities.tolist(), strict=True)
    rows = ([labels[index], *scores, *shares] for index, scores, shares in results)
    write_rows(table, records, arguments.keep, header, rows, arguments.output)
