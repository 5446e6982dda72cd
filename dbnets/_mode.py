"""Whether dropout acts: by its random key or, inside NNX, by `train()` and `eval()`."""

import sys
import traceback

import flax.linen as nn


def drops_out(layer: nn.Module) -> bool:
    """`ToNNX` tells the module that it wraps nothing of the mode, so this looks for the wrapper.

    At the start it leaves a switch there, which `train()` and `eval()` set like any other.
    """
    deterministic = None
    if nnx := sys.modules.get("flax.nnx"):
        frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
        calls = (frame for frame in frames if frame.f_globals is vars(nnx.bridge.wrappers))
        owners = (frame.f_locals.get("self") for frame in calls)
        wrapper = next((each for each in owners if isinstance(each, nnx.bridge.ToNNX)), None)
        if wrapper is not None:
            if layer.is_initializing() and "to_nnx__mode" not in vars(wrapper):
                # The wrapper takes an attribute for a variable unless it has this prefix.
                wrapper.to_nnx__mode = nnx.Dropout(0.0, deterministic=None)
            deterministic = getattr(vars(wrapper).get("to_nnx__mode"), "deterministic", None)
    return layer.has_rng("dropout") if deterministic is None else not deterministic
