"""What is said of the operating point in a model's metadata."""

from .._model import Model
from .baseline import is_number
from .intervals import Figure, Spread, proportion


def reached(model: Model) -> Figure | None:
    """The measure on rows that had no part in choosing the cut-off."""
    point = model.metadata.get("operating_point")
    if not isinstance(point, dict):
        return None
    value, observed, cases = (point.get(key, "") for key in ("reached", "observed", "cases"))
    if not (all(is_number(x) and 0 <= x <= 1 for x in (value, observed)) and is_number(cases)):
        return None
    if cases <= 0:
        return None
    # The case to spare may have moved the cut-off by a whole step, so the interval spans both.
    spread = Spread(0.0, cases, cases, cases, grouped=False)
    ends = [*proportion(value, spread), *proportion(observed, spread)]
    return Figure(value, (min(ends), max(ends)))


def operating_text(model: Model) -> str:
    """Empty if there is none. Older files have a figure only of the rows that chose the cut-off."""
    point = model.metadata.get("operating_point")
    if not (
        isinstance(point, dict) and is_number(point.get("asked")) and is_number(point.get("rows"))
    ):
        return ""
    text = (
        f"{point['rows']:,} rows were held out of the fit, to set the cut-off for a "
        f"{point.get('measure')} of {point['asked']:g}."
    )
    if (figure := reached(model)) is None or figure.interval is None:
        return text
    low, high = figure.interval
    return (
        f"{text} On rows that had no part in setting it, that is {figure.value:.3f} "
        f"(95% interval {low:.2f} to {high:.2f})."
    )
