"""What must be true of every model, however it was made."""

from collections.abc import Collection, Iterable, Sequence

from .._errors import InputError, excerpt, listing, suggestion
from ..table.columns import Column, finite
from ..table.labels import Label, check_labels
from .circuit import Circuit, whole
from .column_text import column_name
from .survival import Baseline
from .trends import turns_once

# A scale lies within these powers of ten. Only a regression has the wider range.
USUAL_SCALE, WIDEST_SCALE = 1e100, 1e300
# Up to here a float64 holds every whole number, so that no point is lost beside the origin.
LARGEST_ORIGIN = 2**52


def check_decision(
    target: str, classes: tuple[Label, ...], positive: Label | None, offsets: Sequence[int]
) -> None:
    if not isinstance(target, str):
        raise InputError("the target's name must be text")
    if classes:
        check_labels(classes)
    elif any(offsets):
        raise InputError("a regression makes no decision, so it has no offsets")
    if positive not in (classes if len(classes) == 2 else [None]):
        raise InputError("a two-class model needs one of them as positive, and no other has one")


def check_scale(scale: float, origin: float, n_classes: int) -> None:
    widest = USUAL_SCALE if n_classes else WIDEST_SCALE
    if not 1 / widest <= finite(scale) <= widest:
        raise InputError(f"the scale must be positive, from {1 / widest:g} to {widest:g}")
    if abs(finite(origin)) > LARGEST_ORIGIN:
        raise InputError(f"the origin must be within ±{LARGEST_ORIGIN:,}")
    if origin and n_classes > 2:
        raise InputError("an origin needs two classes or a regression")


def check_outcome(
    n_classes: int,
    power: float | None,
    floor: float | None,
    exposure: str,
    event: str,
    baseline: Baseline,
) -> None:
    """A regression has at most one of a Tweedie power, a floor and a survival baseline."""
    if not (isinstance(exposure, str) and isinstance(event, str)):
        raise InputError("the names of the exposure and the event must be text")
    kinds = (power is not None) + (floor is not None) + bool(baseline)
    if kinds > (0 if n_classes else 1):
        raise InputError(
            "only a regression has a power, a floor or a baseline, and just one of them"
        )
    if power is not None and not 1 <= finite(power) <= 2:
        raise InputError(f"the Tweedie power must be from 1 to 2, not {power}")
    if floor is not None:
        finite(floor)
    if exposure and power is None:
        raise InputError("an exposure needs the loss poisson, gamma or tweedie")
    if bool(event) != bool(baseline):
        raise InputError("a survival model needs both the name of its event and a baseline")


def check_turns(
    circuit: Circuit,
    rule_points: Sequence[tuple[int, ...]],
    shape: str,
    peak: Sequence[str],
    valley: Sequence[str],
    monotone: Collection[str],
) -> None:
    numbers = [column.name for column in circuit.columns if column.kind == "number"]
    for word, sign, names in (("peak", 1, peak), ("valley", -1, valley)):
        for name in names:
            if shape != "scorecard" or name not in numbers:
                raise InputError(
                    f"only a scorecard's number can have a {word}, not {excerpt(name)}"
                )
            if name in monotone or (name in peak and name in valley):
                raise InputError(f"column {excerpt(name)} can have only one trend")
            if not turns_once(circuit, [sign * points[0] for points in rule_points], name):
                raise InputError(
                    f"column {excerpt(name)} is declared to have one {word}, but it has not; "
                    f'correct the points, or remove "{word}"'
                )


def check_points(all_points: Iterable[tuple[int, ...]], width: int) -> None:
    for points in all_points:
        if not isinstance(points, tuple):
            raise InputError(f"points are a sequence of {width} value(s), not {excerpt(points)}")
        if len([whole(value, "points") for value in points]) != width:
            raise InputError(f"points need {width} value(s) each, not {len(points)}")


def check_columns(
    declared: Sequence[Column], increasing: Sequence[str], decreasing: Sequence[str], n_classes: int
) -> None:
    columns = {column.name: column for column in declared}
    for column in columns.values():
        source = columns.get(column.source)
        if column.part and (source is None or source.part_column(column.part) != column):
            raise InputError(
                f"{column_name(column)} needs the column of dates {excerpt(column.source)}, "
                "written in the same way and in the same zone"
            )
    for name in (*increasing, *decreasing):
        if not isinstance(name, str):
            raise InputError("a column's name must be text")
        if name not in columns:
            raise InputError(f"there is no column {excerpt(name)}; {suggestion(name, columns)}")
        if columns[name].kind not in ("number", "boolean") and not columns[name].is_unlisted:
            raise InputError(f"column {excerpt(name)} has no order, so it can have no trend")
    if both := [name for name in increasing if name in decreasing]:
        raise InputError(f"{listing(both)} cannot be both increasing and decreasing")
    if (increasing or decreasing) and n_classes > 2:
        raise InputError("increasing and decreasing need two classes or a regression")
