"""One load of bench/objects.py, in a Python that has SQLAlchemy. It reads its order as JSON, and prints its seconds."""

import csv
import datetime
import importlib
import json
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import sqlalchemy

_READERS: dict[str, Callable[[str], object]] = {"date": datetime.date.fromisoformat, "text": str, "integer": int}


def _records(order: dict[str, Any]) -> Iterator[dict[str, object]]:
    readers = {name: _READERS.get(kind, float) for name, kind in order["types"].items()}
    with open(order["file"], newline="") as lines:
        next(lines)
        for cells in csv.reader(lines):
            yield {name: read(cell) for (name, read), cell in zip(readers.items(), cells)}


def _on_conflict(engine: Any, key: list[str], records: list[dict[str, object]]) -> None:
    """One bulk statement, which writes no row that is equal already."""
    table = sqlalchemy.Table("t", sqlalchemy.MetaData(), autoload_with=engine)
    insert = importlib.import_module(f"sqlalchemy.dialects.{engine.name}").insert(table)
    values = {name: insert.excluded[name] for name in records[0] if name not in key}
    differs = sqlalchemy.or_(*(table.c[name].is_distinct_from(value) for name, value in values.items()))
    with engine.begin() as connection:
        connection.execute(insert.on_conflict_do_update(index_elements=key, set_=values, where=differs), records)


def main() -> None:
    order = json.load(sys.stdin)
    sys.path.insert(0, order["packages"])
    import upsert

    scheme, is_url, rest = order["url"].partition("://")
    engine = sqlalchemy.create_engine(f"{scheme}+psycopg://{rest}" if is_url else f"sqlite:///{order['url']}")
    engine.connect().close()  # An application has imported its driver already.
    records = [] if order["way"] == "generator" else list(_records(order))
    started = time.perf_counter()
    if order["way"] == "sqlalchemy":
        _on_conflict(engine, order["key"], records)
    else:
        upsert.load(records or _records(order), db=engine, table="t", key=order["key"])
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main()
