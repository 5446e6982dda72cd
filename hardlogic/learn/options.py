"""What a user may ask of a fit."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal

from .._errors import InputError, listing
from .._knowledge import Knowledge
from ..model.shapes import SHAPES
from .constraints import Constraints, Form
from .family import Family
from .losses import Loss
from .points.operating import OperatingPoint
from .teachers.soft_targets import Oracle

# The most rules that "auto" allows each shape. A scorecard's rules are its bins.
AUTO_RULES = {"rules": 50, "scorecard": 64, "score": 8, "any": 20, "list": 20}
MAX_POINTS = 5
# What a scorecard's scale takes for any of the three that is not given.
_PDO, _BASE_SCORE, _BASE_ODDS = 20, 600, 50
_MOST_POINTS = 100
_SHAPE_OF_OPTION = dict.fromkeys(("max_points", "positive_points"), "score") | dict.fromkeys(
    ("monotone", "pdo", "base_score", "base_odds"), "scorecard"
)
SHAPE_OPTIONS = ("shape", *_SHAPE_OF_OPTION)
EFFORTS = ("quick", "normal", "thorough")
LOSSES = ("auto", "squared_error", "poisson", "gamma", "tweedie")
FAMILIES = ("auto", "rns", "dbnet", "lnn")


@dataclass(frozen=True, kw_only=True)
class Options:
    """See `RuleClassifier`."""

    family: str | Family = "auto"
    effort: str = "normal"
    max_rules: int | Literal["auto"] | None = "auto"
    max_literals: int | None = None
    max_rule_length: int | None = None
    min_coverage: float | None = None
    time_limit: float | None = None
    knowledge: Knowledge = field(default_factory=Knowledge)
    tune: str | Mapping[Any, float] | None = None
    shape: str = "rules"
    max_points: int = MAX_POINTS
    positive_points: bool = False
    monotone: str | None = None
    pdo: float | None = None
    base_score: float | None = None
    base_odds: float | None = None
    seed: int = 0
    graded: bool = False
    ands_only: bool | Literal["auto"] = "auto"
    loss: str | type[Loss] = "squared_error"
    power: float | None = None
    teacher: Oracle | None = None
    compact: bool = True
    path: bool = False
    estimate: bool = False
    progress: bool = False
    checkpoint: Path | None = None
    on_resume: Callable[[int], None] | None = None
    started: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        self._check_values()
        self._check_combinations()
        self._check_shape()

    @property
    def family_name(self) -> str:
        return self.family if isinstance(self.family, str) else str(self.family.name)

    @property
    def wide(self) -> bool:
        """Whether the most accurate model is wanted, at any size."""
        return self.max_rules is None and self.max_literals is None and self.shape == "rules"

    @property
    def operating_point(self) -> OperatingPoint | None:
        is_point = isinstance(self.tune, str) and self.tune != "f1"
        return OperatingPoint.parse(str(self.tune)) if is_point else None

    @property
    def card_scale(self) -> tuple[float, float] | None:
        """The scale and the origin that a scorecard is asked to have."""
        if (self.pdo, self.base_score, self.base_odds) == (None, None, None):
            return None
        scale = (self.pdo or _PDO) / math.log(2)
        score = _BASE_SCORE if self.base_score is None else self.base_score
        return round(scale, 6), round(score - scale * math.log(self.base_odds or _BASE_ODDS), 6)

    @property
    def constraints(self) -> Constraints:
        """All but those of `knowledge`, which need the table."""
        rules = AUTO_RULES[self.shape] if self.max_rules == "auto" else self.max_rules
        return Constraints(
            rules=rules or math.inf,
            literals=self.max_literals or math.inf,
            length=self.max_rule_length or math.inf,
            coverage=self.min_coverage or 0.0,
            form=Form.PLAIN if self.ands_only else Form.ANY,
            logic_form=Form.AND if self.ands_only is True else Form.ANY,
            deadline=self.started + (self.time_limit or math.inf),
        )

    def _check_values(self) -> None:
        if not (self.family in FAMILIES or isinstance(self.family, Family)) or isinstance(
            self.family, type
        ):
            raise InputError(
                f"family must be one of {listing(FAMILIES)}, or an object with a name and a method "
                f"propose, not {self.family!r}"
            )
        if self.ands_only not in ("auto", True, False):
            raise InputError(f'ands_only must be "auto", True or False, not {self.ands_only!r}')
        if self.ands_only != "auto":
            object.__setattr__(self, "ands_only", bool(self.ands_only))
        self._check_loss()
        if self.effort not in EFFORTS:
            raise InputError(f"effort must be one of {listing(EFFORTS)}, not {self.effort!r}")
        if not isinstance(self.knowledge, Knowledge):
            raise InputError(
                f"knowledge must be a hardlogic.Knowledge or None, not {self.knowledge!r}"
            )
        if self.max_rules not in ("auto", None):
            self._check_whole("max_rules", 1, 'a whole number of at least 1, "auto" or None')
        for name in ("max_literals", "max_rule_length"):
            if getattr(self, name) is not None:
                self._check_whole(name, 1, "a whole number of at least 1")
        self._check_whole("seed", 0, "a whole number from 0 to 4,294,967,295")
        share, limit = self.min_coverage, self.time_limit
        if share is not None and not (isinstance(share, Real) and 0 <= share <= 0.5):
            raise InputError(
                f"min_coverage must be a share of the rows, from 0 to 0.5, not {share!r}"
            )
        if limit is not None and not (isinstance(limit, Real) and limit > 0):
            raise InputError(f"time_limit must be a positive number of seconds, not {limit!r}")
        if not (self.tune is None or isinstance(self.tune, Mapping) or self.tune == "f1"):
            OperatingPoint.parse(str(self.tune))

    def _check_loss(self) -> None:
        loss, power = self.loss, self.power
        if not (issubclass(loss, Loss) if isinstance(loss, type) else loss in LOSSES):
            raise InputError(
                f"loss must be a subclass of hardlogic.Loss or one of {listing(LOSSES)}, "
                f"not {loss!r}"
            )
        if power is not None and loss != "tweedie":
            raise InputError('power is for the loss "tweedie"')
        if power is not None and not (isinstance(power, Real) and 1 <= float(power) <= 2):
            raise InputError(f"power must be a number from 1 to 2, not {power!r}")
        object.__setattr__(self, "power", power and float(power))

    def _check_combinations(self) -> None:
        known = self.knowledge
        binding = known.keep or known.start or known.increasing or known.decreasing
        limits = self.max_literals or self.max_rule_length or self.min_coverage
        limits = limits or self.ands_only is True
        if self.effort == "quick" and (self.family != "auto" or not self.compact):
            other = "compact=False" if self.family == "auto" else f"the family {self.family_name}"
            raise InputError(f"a quick effort trains no network, so it cannot go with {other}")
        if not self.compact and (limits or self.max_rules not in ("auto", None)):
            raise InputError("compact=False keeps the whole network, so it cannot obey a budget")
        if not self.compact and (self.teacher or (self.graded and self.family_name != "lnn")):
            raise InputError("compact=False keeps the whole network, with no teacher and no ramps")
        if not self.compact and binding:
            raise InputError("only the search obeys given rules and trends; set compact=True")

    def _check_shape(self) -> None:
        if (shape := self.shape) not in SHAPES:
            raise InputError(f"shape must be one of {listing(SHAPES)}, not {shape!r}")
        self._check_whole("max_points", 1, "a whole number of at least 1")
        if self.max_points > _MOST_POINTS:
            raise InputError(f"max_points is at most {_MOST_POINTS}; for finer points, use rules")
        if self.monotone not in (None, "auto"):
            raise InputError(f'monotone must be "auto" or None, not {self.monotone!r}')
        for name, least in (("pdo", 0), ("base_odds", 0), ("base_score", -1e6)):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Real) and least < float(value) < 1e6):
                raise InputError(
                    f"{name} must be a number between {least:g} and 1e6, not {value!r}"
                )
        for name, owner in _SHAPE_OF_OPTION.items():
            if shape != owner and getattr(self, name) != getattr(Options, name):
                raise InputError(f"{name} is for the shape {owner}, and this shape is {shape}")
        if shape != "rules" and self.graded:
            raise InputError(f"the shape {shape} has conditions that are true or false, not graded")
        if shape != "rules" and (self.family != "auto" or not self.compact):
            raise InputError(f"the shape {shape} trains no network, so its family must be auto")
        if shape != "scorecard" and self.knowledge.bounded_missing:
            raise InputError(
                f"bounded_missing is for the shape scorecard, and this shape is {shape}"
            )
        if shape == "scorecard" and self.knowledge.keep:
            raise InputError("a scorecard has bins and not rules to keep; give their edges as cuts")
        if shape == "scorecard" and self.max_rule_length:
            raise InputError("a scorecard's bins have no max_rule_length; limit them by max_rules")

    def _check_whole(self, name: str, least: int, wanted: str) -> None:
        value = getattr(self, name)
        if (
            isinstance(value, bool)
            or not isinstance(value, Integral)
            or not least <= int(value) < 2**32
        ):
            raise InputError(f"{name} must be {wanted}, not {value!r}")
        object.__setattr__(self, name, int(value))
