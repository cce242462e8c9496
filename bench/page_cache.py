"""Decides whether a run finds its files in memory. Left to chance, small files stay there and large ones do not."""

import os
from collections.abc import Iterable
from pathlib import Path


def fill(paths: Iterable[Path]) -> None:
    buffer = bytearray(1 << 20)
    for path in paths:
        with path.open("rb", buffering=0) as file:
            while file.readinto(buffer):
                pass


def evict(paths: Iterable[Path]) -> None:
    for path in paths:
        with path.open("rb") as file:
            os.fsync(file)  # The kernel keeps the pages that it has yet to write.
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
