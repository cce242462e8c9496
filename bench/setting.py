"""What every kind of measurement is given."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.processes import Command
from bench.shapes import Shape


@dataclass(frozen=True)
class Setting:
    upsert: Path
    work: Path
    runs: int

    def load(self, file: Path, url: str, shape: Shape | None, flags: Sequence[str] = ()) -> Command:
        """Merges by the key of `shape`. With none, it appends."""
        how = ["--key", ",".join(shape.key)] if shape else ["--mode", "append"]
        return Command([str(self.upsert), "load", str(file), "--db", url, "--table", "t", "--json", *how, *flags])


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
