"""Functions and machines to learn. The examples and the specification are written independently.

The languages are those of Tomita, "Dynamic construction of finite automata from examples using
hill-climbing" (1982).
"""

import re
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

LENGTH = 10


class Task(NamedTuple):
    """A machine's examples are runs, `(runs, steps, bits)`."""

    inputs: list[str]
    outputs: list[str]
    x: np.ndarray
    y: np.ndarray
    specification: str


class Language(NamedTuple):
    """`moves` has each state's successors on 0 and on 1, as two digits. State 0 is the first."""

    accepts: Callable[[str], object]
    moves: str
    accepting: str

    @property
    def table(self) -> np.ndarray:
        return np.array([list(map(int, pair)) for pair in self.moves.split()])


TOMITA = {
    1: Language(lambda s: "0" not in s, "10 11", "0"),
    2: Language(lambda s: re.fullmatch("(10)*", s), "21 02 22", "0"),
    # No run of 0s of odd length comes after a run of 1s of odd length.
    3: Language(
        lambda s: not re.search("(?<!1)1(11)*(?!1).*(?<!0)0(00)*(?!0)", s), "01 20 34 23 44", "013"
    ),
    4: Language(lambda s: "000" not in s, "10 20 30 33", "012"),
    5: Language(lambda s: s.count("0") % 2 == s.count("1") % 2 == 0, "12 03 30 21", "0"),
    6: Language(lambda s: (s.count("0") - s.count("1")) % 3 == 0, "12 20 01", "0"),
    7: Language(lambda s: re.fullmatch("0*1*0*1*", s), "01 21 23 43 44", "0123"),
}


def all_rows(width: int) -> np.ndarray:
    return np.array(list(product([False, True], repeat=width)))


def in_binary(numbers: np.ndarray, width: int) -> np.ndarray:
    return numbers[..., None] >> np.arange(width) & 1 == 1


def adder() -> Task:
    x, places = all_rows(8), 2 ** np.arange(4)
    lines = ["let c0 = false"]
    for i in range(4):
        lines.append(f"sum{i} = parity(a{i}, b{i}, c{i})")
        lines.append(f"let c{i + 1} = at_least(2; a{i}, b{i}, c{i})")
    inputs, outputs = [f"{n}{i}" for n in "ab" for i in range(4)], [f"sum{i}" for i in range(5)]
    y = in_binary(x[:, :4] @ places + x[:, 4:] @ places, 5)
    return Task(inputs, outputs, x, y, "\n".join([*lines, "sum4 = c4"]))


def life() -> Task:
    inputs, x = ["nw", "n", "ne", "w", "cell", "e", "sw", "s", "se"], all_rows(9)
    neighbours, around = x.sum(axis=1) - x[:, 4], "nw, n, ne, w, e, sw, s, se"
    y = (neighbours == 3) | (x[:, 4] & (neighbours == 2))
    rule = f"alive = at_least(3; cell, {around}) and not at_least(4; {around})"
    return Task(inputs, ["alive"], x, y[:, None], rule)


def counter() -> Task:
    """It shows the count modulo 5 in binary."""
    x = all_rows(LENGTH)[..., None]
    specification = """
        state n0, n1, n2
        count0 = parity(n0, tick) and not n2
        count1 = parity(n1, tick and n0)
        count2 = (n2 and not tick) or (tick and n0 and n1)
        next n0 = count0
        next n1 = count1
        next n2 = count2
    """
    y = in_binary(x[..., 0].cumsum(axis=1) % 5, 3)
    return Task(["tick"], ["count0", "count1", "count2"], x, y, specification)


def labels(language: Language, x: np.ndarray) -> np.ndarray:
    """Whether the language has each prefix of each string."""
    strings = ["".join("01"[bit] for bit in run) for run in x[..., 0].tolist()]
    ends = range(1, x.shape[1] + 1)
    return np.array([[[bool(language.accepts(s[:end]))] for end in ends] for s in strings])


def recognition(language: Language) -> Task:
    """The specification has a bit of state for each of the automaton's states."""
    x, states, lines = all_rows(LENGTH)[..., None], range(len(language.table)), []
    for state in states:
        ways = [
            f"(q{q} and {'' if b else 'not '}bit)" for q, b in np.argwhere(language.table == state)
        ]
        lines.append(f"state q{state}, initially {'false' if state else 'true'}")
        lines += [f"let to{state} = {' or '.join(ways)}", f"next q{state} = to{state}"]
    lines.append("accept = " + " or ".join(f"to{state}" for state in language.accepting))
    return Task(["bit"], ["accept"], x, labels(language, x), "\n".join(lines))


def long_strings(language: Language, count: int, length: int) -> np.ndarray:
    """Few random strings are in these languages. So half are walks that keep out of an automaton's
    dead state, and the others are such walks with up to five bits changed."""
    rng, table = np.random.default_rng(0), language.table
    alive = (table != np.arange(len(table))[:, None]).any(axis=1)
    alive[list(map(int, language.accepting))] = True
    x, state = np.zeros((count, length, 1), bool), np.zeros(count, int)
    ones = rng.uniform(0.02, 0.98, count)
    for step in range(length):
        bits = (rng.random(count) < ones).astype(int)
        bits = np.where(alive[table[state, bits]], bits, 1 - bits)
        x[:, step, 0], state = bits, table[state, bits]
    for run in x[::2]:
        run[rng.choice(length, rng.integers(1, 6), replace=False)] ^= True
    return x
