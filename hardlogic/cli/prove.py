"""hardlogic prove"""

import json
from argparse import Namespace
from dataclasses import asdict
from typing import Any

from .._circuit import NamedCircuit, load
from .._errors import InputError
from ..reason.verdict import Verdict
from .output import emit

_EXIT = {"proved": 0, "refuted": 1, "undecided": 3}


def run(arguments: Namespace) -> int:
    subject = load(arguments.model)
    return announce(subject.prove(arguments.claim, **limits(subject, arguments)), arguments.json)


def limits(subject: object, arguments: Namespace) -> dict[str, Any]:
    if isinstance(subject, NamedCircuit):
        return {"steps": arguments.steps, "time_limit": arguments.time_limit}
    if arguments.steps is not None:
        raise InputError("--steps is for a circuit, and a model has no state")
    return {"time_limit": arguments.time_limit}


def announce(verdict: Verdict, as_json: bool) -> int:
    emit(f"{json.dumps(asdict(verdict)) if as_json else verdict}\n")
    return _EXIT[verdict.status]
