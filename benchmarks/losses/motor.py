"""French motor claims: the customary GLM, tuned boosted trees, 20 rules and a tariff."""

import multiprocessing
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import PoissonRegressor
from sklearn.metrics import mean_poisson_deviance
from sklearn.model_selection import KFold, ParameterSampler, train_test_split

from hardlogic import RuleRegressor

from ..records import Record

Rates = Callable[[pd.DataFrame], np.ndarray]
Learner = Callable[[pd.DataFrame, pd.Series, pd.Series], tuple[Rates, Record]]

_SETTINGS = {
    "num_leaves": [7, 15, 31, 63],
    "min_child_samples": [100, 500, 2000],
    "colsample_bytree": [0.5, 0.8],
    "reg_lambda": [1, 30],
}
_TRIES = 6


def measure(data: Path, name: str) -> Record:
    """In a process of its own, whose peak memory takes in the table."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_measure, data, name).result()


def _measure(data: Path, name: str) -> Record:
    table = pd.read_parquet(data / "fremtpl2.parquet").drop(columns="ClaimAmount")
    table = table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))
    claims, years = table.pop("ClaimNb"), table.pop("Exposure")
    train, test = next(KFold(5, shuffle=True, random_state=0).split(table))
    start = time.process_time()
    rates, facts = LEARNERS[name](table.iloc[train], claims.iloc[train], years.iloc[train])
    seconds = time.process_time() - start
    expected = rates(table.iloc[test]) * years.iloc[test].to_numpy()
    return facts | {
        "learner": name,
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


def _lightgbm(
    x: pd.DataFrame, claims: pd.Series, years: pd.Series, **settings: Any
) -> tuple[Rates, Record]:
    fitted = _booster(**settings).fit(x, claims / years, sample_weight=years)
    return fitted.predict, {"library": f"lightgbm {version('lightgbm')}", "settings": settings}


def _tuned_lightgbm(x: pd.DataFrame, claims: pd.Series, years: pd.Series) -> tuple[Rates, Record]:
    from lightgbm import early_stopping

    rates = claims / years
    x_fit, x_held, y_fit, y_held, w_fit, w_held = train_test_split(
        x, rates, years, test_size=0.2, random_state=0
    )
    tried = []
    for settings in ParameterSampler(_SETTINGS, _TRIES, random_state=0):
        fitted = _booster(n_estimators=1000, **settings).fit(
            x_fit,
            y_fit,
            sample_weight=w_fit,
            eval_set=[(x_held, y_held)],
            eval_sample_weight=[w_held],
            callbacks=[early_stopping(30, verbose=False)],
        )
        loss = mean_poisson_deviance(y_held, fitted.predict(x_held), sample_weight=w_held)
        tried.append((loss, settings | {"n_estimators": fitted.best_iteration_}))
    return _lightgbm(x, claims, years, **min(tried, key=lambda each: each[0])[1])


def _booster(**settings: Any) -> Any:
    from lightgbm import LGBMRegressor

    return LGBMRegressor(objective="poisson", n_jobs=1, verbose=-1, **settings)


def _ours(**options: Any) -> Learner:
    def learn(x: pd.DataFrame, claims: pd.Series, years: pd.Series) -> tuple[Rates, Record]:
        model = RuleRegressor(**options).fit(x, claims, exposure=years).model_
        return model.predict, {"terms": model.n_rules, "literals": model.n_literals}

    return learn


LEARNERS: dict[str, Learner] = {
    "GLM": _glm,
    "LightGBM at its defaults": _lightgbm,
    "LightGBM, tuned": _tuned_lightgbm,
    "20 rules": _ours(max_rules=20),
    "the default": _ours(),
    "a tariff of 40 bins": _ours(shape="scorecard", max_rules=40),
}
