"""The steps that need DuckDB. They run in whichever Python has it, so the benchmark itself needs no package."""

from pathlib import Path

from bench.processes import Command
from bench.shapes import Shape


def _sql(python: Path, statement: str) -> Command:
    return Command([str(python), "-c", "import duckdb, sys; duckdb.sql(sys.argv[1])", statement])


def _scan(shape: Shape, file: Path) -> str:
    return f"from read_csv('{file}', auto_detect = false, header = true, escape = '\"', columns = {shape.types!r})"


def difference(python: Path, shape: Shape, file: Path, dump: Path, result: Path) -> Command:
    return _sql(python, f"copy ({_scan(shape, file)} except {_scan(shape, dump)}) to '{result}' (header)")


def to_parquet(python: Path, shape: Shape, file: Path, result: Path) -> Command:
    return _sql(python, f"copy ({_scan(shape, file)}) to '{result}' (format parquet)")
