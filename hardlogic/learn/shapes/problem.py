"""What every shape's learner is given."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from ...model.circuit import Circuit
from ...model.plain import PlainModel
from ..data.bins import BinnedColumn
from ..data.dataset import Dataset
from ..options import Options
from ..search.constraints import Constraints
from ..search.path import Path, search
from ..teaching.teacher import Taught


class Problem(NamedTuple):
    """Rules are sought on the `sample`, whose bins these are. Points are fitted on all `data`."""

    data: Dataset
    sample: Dataset
    bins: list[BinnedColumn]
    constraints: Constraints
    start: Circuit
    options: Options
    # Trains the teacher, if the options and the table call for one.
    teach: Callable[[], Taught | None] = lambda: None

    def search_conditions(self) -> Path:
        """The search, with each rule held to one condition."""
        return search(self.sample, self.bins, replace(self.constraints, length=1), [self.start])


def with_whole_points(data: Dataset, circuit: Circuit, points: list[int]) -> PlainModel:
    """A two-class model with a base of 0, whose scale and origin are still to be found."""
    return PlainModel(
        target=data.target,
        classes=data.classes,
        positive=data.positive,
        circuit=circuit,
        rule_points=tuple((amount,) for amount in points),
        base=(0,),
        offsets=(0,),
        scale=1,
    )
