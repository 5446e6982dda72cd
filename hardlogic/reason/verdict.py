"""The answer to a claim, and how rows are shown."""

from dataclasses import dataclass
from typing import Any, Literal

from .._literals import cell_text
from ..model.tokens import name_text


@dataclass(frozen=True)
class Verdict:
    """What `prove` or `diff` found. It counts as true only if proved.

    `str()` gives the summary and the rows.

    Attributes:
        status: "proved", "refuted" or "undecided". For `diff`, "proved" means equivalent and
            "refuted" different.
        summary: The finding in words.
        rows: If refuted, the row or pair of rows that shows it, ready for `Model.predict`. They
            hold the columns that matter, with None for a missing value. For a circuit with state,
            they are the steps of a run, of which the last shows it.
    """

    status: Literal["proved", "refuted", "undecided"]
    summary: str
    rows: tuple[dict[str, Any], ...] = ()

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __str__(self) -> str:
        lines = [self.summary]
        for name, value in self.rows[0].items() if self.rows else ():
            other = self.rows[-1][name]
            second = "" if other == value else f", and in the second row {fact(name, other)}"
            lines.append(f"  {fact(name, value)}{second}")
        return "\n".join(lines)


class RunVerdict(Verdict):
    """Its rows are the steps of a run."""

    def __str__(self) -> str:
        steps = (", ".join(fact(*item) for item in row.items()) for row in self.rows)
        lines = (f"  step {number}: {facts}" for number, facts in enumerate(steps, 1) if facts)
        return "\n".join([self.summary, *lines])


def fact(name: str, value: Any) -> str:
    return name_text(name) + (" is missing" if value is None else f" = {cell_text(value)}")
