"""Measurements on very large tables. They check upsert's counts in place of the table."""

import json
import math
import random
import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench import inputs, page_cache, service, workloads
from bench.engine import Engine
from bench.processes import Command, Run, run
from bench.setting import Setting, progress
from bench.shapes import Shape

_BATCH_ROWS = 20_000
_NIGHTLY = workloads.WORKLOADS["nightly"]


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

    def load(database: str, cached: bool) -> float:
        places = (divmod(row, _BATCH_ROWS) for row in chance.sample(range(batches[database] * _BATCH_ROWS), records))
        revision = chance.randrange(1, 10**9)
        lines = (f"{batch},{shape.line(workloads.stored_number(row), revision)}" for batch, row in places)
        file = inputs.write_csv(setting.work / "look-up.csv", _batched(shape), lines)
        command = setting.load(file, engine.url(database), _batched(shape))
        if cached:  # A preview reads the same pages.
            run(Command(["diff" if word == "load" else word for word in command.words]))
        done = run(command)
        _check_counts(done, inserts=0, changed=records)
        return done.seconds

    times: dict[tuple[str, bool], list[float]] = {(name, cached): [] for name in batches for cached in (False, True)}
    for _ in range(setting.runs):
        for (database, cached), seconds in times.items():
            seconds.append(load(database, cached))
    for database, count in batches.items():
        medians = (f"{statistics.median(times[database, cached]):.3f}" for cached in (False, True))
        yield [engine.name, f"{records:,}", f"{count * _BATCH_ROWS:,}", *medians]


@dataclass
class _BigLoad:
    file: Path
    template: str
    records: int
    table_rows: int
    known: int  # records whose key the table has
    from_disk: list[float] = field(default_factory=list)
    cached: list[float] = field(default_factory=list)


def _big_load(setting: Setting, engine: Engine, shape: Shape, file_gb: float, table_gb: float) -> _BigLoad:
    lines = list(workloads.file_lines(shape, _NIGHTLY, _BATCH_ROWS))
    batches, stored = (math.ceil(gb * 1e9 / sum(map(len, lines))) for gb in (file_gb, table_gb))
    file, template = setting.work / f"big-{shape.name}-{batches}.csv", f"big-{shape.name}-{stored}"
    if not file.exists():
        inputs.write_csv(file, _batched(shape), _repeated(lines, batches))
    _ensure_table(setting, engine, template, shape, stored)
    return _BigLoad(file, template, batches * len(lines), stored * _BATCH_ROWS, min(batches, stored) * _BATCH_ROWS)


def big_files(
    setting: Setting, engine: Engine, shape: Shape, sizes: Iterable[tuple[float, float]], memory: str, served: bool
) -> Iterator[list[str]]:
    """The nightly workload for each size in GB of a file, and of the part of it that the table holds.

    The sizes take turns, first with the file and the table on the disk alone, and then with both in the page cache. One
    further run of each gives its memory, and with no other runs, its time from the disk too.
    """

    def run_once(big: _BigLoad, cached: bool, watched: bool = False) -> Run:
        engine.copy(big.template, "run")
        (page_cache.fill if cached else page_cache.evict)([big.file, *engine.files("run")])
        load = (big.file, engine.url("run"), _batched(shape), ["--memory", memory])
        done = service.post_watched(setting, *load) if served else run(setting.load(*load), watch_memory=watched)
        _check_counts(done, inserts=big.records - big.known, changed=round(big.known * _NIGHTLY.changed))
        progress(f"{engine.name} {big.file.name}, {'cached' if cached else 'from the disk'}: {done.seconds:.2f} s")
        return done

    loads = [_big_load(setting, engine, shape, *size) for size in sizes]
    for _ in range(setting.runs):
        for big in loads:
            big.from_disk.append(run_once(big, cached=False).seconds)
        for big in loads:
            big.cached.append(run_once(big, cached=True).seconds)
    for big in loads:
        watched = run_once(big, cached=False, watched=True)
        amounts = [f"{big.file.stat().st_size / 1e9:.2f}", f"{big.records:,}", f"{big.table_rows:,}"]
        times = (big.from_disk or [watched.seconds], big.cached)
        medians = (f"{statistics.median(seconds):.2f}" if seconds else "" for seconds in times)
        yield [engine.name, shape.name, *amounts, memory, f"{watched.peak_mib:.0f}", *medians]
    engine.drop("run")
