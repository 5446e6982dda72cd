"""What a user knows before training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields

from .model.plain import PlainModel


@dataclass(frozen=True, kw_only=True)
class Knowledge:
    """What you know before training. Pass it to any estimator as `knowledge`.

    `increasing` and `decreasing` are monotonic constraints. They need two classes or a regression.

    Attributes:
        keep: Rules as strings in the text form's syntax, or models, whose rules all stay as they
            are. Only their points are learned. They count towards the size limits.
        start: Rules or models to start from, which training may change or drop.
        cuts: A mapping from a column's name to the only thresholds that learned rules may use for
            it, with > and <=.
        codes: A mapping from a column's name to numbers that stand outside its order, such as −7
            for "does not apply". A scorecard and a score find these themselves, in the columns that
            are not named here. An empty list says that a column has none.
        increasing: The names of columns whose rise must never lower the points of the positive
            class, or a regression's prediction.
        decreasing: The names of columns whose rise must never raise them.
        bounded_missing: For a scorecard, keep each column's points for a missing value between the
            lowest and the highest of its answers, so that a blank never beats every answer.

    Examples:
        >>> knowledge = Knowledge(keep=["age <= 25"], codes={"debt": [-7]}, increasing=["debt"])
    """

    keep: Sequence[str | PlainModel] = ()
    start: Sequence[str | PlainModel] = ()
    cuts: Mapping[str, Sequence[float]] = field(default_factory=dict)
    codes: Mapping[str, Sequence[float]] = field(default_factory=dict)
    increasing: Sequence[str] = ()
    decreasing: Sequence[str] = ()
    bounded_missing: bool = False

    def __post_init__(self) -> None:
        for name in ("keep", "start", "increasing", "decreasing"):
            given = getattr(self, name)
            items = (given,) if isinstance(given, str | PlainModel) else tuple(given)
            object.__setattr__(self, name, items)

    def __bool__(self) -> bool:
        return any(getattr(self, part.name) for part in fields(self))
