"""One workload on one table: upsert and its rivals take turns, each from the same checkpointed copy."""

import contextlib
import json
import shlex
import statistics
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench import duck, inputs, service, workloads
from bench.engine import MEASURED, Engine
from bench.link import Traffic
from bench.processes import Command, run, seconds_of
from bench.setting import Setting, progress
from bench.shapes import Shape
from bench.workloads import Workload

UPSERT, SQL, DUCKDB, FLOOR = "upsert", "SQL", "DuckDB script", "floor"


@dataclass(frozen=True)
class Field:
    """Who races beside plain upsert."""

    variants: list[str]  # further flags for upsert
    formats: list[str]
    rivals: list[str]
    duckdb_python: Path | None
    watch_memory: bool
    served: bool  # the same load is also posted to `upsert serve`
    other_build: Path | None = None  # another executable, to compare a change with


@dataclass
class Contender:
    ways: dict[str, list[Command]]  # only the fastest goes on after the first round
    preparation: list[Command] = field(default_factory=list)  # not timed


@dataclass(frozen=True)
class Result:
    engine: str
    shape: str
    workload: str
    seconds: dict[str, float]  # each contender's median
    peak_mib: dict[str, float]
    traffic: dict[str, Traffic]  # of each contender's last run, if there is a link


class Race:
    def __init__(self, setting: Setting, engine: Engine, shape: Shape, workload: Workload, rows: int) -> None:
        self._setting, self._engine, self._shape, self._workload = setting, engine, shape, workload
        self._name = f"{engine.name} {shape.name} {workload.name} {rows}"
        self._template = f"{shape.name}-{0 if workload.into_empty_table else rows}"
        self._fingerprint = ""
        self._traffic: dict[str, Traffic] = {}
        self._keyed = None if workload.appends else shape

        self._file = setting.work / f"{shape.name}-{workload.name}-{rows}.csv"
        if not self._file.exists():
            inputs.write_csv(self._file, shape, workloads.file_lines(shape, workload, rows))

        def contents() -> Path:
            return inputs.write_csv(setting.work / "table.csv", shape, workloads.table_lines(shape, rows))

        engine.ensure_table(self._template, shape, None if workload.into_empty_table else contents)

    def fresh_load(self, flags: str, suffix: str | None = None, duckdb_python: Path | None = None) -> Command:
        """Restores the table, and returns upsert's command."""
        self._engine.copy(self._template, MEASURED)
        file = self._file
        if suffix:
            file = inputs.converted(file, self._shape, suffix, duckdb_python, self._setting.upsert)
        return self._setting.load(file, self._engine.url(MEASURED), self._keyed, shlex.split(flags))

    def run(self, entrants: Field) -> Result:
        loads = self._loads(entrants)
        contenders = {name: Contender({"": [load]}) for name, load in loads.items()} | self._rivals(entrants)
        with contextlib.ExitStack() as stack:
            if entrants.served:
                server = stack.enter_context(service.serving(self._setting, self._engine.url(MEASURED), self._keyed))
                contenders[f"{UPSERT} serve"] = Contender({"": [server.post(self._file)]})
            times = {name: [self._first_round(name, contender)] for name, contender in contenders.items()}
            for _ in range(self._setting.runs - 1):
                for name, contender in contenders.items():
                    (way,) = contender.ways
                    times[name].append(self._time(name, contender, way))

        peaks = {}
        for name, load in loads.items() if entrants.watch_memory else ():
            self._engine.copy(self._template, MEASURED)
            peaks[name] = run(load, watch_memory=True).peak_mib
        self._engine.drop(MEASURED)
        medians = {name: statistics.median(seconds) for name, seconds in times.items()}
        return Result(self._engine.name, self._shape.name, self._workload.name, medians, peaks, self._traffic)

    def _loads(self, entrants: Field) -> dict[str, Command]:
        def load(file: Path, flags: str = "") -> Command:
            return self._setting.load(file, self._engine.url(MEASURED), self._keyed, shlex.split(flags))

        loads = {UPSERT: load(self._file)}
        if entrants.other_build:
            other = replace(self._setting, upsert=entrants.other_build.resolve())
            loads[f"{UPSERT} (other build)"] = other.load(self._file, self._engine.url(MEASURED), self._keyed)
        for flags in entrants.variants:
            loads[f"{UPSERT} {flags}"] = load(self._file, flags)
        for suffix in entrants.formats:
            file = inputs.converted(self._file, self._shape, suffix, entrants.duckdb_python, self._setting.upsert)
            loads[f"{UPSERT} .{suffix}"] = load(file)
        return loads

    def _rivals(self, entrants: Field) -> dict[str, Contender]:
        engine, shape, workload = self._engine, self._shape, self._workload

        def script(text: str) -> Command:
            return engine.script(MEASURED, text)

        def merges(file: Path, *before: Command) -> Contender:
            return Contender({way: [*before, script(text)] for way, text in engine.merges(shape, file).items()})

        rivals = {}
        if workload.appends:
            rivals[SQL] = Contender({"import": [script(engine.importing(self._file, "t"))]})
        else:
            prepare, unavoidable = engine.floor(shape, self._file, workload.repeats_table)
            rivals[SQL] = merges(self._file)
            rivals[FLOOR] = Contender({"": [script(unavoidable)]}, [script(prepare)])
        # Dumping the table pays only where the file repeats it.
        if entrants.duckdb_python and workload.repeats_table and not workload.into_empty_table:
            dump, difference = self._setting.work / "dump.csv", self._setting.work / "difference.csv"
            compare = duck.difference(entrants.duckdb_python, shape, self._file, dump, difference)
            rivals[DUCKDB] = merges(difference, script(engine.dumping(shape, dump)), compare)
        return {name: rival for name, rival in rivals.items() if name in entrants.rivals}

    def _first_round(self, name: str, contender: Contender) -> float:
        """Settles the contender's fastest way, which the work folder remembers, and checks the table that it leaves."""
        memory = self._setting.work / "fastest.json"
        fastest: dict[str, str] = json.loads(memory.read_text()) if memory.exists() else {}
        entry = f"{self._name} {name}"
        times = {}
        for way in [fastest[entry]] if fastest.get(entry) in contender.ways else contender.ways:
            times[way] = self._time(name, contender, way)
            fingerprint = self._engine.execute(MEASURED, self._engine.fingerprinting(self._shape))
            self._fingerprint = self._fingerprint or fingerprint
            if fingerprint != self._fingerprint:
                raise SystemExit(f"{self._name}: {name} and {UPSERT} left different tables")
        best = min(times, key=times.__getitem__)
        if len(contender.ways) > 1:
            memory.write_text(json.dumps(fastest | {entry: best}, indent=2))
        contender.ways = {best: contender.ways[best]}
        return times[best]

    def _time(self, name: str, contender: Contender, way: str) -> float:
        self._engine.copy(self._template, MEASURED)
        seconds_of(contender.preparation)
        self._engine.take_traffic()
        seconds = seconds_of(contender.ways[way])
        if traffic := self._engine.take_traffic():
            self._traffic[name] = traffic
        progress(f"{self._name}: {name}{f' ({way})' if way else ''} {seconds:.3f} s")
        return seconds
