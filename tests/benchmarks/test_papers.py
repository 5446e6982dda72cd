"""What docs/papers.md says in words holds, in the papers and in the records."""

from statistics import mean

import numpy as np
import pytest

import dbnets
from benchmarks.dbnet import nets
from benchmarks.dbnet.toys import TOYS
from benchmarks.lukasiewicz.published import PAPER, SECONDS, STRATEGIES
from benchmarks.lukasiewicz.residual import paired_p
from benchmarks.lukasiewicz.sets import SETS
from benchmarks.manual import lnn_paper, rns_paper
from benchmarks.manual.lnn_paper import by_depth, by_strategy
from benchmarks.manual.pages import DOCS
from benchmarks.manual.rns_paper import by_measure, by_size
from benchmarks.manual.tables import current
from benchmarks.records import matching
from benchmarks.rns import formulas
from benchmarks.rns.published import PUBLISHED
from benchmarks.rns.tuning import SWEPT


def test_our_rns_reaches_the_papers_mean_only_through_chess_and_offsets():
    paper = np.array([PUBLISHED[name] for name in rns_paper.SETS])
    leads = dict(zip(rns_paper.SETS, by_measure("ours", "f1") - paper, strict=True))
    assert mean(leads.values()) >= 0 > sum(leads.values()) - leads["chess"]
    assert min(leads, key=leads.get) == "fashion"
    assert by_measure("ours", "plain_f1").mean() < paper.mean()
    assert by_measure("authors", "f1").mean() < by_measure("RRL", "f1").mean()


@pytest.mark.parametrize("name", SWEPT)
def test_rns_has_no_better_f1_than_rrl_for_its_size(name):
    rrl_sizes, rrl_f1 = by_size("RRL", name)

    def leads(network):
        sizes, f1 = by_size(network, name)
        return f1 - np.interp(np.log(sizes), np.log(rrl_sizes), rrl_f1, left=np.nan, right=np.nan)

    assert np.nanmax(leads("authors")) < 0
    assert np.nanmax(np.abs(leads("ours"))) < 2.5


@pytest.mark.parametrize("network", formulas.NETWORKS)
def test_each_network_errs_on_the_eighth_formula_alone(network):
    runs = matching(current("rns-formulas"), network=network)
    assert {run["formula"] for run in runs if run["errors"]} == {list(formulas.FORMULAS)[-1]}


def test_random_bounds_are_our_worst_and_neither_negation_nor_hcc_helps():
    f1 = {run["case"]: run["f1"] for run in matching(current("rns-ablations"), kind="variant")}
    assert min(("RanInt", "EntInt", "AutoInt", "KInt"), key=f1.get) == "RanInt"
    assert min(f1["no negation"], f1["no HCC"]) >= f1["our switches, 128@128"]


@pytest.mark.parametrize(
    ("draw", "file", "names"),
    [
        (rns_paper.draw_quality, "rule-quality.svg", rns_paper.SETS),
        (rns_paper.draw_sizes, "f1-by-size.svg", SWEPT),
        (lnn_paper.draw, "crystallization.svg", SETS),
    ],
)
def test_a_plot_names_each_of_its_sets(tmp_path, draw, file, names):
    draw(tmp_path / file)
    for folder in (tmp_path, DOCS):
        assert all(f">{name}<" in (folder / file).read_text("utf-8") for name in names)


def test_the_papers_program_for_toy_2_is_right_on_half_of_the_rows():
    # Of each class's four copies of an input, how many the printed program leaves un-negated.
    plain = np.array([[0, 0, 3, 1, 1], [1, 4, 0, 3, 2]])
    w, toy = (np.arange(4)[:, None] < plain[:, None]).reshape(8, 5), TOYS["toy 2"]
    votes = dbnets.apply_hard(nets.toy(toy.width), {"params": {"layers_0": {"w_bits": w}}}, toy.x)
    assert (votes.argmax(axis=1) == toy.labels).sum() == 4


@pytest.mark.parametrize("name", SETS)
def test_residual_blocks_do_not_help_lm_to_crystallize(name):
    def converged(kind, depth):
        return by_depth(name, kind, depth)["converged"]

    blocks = PAPER[name].blocks
    assert paired_p(converged("residual", blocks), converged("plain", blocks)) > 0.05
    assert not any(converged("residual", 2) + converged("residual", 3))
    assert 0 < sum(converged("centred", 3)) <= sum(converged("plain", 0))
    assert mean(by_depth(name, "residual", blocks)["kept"]) < 0.5


def test_lm_res_is_fastest_on_three_sets_in_the_paper_and_on_none_here():
    assert sum(min(row, key=row.get) == "LM-Res" for row in SECONDS.values()) == 3
    for name in SETS:
        assert min(STRATEGIES, key=lambda each: by_strategy(name, each)["seconds"]) != "LM-Res"
