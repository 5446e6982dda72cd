"""Resuming the checkpoint folders of earlier releases.

`train.run` resumes only on the very arrays that it began with. So each module here draws the rows
as the release that wrote its format did, whatever a new fit would do.
"""

from ...model.circuit import Circuit
from ..constraints import Constraints
from ..data.dataset import Dataset
from ..networks.checkpoints import check_identity, identity_of, open_checkpoint
from ..networks.proposals import Network
from ..options import Options
from . import format_2


def resume_checkpoint(
    rows: Dataset, constraints: Constraints, start: Circuit, options: Options
) -> list[Network]:
    """Mark the folder as this fit's, or refuse it if it is another's.

    Returns:
        The saved networks that a new fit would not train, trained to their end. The others resume
        as they train.
    """
    if options.checkpoint is None:
        return []
    ours = identity_of(rows, options)
    theirs = open_checkpoint(options.checkpoint, ours)
    if theirs["format"] == 1:
        from . import format_1  # it imports JAX

        rows = format_1.without_parts(rows)
        ours = format_1.translate(format_2.translate(identity_of(rows, options)), rows, options)
        check_identity(options.checkpoint, ours, theirs)
        return format_1.resume(rows, constraints, start, options)
    if theirs["format"] == 2:
        check_identity(options.checkpoint, format_2.translate(ours), theirs)
        return format_2.resume(rows, constraints, start, options)
    check_identity(options.checkpoint, ours, theirs)
    return []
