"""Łukasiewicz networks: the paper's experiments, and the default recipe."""

from ..runner import Suite
from . import default, paper, recovery

SUITES: dict[str, Suite] = {"lnn-default": default, "lnn-paper": paper, "lnn-recovery": recovery}
