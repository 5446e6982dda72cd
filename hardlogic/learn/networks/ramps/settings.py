"""The tuned constants of softening."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Set on folds 0 and 1 of the benchmark suite.

    Attributes:
        rows: What a table is cut or repeated to, so that all share compiled code.
        batch_size: Rows in one of Adam's steps.
        epochs: Passes over those rows.
        rate: The first learning rate of a ramp's place, in its own widths, and of its log-width.
        points_rate: That of the weights.
        last_pace: What both rates are multiplied by in the last training.
        first_width: A threshold starts as a ramp over this share of the rows on its rarer side, and
            as many on the other.
        slack: The share of a ramp's width by which an end may move to be a round number.
    """

    rows: int = 16_384
    batch_size: int = 512
    epochs: int = 12
    rate: float = 0.08
    points_rate: float = 0.04
    last_pace: float = 0.3
    first_width: float = 0.5
    slack: float = 0.03
