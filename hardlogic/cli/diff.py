"""hardlogic diff"""

from argparse import Namespace

from .._model import load
from .prove import announce


def run(arguments: Namespace) -> int:
    first, second = load(arguments.model), load(arguments.other)
    verdict = first.diff(second, points=arguments.points, time_limit=arguments.time_limit)
    return announce(verdict, arguments.json)
