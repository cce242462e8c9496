"""Merge a file, a data frame or dicts into a SQLite or PostgreSQL table by key.

    report = upsert.load(frame, db="stocks.db", table="stocks", key=["date", "trans", "symbol"], dry_run=True)

Each function but `read` is a command of the `upsert` executable, and its keyword arguments are its flags.
"""

from upsert._commands import __version__, apply, copy, diff, export, inspect, load, run, undo
from upsert._read import read
from upsert._report import Counts, Error, Inspection, Load, Problem, Progress, Remedy, Report

__all__ = [
    "Counts", "Error", "Inspection", "Load", "Problem", "Progress", "Remedy", "Report",
    "__version__", "apply", "copy", "diff", "export", "inspect", "load", "read", "run", "undo",
]
