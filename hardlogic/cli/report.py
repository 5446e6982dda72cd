"""hardlogic report"""

from argparse import Namespace

from .._model import load_model
from ..report._page import page_of
from ..validate.source import expected_by_all
from .inputs import chunks_of, roles_of
from .output import check_output, emit


def run(arguments: Namespace) -> None:
    inputs = arguments.model, arguments.table, arguments.against, arguments.validation
    check_output(arguments.output, *filter(None, inputs))
    model = load_model(arguments.model)
    against = None if arguments.against is None else load_model(arguments.against)
    roles = roles_of(arguments)
    expect = expected_by_all([model] if against is None else [model, against], roles)
    with chunks_of(arguments, expect) as chunks:
        page = page_of(model, chunks(), roles, against, arguments.validation, arguments.horizons)
    emit(page, arguments.output)
    emit(f"Wrote {arguments.output}\n")
