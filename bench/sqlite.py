"""SQLite through its shell, with its default journal and durability."""

import os
import shutil
from pathlib import Path

from bench.engine import Engine, assignments, changed_rows, new_rows, on_conflict, same_key, update_then_insert
from bench.inputs import whole
from bench.processes import Command
from bench.shapes import Shape

_TUNING = "pragma cache_size = -262144; pragma temp_store = memory; pragma foreign_keys = on;"


class Sqlite(Engine):
    name = "SQLite"

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _path(self, database: str) -> Path:
        return self._folder / f"{database}.db"

    def url(self, database: str) -> str:
        return str(self._path(database))

    def script(self, database: str, text: str) -> Command:
        return Command(["sqlite3", "-bail", "-init", os.devnull, self.url(database)], text + "\n")

    def exists(self, database: str) -> bool:
        return self._path(database).exists()

    def drop(self, database: str) -> None:
        for suffix in ("", "-journal"):
            Path(self.url(database) + suffix).unlink(missing_ok=True)

    def create(self, database: str, script: str) -> None:
        with whole(self._path(database)) as draft:
            self.execute(draft.stem, f"pragma journal_mode = off; pragma cache_size = -262144;\n{script}\nanalyze;")

    def copy(self, template: str, database: str) -> None:
        self.drop(database)
        with shutil.copyfile(self._path(template), self._path(database)).open() as copied:
            os.fsync(copied)

    def files(self, database: str) -> list[Path]:
        return [self._path(database)]

    def importing(self, file: Path, table: str) -> str:
        return f".import --csv --skip 1 '{file}' {table}"

    def settling(self, shape: Shape, table: str) -> str:
        booleans = (name for name, kind in shape.types.items() if kind == "boolean")
        return "\n".join(f"update {table} set {name} = {name} = 'true';" for name in booleans)

    def dumping(self, shape: Shape, file: Path, table: str = "t") -> str:
        return f".mode csv\n.headers on\n.output '{file}'\nselect {shape.columns} from {table};"

    def fingerprinting(self, shape: Shape) -> str:
        return f"{_TUNING} select hex(sha3_query('select {shape.columns} from t order by {shape.key_columns}'));"

    def staging(self, shape: Shape, file: Path) -> str:
        start = f"{_TUNING} begin immediate; create temp table s({shape.definition});"
        return "\n".join([start, self.importing(file, "s"), self.settling(shape, "s")])

    def upserts(self, shape: Shape, table: str = "t") -> dict[str, str]:
        if not shape.indexed:
            return {"joins": update_then_insert(shape)}
        return {"sorted": on_conflict(shape, table, sort=True), "unsorted": on_conflict(shape, table, sort=False)}

    def declaring(self, shape: Shape) -> str:
        return super().declaring(shape) + (" without rowid" if shape.clustered else "")

    def auditing(self, statement: str) -> str:
        return f"create trigger audit after update on t begin {statement} end;"

    def viewing(self, shape: Shape, base: str) -> str:
        new = ", ".join(f"new.{name}" for name in shape.types)
        same = " and ".join(f"{name} = old.{name}" for name in shape.key)
        return f"""create view t as select * from {base};
            create trigger adds instead of insert on t begin insert into {base} values ({new}); end;
            create trigger alters instead of update on t
                begin update {base} set {assignments(shape, "new")} where {same}; end;"""

    def floor(self, shape: Shape, file: Path, reads_table: bool) -> tuple[str, str]:
        attach = f"{_TUNING} attach '{self.url('staged')}' as staged;"
        afresh = " ".join(f"drop table if exists staged.{table};" for table in ("s", "changed", "fresh"))
        prepare = f"""{attach} {afresh} create table staged.s({shape.definition});\n{self.importing(file, "s")}
            {self.settling(shape, "s")} create table staged.changed as {changed_rows(shape, "rowid")};
            create table staged.fresh as {new_rows(shape)} order by {", ".join(f"s.{name}" for name in shape.key)};"""
        source = "t not indexed" if reads_table else f"s cross join t on {same_key(shape)}"
        unavoidable = f"""{attach} begin;
            select {", ".join(f"count(t.{name})" for name in shape.types)} from {source};
            update t set {assignments(shape, "changed")} from changed where t.rowid = changed.address;
            insert into t({shape.columns}) select * from fresh; commit;"""
        return prepare, unavoidable
