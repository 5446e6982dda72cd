"""New points that follow a model's declared trends."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from ...model.plain import PlainModel
from ...model.trends import FALLS, RISES, evidently_follows, movements
from ..solver import NOT_NEGATIVE, NOT_POSITIVE


def signs_against(flags: int) -> int:
    """The signs that a rule with these `movements` may not have on its own."""
    return NOT_NEGATIVE * bool(flags & RISES) | NOT_POSITIVE * bool(flags & FALLS)


def with_trends(model: PlainModel, trends: Mapping[str, int]) -> PlainModel:
    return replace(
        model,
        increasing=tuple(name for name, trend in trends.items() if trend > 0),
        decreasing=tuple(name for name, trend in trends.items() if trend < 0),
    )


def keep_trends(model: PlainModel, fit: Callable[[list[int]], PlainModel]) -> PlainModel:
    """`fit` gives the model's rules new points, given each weight's forbidden signs.

    A rule that both rises and falls, such as a band, keeps its points only if the rules still
    follow the trends together.
    """
    trends = model.trends
    flags = [0, *movements(model.circuit, trends)]
    fitted = fit([0 if own == RISES | FALLS else signs_against(own) for own in flags])
    points = [amounts[0] for amounts in fitted.rule_points]
    if not all(evidently_follows(model.circuit, points, *trend) for trend in trends.items()):
        fitted = fit(list(map(signs_against, flags)))
    return with_trends(fitted, trends)
