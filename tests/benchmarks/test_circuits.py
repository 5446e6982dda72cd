"""The benchmark's specifications against its examples, which come from other definitions."""

import numpy as np
import pytest

from benchmarks.circuits import tasks
from hardlogic import NamedCircuit


def specified(task):
    return NamedCircuit.from_text(f"input {', '.join(task.inputs)}\n{task.specification}")


@pytest.mark.parametrize("make", [tasks.adder, tasks.life, tasks.counter])
def test_a_specification_gives_the_examples(make):
    task = make()
    assert np.array_equal(specified(task).evaluate(task.x), task.y)


@pytest.mark.parametrize("language", tasks.TOMITA.values(), ids=tasks.TOMITA)
def test_an_automaton_accepts_its_language_and_long_strings_are_of_both_kinds(language):
    task, x = tasks.recognition(language), tasks.long_strings(language, 60, 40)
    assert np.array_equal(specified(task).evaluate(task.x), task.y)
    assert np.array_equal(specified(task).evaluate(x), y := tasks.labels(language, x))
    assert 0.1 < y[:, -1].mean() < 0.9
