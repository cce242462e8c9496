"""How a nightly `diff` shares its CPU time among processes, and what follows from that for more cores."""

import argparse
import contextlib
import math
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from bench import inputs, tables
from bench.engine import Engine
from bench.processes import Command, pids, status_of
from bench.race import Race
from bench.setting import Setting
from bench.shapes import SHAPES
from bench.workloads import WORKLOADS


def _cpu_seconds(pid: int) -> float:
    """Reads the clock that clock_getcpuclockid(3) would give, which Python does not offer."""
    return time.clock_gettime(~pid << 3 | 2)


def _cpu_of_each_process(command: Command, server: int | None) -> list[float]:
    """Covers the command's processes and the server's new ones. Each may lose its last two milliseconds."""
    seen = pids()
    seconds: dict[int, float] = {}
    with subprocess.Popen(command.words, stdout=subprocess.DEVNULL, start_new_session=True) as child:
        while child.poll() is None:
            for pid in sorted(pids() - seen):
                seen.add(pid)
                with contextlib.suppress(OSError):
                    parent = int(status_of(pid)[1])
                    if pid == child.pid or parent == server or parent in seconds:
                        seconds[pid] = 0
            for pid in seconds:
                with contextlib.suppress(OSError):
                    seconds[pid] = _cpu_seconds(pid)
            time.sleep(0.002)
    if child.returncode != 0:
        raise SystemExit(f"exit {child.returncode} from {command.words}")
    return list(seconds.values())


def _rows(setting: Setting, engine: Engine, shape: str, options: argparse.Namespace) -> Iterator[list[str]]:
    race = Race(setting, engine, SHAPES[shape], WORKLOADS["nightly"], options.rows)
    runs: dict[int, list[list[float]]] = {workers: [] for workers in options.workers}
    for _ in range(setting.runs):
        for workers, found in runs.items():
            program, _load, *rest = race.fresh_load(f"--workers {workers}", options.format, options.duckdb).words
            found.append(_cpu_of_each_process(Command([program, "diff", *rest]), engine.server_pid()))
    first_total = 0.0
    for workers, found in runs.items():
        total = statistics.median([math.fsum(run) for run in found])
        busiest = statistics.median([max(run) for run in found])
        first_total = first_total or total
        figures = [f"{total:.2f}", f"{total / first_total:.2f}x", f"{busiest / total:.0%}"]
        yield [engine.name, shape, str(workers), *figures, f"{max(busiest, total / workers):.2f}"]


def _measure(setting: Setting, engines: Iterator[Engine], options: argparse.Namespace) -> str:
    header = ["Database", "Table", "Workers", "CPU seconds", "Over the first row", "Busiest process"]
    rows = (row for engine in engines for shape in options.shape for row in _rows(setting, engine, shape, options))
    return tables.markdown([*header, "Least seconds, with a core for each worker"], rows)


def add_command(command: Callable[[str, object, str], argparse.ArgumentParser]) -> None:
    sub = command("cores", _measure, "each process's share of the CPU time of a nightly diff")
    sub.add_argument("--rows", type=int, default=1_000_000, help="rows in the table")
    sub.add_argument("--format", choices=inputs.FORMATS, help="the file's format, if not CSV")
    sub.add_argument("--duckdb", type=Path, metavar="PYTHON", help="a Python that has duckdb, to write Parquet")
    sub.add_argument("--workers", type=int, nargs="+", default=[2, 4, 8, 16], help="the numbers of workers to compare")
