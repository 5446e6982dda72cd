"""The ∂𝔹 family's learner."""

from ..dataset import Dataset
from ..proposals import Proposal, ProposingLearner
from .network import LOG_ODDS, train_net


class DBNetLearner(ProposingLearner):
    family = "dbnet"

    def _network(self, data: Dataset) -> Proposal | None:
        if (net := train_net(data, self._options)) is None:
            return None
        circuit, votes = net.rules(data)
        return Proposal(circuit, LOG_ODDS * votes, {"history": {"loss": net.losses}})
