"""Łukasiewicz neural networks in JAX and Flax. With integer parameters, a network is a formula.

To *crystallize* a network is to move its real parameters to integers.

Implements Carlos Leandro, "Łukasiewicz Neural Networks Extended: Residual Architectures and
Crystallization Strategies for Interpretable Rule Extraction" (2026), arXiv:2609.33028.
"""

from ._approximation import Approximation, approximate, similarity
from ._connectives import conjunction, disjunction, implication, negation, neuron, psi
from ._crystallization import (
    crisp_crystallize,
    progressive_crystallize,
    representation_error,
    smooth_crystallize,
)
from ._extraction import to_formula, to_gates
from ._formula import Formula, truth_table
from ._gradual import best_restart, gradual
from ._levenberg_marquardt import levenberg_marquardt
from ._modules import LNN, LukasiewiczLayer, ResidualBlock
from ._network import Layer, forward
from ._neurons import classify
from ._parsing import parse
from ._proximal import proximal
from ._pruning import prune
from ._rewriting import decompose, simplify
from ._rounding import round_gradually
from ._straight_through import straight_through
from ._synthesis import from_formula
from ._truth import exists, forall, truth, violation

__all__ = [
    "LNN",
    "Approximation",
    "Formula",
    "Layer",
    "LukasiewiczLayer",
    "ResidualBlock",
    "approximate",
    "best_restart",
    "classify",
    "conjunction",
    "crisp_crystallize",
    "decompose",
    "disjunction",
    "exists",
    "forall",
    "forward",
    "from_formula",
    "gradual",
    "implication",
    "levenberg_marquardt",
    "negation",
    "neuron",
    "parse",
    "progressive_crystallize",
    "proximal",
    "prune",
    "psi",
    "representation_error",
    "round_gradually",
    "similarity",
    "simplify",
    "smooth_crystallize",
    "straight_through",
    "to_formula",
    "to_gates",
    "truth",
    "truth_table",
    "violation",
]
