from itertools import product

import numpy as np
import pytest

from lnn import approximate, parse, similarity, truth_table


@pytest.mark.parametrize(
    ("text", "steps", "expected"),
    [
        ("at_least(2; ~a, b, c)", 1, 0.8825),
        ("at_least(2; ~a, b, c)", 2, 0.8784),
        ("at_least(2; ~a, b, c)", 3, 0.8779),
        ("at_least(2; a, b, c, d)", 2, 0.8893),
    ],
)
def test_worked_values(text, steps, expected):
    near = approximate(text, steps=steps)
    assert near.formula.representable
    assert [near.similarity, *near.neuron_similarities] == pytest.approx([expected] * 2, abs=5e-5)


@pytest.mark.parametrize("count", [2, 3, 4])
def test_no_chain_is_more_similar(count):
    x = truth_table(6, steps=2)
    exact, errors = np.clip(x.sum(axis=1) - count + 1, 0, 1), []
    for links in product((0, 1), repeat=5):
        if sum(links) == count - 1:
            value = x[:, 0]
            for column, is_and in zip(x.T[1:], links, strict=True):
                value = np.clip(value + column - is_and, 0, 1)
            errors.append(abs(value - exact).mean())
    near = approximate(f"at_least({count}; a, b, c, d, e, f)")
    assert near.similarity == pytest.approx(np.exp(-min(errors)))


def test_an_approximation_is_labelled_in_every_style_and_an_exact_result_is_not():
    near = approximate("d & at_least(2; a, b, c)")
    assert all("approximation" in near.format(style) for style in ("unicode", "ascii", "latex"))
    exact = approximate("at_least(3; a, b, c)")
    assert (str(exact), exact.similarity) == ("a ⊗ b ⊗ c", 1)


def test_a_wide_neuron_is_sampled():
    names = ", ".join(f"x{number}" for number in range(1, 16))
    near = approximate(f"at_least(7; {names})")
    assert near.formula.variables == parse(f"at_least(7; {names})").variables
    assert 1 / np.e < near.similarity < 1


def test_similarity_is_symmetric_and_bounded():
    assert similarity("a & b", "c") == similarity("c", "a & b") < 1
    assert similarity("0", "1") == pytest.approx(1 / np.e)
    assert similarity("a & a", "a", steps=1) == 1 > similarity("a & a", "a", steps=2)
