"""A model's link, and the inverse links."""

import math

import numpy as np
import pytest
from scipy import special

from hardlogic import Model
from hardlogic.model.links import INVERSE_LINKS

SCORES = np.array([[-1000.0, -40.0, 0.0], [0.5, 40.0, 1000.0]])


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_the_inverse_links_match_scipy_far_from_zero_too():
    expected = {
        "identity": SCORES,
        "log": [[0, math.exp(-40), 1], [math.exp(0.5), math.exp(40), math.inf]],
        "logit": special.expit(SCORES),
        "softmax": special.softmax(SCORES, axis=1),
    }
    assert expected.keys() == INVERSE_LINKS.keys()
    for link, inverse in INVERSE_LINKS.items():
        np.testing.assert_allclose(inverse(SCORES), expected[link], rtol=1e-14)


@pytest.mark.parametrize(
    ("decision", "base", "link"),
    [
        ("points / scale", "+1", "identity"),
        ("1 if points > 0, else 0", "+1", "logit"),
        ("most points of 1, 2, 3", "-> 2 +1", "softmax"),
    ],
)
def test_a_model_names_its_link(decision, base, link):
    model = Model.from_text(f"hardlogic 2\npredict y: {decision}\nscale 1\nbase {base}")
    assert (model.link, model.is_regression) == (link, link == "identity")
