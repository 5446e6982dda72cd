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
from .families.protocol import Family
from .search.constraints import Constraints

AUTO_RULES = 50
EFFORTS = ("quick", "normal", "thorough")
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
    tune: Literal["f1"] | Mapping[Any, float] | None = None
    seed: int = 0
    graded: bool = False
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

    @property
    def family_name(self) -> str:
        return self.family if isinstance(self.family, str) else str(self.family.name)

    @property
    def wide(self) -> bool:
        """Whether the most accurate model is wanted, at any size."""
        return self.max_rules is None and self.max_literals is None

    @property
    def constraints(self) -> Constraints:
        """All but those of `knowledge`, which need the table."""
        rules = AUTO_RULES if self.max_rules == "auto" else self.max_rules
        return Constraints(
            rules=rules or math.inf,
            literals=self.max_literals or math.inf,
            length=self.max_rule_length or math.inf,
            coverage=self.min_coverage or 0.0,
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
            raise InputError(f'tune must be "f1" or map classes to costs, not {self.tune!r}')

    def _check_combinations(self) -> None:
        known = self.knowledge
        binding = known.keep or known.start or known.increasing or known.decreasing
        limits = self.max_literals or self.max_rule_length or self.min_coverage
        if self.effort == "quick" and (self.family != "auto" or not self.compact):
            other = "compact=False" if self.family == "auto" else f"the family {self.family_name}"
            raise InputError(f"a quick effort trains no network, so it cannot go with {other}")
        if self.graded and self.max_rule_length:
            raise InputError("max_rule_length needs conditions that are true or false, not graded")
        if self.graded and (binding or known.cuts):
            raise InputError(
                "given rules, cuts and trends need conditions that are true or false, so they "
                "cannot be used with graded ones"
            )
        if not self.compact and (limits or self.max_rules not in ("auto", None)):
            raise InputError("compact=False keeps the whole network, so it cannot obey a budget")
        if not self.compact and binding:
            raise InputError("given rules and trends are enforced by compaction; set compact=True")

    def _check_whole(self, name: str, least: int, wanted: str) -> None:
        value = getattr(self, name)
        if (
            isinstance(value, bool)
            or not isinstance(value, Integral)
            or not least <= int(value) < 2**32
        ):
            raise InputError(f"{name} must be {wanted}, not {value!r}")
        object.__setattr__(self, name, int(value))
