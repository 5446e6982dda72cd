"""hardlogic refit"""

from argparse import Namespace

from .._errors import InputError
from .._model import load_model
from .inputs import table_for
from .output import check_output, emit


def run(arguments: Namespace) -> None:
    check_output(arguments.output, arguments.table)
    model = load_model(arguments.model)
    fit, new = (
        (model.calibrate, "a new scale") if arguments.keep_points else (model.refit, "new points")
    )
    roles = {"weights": arguments.weights, "counts": arguments.counts, "groups": arguments.group}
    if arguments.exposure is not None and not arguments.keep_points:
        roles["exposure"] = arguments.exposure
    labels = arguments.target
    if arguments.event:
        if not model.is_survival:
            raise InputError("only a survival model has events")
        labels = labels or model.target, arguments.event
    model = fit(table_for(model, arguments), labels, **roles)
    model.save(arguments.output)
    emit(f"Saved {model.n_rules} rules with {new} to {arguments.output}\n")
