"""hardlogic prove"""

import json
from argparse import Namespace
from dataclasses import asdict

from .._model import load
from ..reason.verdict import Verdict
from .output import emit

_EXIT = {"proved": 0, "refuted": 1, "undecided": 3}


def run(arguments: Namespace) -> int:
    verdict = load(arguments.model).prove(arguments.claim, time_limit=arguments.time_limit)
    return announce(verdict, arguments.json)


def announce(verdict: Verdict, as_json: bool) -> int:
    emit(f"{json.dumps(asdict(verdict)) if as_json else verdict}\n")
    return _EXIT[verdict.status]
