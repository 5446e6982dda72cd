"""Whether an operating point holds on new rows."""

from typing import Any

from scipy.stats import norm

from hardlogic import InputError, RuleClassifier

from ..data import Split
from ..runner import Record
from .curves import precision_above

SHAPES = ("rules", "scorecard", "score", "any", "list")
MEASURES = ("sensitivity", "precision", "share")
SENSITIVITY, SHARE, PRECISION_STEP = 0.9, 0.05, 0.5
ROWS, CONFIDENCE = 4000, 0.95
OUTCOMES = ("within", "safe side", "outside", "refused")


def trials(fold: int) -> list[tuple[str, str]]:
    """Each shape with one measure. Three folds cover every pair."""
    return [(shape, MEASURES[(fold + at) % len(MEASURES)]) for at, shape in enumerate(SHAPES)]


def measure(shape: str, name: str, split: Split) -> Record:
    """The figure on the test rows is `count` out of `among`."""
    precision = round(precision_above(float(split.y.mean()), PRECISION_STEP), 2)
    asked = {"sensitivity": SENSITIVITY, "precision": precision, "share": SHARE}[name]
    labels = {"shape": shape, "measure": name, "asked": asked}
    options: dict[str, Any] = {"shape": shape, "tune": f"{name}={asked}", "effort": "quick"}
    try:
        model = RuleClassifier(positive=1, **options).fit(split.x, split.y).model_
    except InputError as error:
        return labels | {"refusal": str(error)}
    flagged, cases = model.predict(split.x_test) == 1, split.y_test == 1
    count, among = {
        "sensitivity": (flagged & cases, cases),
        "precision": (flagged & cases, flagged),
        "share": (flagged, cases | ~cases),
    }[name]
    point = model.metadata["operating_point"]
    held_out = {"reached": point["reached"], "held_rows": point["rows"], "test_rows": len(cases)}
    return labels | held_out | {"count": int(count.sum()), "among": int(among.sum())}


def outcome(record: Record) -> str:
    """One of `OUTCOMES`."""
    if "refusal" in record:
        return "refused"
    if not (among := record["among"]):
        return "outside"
    asked, reached, found = record["asked"], record["reached"], record["count"] / among
    held = among * record["held_rows"] / record["test_rows"]

    def error(share: float) -> float:
        return (
            norm.isf((1 - CONFIDENCE) / 2) * (share * (1 - share) * (1 / held + 1 / among)) ** 0.5
        )

    if abs(found - asked) <= error(asked):
        return "within"
    is_safe = found < asked if record["measure"] == "share" else found > asked
    # Steps in the scores explain the gap only if the held-out rows showed it too.
    pooled = (found * among + reached * held) / (among + held)
    return "safe side" if is_safe and abs(found - reached) <= error(pooled) else "outside"
