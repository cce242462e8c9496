"""A nightly load from dicts, against SQLAlchemy; and from nested JSON Lines, against the same records flat."""

import argparse
import collections
import functools
import json
import statistics
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from bench import inputs, tables, workloads
from bench.engine import MEASURED, Engine
from bench.processes import Command, Run, run
from bench.setting import Setting, progress
from bench.shapes import SHAPES

_SHAPE = SHAPES["trades"]
_OBJECTS = {"fill": ("qty", "price"), "booking": ("account", "note")}
_PATHS = [(name, member) for name, members in _OBJECTS.items() for member in members]
_RECORDS_IN_LIST = 5

_Records = Iterable[dict[str, Any]]
_Race = Callable[[Engine, int], list[str]]


def _with_objects(records: _Records) -> _Records:
    for record in records:
        objects = {name: {member: record.pop(member) for member in members} for name, members in _OBJECTS.items()}
        yield record | objects


def _in_lists(records: _Records) -> _Records:
    lists = collections.defaultdict(list)
    for record in records:
        symbol = record.pop("symbol")
        lists[symbol].append(record)
        if len(lists[symbol]) == _RECORDS_IN_LIST:
            yield {"symbol": symbol, "trades": lists.pop(symbol)}
    yield from ({"symbol": symbol, "trades": rest} for symbol, rest in lists.items())


_NESTINGS: dict[str, tuple[Callable[[_Records], _Records], list[str]]] = {
    "Flat": (iter, []),
    "Paths": (_with_objects, [f"--rename={name}.{member}={member}" for name, member in _PATHS]),
    "`--flatten`": (_with_objects, ["--flatten", *(f"--rename={name}_{member}={member}" for name, member in _PATHS)]),
    "`--records`": (_in_lists, ["--records=trades", "--rename=../symbol=symbol"]),
}


class _Night:
    def __init__(self, setting: Setting, engine: Engine, rows: int) -> None:
        self._setting, self._engine, self._template = setting, engine, f"{_SHAPE.name}-{rows}"
        self.file = setting.work / f"{_SHAPE.name}-nightly-{rows}.csv"
        if not self.file.exists():
            inputs.write_csv(self.file, _SHAPE, workloads.file_lines(_SHAPE, workloads.WORKLOADS["nightly"], rows))
        lines = workloads.table_lines(_SHAPE, rows)
        engine.ensure_table(self._template, _SHAPE, lambda: inputs.write_csv(setting.work / "table.csv", _SHAPE, lines))

    def run(self, command: Command, watch_memory: bool = False) -> Run:
        self._engine.copy(self._template, MEASURED)
        return run(command, watch_memory)

    def medians(self, commands: Mapping[str, Command], seconds_of: Callable[[Run], float]) -> list[float]:
        times: dict[str, list[float]] = {way: [] for way in commands}
        fingerprints = set()
        for way in list(commands) * self._setting.runs:
            done = self.run(commands[way])
            times[way].append(seconds_of(done))
            progress(f"{self._engine.name} {self._template}: {way} {times[way][-1]:.3f} s")
            fingerprints.add(self._engine.execute(MEASURED, self._engine.fingerprinting(_SHAPE)))
        if len(fingerprints) > 1:
            raise SystemExit(f"{self._engine.name} {self._template}: the loads left different tables")
        return [statistics.median(seconds) for seconds in times.values()]


def _race_dicts(setting: Setting, python: Path, engine: Engine, rows: int) -> list[str]:
    """A call is timed inside its Python, once the dicts are in a list. Memory is measured with a generator."""
    night = _Night(setting, engine, rows)

    def loading(way: str) -> Command:
        order = {"way": way, "packages": str(setting.upsert.parent / "python"), "file": str(night.file),
                 "types": _SHAPE.types, "key": _SHAPE.key, "url": engine.url(MEASURED)}
        return Command([str(python), "-P", str(Path(__file__).with_name("dict_load.py"))], json.dumps(order))

    ours, theirs = night.medians({way: loading(way) for way in ("list", "sqlalchemy")}, lambda done: float(done.stdout))
    peak = night.run(loading("generator"), watch_memory=True).peak_mib
    return [f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.1f}x", f"{peak:.0f}"]


def _race_nestings(setting: Setting, engine: Engine, rows: int) -> list[str]:
    night = _Night(setting, engine, rows)
    flat = inputs.converted(night.file, _SHAPE, "jsonl", None, setting.upsert)
    commands = {}
    for way, (nest, flags) in _NESTINGS.items():
        file = flat.with_stem(f"{flat.stem}-{nest.__name__}")
        if not file.exists():
            with inputs.whole(file) as draft, flat.open() as lines, draft.open("w") as out:
                out.writelines(json.dumps(each) + "\n" for each in nest(map(json.loads, lines)))
        commands[way] = setting.load(file, engine.url(MEASURED), _SHAPE, flags)
    unit, *others = night.medians(commands, lambda done: done.seconds)
    return [f"{unit:.3f} s", *(f"{seconds / unit:.2f}x" for seconds in others)]


def _table(headings: list[str], engines: Iterator[Engine], sizes: list[int], race: _Race) -> str:
    lines = []
    for engine in engines:
        lines += [[engine.name, f"{rows:,}", *race(engine, rows)] for rows in sizes]
        engine.drop(MEASURED)
    return tables.markdown(["Database", "Rows", *headings], lines)


def _dicts(setting: Setting, engines: Iterator[Engine], options: argparse.Namespace) -> str:
    headings = ["upsert, s", "SQLAlchemy, s", "Its time over ours", "Peak MiB from a generator"]
    return _table(headings, engines, options.rows, functools.partial(_race_dicts, setting, options.python))


def _nested(setting: Setting, engines: Iterator[Engine], options: argparse.Namespace) -> str:
    return _table(list(_NESTINGS), engines, options.rows, functools.partial(_race_nestings, setting))


def add_command(command: Callable[[str, object, str], argparse.ArgumentParser]) -> None:
    dicts = command("dicts", _dicts, "a load from Python's dicts, against SQLAlchemy's bulk ON CONFLICT")
    python = Path(__file__).parents[1] / ".cache/python/bin/python"
    dicts.add_argument("--python", type=Path, default=python, help="a Python as scripts/install-python makes")
    nested = command("nested", _nested, "a load from nested JSON Lines, against the same records flat")
    for sub in (dicts, nested):
        sub.add_argument("--rows", type=int, nargs="+", default=[1_000_000], help="rows in each table")
