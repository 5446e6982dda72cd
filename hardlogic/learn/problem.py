"""What every shape's learner is given."""

from dataclasses import dataclass
from functools import cached_property

from ..model.circuit import Circuit
from .constraints import Constraints
from .data.bins import BinnedColumn, bin_columns, sample_rows
from .data.dataset import Dataset
from .options import Options


@dataclass(frozen=True)
class Problem:
    """Rules are sought on the `sample`, and points are fitted on all `data`.

    Attributes:
        start: The user's rules to start from.
    """

    data: Dataset
    constraints: Constraints
    start: Circuit
    options: Options

    @cached_property
    def sample(self) -> Dataset:
        return sample_rows(self.data.with_capped_weights(), self.options.seed)

    @cached_property
    def bins(self) -> list[BinnedColumn]:
        """Those of the sample."""
        return bin_columns(self.sample)
