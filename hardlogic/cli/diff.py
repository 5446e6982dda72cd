"""hardlogic diff"""

from argparse import Namespace

from .._circuit import NamedCircuit, load, specification
from .._errors import InputError
from .._model import read_text
from .prove import announce, limits


def run(arguments: Namespace) -> int:
    first = load(arguments.model)
    options = limits(first, arguments)
    if not isinstance(first, NamedCircuit):
        verdict = first.diff(load(arguments.other), points=arguments.points, **options)
    elif arguments.points:
        raise InputError("--points is for models, and a circuit has no points")
    else:
        second = specification(read_text(arguments.other), arguments.other, first)
        verdict = first.diff(second, **options)
    return announce(verdict, arguments.json)
