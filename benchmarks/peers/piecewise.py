"""Regressions that are linear in pieces: Cubist and APLR."""

from typing import Any

import numpy as np

from ..data import Split
from .common import Fitted


def cubist(split: Split, **options: Any) -> Fitted:
    """Each condition and each coefficient of a rule's linear model counts as one literal."""
    from cubist import Cubist

    x = split.x
    codes = {name: x[name].cat.codes for name in x.select_dtypes("category")}

    def plain(rows: Any) -> Any:
        """Its file format misreads some names and values, and refuses a new category."""
        found = rows.astype(dict.fromkeys(x.columns.drop(list(codes)), float))
        for name, seen in codes.items():
            own = rows[name].cat.codes
            found[name] = own.where(own.isin(seen), seen.mode()[0]).map("c{}".format)
        return found.set_axis([f"x{at}" for at in range(x.shape[1])], axis=1)

    # By default it minimises the absolute error, which would hold its R² down.
    fitted = Cubist(unbiased=True, random_state=0, **options).fit(plain(x), split.y)
    # From the model's text, since `splits_` leaves out the conditions that name one category.
    literals = fitted.model_.count("\ntype=") + fitted.model_.count(" coeff=")
    return Fitted(lambda rows: fitted.predict(plain(rows)), fitted.model_.count("conds="), literals)


def aplr(split: Split, **options: Any) -> Fitted:
    """A term is a rule, with one literal for itself and one for each level of interaction."""
    from aplr import APLRRegressor

    fitted = APLRRegressor(n_jobs=1, **options).fit(split.x, split.y)
    levels = np.asarray(fitted.get_term_interaction_levels())
    return Fitted(fitted.predict, len(levels), int(np.sum(levels + 1)))
