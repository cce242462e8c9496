"""Every feature through every interface, each as a multiple of the command's plain CSV load of the same file."""

import argparse
import shutil
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from bench import inputs, tables, workloads
from bench.engine import MEASURED, Engine
from bench.interfaces import INTERFACES, Call, Options
from bench.setting import Setting, progress
from bench.shapes import SHAPES

_SHAPE = SHAPES["readings"]
_PLAIN = "Plain CSV"
_VERSIONS = f"""alter table t add since date default '2020-01-01'; alter table t add until date; drop index t_key;
    create unique index t_key on t({_SHAPE.key_columns}) where until is null;"""
_LEVELS = f"""create table levels(id integer primary key, code integer unique);
    insert into levels values {", ".join(f"({number}, {number})" for number in range(100))};"""


@dataclass(frozen=True)
class Feature:
    name: str
    call: Call
    fresh_table: bool = True  # otherwise it goes on from what the feature before it left
    preparation: str = ""  # SQL that is not timed


def _with_bad_rows(source: Path) -> Path:
    """Every tenth record's last value is spoilt."""
    path = source.with_suffix(".bad.csv")
    if not path.exists():
        with inputs.whole(path) as draft, source.open() as lines, draft.open("w") as out:
            out.writelines(line[:-1] + "x\n" if number % 10 == 9 else line for number, line in enumerate(lines))
    return path


def _features(setting: Setting, source_url: str, file: Path, duckdb: Path | None) -> Iterator[Feature]:
    out = setting.work / "out"
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    plan = out / "plan.jsonl"
    keyed: Options = {"table": "t", "key": ",".join(_SHAPE.key)}

    def load(options: Options, source: Path | None = file) -> Call:
        return Call("load", source, keyed | options)

    def flagged(options: Options, preparation: str = "") -> Feature:
        names = (f"`--{name} {value}`" if name == "mode" else f"`--{name}`" for name, value in options.items())
        return Feature(", ".join(names), load(options), preparation=preparation)

    yield Feature(_PLAIN, load({}))
    yield Feature("A pipe", replace(load({}), is_piped=True))
    suffixes = [
        suffix
        for suffix in inputs.FORMATS
        if (suffix != "xlsx" or inputs.fits_a_sheet(file)) and (suffix != "parquet" or duckdb)
    ]
    for suffix in suffixes:
        yield Feature(f".{suffix}", load({}, inputs.converted(file, _SHAPE, suffix, duckdb, setting.upsert)))
    yield Feature("`--from-db`", load({"from-db": source_url, "from-table": "t"}, None))
    yield flagged({"mode": "insert"})
    yield flagged({"mode": "sync", "soft-delete": "touched"})
    yield flagged({"newer": "qty"})
    yield flagged({"where": "battery>=10"})
    yield flagged({"delete-when": "battery=0"})
    yield flagged({"scope": "device"})
    yield flagged({"history": "since,until"}, _VERSIONS)
    yield flagged({"look-up": "battery=levels.code"}, _LEVELS)
    yield flagged({"stamp": "touched", "no-compare": "battery", "insert-only": "site", "log-table": "loads"})
    yield flagged({"before": "select 1", "check": "select 1 where 1 = 0"})
    yield flagged({"changes": str(out), "report": str(out / "report.html")})
    rejects: Options = {"rejects": str(out / "bad.jsonl"), "max-rejects": "11%"}
    yield Feature("10% rejects", load(rejects, _with_bad_rows(file)))
    yield flagged({"dry-run": True})
    yield Feature("`diff --changes`", Call("diff", file, keyed | {"changes": str(plan)}), False)
    yield Feature("`apply`", Call("apply", plan, {}), False)
    yield Feature("`undo`", Call("undo", plan, {}), False)
    yield Feature("`inspect`", Call("inspect", file, {"table": "t"}), False)
    for suffix in ("csv", *(each for each in suffixes if each in ("jsonl", "xlsx", "parquet"))):
        yield Feature(f"`export` to .{suffix}", Call("export", None, {"table": "t", "to": f"{out}/t.{suffix}"}), False)
    yield Feature("`--create`, all rows new", load({"table": "made", "create": True}), False)


def _time_all(setting: Setting, engine: Engine, rows: int, options: argparse.Namespace) -> dict[str, dict[str, float]]:
    """Each feature's median time with the nightly workload, for each interface."""
    template, url = f"{_SHAPE.name}-{rows}", engine.url(MEASURED)
    file = setting.work / f"{_SHAPE.name}-nightly-{rows}.csv"
    if not file.exists():
        inputs.write_csv(file, _SHAPE, workloads.file_lines(_SHAPE, workloads.WORKLOADS["nightly"], rows))
    table = setting.work / "table.csv"
    engine.ensure_table(template, _SHAPE, lambda: inputs.write_csv(table, _SHAPE, workloads.table_lines(_SHAPE, rows)))

    times: dict[str, dict[str, list[float]]] = {name: {} for name in options.interface}
    for name in options.interface * setting.runs:
        for feature in _features(setting, engine.url(template), file, options.duckdb):
            if not INTERFACES[name].can_make(feature.call):
                continue
            if feature.fresh_table:
                engine.copy(template, MEASURED)
            if feature.preparation:
                engine.execute(MEASURED, feature.preparation)
            seconds = INTERFACES[name].seconds(setting, url, feature.call)
            times[name].setdefault(feature.name, []).append(seconds)
            progress(f"{engine.name} {rows} {name}: {feature.name} {seconds:.3f} s")
    engine.drop(MEASURED)
    shutil.rmtree(setting.work / "out")
    return {name: {feature: statistics.median(runs) for feature, runs in each.items()} for name, each in times.items()}


def _measure(setting: Setting, engines: Iterator[Engine], options: argparse.Namespace) -> str:
    multiples: dict[str, dict[str, str]] = {}
    for engine in engines:
        for rows in options.rows:
            times = _time_all(setting, engine, rows, options)
            unit = times[options.interface[0]][_PLAIN]
            for name, each in times.items():
                column = {feature: f"{seconds / unit:.2f}" for feature, seconds in each.items()}
                multiples[f"{engine.name}, {rows:,}, {name}"] = column | {_PLAIN: f"{each[_PLAIN]:.3f} s"}
    names = max(multiples.values(), key=len)
    lines = ([name, *(column.get(name, "") for column in multiples.values())] for name in names)
    return tables.markdown(["Feature", *multiples], lines)


def add_command(command: Callable[[str, object, str], argparse.ArgumentParser]) -> None:
    sub = command("features", _measure, "every feature as a multiple of the plain load, on a table of its own")
    sub.add_argument("--rows", type=int, nargs="+", default=[100, 5_000_000], help="rows in each table")
    sub.add_argument("--interface", nargs="+", choices=INTERFACES, default=list(INTERFACES), help="interfaces")
    sub.add_argument("--duckdb", type=Path, metavar="PYTHON", help="a Python that has duckdb: adds Parquet")
