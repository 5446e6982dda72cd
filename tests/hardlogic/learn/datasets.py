"""Small helpers for tests that go below the estimators."""

import numpy as np

from hardlogic import RuleClassifier
from hardlogic.learn.data.dataset import Dataset
from hardlogic.learn.data.examples import Examples
from hardlogic.table.frames import as_table


def dataset(table, labels, regress=False):
    classes, labels = (np.array([]), labels) if regress else np.unique(labels, return_inverse=True)
    ones = np.ones(len(labels), int)
    given = Examples(as_table(table), "y", np.asarray(labels), 1.0 * ones, ones)
    return Dataset.of(given, tuple(classes.tolist())).normalise()


def quick(table, labels, **options):
    return RuleClassifier(effort="quick", **options).fit(table, labels).model_
