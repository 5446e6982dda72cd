"""Verdicts against an exhaustive search in plain Python, by both ways of deciding."""

import numpy as np
import pytest

from hardlogic import InputError, NamedCircuit
from hardlogic.reason.circuits import search

from ...notes import allow_notes
from ..random_models import ROWS, text_model
from .machines import Machine, counter, first_difference, on_columns


@pytest.fixture(params=["visiting", "solver", "both"])
def _each_way(request, monkeypatch):
    limits = {"solver": {"_MOST_CASES": 0}, "both": {"_MOST_DEPTH": 1}}
    for name, value in limits.get(request.param, {}).items():
        monkeypatch.setattr(search, name, value)


@pytest.mark.usefixtures("_each_way")
def test_a_difference_is_found_with_a_shortest_run():
    lengths = set()
    for seed in range(24):
        first, second = Machine(seed), Machine(seed, fault=seed % 5)
        length, verdict = first_difference(first, second), first.circuit.diff(second.circuit)
        assert (verdict.status, len(verdict.rows)) == (
            ("refuted", length) if length else ("proved", 0)
        )
        run = [list(row.values()) for row in verdict.rows]
        assert bool(length) == (first.run(run) != second.run(run))
        lengths.add(length)
    assert lengths > {None, 1, 2}


@pytest.mark.usefixtures("_each_way")
def test_a_bound_covers_just_its_steps():
    circuit = counter(3)
    verdict = circuit.prove("not full", steps=7)
    assert verdict
    assert "first 7 step(s)" in verdict.summary
    for steps in 8, None:
        verdict = circuit.prove("not full", steps=steps)
        assert [row["tick"] for row in verdict.rows[:7]] == [True] * 7
        assert "step 8: tick" in str(verdict)


@pytest.mark.usefixtures("_each_way")
def test_other_codes_for_the_state_are_equivalent_in_spite_of_unreachable_loops():
    ring = """
        state first, initially true
        state second, third, fourth
        full = fourth
        next first = (tick and fourth) or (not tick and first)
        next second = (tick and first) or (not tick and second)
        next third = (tick and second) or (not tick and third)
        next fourth = (tick and third) or (not tick and fourth)
    """
    verdict = counter(2).diff(ring)
    assert verdict
    assert "every step of every run, by induction" in verdict.summary
    assert len(counter(3).diff(ring).rows) == 4


def test_a_machine_with_too_many_states_to_visit():
    wide = counter(40)
    assert wide.diff(NamedCircuit.from_text(str(wide).replace("n3", "m3")))
    verdict = wide.prove("not full", time_limit=0.3)
    assert verdict.status == "undecided"
    assert "It holds for the first" in verdict.summary


@pytest.mark.usefixtures("_each_way")
def test_claims_on_earlier_steps():
    circuit = counter(2)
    assert circuit.prove("previous(full and tick) implies not n0 and not n1")
    assert circuit.prove("full implies previous(previous(n0 or n1))")
    assert len(circuit.prove("previous(true)").rows) == 1
    assert len(circuit.prove("previous(full) implies full").rows) == 5
    assert "never met" in circuit.prove("full and previous(not n1) implies tick").summary
    assert "never met" not in circuit.prove("full implies n0").summary


@pytest.mark.usefixtures("_each_way")
def test_a_bit_is_never_missing_but_a_number_may_be():
    circuit = NamedCircuit.from_text("""
        input on
        column level: number
        state was_high
        y = on and was_high
        next was_high = level > 3
    """)
    assert circuit.prove("on = true or on = false")
    assert circuit.prove("y = true implies previous(level > 2)")
    assert circuit.prove("level > 3 or level <= 3").rows[0]["level"] is None
    first, second = circuit.prove("y implies previous(level > 4)").rows
    assert 3 < first["level"] <= 4
    assert second["on"] is True


def test_a_machine_without_inputs():
    blinker = NamedCircuit.from_text("state s\ny = s\nnext s = not s")
    rows = blinker.prove("not y").rows
    assert blinker.evaluate(list(rows)).tolist() == [[False], [True]]
    assert blinker.evaluate(rows).tolist() == blinker.evaluate(np.zeros((2, 0))).tolist()


@pytest.mark.parametrize("seed", range(8))
@allow_notes("that training did not see", "no values at all")
def test_claims_on_columns_agree_with_every_case(seed):
    circuit, model = on_columns(seed)
    truth = model.circuit.evaluate([row for row in ROWS if row["and"] is not None])
    assert (
        bool(circuit.prove("y1 implies y2 or y6")) == (truth[:, 0] <= truth[:, [1, 5]].any(1)).all()
    )
    assert circuit.diff(circuit.simplify())


def test_outputs_are_matched_by_name():
    half_adder = NamedCircuit.from_text("input a, b\nsum = parity(a, b)\ncarry = a and b")
    assert half_adder.diff("input b, a\ncarry = not (not a or not b)\nsum = (a or b) and not carry")
    verdict = half_adder.diff("carry = a and b\nsum = a or b")
    assert verdict.rows == ({"a": True, "b": True},)
    assert '"sum" is true only in the second' in verdict.summary


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: c.prove("ful"), 'did you mean "full"'),
        (lambda c: c.prove("full", steps=0), "steps must be"),
        (lambda c: c.prove("full", time_limit=0), "time limit"),
        (lambda c: c.diff(counter(2, "other")), 'only the first circuit has "full"'),
        (lambda c: c.diff("full = tock"), "the specification, line 1"),
        (lambda c: c.diff("column tick: number\nfull = tick > 0"), "cannot read the same row"),
        (lambda c: c.diff(text_model()), "only with a NamedCircuit"),
    ],
)
def test_a_wrong_question_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call(counter(2))
