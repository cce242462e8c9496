"""Hands one command's arguments to the library, and waits for its report."""

import ctypes
import datetime
import decimal
import json
import numbers
import os
import time
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol, TypeAlias, TypeVar

from upsert import _bridge
from upsert._frames import as_arrow
from upsert._report import Error, Progress, Rendering, Report


class Frame(Protocol):
    """A table of pandas, Polars, PyArrow, DuckDB, or any other library with Arrow's PyCapsule interface."""

    def __arrow_c_stream__(self) -> object: ...


Path: TypeAlias = str | os.PathLike[str]
Sources: TypeAlias = Path | Frame | Sequence[Path | Frame]
Texts: TypeAlias = str | Iterable[str]
Value: TypeAlias = str | float | decimal.Decimal | datetime.date | datetime.time | uuid.UUID
Assignments: TypeAlias = Texts | Mapping[str, Value]

_Result = TypeVar("_Result", bound=Rendering)
_POLL_MILLISECONDS = 100
_INTERRUPTED = 130
_LISTS_OF_NAMES = {"key", "ignore", "stamp", "no_compare", "insert_only", "columns"}
"""The options that divide a text at its commas, unless it is in double quotes."""


def call(command: str, arguments: Mapping[str, Any], result: type[_Result]) -> _Result:
    """Runs `command`. `arguments` are its options by keyword, along with `source` and `progress`."""
    options = dict(arguments)
    listener = options.pop("progress")
    source = options.pop("source", ())
    handle = _bridge.new(command.encode())
    try:
        for keyword, value in options.items():
            for text in _texts_of(keyword, value):
                _bridge.set_option(handle, keyword.rstrip("_").encode(), text)
        ignored = {_decode(name) for name in _texts_of("ignore", options.get("ignore"))}
        cause = _add_sources(handle, source if isinstance(source, (list, tuple)) else [source], ignored)
        _run(handle, listener)
        data, summary, page = _renderings(handle)
    finally:
        _bridge.free(handle)
    if data["exit"] == _INTERRUPTED:
        raise KeyboardInterrupt
    if data["exit"] != 0:
        raise Error(Report(data, summary, page)) from cause
    return result(data, summary, page)


def _texts_of(keyword: str, value: object) -> Iterator[bytes | None]:
    """What the command line would give the option, each time that its flag is used. None is a flag with no value."""
    if value is None or value is False:
        return
    if value is True:
        yield None
    elif isinstance(value, Mapping):
        for name, each in value.items():
            yield _encode(keyword, name) + b"=" + _encode(keyword, each)
    elif isinstance(value, Iterable) and not isinstance(value, (str, bytes)):
        for each in value:
            text = _encode(keyword, each)
            yield b'"' + text + b'"' if keyword in _LISTS_OF_NAMES and b"," in text else text
    else:
        yield _encode(keyword, value)


def _encode(keyword: str, value: object) -> bytes:
    if isinstance(value, os.PathLike):
        text = os.fsencode(value)
    elif isinstance(value, bool):
        text = b"true" if value else b"false"
    elif isinstance(value, str):
        text = value.encode(errors="surrogateescape")
    elif isinstance(value, (numbers.Real, decimal.Decimal, datetime.date, datetime.time, uuid.UUID)):
        text = str(value).encode()
    else:
        raise TypeError(f"`{keyword}` cannot be of type {type(value).__name__}")
    if b"\0" in text:
        raise ValueError(f"`{keyword}` holds a NUL character")
    return text


def _add_sources(handle: int, sources: Sequence[Any], ignored: set[str]) -> Exception | None:
    """Returns the exception with which a frame refused to become a stream, if one did. The run then reports it."""
    for number, source in enumerate(sources, 1):
        if isinstance(source, (str, os.PathLike)):
            _bridge.add_file(handle, _encode("source", source))
            continue
        if not hasattr(source, "__arrow_c_stream__"):
            raise TypeError(f"a source must be a path or have __arrow_c_stream__, and {type(source).__name__} does not")
        name = b"<frame>" if len(sources) == 1 else b"<frame %d>" % number
        try:
            capsule = as_arrow(source, ignored).__arrow_c_stream__()
        except ImportError:  # pandas needs PyArrow for this, and says so. The rows are not at fault.
            raise
        except Exception as error:
            reason = "; ".join(map(str, error.args)) or type(error).__name__
            _bridge.add_stream(handle, name, None, reason.encode(errors="replace"))
            return error
        _bridge.add_stream(handle, name, _bridge.capsule_pointer(capsule, b"arrow_array_stream"), b"")
    return None


def _run(handle: int, listener: Callable[[Progress], object] | None) -> None:
    if refusal := _bridge.start(handle):
        raise OSError(refusal, f"cannot start a thread: {os.strerror(refusal)}")
    try:
        due = 0.0
        while not _bridge.wait(handle, _POLL_MILLISECONDS):
            if listener is not None and time.monotonic() >= due and (progress := _take_progress(handle)):
                due = time.monotonic() + _POLL_MILLISECONDS / 1000
                listener(progress)
    except BaseException:
        _bridge.stop(handle)
        data, summary, _ = _renderings(handle)
        if data["status"] in ("committed", "unknown"):
            warnings.warn(f"it was too late to roll back: {summary}", RuntimeWarning, stacklevel=4)
        raise


def _take_progress(handle: int) -> Progress | None:
    table, doing, rows, share = ctypes.c_char_p(), ctypes.c_char_p(), ctypes.c_uint64(), ctypes.c_double()
    if not _bridge.progress(handle, *map(ctypes.byref, (table, doing, rows, share))):
        return None
    return Progress(_decode(table.value), _decode(doing.value), rows.value, share.value if share.value >= 0 else None)


def _renderings(handle: int) -> tuple[dict[str, Any], str, str]:
    summary = _decode(_bridge.summary(handle))
    data = _bridge.json(handle)
    if not data:
        raise MemoryError(summary)
    return json.loads(data), summary, _decode(_bridge.html(handle))


def _decode(text: bytes | None) -> str:
    return (text or b"").decode(errors="replace")
