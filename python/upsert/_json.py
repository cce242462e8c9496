"""Spells Python's values as JSON, with every digit. python/native/json_lines.cpp does the plain ones."""

import datetime
import decimal
import enum
import ipaddress
import json
import math
import numbers
import pathlib
import sys
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any

from upsert import _bridge

_SPELT_BY_STR = (
    datetime.date, datetime.time, uuid.UUID, pathlib.PurePath,
    ipaddress.IPv4Address, ipaddress.IPv6Address, ipaddress.IPv4Network, ipaddress.IPv6Network,
)


def lines_of_records(records: Iterable[Any], ignored: Collection[str]) -> Iterator[bytes]:
    """JSON Lines, some at a time. The fields that are `ignored` may hold anything."""

    def simplify(value: Any, field: str | None) -> Any:
        try:
            return _simplify(value)
        except TypeError as error:
            if field in ignored:
                return None
            raise TypeError(f'field "{field}": {error}; convert it or ignore it' if field else error) from None

    return _pieces_of_lines(records, simplify)


def texts_of_cells(cells: list[Any]) -> list[str | None]:
    """Each cell of a pandas column as valid JSON, or None for None. NaN is null, as everywhere in pandas."""

    def simplify(value: Any, _: str | None) -> Any:
        if isinstance(value, (float, decimal.Decimal)) and not math.isfinite(value):
            return None if math.isnan(value) else str(float(value))
        return _simplify(value)

    pieces = _pieces_of_lines(cells, simplify)
    return [None if line == b"null" else line.decode() for piece in pieces for line in piece.splitlines()]


def is_nested(value: Any) -> bool:
    return isinstance(value, (Mapping, list, tuple, set, frozenset)) or getattr(value, "ndim", 0) > 0


def _pieces_of_lines(values: Iterable[Any], simplify: Callable[[Any, str | None], Any]) -> Iterator[bytes]:
    items = iter(values)
    while piece := _bridge.json_lines(items, simplify):
        yield piece


def _simplify(value: Any) -> Any:
    """A value of one of JSON's own types, or bytes that are JSON."""
    pandas = sys.modules.get("pandas")
    if pandas is not None and (value is pandas.NA or value is pandas.NaT):
        return None
    if isinstance(value, _SPELT_BY_STR):
        return str(value)
    if isinstance(value, decimal.Decimal):
        return format(value, "f").encode() if value.is_finite() else float(value)
    if isinstance(value, enum.Enum):
        if not isinstance(value, (str, int)):  # SQLAlchemy would store its name, and others its value.
            raise TypeError(f"{value} could mean its `.name` or its `.value`")
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (str, float)):  # A subclass, a string with a lone surrogate, or a number that is not finite.
        return json.dumps(value).encode()
    if isinstance(value, datetime.timedelta):
        return _duration(value)
    if isinstance(value, (bytes, bytearray, memoryview)):
        return "\\x" + value.hex()
    if is_nested(value):
        return list(value)
    return _simplify_number(value)


def _simplify_number(value: Any) -> Any:
    numpy = sys.modules.get("numpy")
    if numpy is not None and isinstance(value, (numpy.datetime64, numpy.timedelta64)):
        return value.astype(f"{value.dtype.kind}8[us]").item() if "ns" in value.dtype.name else value.item()
    if numpy is not None and isinstance(value, numpy.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral):
        return str(int(value)).encode()
    if numpy is not None and isinstance(value, numpy.floating):
        return float(str(value))  # The digits of a float32 are its own, and not those of the nearest double.
    raise TypeError(f"{type(value).__name__} has no form in JSON")


def _duration(value: datetime.timedelta) -> str:
    """As a frame's duration is spelt, such as -36:00:00.5."""
    seconds, microseconds = divmod(abs(value) // datetime.timedelta(microseconds=1), 1_000_000)
    text = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{microseconds:06}".rstrip("0").rstrip(".")
    return "-" + text if value < datetime.timedelta() else text
