"""What a user may ask of a fit."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal

from .._errors import InputError

AUTO_RULES = 50


@dataclass(frozen=True)
class Budget:
    rules: float = math.inf
    literals: float = math.inf
    length: float = math.inf
    # On the clock of `time.monotonic`. After it, a search only cuts its model down to size.
    deadline: float = math.inf

    @property
    def late(self) -> bool:
        return time.monotonic() > self.deadline


@dataclass(frozen=True, kw_only=True)
class Options:
    """See the estimators. `config` is the family's own."""

    max_rules: int | Literal["auto"] | None = "auto"
    max_literals: int | None = None
    max_rule_length: int | None = None
    time_limit: float | None = None
    tune: Literal["f1"] | Mapping[Any, float] | None = None
    seed: int = 0
    config: Any = None
    graded: bool = False
    compact: bool = True
    progress: bool = False
    checkpoint: Path | None = None
    on_resume: Callable[[int], None] | None = None
    started: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        if self.max_rules not in ("auto", None):
            self._whole("max_rules", 1, 'a whole number of at least 1, "auto" or None')
        for name in ("max_literals", "max_rule_length"):
            if getattr(self, name) is not None:
                self._whole(name, 1, "a whole number of at least 1")
        limit = self.time_limit
        if limit is not None and not (isinstance(limit, Real) and limit > 0):
            raise InputError(f"time_limit must be a positive number of seconds, not {limit!r}")
        if not (self.tune is None or isinstance(self.tune, Mapping) or self.tune == "f1"):
            raise InputError(f'tune must be "f1" or map classes to costs, not {self.tune!r}')
        self._whole("seed", 0, "a whole number from 0 to 4,294,967,295")
        limited = self.max_rules not in ("auto", None) or self.max_literals or self.max_rule_length
        if self.graded and self.max_rule_length:
            raise InputError("max_rule_length needs conditions that are true or false, not graded")
        if not self.compact and limited:
            raise InputError("compact=False keeps the whole network, so it cannot obey a budget")

    @property
    def budget(self) -> Budget:
        rules = AUTO_RULES if self.max_rules == "auto" else self.max_rules
        return Budget(
            rules or math.inf,
            self.max_literals or math.inf,
            self.max_rule_length or math.inf,
            self.started + (self.time_limit or math.inf),
        )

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
