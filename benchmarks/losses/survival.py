"""Five survival tables, on their published splits: Cox's model, 15 rules, and a score of six."""

from pathlib import Path

import pandas as pd

from hardlogic import RuleSurvival

from ..records import Record

TABLES = ("gbsg", "metabric", "support", "flchain", "nwtco")
OURS = {
    "15 rules": RuleSurvival(max_rules=15),
    "a score of six": RuleSurvival(shape="score", max_rules=6),
    "the default": RuleSurvival(),
}


def measure(data: Path, name: str) -> Record:
    table = pd.read_csv(data / "survival" / f"{name}.csv.gz")
    is_test = table.pop("split") == "test"
    return {"set": name, **concordances(table[~is_test], table[is_test])}


def concordances(train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    """Times 100, all by lifelines."""
    from lifelines import CoxPHFitter
    from lifelines.utils import concordance_index

    flags = pd.get_dummies(pd.concat([train, test]), drop_first=True)
    # Full Newton steps diverge on the long tails of flchain.
    cox = CoxPHFitter().fit(flags[: len(train)], "time", "event", fit_options={"step_size": 0.5})
    risks = {"Cox": cox.predict_partial_hazard(flags[len(train) :])}
    risks |= {name: own.fit(train, ("time", "event")).predict(test) for name, own in OURS.items()}
    return {
        name: round(100 * concordance_index(test["time"], -own, test["event"]), 2)
        for name, own in risks.items()
    }
