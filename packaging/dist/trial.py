"""Runs the stocks example from the archive and from the wheel, as a workbook and as Parquet."""

import sqlite3
import subprocess
import venv
from pathlib import Path

_STOCKS = Path(__file__).resolve().parents[2] / "samples/stocks"
_WORKBOOK = str(_STOCKS / "stocks_update_1.xlsx")
_TABLE = ["--db", "stocks.db", "--table", "stocks"]


def _run(command: list[str | Path], folder: Path) -> str:
    """LD_BIND_NOW makes a symbol that was renamed wrongly fail here, and not when a user first reaches it."""
    return subprocess.check_output(command, cwd=folder, env={"LD_BIND_NOW": "1"}, text=True)


def _expect_stocks_example(command: list[str | Path], folder: Path) -> None:
    (folder / "stocks.db").unlink(missing_ok=True)
    database = sqlite3.connect(folder / "stocks.db")
    database.executescript((_STOCKS / "stocks.sql").read_text())
    database.close()
    printed = _run(command, folder)
    if "stocks selects:12 inserts:5 updates:7 (changed:3 unchanged:4)" not in printed:
        raise SystemExit(f"{command[0]} printed: {printed}")


def _try_command(upsert: Path, folder: Path) -> None:
    """Leaves stocks.parquet in the folder."""
    _expect_stocks_example([upsert, "load", _WORKBOOK, *_TABLE, "--key", "date,trans,symbol"], folder)
    (folder / "stocks.parquet").unlink(missing_ok=True)
    _run([upsert, "export", *_TABLE, "--to", "stocks.parquet"], folder)
    _expect_stocks_example([upsert, "load", "stocks.parquet", *_TABLE, "--key", "date,trans,symbol"], folder)


def try_out(archive: Path, wheel: Path, folder: Path) -> None:
    folder.mkdir()
    subprocess.run(["tar", "--extract", "--file", archive], cwd=folder, check=True)
    _try_command(folder / archive.name.removesuffix(".tar.gz") / "bin/upsert", folder)

    venv.create(folder / "venv", with_pip=True)
    python = folder / "venv/bin/python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-index", wheel], check=True)
    _try_command(folder / "venv/bin/upsert", folder)
    for file in (_WORKBOOK, "stocks.parquet"):
        script = f"import upsert; print(upsert.load({file!r}, db='stocks.db', table='stocks', key='date,trans,symbol'))"
        _expect_stocks_example([python, "-c", script], folder)
