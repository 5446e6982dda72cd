"""What every family's training shares: its time limit, checkpoints and compiled code."""

import time
from typing import Any

from ... import train
from ..._errors import InputError
from ..options import FAMILIES, Options
from .checkpoints import is_marked
from .compile_cache import compile_cache

# Of a time limit, the share after which networks stop and leave the rest to the search.
_NETWORK_SHARE = 0.5


def run_training(
    algorithm: train.Algorithm, data: Any, options: Options, folder: str, **own: Any
) -> train.Result:
    shared: dict[str, Any] = {"progress": options.progress, "on_resume": options.on_resume}
    # Our own families' data are known to be sound, and the check takes time to compile.
    has_own_layers = getattr(options.family, "body", None) is not None
    shared["check_values"] = options.family_name not in FAMILIES or has_own_layers
    if options.time_limit is not None:
        left = options.started + _NETWORK_SHARE * options.time_limit - time.monotonic()
        shared["time_limit"] = max(left, 1e-3)
    if options.checkpoint is not None and is_marked(options.checkpoint):
        shared["checkpoint"] = options.checkpoint / folder
    try:
        with compile_cache():
            return train.run(algorithm, data, **shared | own)
    except train.CheckpointError as error:
        raise InputError(str(error)) from error
