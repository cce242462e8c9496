"""The changed and the rejected rows of a run, which wait in temporary files until they are asked for."""

import json
import os
import tempfile
import weakref
from collections.abc import Iterator
from typing import Any

_PIECE_BYTES = 1 << 16


class KeptLines:
    """A file of JSON Lines that has no name. Any number of readers can go through it at once."""

    def __init__(self, contents: bytes = b"") -> None:
        self._file = tempfile.TemporaryFile(buffering=0)
        weakref.finalize(self, self._file.close)
        self._file.write(contents)

    def fileno(self) -> int:
        return self._file.fileno()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        unfinished: list[bytes] = []
        for piece in self._pieces():
            *ends, rest = piece.split(b"\n")
            for end in ends:
                yield json.loads(b"".join([*unfinished, end]))
                unfinished.clear()
            unfinished.append(rest)

    def __reduce__(self) -> tuple[Any, ...]:
        return KeptLines, (b"".join(self._pieces()),)

    def _pieces(self) -> Iterator[bytes]:
        offset = 0
        while piece := os.pread(self.fileno(), _PIECE_BYTES, offset):
            offset += len(piece)
            yield piece


class KeptRows:
    def __init__(self) -> None:
        self.changes, self.rejects = KeptLines(), KeptLines()

    def changed(self) -> Iterator[dict[str, Any]]:
        """The lines of a changes file, with each row's key among its other values."""
        for change in self.changes:
            if "op" in change:
                rows = {side: _row_of(change["key"], change[side]) for side in ("before", "after")}
                yield {"op": change["op"], "table": change["table"], "line": change.get("line"), **rows}


def _row_of(key: dict[str, Any], rest: dict[str, Any] | None) -> dict[str, Any] | None:
    return None if rest is None else {name: _value_of(value) for name, value in (key | rest).items()}


def _value_of(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return float(value["real"]) if "real" in value else bytes.fromhex(value["bytes"][2:])
