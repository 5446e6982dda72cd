"""French motor claims: the customary GLM, tuned boosted trees, 20 rules and a tariff."""

import multiprocessing
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import PoissonRegressor
from sklearn.metrics import mean_poisson_deviance

from hardlogic import RuleRegressor

from ..data import PUBLISHED_SEED, Split, copies, grouped_folds
from ..peers import PEERS, Fitted, boosting
from ..records import Record

Rates = Callable[[pd.DataFrame], np.ndarray]
Learner = Callable[[pd.DataFrame, pd.Series, pd.Series], tuple[Rates, Record]]

# Claims are rare, so a leaf needs many more policies than on other tables.
_SPACE = boosting.SPACE | {"min_child_samples": [100, 500, 2000]}


def measure(data: Path, name: str) -> Record:
    """In a process of its own, whose peak memory takes in the table."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_measure, data, name).result()


def _measure(data: Path, name: str) -> Record:
    table = pd.read_parquet(data / "fremtpl2.parquet").drop(columns="ClaimAmount")
    table = table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))
    claims, years = table.pop("ClaimNb"), table.pop("Exposure")
    tested = grouped_folds(claims.to_numpy(float), copies(table))
    train, test = np.flatnonzero(tested != 0), np.flatnonzero(tested == 0)
    start = time.process_time()
    rates, facts = LEARNERS[name](table.iloc[train], claims.iloc[train], years.iloc[train])
    seconds = time.process_time() - start
    expected = rates(table.iloc[test]) * years.iloc[test].to_numpy()
    return facts | {
        "learner": name,
        "seed": PUBLISHED_SEED,
        "deviance": round(100 * mean_poisson_deviance(claims.iloc[test], expected), 3),
        "cpu_s": round(seconds, 1),
        "peak_mib": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }


def _glm(x: pd.DataFrame, claims: pd.Series, years: pd.Series) -> tuple[Rates, Record]:
    """With the bands of Noll, Salzmann and Wüthrich (2018)."""

    def terms(rows: pd.DataFrame) -> np.ndarray:
        banded = rows.assign(
            VehPower=pd.Categorical(rows.VehPower.clip(upper=9), range(4, 10)),
            VehAge=pd.cut(rows.VehAge, [-1, 0, 10, np.inf]),
            DrivAge=pd.cut(rows.DrivAge, [0, 20, 25, 30, 40, 50, 70, np.inf]),
            BonusMalus=rows.BonusMalus.clip(upper=150) / 100,
            Density=np.log(rows.Density),
        )
        return pd.get_dummies(banded, drop_first=True).to_numpy(float)

    fitted = PoissonRegressor(alpha=1e-12, solver="newton-cholesky", tol=1e-8)
    fitted.fit(terms(x), claims / years, years)
    facts = {"terms": len(fitted.coef_), "library": f"scikit-learn {version('scikit-learn')}"}
    return lambda rows: fitted.predict(terms(rows)), facts


def _lightgbm(fit: Callable[..., Fitted]) -> Learner:
    def learn(x: pd.DataFrame, claims: pd.Series, years: pd.Series) -> tuple[Rates, Record]:
        rates = (claims / years).to_numpy()
        fitted = fit(Split(x, rates, x[:0], rates[:0]), years.to_numpy(), objective="poisson")
        return fitted.predict, {"settings": fitted.settings} | PEERS["LightGBM"].load()

    return learn


def _ours(**options: Any) -> Learner:
    def learn(x: pd.DataFrame, claims: pd.Series, years: pd.Series) -> tuple[Rates, Record]:
        model = RuleRegressor(**options).fit(x, claims, exposure=years).model_
        return model.predict, {"terms": model.n_rules, "literals": model.n_literals}

    return learn


LEARNERS: dict[str, Learner] = {
    "GLM": _glm,
    "LightGBM at its defaults": _lightgbm(boosting.lightgbm),
    "LightGBM, tuned": _lightgbm(partial(boosting.tuned_lightgbm, space=_SPACE)),
    "20 rules": _ours(max_rules=20),
    "the default": _ours(),
    "a tariff of 40 bins": _ours(shape="scorecard", max_rules=40),
}
