"""The RNS family's learner."""

from dataclasses import asdict

from ..dataset import Dataset
from ..proposals import Proposal, ProposingLearner
from .network import train_network


class RNSLearner(ProposingLearner):
    family, regresses = "rns", True

    def _network(self, data: Dataset) -> Proposal | None:
        if (network := train_network(data, self._options)) is None:
            return None
        details = {"config": asdict(network.net.config), "history": {"loss": network.losses}}
        return Proposal(network.circuit(), network.head(), details)
