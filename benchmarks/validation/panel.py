"""What `fit` states of monthly rows of made-up customers, against the truth on new customers."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from hardlogic import DataWarning, InputError, Model, RuleClassifier
from hardlogic.validate.operating_point import reached

from ..runner import Record

_COLUMNS, _NEW_CUSTOMERS = 6, 50_000
# One in so many is kept, of the customers without the label on either side of x0 = 0.
_THINNING = (8, 2)


class Panel(NamedTuple):
    """`samples` tables are drawn.

    Attributes:
        customer: How the fit learns which rows are one customer's: "told" by `groups`, "unnamed"
            if there is only a column `customer_id`, or "hidden".
        weighted: Most of the customers without the label are left out, and the rest weigh more.
    """

    customers: int
    months: int
    customer: str
    samples: int
    weighted: bool = False


def draw(customers: int, months: int, seed: int) -> pd.DataFrame:
    """A customer keeps one label, and each month moves the columns a little."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(customers, _COLUMNS))
    risk = 0.8 * x[:, 0] + (x[:, 1] > 0) + 1.5 * (x[:, 2] > 0.5) * (x[:, 3] < 0) - 1.5
    labels = risk + rng.logistic(size=customers) > 0
    x = np.repeat(x, months, axis=0) + 0.02 * rng.normal(size=(customers * months, _COLUMNS))
    table = pd.DataFrame(x.round(3)).add_prefix("x")
    return table.assign(customer_id=np.arange(len(x)) // months, y=np.repeat(labels, months))


def fitted_to(panel: Panel, seed: int, **options: Any) -> Model:
    table, weights = draw(panel.customers, panel.months, seed), None
    if panel.weighted:
        first = table.groupby("customer_id").transform("first")
        weights = np.where(first.y, 1, np.where(first.x0 < 0, *_THINNING))
        luck = np.random.default_rng([seed, 1]).random(panel.customers)[table.customer_id]
        table, weights = table[luck * weights < 1], weights[luck * weights < 1]
    ids = None if panel.customer == "unnamed" else table.pop("customer_id")
    learner = RuleClassifier(effort="quick", positive=True, **options)
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        return learner.fit(
            table, "y", weights, groups=ids if panel.customer == "told" else None
        ).model_


def estimates(panel: Panel) -> Record:
    """Means over the samples. `covered` is the share whose interval holds their model's AUC, and
    `accuracy_covered` is the same for its accuracy."""
    new, found = draw(_NEW_CUSTOMERS, 1, panel.samples), []
    for seed in range(panel.samples):
        model = fitted_to(panel, seed, estimate=True)
        actual = roc_auc_score(new.y, model.predict_proba(new)[:, 1])
        estimate, accuracy = model.metadata["estimate"], np.mean(model.predict(new) == new.y)
        (low, high), ends = estimate["auc_interval"], estimate["accuracy_interval"]
        found.append(
            {
                "folds": estimate["folds"],
                "estimate": estimate["auc"],
                "width": high - low,
                "actual": actual,
                "covered": low <= actual <= high,
                "accuracy_covered": ends[0] <= accuracy <= ends[1],
                "literals": model.n_literals,
            }
        )
    return pd.DataFrame(found).mean().to_dict()


def operating_points(panel: Panel, tune: str, shape: str = "rules") -> Record:
    """Means over the `fits` that state a figure, and the standard `error` of their difference."""
    new, found = draw(_NEW_CUSTOMERS, 1, panel.samples), []
    for seed in range(panel.samples):
        try:
            model = fitted_to(panel, seed, tune=tune, shape=shape)
        except InputError:
            continue
        if (figure := reached(model)) and figure.interval:
            flagged = pd.Series(model.predict(new))
            among = {"sensitivity": flagged[new.y], "precision": new.y[flagged], "share": flagged}
            actual, (low, high) = among[tune.partition("=")[0]].mean(), figure.interval
            found.append(
                {"stated": figure.value, "actual": actual, "covered": low <= actual <= high}
            )
    each = pd.DataFrame(found)
    return each.mean().to_dict() | {"fits": len(each), "error": (each.stated - each.actual).sem()}
