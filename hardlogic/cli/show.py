"""hardlogic show"""

from argparse import Namespace

from .._circuit import load
from .output import emit


def run(arguments: Namespace) -> None:
    emit(f"{load(arguments.model)}\n")
