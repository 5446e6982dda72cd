"""∂𝔹 nets in JAX and Flax: soft nets whose hardened weights are an exactly equivalent program.

A *soft bit* is a number in [0, 1]. It is *high* above ½, and otherwise *low*. To *harden* it is to
make it true if it is high.

Implements Ian Wright, "∂𝔹 nets: learning discrete functions by gradient descent" (2023),
arXiv:2305.07315.
"""

from ._architectures import (
    clause_net,
    conv_gate_net,
    conv_lookup_net,
    gate_net,
    lookup_net,
    threshold_net,
)
from ._bits import guard, hard_harden, harden
from ._check import check_hard_equivalent
from ._convolution import ConvClauses
from ._cost import lut_cost
from ._counting import AtLeast, Clauses, WeightedVotes
from ._fixed_layers import (
    AllOf,
    AnyOf,
    CountHot,
    Dropout,
    Harden,
    Majority,
    Reshape,
    WithNegations,
)
from ._front_end import split_front_end
from ._gates import ConvGates, Gates
from ._hard import (
    hard_and,
    hard_count_hot,
    hard_dropout,
    hard_implies,
    hard_keep,
    hard_majority,
    hard_not,
    hard_or,
    hard_pack,
    hard_threshold,
    hard_xnor,
    hard_xor,
)
from ._heads import BitHead, ClassVotes, CountHead, NotVotes, Votes
from ._images import OrPool, Patches
from ._layer import Layer, apply_hard
from ._logic_layers import And, Encoder, MaskToFalse, MaskToTrue, Not, Or, Xor
from ._lookup import Lookup
from ._losses import bit_loss, cross_entropy
from ._machine import to_machine
from ._masked_majority import MaskedMajority
from ._recurrent import Recurrent
from ._soft import (
    soft_and,
    soft_count_hot,
    soft_dropout,
    soft_implies,
    soft_keep,
    soft_majority,
    soft_not,
    soft_or,
    soft_pack,
    soft_threshold,
    soft_xnor,
    soft_xor,
)
from ._symbolic import to_gates, to_symbolic
from ._weights import bernoulli, harden_weights, pass_through, stay_in_range, uniform

__all__ = [
    "AllOf",
    "And",
    "AnyOf",
    "AtLeast",
    "BitHead",
    "ClassVotes",
    "Clauses",
    "ConvClauses",
    "ConvGates",
    "CountHead",
    "CountHot",
    "Dropout",
    "Encoder",
    "Gates",
    "Harden",
    "Layer",
    "Lookup",
    "Majority",
    "MaskToFalse",
    "MaskToTrue",
    "MaskedMajority",
    "Not",
    "NotVotes",
    "Or",
    "OrPool",
    "Patches",
    "Recurrent",
    "Reshape",
    "Votes",
    "WeightedVotes",
    "WithNegations",
    "Xor",
    "apply_hard",
    "bernoulli",
    "bit_loss",
    "check_hard_equivalent",
    "clause_net",
    "conv_gate_net",
    "conv_lookup_net",
    "cross_entropy",
    "gate_net",
    "guard",
    "hard_and",
    "hard_count_hot",
    "hard_dropout",
    "hard_harden",
    "hard_implies",
    "hard_keep",
    "hard_majority",
    "hard_not",
    "hard_or",
    "hard_pack",
    "hard_threshold",
    "hard_xnor",
    "hard_xor",
    "harden",
    "harden_weights",
    "lookup_net",
    "lut_cost",
    "pass_through",
    "soft_and",
    "soft_count_hot",
    "soft_dropout",
    "soft_implies",
    "soft_keep",
    "soft_majority",
    "soft_not",
    "soft_or",
    "soft_pack",
    "soft_threshold",
    "soft_xnor",
    "soft_xor",
    "split_front_end",
    "stay_in_range",
    "threshold_net",
    "to_gates",
    "to_machine",
    "to_symbolic",
    "uniform",
]
