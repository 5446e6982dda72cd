"""The RNS paper's evaluation, and our readable models against their peers."""

from ..runner import Suite
from . import ablations, accurate, readable, recovery, regression

SUITES: dict[str, Suite] = {
    "rns-accurate": accurate,
    "rns-readable": readable,
    "rns-ablations": ablations,
    "rns-recovery": recovery,
    "rns-regression": regression,
}
