"""Reads a table as an Arrow stream."""

import importlib
import os
import tempfile
from typing import Any

from upsert._call import Assignments, Database
from upsert._commands import export


def read(*, db: Database | None = None, table: str, scope: Assignments | None = None, wait: float | None = None) -> Any:
    """Read a table or a view as a `pyarrow.RecordBatchReader`, which pandas, Polars and DuckDB all take.

    The rows are first copied from one snapshot to a temporary file, so a slow reader keeps no transaction open. The
    arguments are those of `export`.

    Raises:
        Error: The table cannot be read.
    """
    pyarrow, parquet = map(importlib.import_module, ("pyarrow", "pyarrow.parquet"))
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "rows.parquet")
        export(db=db, table=table, scope=scope, wait=wait, to=path)
        rows = parquet.ParquetFile(path, pre_buffer=False)  # It stays open when its name is gone.
    return pyarrow.RecordBatchReader.from_batches(rows.schema_arrow, rows.iter_batches())
