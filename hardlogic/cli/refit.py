"""hardlogic refit"""

from argparse import Namespace

from .._model import load
from .inputs import table_for
from .output import check_output, emit


def run(arguments: Namespace) -> None:
    check_output(arguments.output, arguments.table)
    model = load(arguments.model)
    fit, new = (
        (model.calibrate, "a new scale") if arguments.keep_points else (model.refit, "new points")
    )
    roles = {"weights": arguments.weights, "counts": arguments.counts, "groups": arguments.group}
    model = fit(table_for(model, arguments), arguments.target, **roles)
    model.save(arguments.output)
    emit(f"Saved {model.n_rules} rules with {new} to {arguments.output}\n")
