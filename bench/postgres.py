"""A private PostgreSQL server with initdb's settings, driven through psql."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.engine import MEASURED, Engine, assignments, changed_rows, differs, new_rows, on_conflict, same_key
from bench.link import Link, Traffic
from bench.processes import Command
from bench.shapes import Shape

TUNING = "set work_mem = '256MB'; set temp_buffers = '256MB'; set jit = off;"


class Postgres(Engine):
    name = "PostgreSQL"

    def __init__(self, folder: Path, programs: Path) -> None:
        self._folder = folder
        self._programs = programs
        self._link: Link | None = None

    def move_behind_link(self, mbit: float, round_trip_ms: float) -> None:
        """From now on, the database that is measured is reached through a link."""
        self._link = Link(self._folder / ".s.PGSQL.5432", mbit, round_trip_ms)
        self.name = f"{Postgres.name}, {self._link.name}"

    def take_traffic(self) -> Traffic | None:
        return self._link.take_traffic() if self._link else None

    def server_pid(self) -> int:
        return int((self._folder / "data/postmaster.pid").read_text().split()[0])

    def url(self, database: str) -> str:
        if self._link and database == MEASURED:
            return f"postgresql://postgres@127.0.0.1:{self._link.port}/{database}?gssencmode=disable"
        return f"postgresql://postgres@/{database}?host={self._folder}&port=5432"

    def script(self, database: str, text: str) -> Command:
        # Debian's psql on the PATH is a Perl wrapper, whose start would count against the baselines.
        return Command([str(self._programs / "psql"), "-XqtA", "-v", "ON_ERROR_STOP=1", self.url(database)], text)

    def exists(self, database: str) -> bool:
        return bool(self.execute("postgres", f"select 1 from pg_database where datname = '{database}'"))

    def drop(self, database: str) -> None:
        self.execute("postgres", f'drop database if exists "{database}" with (force)')

    def create(self, database: str, script: str) -> None:
        self.drop("draft")
        self.execute("postgres", "create database draft")
        self.execute("draft", f"set maintenance_work_mem = '1GB';\n{script}\nvacuum (freeze, analyze);")
        self.execute("postgres", f'alter database draft rename to "{database}"; checkpoint;')

    def copy(self, template: str, database: str) -> None:
        self.drop(database)
        self.execute("postgres", f'create database "{database}" template "{template}" strategy file_copy; checkpoint;')

    def files(self, database: str) -> list[Path]:
        query = "select pg_relation_filepath(oid) from pg_class where relname in ('t', 't_key')"
        first_segments = self.execute(database, query).splitlines()
        return [file for first in first_segments for file in (self._folder / "data").glob(f"{first}*")]

    def importing(self, file: Path, table: str) -> str:
        return f"\\copy {table} from '{file}' (format csv, header)"

    def dumping(self, shape: Shape, file: Path, table: str = "t") -> str:
        return f"\\copy {table}({shape.columns}) to '{file}' (format csv, header)"

    def fingerprinting(self, shape: Shape) -> str:
        return f"select count(*), sum(hash_record_extended(row({shape.columns}), 0)) from t"

    def staging(self, shape: Shape, file: Path) -> str:
        return f"{TUNING} begin; create temp table s({shape.definition});\n{self.importing(file, 's')}"

    def upserts(self, shape: Shape, table: str = "t") -> dict[str, str]:
        writes = {
            "merge": f"""analyze s; merge into {table} t using s on {same_key(shape)}
                when matched and {differs(shape, "s")} then update set {assignments(shape, "s")}
                when not matched then insert ({shape.columns}) values ({", ".join(f"s.{n}" for n in shape.types)});"""
        }
        if shape.indexed:
            writes["sorted"] = on_conflict(shape, table, sort=True)
        return writes

    def auditing(self, statement: str) -> str:
        return f"""create function audit() returns trigger language plpgsql as $$ begin {statement} return null; end $$;
            create trigger audit after update on t for each row execute function audit();"""

    def viewing(self, shape: Shape, base: str) -> str:
        return f"create view t as select * from {base};"

    def partitioning(self, shape: Shape) -> str:
        if not shape.partitions:
            return ""
        column, count = shape.partitions
        parts = "".join(
            f"create table t_{i} partition of t for values with (modulus {count}, remainder {i});" for i in range(count)
        )
        return f"""alter table t rename to whole; create table t(like whole) partition by hash ({column}); {parts}
            insert into t select * from whole; drop table whole;"""

    def floor(self, shape: Shape, file: Path, reads_table: bool) -> tuple[str, str]:
        fresh = self._folder.parent / "fresh.copy"
        order = ", ".join(f"s.{name}" for name in shape.key)
        prepare = f"""{TUNING} create unlogged table s({shape.definition});\n{self.importing(file, "s")}
            analyze s; create table changed as {changed_rows(shape, "ctid")}; analyze changed;
            \\copy ({new_rows(shape)} order by {order}) to '{fresh}' (format binary)
            {"drop table s;" if reads_table else ""} checkpoint;"""
        source = "t" if reads_table else f"(select t.* from s join t on {same_key(shape)})"
        unavoidable = f"""{TUNING} set enable_hashjoin = off; set enable_mergejoin = off; begin;
            \\copy {source} to '{os.devnull}' (format binary)
            update t set {assignments(shape, "changed")} from changed where t.ctid = changed.address;
            \\copy t({shape.columns}) from '{fresh}' (format binary)
            commit;"""
        return prepare, unavoidable


@contextlib.contextmanager
def server(folder: Path) -> Iterator[Postgres]:
    """Listens only on a socket in `folder`, which also keeps the data. Root runs it as `postgres`."""
    programs = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
    user = "postgres" if os.geteuid() == 0 else None
    folder.mkdir(mode=0o700, exist_ok=True)
    if user:
        shutil.chown(folder, user)

    def control(*words: str) -> None:
        command = [str(programs / "pg_ctl"), "--silent", "--pgdata=data", *words]
        subprocess.run(command, cwd=folder, user=user, group=user, extra_groups=[] if user else None, check=True)

    if not (folder / "data").exists():
        control("initdb", "-o", "--auth=trust --username=postgres --encoding=UTF8 --locale=C.UTF-8 --no-sync")
    control("start", "--log=log", "-o", f"-k '{folder}' -p 5432 -c listen_addresses=")
    try:
        yield Postgres(folder, programs)
    finally:
        control("stop")
