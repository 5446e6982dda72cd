"""What a user may ask of a fit."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal

from .._errors import InputError

AUTO_RULES = 50


@dataclass(frozen=True)
class Budget:
    rules: float = math.inf
    literals: float = math.inf


@dataclass(frozen=True, kw_only=True)
class Options:
    """See the estimators. `config` is the family's own."""

    max_rules: int | Literal["auto"] | None = "auto"
    max_literals: int | None = None
    seed: int = 0
    config: Any = None
    graded: bool = False
    compact: bool = True
    progress: bool = False

    def __post_init__(self) -> None:
        if self.max_rules not in ("auto", None):
            self._whole("max_rules", 1, 'a whole number of at least 1, "auto" or None')
        if self.max_literals is not None:
            self._whole("max_literals", 1, "a whole number of at least 1")
        self._whole("seed", 0, "a whole number from 0 to 4,294,967,295")
        if not self.compact and (self.max_rules not in ("auto", None) or self.max_literals):
            raise InputError("compact=False keeps the whole network, so it cannot obey a budget")

    @property
    def budget(self) -> Budget:
        rules = AUTO_RULES if self.max_rules == "auto" else self.max_rules
        return Budget(rules or math.inf, self.max_literals or math.inf)

    @property
    def budgeted(self) -> bool:
        return self.compact and (self.max_rules is not None or self.max_literals is not None)

    def _whole(self, name: str, least: int, wanted: str) -> None:
        value = getattr(self, name)
        if (
            isinstance(value, bool)
            or not isinstance(value, Integral)
            or not least <= int(value) < 2**32
        ):
            raise InputError(f"{name} must be {wanted}, not {value!r}")
        object.__setattr__(self, name, int(value))
