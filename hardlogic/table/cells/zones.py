"""Time zones. A timestamp with a zone or an offset is an instant, and is read on the clocks of its
column's zone. Databases keep only the instant, so no other rule gives one answer everywhere."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache

import numpy as np

from ..._errors import InputError, excerpt, suggestion
from .dates import DAY, FIRST_DAY, LAST_DAY
from .times import read_offset

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FIXED = re.compile(r"[-+]([01]\d|2[0-3])(:?[0-5]\d)?", re.A)
# The files that are no IANA zones, such as "localtime" and "right/UTC", start in lower case.
_NAME = re.compile(r"[A-Z][\w+-]*(/[\w+-]+)*", re.A)


def zone_name(name: object) -> str:
    """An IANA name as it is, or an offset as `+05:30`. Anything else is refused."""
    if not isinstance(name, str):
        raise InputError("a time zone must be text")
    offset = fixed_offset(name)
    if offset is None:
        find_zone(name)
        return name
    return offset_text(offset) if offset else "UTC"


def fixed_offset(name: str) -> int | None:
    """In seconds east of UTC, or None for an IANA zone. No name means UTC."""
    if name in ("", "UTC"):
        return 0
    return int(read_offset(name)) if _FIXED.fullmatch(name) else None


def offset_text(seconds: float) -> str:
    return timezone(timedelta(0, seconds)).tzname(None).removeprefix("UTC") or "+00:00"


@cache
def find_zone(name: str) -> tzinfo:
    if (offset := fixed_offset(name)) is not None:
        return timezone(timedelta(0, offset))
    import zoneinfo

    try:
        if _NAME.fullmatch(name):
            return zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        pass
    known = sorted(zoneinfo.available_timezones())
    hint = suggestion(name, known) if known else "install tzdata"
    raise InputError(f"{excerpt(name)} is no IANA time zone, and no offset such as +05:30; {hint}")


def name_of(zone: tzinfo | None) -> str:
    """The IANA name of a zone of zoneinfo or dateutil, or "" if it has none."""
    path = getattr(zone, "key", None) or str(getattr(zone, "_filename", ""))
    try:
        return zone_name(name) if (name := path.rpartition("zoneinfo/")[2]) else ""
    except InputError:
        return ""


def offsets_at(seconds: np.ndarray, zone: tzinfo) -> np.ndarray:
    """A zone's offset at each instant. It comes from Python's zones, since the libraries of frames
    differ on summer time after 2037."""
    if (fixed := zone.utcoffset(None)) is not None:
        return np.full(len(seconds), int(fixed.total_seconds()))

    def each(times: np.ndarray) -> np.ndarray:
        inside = times.clip(DAY * (FIRST_DAY + 1), DAY * LAST_DAY).tolist()
        clocks = ((_EPOCH + timedelta(seconds=time)).astimezone(zone) for time in inside)
        return np.array([clock.utcoffset() for clock in clocks], "m8[s]").astype(np.int64)

    days, day_of = np.unique(seconds // DAY, return_inverse=True)
    offsets, next_day = each(DAY * days), each(DAY * (days + 1))
    result, changing = offsets[day_of], (offsets != next_day)[day_of]
    result[changing] = each(seconds[changing])
    return result


def may_be_other_season(stamps: np.ndarray, zone: str) -> np.ndarray:
    """Where a zone is a bare offset, the stamps whose own differs from it as summer time does."""
    if not zone or (offset := fixed_offset(zone)) is None:
        return np.zeros(stamps.shape[1], bool)
    if offset:
        return abs(stamps[2] - offset) == 3600
    # UTC is mostly meant as such. But it is also how London, Dublin and Lisbon write their winter.
    days, _, offsets = np.nan_to_num(stamps).astype(np.int64)
    summer = offsets_at(DAY * days, find_zone("Europe/London")) == 3600
    return summer & (offsets == 3600) & np.isin(offsets, (0, 3600)).all()


def in_zone(stamps: np.ndarray, zone: str) -> np.ndarray:
    """The moments that a zone's clocks show. A stamp without an offset stays as it is written."""
    moments, zoned = stamps[:2], ~np.isnan(stamps[2])
    if zoned.any():
        days, seconds, offsets = stamps[:, zoned].astype(np.int64)
        instants = DAY * days + seconds - offsets
        local = instants + offsets_at(instants, find_zone(zone))
        # 9999-12-31 often stands for "never", and must stay a date.
        local = local.clip(DAY * FIRST_DAY, DAY * (LAST_DAY + 1) - 1)
        moments = moments.copy()
        moments[:, zoned] = np.divmod(local, DAY)
    return moments
