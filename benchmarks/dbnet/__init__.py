"""The experiments of the ∂𝔹 paper, the fast layers' speed, and `DBNetClassifier` on tables."""

from ..runner import Suite
from . import iris, mnist, noisy_xor, step, tables, toys

SUITES: dict[str, Suite] = {
    "dbnet-toys": toys,
    "dbnet-iris": iris,
    "dbnet-xor": noisy_xor,
    "dbnet-mnist": mnist,
    "dbnet-step": step,
    "dbnet-tables": tables,
}
