"""Tells what kind of source each of the user's objects is, and hands it to the library."""

import ctypes
import itertools
import os
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any

from upsert import _bridge
from upsert._frames import as_arrow
from upsert._json import lines_of_records

_PIECE_BYTES = 1 << 20
_NOTHING = object()


class Feeder:
    """The library asks for a source's data once it has checked the options. This must last until the run ends."""

    def __init__(self, handle: int, ignored: Collection[str], encode_path: Callable[[Any], bytes]) -> None:
        self._handle, self._ignored, self._encode_path = handle, ignored, encode_path
        self._callbacks: list[object] = []
        self._latest: object = None
        self.failure: BaseException | None = None
        """What the user's object has raised, if anything. The run has then failed."""

    def add(self, source: Any) -> None:
        if not isinstance(source, (list, tuple)) or not source or isinstance(source[0], Mapping):
            self._add_one(source, "")
        else:
            for number, each in enumerate(source, 1):
                self._add_one(each, f" {number}" if len(source) > 1 else "")

    def _add_one(self, source: Any, number: str) -> None:
        if isinstance(source, (str, os.PathLike)):
            _bridge.add_file(self._handle, self._encode_path(source))
        elif _is_frame(source):
            self._feed(_bridge.FRAME, f"<frame{number}>", self._capsules([source]))
        elif _is_file(source):
            self._feed(_bridge.BYTES, _name_of_file(source, number), _pieces_of_file(source))
        elif isinstance(source, Iterable) and not isinstance(source, (Mapping, bytes, bytearray)):
            self._add_iterable(iter(source), number)
        else:
            raise TypeError(
                "a source must be a path, a frame, a binary file, or an iterable of mappings or of frames, "
                f"and not of type {type(source).__name__}"
            )

    def _add_iterable(self, items: Iterator[Any], number: str) -> None:
        """Its first item tells what it holds."""
        try:
            first = next(items, _NOTHING)
        except Exception as error:
            self._feed(_bridge.RECORDS, f"<records{number}>", _failing(error))
            return
        whole = itertools.chain([] if first is _NOTHING else [first], items)
        if first is _NOTHING or isinstance(first, Mapping):
            self._feed(_bridge.RECORDS, f"<records{number}>", lines_of_records(whole, self._ignored))
        elif _is_frame(first):
            self._feed(_bridge.FRAMES, f"<frames{number}>", self._capsules(whole))
        elif isinstance(first, os.PathLike):
            for path in whole:
                _bridge.add_file(self._handle, self._encode_path(path))
        else:
            raise TypeError(f"an iterable must give mappings or frames, and this one gives {type(first).__name__}")

    def _capsules(self, frames: Iterable[Any]) -> Iterator[object]:
        for frame in frames:
            if not _is_frame(frame):
                raise TypeError(f"a {type(frame).__name__} is among the frames")
            yield as_arrow(frame, self._ignored).__arrow_c_stream__()

    def _feed(self, kind: int, name: str, pieces: Iterator[Any]) -> None:
        """`pieces` are bytes that are not empty, or the capsules of Arrow streams."""

        def give_next(data: Any, size: Any) -> int:
            try:
                self._latest = next(pieces, b"")
            except BaseException as error:  # It must not pass through the library.
                self.failure = error
                self._latest = f"{type(error).__name__}: {error}".encode(errors="replace")
            if isinstance(self._latest, bytes):
                data[0], size[0] = ctypes.cast(ctypes.c_char_p(self._latest), ctypes.c_void_p), len(self._latest)
            else:
                data[0], size[0] = _bridge.capsule_pointer(self._latest, b"arrow_array_stream"), 1
            return int(_bridge.GIVEN if self.failure is None else _bridge.FAILED)

        self._callbacks.append(_bridge.Supplier(give_next))
        _bridge.add_supplier(self._handle, kind, name.encode(errors="replace"), self._callbacks[-1])


def _is_frame(source: Any) -> bool:
    polars = sys.modules.get("polars")
    return (polars is not None and isinstance(source, polars.LazyFrame)) or hasattr(source, "__arrow_c_stream__")


def _is_file(source: Any) -> bool:
    """The readers that pandas gives for a `chunksize` have a `read` too, but it returns frames."""
    return hasattr(source, "read") and not type(source).__module__.startswith("pandas.")


def _failing(error: Exception) -> Iterator[bytes]:
    yield from ()
    raise error


def _name_of_file(file: Any, number: str) -> str:
    """It tells the format, but not the compression, since `gzip.open` keeps the name of what it unpacks."""
    name = getattr(file, "name", None)
    if not isinstance(name, (str, os.PathLike)):
        return f"<file{number}>"
    own_name = re.sub(r"\.(gz|zst|bz2|xz)$", "", os.path.basename(os.fsdecode(name)), flags=re.IGNORECASE)
    return f"<file{number}> {own_name}" if number else own_name


def _pieces_of_file(file: Any) -> Iterator[bytes]:
    if isinstance(file.read(0), str):
        raise TypeError("a file must be opened in binary mode")

    def pieces() -> Iterator[bytes]:
        while (piece := file.read(_PIECE_BYTES)) != b"":
            if piece is None:
                raise BlockingIOError("the file does not wait for its data")
            yield bytes(piece)
        # When it is read in pieces, such a response takes a broken connection for its end.
        http = sys.modules.get("http.client")
        if http is not None and isinstance(file, http.HTTPResponse) and file.length:
            raise http.IncompleteRead(b"", file.length)

    return pieces()
