"""hardlogic report"""

from argparse import Namespace

from ..model.files import load
from ..report import to_html
from .inputs import table_for
from .output import check_output, emit


def run(arguments: Namespace) -> None:
    check_output(arguments.output, arguments.model, arguments.table)
    model = load(arguments.model)
    emit(to_html(model, table_for(model, arguments), arguments.target), arguments.output)
    emit(f"Wrote {arguments.output}\n")
