"""The descriptions that the estimators share, and the decorator that puts them in a docstring."""

import inspect
import re
import sys
from dataclasses import fields
from typing import Any, TypeVar

from sklearn.base import ClassifierMixin, RegressorMixin

_Class = TypeVar("_Class", bound=type[Any])

_PARAMETERS = """
    max_rules: At most this many rules. "auto" gives a model that a person can read, of at most
        50 rules. None gives the most accurate one, of thousands.
    max_literals: At most this many literals in all, or None for no limit. A literal is one
        printed bound, category or test for a missing value.
    max_rule_length: At most this many literals in any one rule, or None for no limit.
    min_coverage: The least share of the training rows for which a learned rule holds, and for
        which it fails, from 0 to 0.5. It counts rows, whatever their weights. None is no limit.
    ands_only: With "auto", a rule is an AND on at most four columns, each with a threshold, a range
        or a set of categories, unless other forms fit decisively better. True never allows an OR,
        a count or a parity across columns, and False always does.
    graded: Let a threshold become a ramp, which takes two literals, wherever that pays. Rules may
        then hold in part. Ramps are trained with JAX at any effort.
    effort: "quick" is the search for rules alone. "normal" distils the rules from boosted trees, on
        tables of up to 16,000 rows. "thorough" also starts from networks of every family that suits
        the task, with two seeds each, and so imports JAX.
    family: The network that proposes rules: "rns", "dbnet", "lnn", or your own `Family`. "auto"
        leaves it to `effort`.
    teacher: A fitted model for the rules to imitate, in place of the labels: anything with
        `predict_proba` or `predict`, or a function from a table to probabilities or numbers. It
        is asked about the rows of `X` and mixtures of them, in a table of the same kind. If it
        was fitted on these rows, any estimate from them is optimistic. None leaves it to
        `effort` whether the fit trains a teacher of its own.
    time_limit: Seconds after which the search stops, or None for no limit. Compiling and
        finishing come on top, and the model then depends on the machine's speed.
    positive: With two classes, the one that points count towards. None is the rarer.
    class_weight: "balanced", or a mapping from a class to the weight of its rows (1 if not
        named). It shifts the probabilities. None weighs all classes alike.
    tune: How to shift the decision, which leaves the probabilities alone. "f1" aims at macro F1.
        A mapping gives for each class the cost of getting one of its rows wrong (1 if not named).
        With two classes, "sensitivity=0.9", "precision=0.8" or "share=0.05" (of the rows to flag
        at most) is an operating point, which is set on a quarter of the rows that is then not
        learned from. None predicts the likeliest class.
    knowledge: A `Knowledge` with the rules, thresholds, special codes and monotonic constraints
        that you know beforehand, or None.
    column_types: A mapping from a column's name to "number", "date", "time", "category",
        "ordered", "boolean", "ignored" or "date in ZONE", or to a list of its levels from the
        lowest. Other columns get the type that their cells suggest. An array's columns are
        named c1, c2, ….
    path: Also find the smaller models, and keep them as `path_`.
    estimate: Also score these settings on rows that a fit has not seen, as `estimate_`. A small
        table is cross-validated, and a larger one takes one more search. The model is the same.
    compact: Search for a small model, starting from the network's rules. False keeps the trained
        network as it is, with its own head rounded to points, and cannot go with a size limit.
    checkpoint: A folder in which training is saved, and from which the same fit resumes. None
        saves nothing.
    random_state: A seed, a `numpy.random.RandomState`, or None for NumPy's global one.
    verbose: Show a progress bar while a network trains.
"""

_ATTRIBUTES = """
    model_: The fitted `hardlogic.Model`. It makes every prediction.
    path_: With `path=True`, a list of models from one rule upward. The last is `model_`.
    estimate_: With `estimate=True`, a dict of {figures}, each with its
        95% interval under a key such as `{figure}_interval`, and of the held-out `rows`, `folds`,
        `n_rules`, `n_literals` and `notes`. None after too few rows or too little time.
    agreement_: With a `teacher`, `agreement` on the training rows.
    feature_importances_: Each column's share in the spread of the points, `(n_features_in_,)`.
    networks_: A list of the trained networks, each as `(net, variables, inputs)`.
    classes_: The classes, sorted, `(classes,)`.
    n_features_in_: The number of columns.
    feature_names_in_: Their names, `(n_features_in_,)`, if the table had any.
"""


def complete_docstring(estimator: _Class) -> _Class:
    """Add the shared parameters and fitted attributes that an estimator has to its docstring.

    An entry in its own Args or Attributes replaces the shared one of that name.
    """
    if sys.flags.optimize > 1:  # Python has dropped the docstrings
        return estimator
    text = inspect.cleandoc(estimator.__doc__ or "")
    introduction, *parts = re.split(r"\n\n(Args|Attributes|Examples):\n", text)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))

    names = {field.name for field in fields(estimator)}
    parameters = {name: entry for name, entry in _entries(_PARAMETERS).items() if name in names}
    classifies = issubclass(estimator, ClassifierMixin)
    figures = ("accuracy", "macro_f1", "auc") if classifies else ("rmse", "mae", "r2")
    listed, last = "`{}`, `{}` and `{}`".format(*figures), figures[-1]
    if not (classifies or issubclass(estimator, RegressorMixin)):
        listed, last = "figures such as `concordance`", "concordance"
    attributes = _entries(_ATTRIBUTES.format(figures=listed, figure=last))
    if not classifies:
        del attributes["classes_"]
    if "teacher" not in names:
        del attributes["agreement_"]

    merged = {
        title: "\n".join((shared | _entries(sections.pop(title, ""))).values())
        for title, shared in (("Args", parameters), ("Attributes", attributes))
    }
    blocks = [f"{title}:\n{body}" for title, body in (merged | sections).items()]
    estimator.__doc__ = "\n\n".join([introduction, *blocks])
    return estimator


def _entries(section: str) -> dict[str, str]:
    return {
        found[1]: found[0] for found in re.finditer(r"^ {4}(\w+): .*(\n {8}.*)*", section, re.M)
    }
