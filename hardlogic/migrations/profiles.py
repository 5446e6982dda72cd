"""The counts of training rows in the metadata of older model files."""

from collections.abc import Mapping

_UNDER, _UP_TO = "under ", "up to "


def coarsened(rows: Mapping[str, int]) -> dict[str, int]:
    """A column's profile as older files hold it: a named number with those just below it."""
    merged, each = {}, iter(rows.items())
    for label, count in each:
        if label.startswith(_UNDER):
            text, equal = next(each)
            label, count = _UP_TO + text, count + equal
        merged[label] = count
    return merged
