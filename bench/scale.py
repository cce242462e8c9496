"""Measurements on tables too large to copy for each run. They check upsert's counts in place of the table."""

import json
import math
import random
import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bench import inputs, service, workloads
from bench.engine import Engine
from bench.processes import Run, run
from bench.setting import Setting, progress
from bench.shapes import Shape

_BATCH_ROWS = 20_000


def _batched(shape: Shape) -> Shape:
    """`shape` under one more key column, so that one batch of rows can be repeated at the speed of the disk."""
    return replace(shape, types={"batch": "integer"} | shape.types, key=("batch", *shape.key))


def _repeated(lines: Iterable[str], batches: int) -> Iterator[str]:
    parts = ["", *lines]
    return (f"{batch},".join(parts) for batch in range(batches))


def _ensure_table(setting: Setting, engine: Engine, database: str, shape: Shape, batches: int) -> None:
    def contents() -> Path:
        progress(f"{engine.name}: filling a table of {batches * _BATCH_ROWS:,} rows")
        lines = _repeated(workloads.table_lines(shape, _BATCH_ROWS), batches)
        return inputs.write_csv(setting.work / "table.csv", _batched(shape), lines)

    engine.ensure_table(database, _batched(shape), contents)


def _check_counts(done: Run, **expected: int) -> None:
    load = json.loads(done.stdout)["loads"][0]
    if not expected.items() <= load.items():
        raise SystemExit(f"expected {expected}, but upsert reported {load}")


def look_up(setting: Setting, engine: Engine, shape: Shape, sizes: Sequence[int], records: int) -> Iterator[list[str]]:
    """A small file into tables of each size. Every run changes other rows, so that the tables can be kept."""
    chance = random.SystemRandom()
    batches = {f"look-up-{shape.name}-{rows}": math.ceil(rows / _BATCH_ROWS) for rows in sizes}
    for database, count in batches.items():
        _ensure_table(setting, engine, database, shape, count)

    times: dict[str, list[float]] = {database: [] for database in batches}
    for _ in range(setting.runs):
        for database, count in batches.items():
            places = (divmod(row, _BATCH_ROWS) for row in chance.sample(range(count * _BATCH_ROWS), records))
            revision = chance.randrange(1, 10**9)
            lines = (f"{batch},{shape.line(workloads.stored_number(row), revision)}" for batch, row in places)
            file = inputs.write_csv(setting.work / "look-up.csv", _batched(shape), lines)
            done = run(setting.load(file, engine.url(database), _batched(shape)))
            _check_counts(done, inserts=0, changed=records)
            times[database].append(done.seconds)
    for database, count in batches.items():
        yield [engine.name, f"{records:,}", f"{count * _BATCH_ROWS:,}", f"{statistics.median(times[database]):.3f}"]


def big_file(
    setting: Setting, engine: Engine, shape: Shape, file_gb: float, table_gb: float, memory: str, served: bool
) -> list[str]:
    """The nightly workload as one large file, into a table that holds the first `table_gb` of it, counted as CSV."""
    nightly = workloads.WORKLOADS["nightly"]
    lines = list(workloads.file_lines(shape, nightly, _BATCH_ROWS))
    batches, stored = (math.ceil(gb * 1e9 / sum(map(len, lines))) for gb in (file_gb, table_gb))
    file = setting.work / f"big-{shape.name}-{batches}.csv"
    if not file.exists():
        inputs.write_csv(file, _batched(shape), _repeated(lines, batches))

    engine.drop("big")
    _ensure_table(setting, engine, "big", shape, stored)
    load = (file, engine.url("big"), _batched(shape), ["--memory", memory])
    done = service.post_watched(setting, *load) if served else run(setting.load(*load), watch_memory=True)
    engine.drop("big")
    known = min(batches, stored) * _BATCH_ROWS
    _check_counts(done, inserts=batches * len(lines) - known, changed=round(known * nightly.changed))
    sizes = [f"{file.stat().st_size / 1e9:.2f}", f"{batches * len(lines):,}", f"{stored * _BATCH_ROWS:,}"]
    return [engine.name, *sizes, memory, f"{done.peak_mib:.0f}", f"{done.seconds:.1f}"]
