"""Random machines as text, with plain Python that runs them."""

from itertools import product

import numpy as np

from hardlogic import NamedCircuit

from ..random_models import random_model

INPUTS = ("a", "b")


class Machine:
    """With `fault`, the gate of that number is another."""

    def __init__(self, seed, state=4, fault=None):
        rng = np.random.default_rng(seed)
        self.initial = tuple((rng.random(state) < 0.5).tolist())
        self.state = [f"s{at}" for at in range(state)]
        signals, self.gates = [*INPUTS, *self.state], {}
        for at in range(9):
            reads = rng.choice(signals, 3).tolist()
            kind, table = rng.integers(5), "".join(rng.choice(["0", "1"], 8))
            self.gates[f"w{at}"] = (kind + (at == fault)) % 5, table, reads
            signals.append(f"w{at}")
        self.following = rng.choice(signals, state).tolist()

    @property
    def circuit(self):
        lines = [f"input {', '.join(INPUTS)}"]
        for name, bit in zip(self.state, self.initial, strict=True):
            lines.append(f"state {name}, initially {str(bit).lower()}")
        for name, (kind, table, (x, y, z)) in self.gates.items():
            forms = [f"{x} and not {y}", f"{x} or {y}", f"parity({x}, {z})"]
            forms += [f"at_least(3; 2 * {x}, {y}, {z})", f'lookup("{table}"; {x}, {y}, {z})']
            lines.append(f"let {name} = {forms[kind]}")
        lines += ["output p = w8", "output q = not w7"]
        lines += map("next {} = {}".format, self.state, self.following)
        return NamedCircuit.from_text("\n".join(lines))

    def step(self, row, state):
        bits = dict(zip((*INPUTS, *self.state), map(bool, (*row, *state)), strict=True))
        for name, (kind, table, reads) in self.gates.items():
            x, y, z = map(bits.get, reads)
            entry = table[x + 2 * y + 4 * z] == "1"
            bits[name] = [x and not y, x or y, x != z, 2 * x + y + z >= 3, entry][kind]
        return [bits["w8"], not bits["w7"]], tuple(map(bits.get, self.following))

    def run(self, rows):
        state, results = self.initial, []
        for row in rows:
            outputs, state = self.step(row, state)
            results.append(outputs)
        return results


def first_difference(first, second):
    """The length of a shortest run on which two machines differ, or None."""
    states, length = {(first.initial, second.initial)}, 1
    while True:
        steps = [
            (first.step(row, ours), second.step(row, theirs))
            for (ours, theirs), row in product(states, product([False, True], repeat=2))
        ]
        if any(ours[0] != theirs[0] for ours, theirs in steps):
            return length
        if states >= (reached := {(ours[1], theirs[1]) for ours, theirs in steps}):
            return None
        states, length = states | reached, length + 1


def random_runs(runs=6, steps=20):
    return np.random.default_rng(0).random((runs, steps, len(INPUTS))) < 0.5


def counter(bits, output="full"):
    """It counts `tick`, and `full` says that all its bits are high."""
    lines = ["input tick", f"state {', '.join(f'n{at}' for at in range(bits))}", "let k0 = tick"]
    for at in range(bits):
        lines += [f"next n{at} = parity(n{at}, k{at})", f"let k{at + 1} = k{at} and n{at}"]
    lines.append(f"output {output} = {' and '.join(f'n{at}' for at in range(bits))}")
    return NamedCircuit.from_text("\n".join(lines))


def on_columns(seed, format_2=False):
    """A circuit on numbers, categories and dates, and the model whose rules it has."""
    model = random_model(seed, format_2=format_2)
    return NamedCircuit.from_circuit(model.circuit), model
