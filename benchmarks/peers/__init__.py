"""Other people's learners, for all benchmarks. Each library is imported when it is used."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import version

import numpy as np

from ..data import Split
from . import ripper, rules, trees, unlimited
from .common import Fitted, is_regression
from .sizing import FEW_ROWS, VALIDATION_FOLDS, Budget, Learner, validated

_ALL, _NO_MULTICLASS = ("binary", "multiclass", "regression"), ("binary", "regression")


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
        "Its defaults, on one thread, with `min_child_weight=1` for three or more classes.",
        fixed=unlimited.lightgbm,
    ),
    "linear": Peer(
        "sklearn",
        "Logistic or ridge regression on all columns, with a validated penalty.",
        tuned=unlimited.linear,
    ),
    "EBM": Peer(
        "interpret.glassbox",
        "Lighter than its default of 14 outer bags, which is somewhat more accurate: "
        f"`{', '.join(f'{key}={value}' for key, value in unlimited.LIGHT_EBM.items())}`.",
        fixed=unlimited.ebm,
    ),
    **SIZED,
}


def describe(names: Iterable[str]) -> str:
    """How the peers were run, in Markdown."""
    return "\n".join(
        [
            f"A peer with a budget chooses its size within it on 1/{VALIDATION_FOLDS} of the "
            f"training rows, or by {VALIDATION_FOLDS}-fold cross-validation under {FEW_ROWS:,} "
            "rows, and is then fitted on them all. A tree is charged one rule and one literal "
            "for each split, though its paths repeat them. Those that take only numbers get "
            "one-hot categories, and medians with flags for missing values.\n",
            *(f"- {name}: {PEERS[name].note}" for name in names),
        ]
    )
