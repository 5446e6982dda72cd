"""Other people's learners, for all benchmarks. Each library is imported when it is used."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.metadata import version

import numpy as np

from ..data import Split
from . import boosting, piecewise, ripper, rules, trees, unlimited
from .common import Fitted, is_regression
from .sizing import FEW_ROWS, Budget, Learner, validated

_ALL, _NO_MULTICLASS = ("binary", "multiclass", "regression"), ("binary", "regression")
_REGRESSION, _SHORT = ("regression",), 20


def task_of(y: np.ndarray) -> str:
    return "regression" if is_regression(y) else "binary" if y.max() == 1 else "multiclass"


@dataclass(frozen=True)
class Peer:
    """A learner that is either `fixed`, or `tuned` on validation rows."""

    module: str
    note: str
    fixed: Callable[[Split], Fitted] | None = None
    tuned: Learner | None = None
    tasks: tuple[str, ...] = _ALL

    def load(self) -> dict[str, str]:
        """Import the library, so that no fit is charged for it, and name it for a record."""
        import_module(self.module)
        package = self.module.split(".")[0]
        package = {"sklearn": "scikit-learn", "interpret": "interpret-core"}.get(package, package)
        return {"library": f"{package} {version(package)}"}

    def fit(self, split: Split, budget: Budget = Budget()) -> Fitted:  # noqa: B008
        return self.fit_each(split, [budget])[0]

    def fit_each(self, split: Split, budgets: list[Budget]) -> list[Fitted]:
        """A model for each budget. The last must be the largest, and the others share its work."""
        with warnings.catch_warnings(action="ignore"):
            if self.tuned:
                return list(map(validated(self.tuned, split, budgets[-1]), budgets))
            assert self.fixed
            return [self.fixed(split)] * len(budgets)


# The learners of short models, which keep to a budget.
SIZED = {
    "CART": Peer("sklearn", "Splits by entropy, with at least 5 rows a leaf.", tuned=trees.cart),
    "fastsparsegams": Peer(
        "fastsparsegams",
        "A sum of steps at 32 quantiles, by L0: logistic, or least squares with swaps.",
        tuned=rules.fastsparsegams,
        tasks=_NO_MULTICLASS,
    ),
    "RuleFit": Peer(
        "imodels",
        "imodels' rules from 100 trees at a learning rate of 0.1, and linear terms that count as "
        "one literal each, on a least-squares lasso path. Validation decides whether to refit.",
        tuned=rules.rulefit,
        tasks=_NO_MULTICLASS,
    ),
    "fastogb": Peer(
        "fastogb",
        "Orthogonal, fully corrective rule boosting, with rules of at most 2 or 4 literals, and "
        "`max_col_attr=32` for finer thresholds than its default.",
        tuned=rules.fastogb,
        tasks=_NO_MULTICLASS,
    ),
    "FIGS": Peer("imodels", "A sum of trees, with its defaults.", tuned=trees.figs),
    "SIRUS": Peer(
        "sirus",
        f"From {rules.SIRUS_TREES} trees on at most {rules.SIRUS_ROWS:,} rows each. Its default "
        "grows thousands, to make the rules stable.",
        tuned=rules.sirus,
        tasks=_NO_MULTICLASS,
    ),
    "LicketySPLIT": Peer(
        "licketysplit",
        "A tree of depth 5 or less on guessed thresholds. Two classes are fitted by squared "
        "error, which ranks rows better than its count of mistakes.",
        tuned=trees.licketysplit,
        tasks=_NO_MULTICLASS,
    ),
    "RIPPER": Peer(
        "wittgenstein",
        f"One pass of optimizing, with thresholds at deciles and at most {ripper.LENGTH} literals "
        "a rule, without which it spends its budget on a few rows. "
        "A row is scored by the first rule that holds. It learns rules only "
        "where the rarer class is the likelier, which holds its AUC down.",
        tuned=ripper.ripper,
        tasks=("binary",),
    ),
}
PEERS = {
    "LightGBM": Peer(
        "lightgbm",
        "Its defaults, with `min_child_weight=1` for three or more classes.",
        fixed=boosting.lightgbm,
    ),
    "tuned LightGBM": Peer(
        "lightgbm",
        f"The best of {boosting.TRIES} settings for each fit: its "
        f"default trees, an ordinary regularised setting, and {boosting.RANDOM_TRIES} random draws "
        f"of {', '.join(f'`{name}`' for name in boosting.SPACE)}. Each has a learning rate of "
        f"{boosting.RATE} and stops early, within {boosting.MOST_TREES:,} trees. They are judged "
        "by their loss on validation rows. Its time includes the search.",
        fixed=boosting.tuned_lightgbm,
    ),
    "CatBoost": Peer(
        "catboost", "Its defaults, with categories declared.", fixed=boosting.catboost
    ),
    "linear": Peer(
        "sklearn",
        "Logistic or ridge regression on all columns, with a validated penalty.",
        tuned=unlimited.linear,
    ),
    "EBM": Peer(
        "interpret.glassbox",
        f"Its defaults, where that ends within {unlimited.EBM_SECONDS // 60} CPU minutes. "
        "Otherwise it starts again with "
        f"`{', '.join(f'{key}={value}' for key, value in unlimited.LIGHT_EBM.items())}`.",
        fixed=unlimited.ebm,
    ),
    "Cubist": Peer(
        "cubist",
        "Its defaults, with `unbiased=True` for squared error. Each condition, and each "
        "coefficient of a rule's linear model, counts as a literal.",
        fixed=piecewise.cubist,
        tasks=_REGRESSION,
    ),
    "short Cubist": Peer(
        "cubist",
        f"Cubist with `n_rules={_SHORT}`, and no limit on its literals.",
        fixed=partial(piecewise.cubist, n_rules=_SHORT),
        tasks=_REGRESSION,
    ),
    "APLR": Peer(
        "aplr",
        "Its defaults, which average five models. A term counts as a rule, with one literal, or "
        "two if it is an interaction.",
        fixed=piecewise.aplr,
        tasks=_REGRESSION,
    ),
    "short APLR": Peer(
        "aplr",
        f"APLR with `max_terms={_SHORT}` for each of its five models.",
        fixed=partial(piecewise.aplr, max_terms=_SHORT),
        tasks=_REGRESSION,
    ),
    **SIZED,
}


def describe(names: Iterable[str]) -> str:
    """How the peers were run, in Markdown."""
    return "\n".join(
        [
            "Every peer runs on one thread. One that chooses settings or a size does so on a "
            f"fifth of the training rows, or by five-fold cross-validation under {FEW_ROWS:,} "
            "rows, and is then fitted on them all. A tree is charged one rule and one literal "
            "for each split, though its paths repeat them. Peers get ISO dates as numbers, and "
            "those that take only numbers get one-hot categories, and medians with flags for "
            "missing values.\n",
            *(f"- {name}: {PEERS[name].note}" for name in names),
        ]
    )
