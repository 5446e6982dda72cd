"""What is left of a net of any family once it is gates and a head."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np


class Comparison(NamedTuple):
    """A comparison that a net makes of the real input at `position`."""

    position: int
    op: Literal[">", "<"]
    threshold: float


class Lowered(NamedTuple):
    """The gates' inputs are the net's first `n_bits` inputs, and then its `tests`.

    Attributes:
        gates: Layers as `hardlogic.lower` takes them.
        head: The scores, `(1 + last gates, scores)` with the base first. Votes are integers.
        n_inputs: The length of one row of the net's input.
        graded: Whether the gates also take truth values between 0 and 1.
        regresses: Whether a lone score is a number to predict, and not the second class's lead.
        separate_bits: Whether the outputs are bits of which several, or none, may hold at once.
    """

    gates: Sequence[Any]
    head: np.ndarray
    n_inputs: int
    n_bits: int
    tests: Sequence[Comparison] = ()
    graded: bool = False
    regresses: bool = False
    separate_bits: bool = False
