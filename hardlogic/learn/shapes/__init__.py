"""The forms of model that fields deploy, each as constraints on the search and on the points."""

from collections.abc import Callable
from dataclasses import replace

from ...model.column_text import TRENDS
from ...model.plain import PlainModel
from ..data.dataset import Dataset
from ..problem import Problem
from .any_rule import learn_any, refit_any
from .rule_list import learn_list, refit_list
from .score import learn_score, refit_score
from .scorecard import learn_scorecard, refit_scorecard

LEARNERS: dict[str, Callable[[Problem], PlainModel]] = {
    "scorecard": learn_scorecard,
    "score": learn_score,
    "any": learn_any,
    "list": learn_list,
}
_REFITS = {"scorecard": refit_scorecard, "score": refit_score, "any": refit_any, "list": refit_list}


def refit_shape(model: PlainModel, data: Dataset) -> PlainModel:
    """New points that keep the model's shape and trends."""
    fitted = _REFITS[model.shape](model, data)
    return replace(fitted, shape=model.shape, **{word: getattr(model, word) for word in TRENDS})
