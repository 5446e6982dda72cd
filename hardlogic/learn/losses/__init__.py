"""One class for each loss. The search, the solver, the teachers and the ramps see only `Loss`."""

from .base import Evaluation, Loss
from .cross_entropy import Logistic, Softmax
from .squared_error import SquaredError

__all__ = ["Evaluation", "Logistic", "Loss", "Softmax", "SquaredError"]
