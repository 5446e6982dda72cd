"""Weighted sums of rules."""

import operator
from collections.abc import Iterable
from functools import cache, partial
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Ridge, lars_path_gram

from .common import Fitted, calibrated, is_regression, threshold_bits
from .sizing import Budget, Candidates

SIRUS_TREES, SIRUS_ROWS = 300, 5000
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def _holds(rule: Iterable[tuple[int, str, float]], rows: np.ndarray) -> np.ndarray:
    return np.all([_TESTS[test](rows[:, at], value) for at, test, value in rule], axis=0)


def _two_classes(positive: np.ndarray) -> np.ndarray:
    return np.column_stack([1 - positive, positive])


def rulefit(x: np.ndarray, y: np.ndarray, budget: Budget) -> Candidates:
    """The rules of imodels and linear terms, along one lasso path, with or without a refit.

    imodels itself fits up to a hundred lassos for each size. A linear term counts as one literal.
    """
    from imodels.util.extract import extract_rulefit
    from imodels.util.rule import Rule

    names = [f"x{at}" for at in range(x.shape[1])]
    texts = extract_rulefit(x, 1.0 * y, names, n_estimators=100, memory_par=0.1, random_state=0)
    rules = [
        [(int(name[1:]), test, float(at)) for (name, test), at in Rule(text).agg_dict.items()]
        for text in texts
    ]
    lengths = np.array([*map(len, rules), *[1] * len(names)])
    # Friedman and Popescu's trimming and scale, which make a linear term compete as a rule does.
    low, high = np.quantile(x, [0.025, 0.975], axis=0)
    scale = 0.4 / np.maximum(x.clip(low, high).std(axis=0), 1e-9) * (high > low)

    def terms(rows: np.ndarray, chosen: Iterable[int]) -> np.ndarray:
        def term(at: int) -> np.ndarray:
            if (column := at - len(rules)) < 0:
                return _holds(rules[at], rows)
            return (rows[:, column].clip(low[column], high[column]) - low[column]) * scale[column]

        return np.array([term(at) for at in chosen], float).T

    design = terms(x, range(len(lengths)))
    means = design.mean(axis=0)
    design -= means
    path = lars_path_gram(
        design.T @ (y - y.mean()),
        design.T @ design + 1e-6 * np.eye(len(lengths)),  # Some rules are sums of others.
        n_samples=len(y),
        max_iter=3 * budget.sizes[-1],
        method="lasso",
    )[2].T

    def make(size: int, refit: bool) -> Fitted:
        weights = path[np.count_nonzero(path, axis=1) <= size][-1]
        chosen = np.flatnonzero(weights)
        if refit:
            head = Ridge() if is_regression(y) else LogisticRegression()
            head.fit(terms(x, chosen), y)

        def predict(rows: np.ndarray) -> np.ndarray:
            if refit:
                return getattr(head, "predict_proba", head.predict)(terms(rows, chosen))
            return (terms(rows, chosen) - means[chosen]) @ weights[chosen] + y.mean()

        final = predict if refit else calibrated(predict, x, y)
        return Fitted(final, len(chosen), int(lengths[chosen].sum()))

    return {(n, refit): partial(make, n, refit) for n in budget.sizes for refit in (False, True)}


def sirus(x: np.ndarray, y: np.ndarray, budget: Budget) -> Candidates:
    """A smaller model is the head of a larger one's list, aggregated as SIRUS does."""
    from sirus import SirusClassifier, SirusRegressor

    kind = SirusRegressor if is_regression(y) else SirusClassifier
    share = min(1.0, SIRUS_ROWS / len(y))
    options = {"num_trees": SIRUS_TREES, "sample_fraction": share, "random_state": 0}
    found = kind(num_rules=budget.sizes[-1], **options).fit(x, y).rules_

    def make(size: int) -> Fitted:
        rules = [[(c.feature, c.op, c.value) for c in rule.conditions] for rule in found[:size]]

        inside, outside = np.array([(r.output_in, r.output_out) for r in found[:size]]).T

        def outputs(rows: np.ndarray) -> np.ndarray:
            held = np.array([_holds(rule, rows) for rule in rules]).T
            return outside + held * (inside - outside)

        sizes = len(rules), sum(map(len, rules))
        if is_regression(y):
            head = Ridge(y.var(), positive=True).fit(outputs(x), y)
            return Fitted(lambda rows: head.predict(outputs(rows)), *sizes)
        return Fitted(calibrated(lambda rows: outputs(rows).mean(axis=1), x, y), *sizes)

    return {size: partial(make, size) for size in budget.sizes}


def fastogb(x: np.ndarray, y: np.ndarray, budget: Budget) -> Candidates:
    """Orthogonal gradient boosting. The settings are the longest rule and the number of rules."""
    import fastogb

    centre, spread = (y.mean(), y.std()) if is_regression(y) else (0.5, 0.5)

    @cache
    def history(length: int) -> Any:
        try:
            return boost(length, "Newton-CG")
        except RuntimeError:  # its default solver sometimes stops short of its own tolerance
            return boost(length, "trust-exact")

    def boost(length: int, solver: str) -> Any:
        booster = fastogb.GeneralRuleBoostingEstimator(
            num_rules=int(min(budget.rules, budget.literals / length + 2)),
            objective_function=fastogb.OrthogonalBoostingObjective,
            weight_update_method=fastogb.FullyCorrective(solver=solver),
            loss="squared" if is_regression(y) else "logistic",
            search="ogb",
            include_default_rule=True,
            max_col_attr=32,
            search_params={"max_depth": length},
            objective_params={"epsilon": 1e-4},
        )
        return booster.fit(x.astype(float), (y - centre) / spread).history_

    def make(length: int, size: int) -> Fitted:
        stages = [stage for stage in history(length) if len(stage) <= size + 1]

        def predict(rows: np.ndarray) -> np.ndarray:
            score = stages[-1](rows.astype(float))
            return centre + spread * score if is_regression(y) else _two_classes(expit(score))

        return Fitted(predict, len(stages[-1]) - 1, sum(len(rule.q) for rule in stages[-1]))

    return {(length, n): partial(make, length, n) for length in (2, 4) for n in budget.sizes}


def fastsparsegams(x: np.ndarray, y: np.ndarray, budget: Budget) -> Candidates:
    """A sum of steps, along a path of L0 penalties."""
    import fastsparsegams

    bits = threshold_bits(x)
    centre, spread = (y.mean(), y.std()) if is_regression(y) else (0.5, 0.5)
    path = fastsparsegams.fit(
        bits(x).astype(float),
        (y - centre) / spread,
        loss="SquaredError" if is_regression(y) else "Logistic",
        penalty="L0",
        # With the logistic or exponential loss, swaps take minutes on a large table.
        algorithm="CDPSI" if is_regression(y) else "CD",
        rtol=1e-4,
        max_support_size=budget.sizes[-1],
    ).coeff()
    weights = path.toarray().T
    steps = np.count_nonzero(weights[:, 1:], axis=1)

    def make(size: int) -> Fitted:
        # A path may start with more than one step. The budget then judges its smallest model.
        chosen = weights[steps <= max(size, steps.min())][-1]
        used = int(np.count_nonzero(chosen[1:]))

        def score(rows: np.ndarray) -> np.ndarray:
            return centre + spread * (chosen[0] + bits(rows) @ chosen[1:])

        return Fitted(calibrated(score, x, y), used, used)

    return {size: partial(make, size) for size in budget.sizes}
