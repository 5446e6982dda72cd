"""Tables whose labels follow a known rule."""

from itertools import product

import numpy as np
import pandas as pd

from hardlogic.table.conditions import Compare

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
MONKS = pd.DataFrame(product("abc", "abc", "ab", "abc", "abcd", "ab"), columns=list("uvwxyz"))


def monk(problem, seed):
    """The labels of all `MONKS`, and as many training rows as the original problem has."""
    first, second = (MONKS.u == MONKS.v) | (MONKS.y == "a"), (MONKS == "a").sum(axis=1) == 2
    labels, rows = {1: (first, 124), 2: (second, 169)}[problem]
    return labels.to_numpy(), np.random.default_rng(seed).permutation(len(MONKS))[:rows]


def tic_tac_toe():
    """All 958 final boards, and whether x has won."""

    def won(board, player):
        return any(all(board[square] == player for square in line) for line in LINES)

    boards, final = {"b" * 9}, set()
    for player in "xoxoxoxox":
        boards = {b[:i] + player + b[i + 1 :] for b in boards for i in range(9) if b[i] == "b"}
        final |= {board for board in boards if won(board, player) or "b" not in board}
        boards -= final
    frame = pd.DataFrame(map(list, sorted(final)), columns=[f"s{i}" for i in range(9)])
    return frame, np.array([won(board, "x") for board in sorted(final)])


def loans(rows=400, seed=0, noise=0.0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": rng.integers(18, 28, rows),
            "income": np.where(rng.random(rows) < 0.15, np.nan, rng.normal(50, 9, rows).round(1)),
            "job": rng.choice(np.array(["cook", "nurse", "pilot", None]), rows),
            "owner": rng.random(rows) < 0.5,
        }
    )
    risky = frame.income.isna() | ((frame.age <= 22) & (frame.job == "cook"))
    risky ^= rng.random(rows) < noise
    return frame, pd.Series(np.where(risky, "bad", "good"), name="risk")


def awkward_rows(columns, conditions, rows=2000):
    """Rows with missing values, unseen categories, and values at and next to each threshold."""
    rng, table = np.random.default_rng(0), {}
    for column in columns:
        cuts = [c.value for c in conditions if isinstance(c, Compare) and c.column == column.name]
        cells = {
            "number": [*cuts, *np.nextafter(cuts, np.inf), *np.nextafter(cuts, -np.inf), np.inf],
            "category": [*column.categories, "unseen"],
            "boolean": [False, True],
        }[column.kind] + [None]
        table[column.name] = [cells[index] for index in rng.integers(len(cells), size=rows)]
    return table


def policies(n=3000, seed=0):
    """Motor policies with their years, claims and costs, and each one's true rate of claims."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": rng.integers(18, 80, n),
            "fuel": rng.choice(["diesel", "petrol", "electric"], n),
            "power": rng.integers(4, 12, n),
            "years": rng.uniform(0.1, 1, n).round(2),
        }
    )
    rates = 0.5 * np.where(table.age <= 30, 3, 1) * np.where(table.fuel == "diesel", 2, 1)
    table["claims"] = rng.poisson(rates * table.years)
    table["cost"] = rng.gamma(2 * table.claims, 400).round(2)
    return table, rates


def patients(n=1200, seed=0):
    """Whole months to a death or to censoring, and each patient's true hazard for a month."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": rng.integers(30, 90, n),
            "smokes": rng.random(n) < 0.3,
            "ward": rng.choice(["east", "west"], n),
        }
    )
    hazards = 0.01 * np.where(table.age > 60, 3, 1) * np.where(table.smokes, 2, 1)
    death, leaving = rng.exponential(1 / hazards), rng.uniform(0, 100, n)
    table["months"], table["died"] = np.ceil(np.minimum(death, leaving)), death <= leaving
    return table, hazards
