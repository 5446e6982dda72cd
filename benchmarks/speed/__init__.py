"""Training speed against its limit and against PyTorch, and seeds under `vmap`."""

from ..runner import Suite
from . import suite

SUITES: dict[str, Suite] = {"speed": suite}
