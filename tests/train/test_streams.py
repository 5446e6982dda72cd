import chex
import numpy as np
import pytest

import train

from .regression import DATA, SGD, X, Y

SUM = train.Algorithm(
    lambda key, batch, hyper: 0, lambda key, total, batch, hyper: (total + batch.sum(), {})
)


def test_a_stream_of_the_same_rows_equals_those_rows():
    streamed, held = (train.run(SGD, data, epochs=3) for data in (lambda epoch: DATA, DATA))
    chex.assert_trees_all_close(vars(streamed), vars(held), rtol=1e-6)


def test_blocks_may_differ_in_length_and_resume_where_they_stopped(tmp_path):
    def block(epoch):
        asked.append(epoch)
        return np.full([4, 1][epoch % 2], 10**epoch, np.int32)

    asked, steps = [], []
    options = {"batch_size": 2, "checkpoint": tmp_path, "on_resume": steps.append}
    assert train.run(SUM, block, epochs=3, **options).state == 414
    assert train.run(SUM, block, epochs=5, **options).state == 41414
    assert (asked, steps) == ([0, 1, 2, 0, 3, 4], [2 + 1 + 2])


def test_a_block_of_other_columns_is_refused():
    with pytest.raises(ValueError, match=r"data\(1\) has rows of .*float32\[2\]"):
        train.run(SGD, lambda epoch: (X[:, epoch:], Y), epochs=3)
