"""The paper's nets, as it configures them."""

import flax.linen as nn

import dbnets


def toy(width: int) -> nn.Module:
    """Half of the negated copies vote, by majority, for each of two classes."""
    return nn.Sequential(
        [dbnets.Not(width), dbnets.Reshape((2, -1)), dbnets.Majority(), dbnets.Harden()]
    )


def iris() -> nn.Module:
    return nn.Sequential(
        [
            dbnets.WithNegations(),
            dbnets.And(59, nn.initializers.constant(0.3)),
            dbnets.Dropout(0.05),
            dbnets.CountHead(3),
        ]
    )


def noisy_xor() -> nn.Module:
    return nn.Sequential(
        [
            dbnets.WithNegations(),
            dbnets.And(32, dbnets.bernoulli(0.01, 0.501, 0.3)),
            dbnets.Or(32, dbnets.bernoulli(0.99, 0.7, 0.499)),
            dbnets.Not(16, dbnets.uniform(0.499, 0.501)),
            dbnets.Reshape((1, -1)),
            dbnets.Majority(),
            dbnets.BitHead(),
        ]
    )


def mnist(*, direct: bool = False) -> nn.Module:
    return nn.Sequential(
        [
            dbnets.MaskedMajority(60, 16, dbnets.bernoulli(0.01, 0.501, 0.3), direct=direct),
            dbnets.Reshape(),
            dbnets.NotVotes(20, 10, dbnets.uniform(0, 1), direct=direct),
        ]
    )
