"""Measures upsert. Tables go to stdout as Markdown, and each run's time to stderr.

Inputs, table templates and the choice of each baseline's fastest form are kept in the work folder, so a second
benchmark starts at once. Delete that folder after changing the data.
"""

import argparse
import contextlib
import tempfile
from collections.abc import Generator, Iterator
from pathlib import Path

from bench import (
    chart, copies, cores, designs, features, frames, inputs, jobs, objects, postgres, race, review, scale, tables,
)
from bench.engine import Engine
from bench.setting import Setting
from bench.shapes import SHAPES
from bench.sqlite import Sqlite
from bench.workloads import WORKLOADS

_ENGINES = ["sqlite", "postgres"]


def _engines(options: argparse.Namespace) -> Generator[Engine, None, None]:
    if "sqlite" in options.engine and not options.link:
        yield Sqlite(options.work)
    if "postgres" in options.engine:
        with postgres.server(options.work / "postgres") as server:
            if options.link:
                server.move_behind_link(*options.link)
            yield server


def _race(setting: Setting, engines: Iterator[Engine], options: argparse.Namespace) -> str:
    rivals = [] if options.alone else [race.SQL, race.DUCKDB]
    rivals += [race.FLOOR] if options.floor else []
    field = race.Field(
        options.variant, options.format, rivals, options.duckdb, not options.no_memory, options.served, options.against
    )
    results = [
        race.Race(setting, engine, SHAPES[shape], WORKLOADS[workload], options.rows).run(field)
        for engine in engines
        for shape in options.shape
        for workload in options.workload
    ]
    if options.svg:
        options.svg.write_text(chart.svg(results))
    return tables.races(results)


def _look_up(setting: Setting, engines: Iterator[Engine], options: argparse.Namespace) -> str:
    rows = (
        row
        for engine in engines
        for shape in options.shape
        for row in scale.look_up(setting, engine, SHAPES[shape], options.rows, options.records)
    )
    return tables.markdown(["Database", "Records", "Table rows", "Seconds", "With its pages cached"], rows)


def _big_file(setting: Setting, engines: Iterator[Engine], options: argparse.Namespace) -> str:
    sizes = [(gb, gb if options.table_gb is None else options.table_gb) for gb in options.gb]
    rows = (
        row
        for engine in engines
        for shape in options.shape
        for row in scale.big_files(setting, engine, SHAPES[shape], sizes, options.memory, options.served)
    )
    load = ["Database", "Shape", "File, GB", "Records", "Table rows", "`--memory`"]
    return tables.markdown([*load, "Peak MiB", "Seconds from the disk", "With both cached"], rows)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    commands = parser.add_subparsers(required=True)

    def command(name: str, measure: object, summary: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
        sub.set_defaults(measure=measure)
        sub.add_argument("--upsert", type=Path, default=Path(__file__).parents[1] / "build/upsert", help="executable")
        sub.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "upsert-bench"), help="work folder")
        sub.add_argument("--engine", nargs="+", choices=_ENGINES, default=_ENGINES, help="databases")
        sub.add_argument("--shape", nargs="+", choices=SHAPES, default=["trades"], help="tables")
        sub.add_argument("--runs", type=int, default=3, help="how many runs a median is taken of")
        sub.add_argument("--link", type=float, nargs=2, metavar=("MBIT", "MS"), help="PostgreSQL alone, across a link")
        return sub

    sub = command("race", _race, "upsert against the baselines")
    sub.add_argument("--rows", type=int, default=1_000_000, help="rows in the table")
    main_workloads = [name for name, workload in WORKLOADS.items() if not workload.appends]
    sub.add_argument("--workload", nargs="+", choices=WORKLOADS, default=main_workloads, help="files")
    sub.add_argument("--duckdb", type=Path, metavar="PYTHON", help="a Python that has duckdb: adds the DuckDB script")
    sub.add_argument("--floor", action="store_true", help="add the database's own time to read, and write the changes")
    sub.add_argument("--alone", action="store_true", help="leave out the baselines")
    sub.add_argument("--variant", action="append", default=[], help="add a run with flags: --variant='--workers 1'")
    sub.add_argument("--format", nargs="+", choices=inputs.FORMATS, default=[], help="add runs from these formats")
    sub.add_argument("--served", action="store_true", help="add a run that posts the file to upsert serve")
    sub.add_argument("--against", type=Path, metavar="UPSERT", help="add runs of another build, in turns with this one")
    sub.add_argument("--no-memory", action="store_true", help="leave out the further run that measures memory")
    sub.add_argument("--svg", type=Path, help="write a chart")

    sub = command("look-up", _look_up, "a small file into tables of very different sizes")
    sub.add_argument("--rows", type=int, nargs="+", default=[200_000, 20_000_000], help="rows in each table")
    sub.add_argument("--records", type=int, default=1000, help="records in the file")

    sub = command("big-file", _big_file, "the time of large loads, and the memory of all upsert's processes")
    sub.add_argument("--gb", type=float, nargs="+", default=[0.2, 2], help="each file's size")
    sub.add_argument("--table-gb", type=float, help="the table's size as CSV, if not the file's")
    sub.add_argument("--memory", default="512M", help="upsert's --memory")
    sub.add_argument("--served", action="store_true", help="post the file to upsert serve")

    for module in (copies, cores, designs, features, frames, jobs, objects, review):
        module.add_command(command)
    return parser


def main() -> None:
    options = _parser().parse_args()
    options.work = options.work.resolve()
    options.work.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(_engines(options)) as engines:
        print(options.measure(Setting(options.upsert.resolve(), options.work, options.runs), engines, options))


if __name__ == "__main__":
    main()
