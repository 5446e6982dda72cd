"""Estimators that a release pickled."""

import io
import pickle

import pytest
from sklearn.base import clone

import hardlogic

from . import api, cases
from .archives import contents
from .stored import assert_outputs, each_case, recorded

PARTIAL = [
    pytest.param(release, name.split("-")[0], id=f"{release.name}-{name}")
    for release in cases.RELEASES
    for name in recorded(release, "estimators")
    if name.endswith("-partial")
]
WITH_NETWORKS = [
    pytest.param(release, name, id=f"{release.name}-{name}")
    for release in cases.RELEASES
    for name, expected in recorded(release, "estimators").items()
    if expected.get("networks")
]


class Portable(pickle.Unpickler):
    """Refuses classes whose pickled form depends on the version of Python or of a frame library."""

    def find_class(self, module, name):
        assert module.split(".")[0] in {"builtins", "functools", "numpy", *api.PACKAGES}, module
        return super().find_class(module, name)


def loaded(release, name):
    return Portable(io.BytesIO(contents(release / "estimators.tar.xz")[f"{name}.pickle"])).load()


def without_version(text):
    return text.partition("\n")[2]


@each_case("estimators")
def test_a_pickle_is_the_same_estimator(release, name):
    estimator, expected = loaded(release, name), recorded(release, "estimators")[name]
    assert type(estimator) is getattr(hardlogic, name.split("-")[0])
    assert repr(estimator).startswith(type(estimator).__name__)
    assert estimator.feature_names_in_.tolist() == list(cases.FEATURES)
    models = [estimator.model_, *getattr(estimator, "path_", ())]
    assert {type(model) for model in models} == {hardlogic.Model}
    texts = [expected["text"], *expected["path"]]
    assert [without_version(str(model)) for model in models] == list(map(without_version, texts))
    assert getattr(estimator, "estimate_", None) == expected.get("estimate")
    for each in (estimator, pickle.loads(pickle.dumps(estimator))):
        assert_outputs(each, expected["outputs"])
    if expected["parameters"].get("family") == "None":  # which was another way to write "auto"
        expected["parameters"]["family"] = "'auto'"
    for each in (estimator, clone(estimator)):
        parameters = {key: api.text_of(value) for key, value in each.get_params().items()}
        assert expected["parameters"].items() <= parameters.items()


@pytest.mark.parametrize(("release", "name"), WITH_NETWORKS)
def test_a_pickle_keeps_its_networks(release, name):
    found = cases.networks(loaded(release, name))
    expected = recorded(release, "estimators")[name]["networks"]
    assert found == [[kind, n_inputs, pytest.approx(total)] for kind, n_inputs, total in expected]


def accuracy(estimator, kind):
    return estimator.score(*cases.examples(kind, 500, 60_000))


@pytest.mark.parametrize(("release", "kind"), PARTIAL)
@pytest.mark.parametrize("n_rows", [2, pytest.param(150, marks=pytest.mark.slow)])
def test_partial_fit_goes_on(release, kind, n_rows, recwarn):
    # Two rows could not give these rules, so the stored rows count. More of them make it train.
    estimator = loaded(release, f"{kind}-partial")
    before = accuracy(estimator, kind)
    estimator.partial_fit(*cases.examples(kind, n_rows, 200))
    assert accuracy(estimator, kind) > before - 0.05
    assert not [warning for warning in recwarn if "afresh" in str(warning.message)]


@pytest.mark.slow
def test_a_pickle_fits_again_with_its_knowledge(release):
    estimator = loaded(release, "RNSClassifier-guided")
    for each in (clone(estimator), estimator):
        each.fit(*cases.examples("RNSClassifier", 200))
        assert 'job = "cook"' in str(each.model_)
        assert each.path_
