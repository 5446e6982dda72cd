"""The learner makes a `PlainModel`, and users get a `Model`."""

import subprocess
import sys

import pytest

from hardlogic import Model, RuleClassifier

TABLE = {"age": list(range(100)), "smokes": [False, True] * 50}
RISK = ["low", "low"] * 25 + ["low", "high"] * 25


@pytest.mark.parametrize("shape", ["rules", "list"])
def test_every_way_to_a_model_gives_the_public_class(shape):
    fitted = RuleClassifier(effort="quick", shape=shape, path=True).fit(TABLE, RISK)
    streamed = RuleClassifier(effort="quick", shape=shape).partial_fit(TABLE, RISK, ["high", "low"])
    streamed.partial_fit({"age": [70], "smokes": [True]}, ["high"])
    model = fitted.model_
    changed = model.simplify(), model.refit(TABLE, RISK), model.calibrate(TABLE, RISK)
    assert {type(each) for each in (model, *fitted.path_, streamed.model_, *changed)} == {Model}


def test_a_moved_module_imports_first_of_all_and_brings_no_other_along():
    code = """if True:
        import sys
        from hardlogic.model.model import Model
        import hardlogic
        assert Model is hardlogic.Model
        assert not {"jax", "scipy", "sklearn", "hardlogic.learn"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", code], check=True)
