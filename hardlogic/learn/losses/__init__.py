"""One class for each loss. The search, the solver, the teachers and the ramps see only `Loss`."""

from .base import Evaluation, Loss
from .cox import Cox
from .cross_entropy import Logistic, Softmax
from .squared_error import SquaredError
from .tweedie import Tweedie, tweedie

__all__ = ["Cox", "Evaluation", "Logistic", "Loss", "Softmax", "SquaredError", "Tweedie", "tweedie"]
