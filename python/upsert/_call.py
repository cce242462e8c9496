"""Hands one command's arguments to the library, and waits for its report."""

import contextlib
import ctypes
import datetime
import decimal
import json
import logging
import numbers
import os
import re
import time
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Protocol, TypeAlias, TypeVar

from upsert import _bridge, _databases
from upsert._kept_rows import KeptRows
from upsert._report import Error, Progress, Rendering, Report
from upsert._sources import Feeder


class Frame(Protocol):
    """A table of pandas, Polars, PyArrow, DuckDB, or any other library with Arrow's PyCapsule interface."""

    def __arrow_c_stream__(self) -> object: ...


class LazyFrame(Protocol):
    def collect_schema(self) -> object: ...


class BinaryFile(Protocol):
    def read(self, size: int, /) -> bytes: ...


class SqlAlchemyEngine(Protocol):
    def get_execution_options(self) -> object: ...


class SqlAlchemyUrl(Protocol):
    def get_backend_name(self) -> str: ...


Path: TypeAlias = str | os.PathLike[str]
Database: TypeAlias = Path | SqlAlchemyEngine | SqlAlchemyUrl | Mapping[str, Any]
Source: TypeAlias = Path | Frame | LazyFrame | BinaryFile
# A type checker infers a mixed list only if a single member of the union could be a list.
Sources: TypeAlias = Source | Iterable[Source | Mapping[Any, Any] | Iterable[Source | Mapping[Any, Any]]]
Texts: TypeAlias = str | Iterable[str]
Value: TypeAlias = str | float | decimal.Decimal | datetime.date | datetime.time | uuid.UUID
Assignments: TypeAlias = Texts | Mapping[str, Value]

_Result = TypeVar("_Result", bound=Rendering)
_POLL_MILLISECONDS = 100
_INTERRUPTED = 130
_LISTS_OF_NAMES = {"key", "ignore", "stamp", "no_compare", "insert_only", "columns"}
"""The options that divide a text at its commas, unless it is in double quotes."""
_DATABASES = {"db", "from_db"}
_PATHS = {"source", "changes", "rejects", "report", "to", *_DATABASES}
_logger = logging.getLogger("upsert")


def call(command: str, arguments: Mapping[str, Any], result: type[_Result]) -> _Result:
    """Runs `command`. `arguments` are its options by keyword, along with `source`, `progress` and `keep_rows`."""
    options = dict(arguments)
    listener, source = options.pop("progress"), options.pop("source", None)
    kept = KeptRows() if options.pop("keep_rows", False) else None
    with contextlib.ExitStack() as resources:
        if kept is not None and options.get("max_rejects") is not None and options.get("rejects") is None:
            options["rejects"] = f"/dev/fd/{resources.enter_context(open(os.devnull, 'wb')).fileno()}"
        handle = _bridge.new(command.encode())
        resources.callback(_bridge.free, handle)
        _set_options(handle, options)
        ignored = {_decode(name) for name in _texts_of("ignore", options.get("ignore"))}
        feeder = Feeder(handle, ignored, lambda path: _encode("source", path))
        if source is not None:
            feeder.add(source)
        if kept is not None:
            _bridge.keep_rows(handle, kept.changes.fileno(), kept.rejects.fileno())
        _run(handle, listener)
        data, summary, page = _renderings(handle)
    # If pandas lacks PyArrow, it says so, and the rows are not at fault.
    if feeder.failure and (isinstance(feeder.failure, ImportError) or not isinstance(feeder.failure, Exception)):
        raise feeder.failure
    if data["exit"] == _INTERRUPTED:
        raise KeyboardInterrupt
    _log_notices(data)
    if data["exit"] != 0:
        raise Error(Report(data, summary, page)) from feeder.failure
    return result(data, summary, page, kept)


def _set_options(handle: int, options: Mapping[str, Any]) -> None:
    for keyword, value in options.items():
        for text in _texts_of(keyword, _databases.name_of(keyword, value) if keyword in _DATABASES else value):
            _bridge.set_option(handle, keyword.rstrip("_").encode(), text)


def _log_notices(data: Mapping[str, Any]) -> None:
    for text, details in zip(data["notices"], data["notice_details"], strict=True):
        _logger.warning("%s", text, extra={"code": details["code"]}, stacklevel=4)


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
    return _anchored(keyword, text) if keyword in _PATHS and not _bridge.can_keep_folder() else text


def _anchored(keyword: str, name: bytes) -> bytes:
    """A run keeps its working folder when the host's changes. Where a sandbox forbids that, paths are made whole."""
    scheme = re.match(rb"sqlite[+\w]*:///|file:", name) if keyword in _DATABASES else None
    prefix = scheme[0] if scheme else b""
    path = name.removeprefix(prefix)
    is_settings = keyword in _DATABASES and not prefix and re.match(rb"\s*\w+\s*=", path)
    if is_settings or b"://" in path or path in (b"", b"-") or path.startswith(b":memory:"):
        return name
    return prefix + os.path.join(os.getcwdb(), path)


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
