"""A night's copy of a whole shop into PostgreSQL, against the usual ways to refresh such a copy."""

import argparse
import shlex
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from bench import mariadb, postgres, tables
from bench.engine import MEASURED, Engine
from bench.link import Link
from bench.postgres import Postgres
from bench.processes import Command, run
from bench.setting import Setting, progress
from bench.shop import TABLES, Shop

_PLACES = ["local", "link", "mariadb"]
_TRACKED = ["--tracked-by", "updated_at"]


@dataclass
class _Field:
    name: str
    ours: dict[str, Command]
    baselines: dict[str, Command]
    link: Link | None = None
    only_dumps: bool = False  # the baselines leave the target as it was
    seconds: dict[str, list[float]] = field(default_factory=dict)
    traffic: dict[str, list[str]] = field(default_factory=dict)


class _Copies:
    def __init__(self, setting: Setting, server: Postgres, rows: int) -> None:
        self._setting, self._server, self._rows = setting, server, rows
        self._yesterday, self._today = f"shop{rows}", f"shop{rows}_today"
        self._psql = server.script(MEASURED, "").words[:-1]
        shop = Shop(setting.work, rows, "timestamp", lambda file, table: f"\\copy {table} from '{file}'")
        if not server.exists(self._today):
            schema = shop.yesterday() + "".join(table.constraints() for table in TABLES)
            server.create(self._yesterday, schema)
            server.create(self._today, schema + shop.night())
        self._expected = self._fingerprint(self._today)

    def _fingerprint(self, database: str) -> str:
        queries = (f"select count(*), sum(hash_record_extended(t, 0)) from {table.name} t;" for table in TABLES)
        return self._server.execute(database, "".join(queries))

    def _copy(self, source: str, *flags: str) -> Command:
        target = self._server.url(MEASURED)
        return Command([str(self._setting.upsert), "copy", "--from-db", source, "--db", target, *flags])

    def _restore(self, source: str) -> Command:
        dump = [str(Path(self._psql[0]).with_name("pg_dump")), "--clean", source]
        restore = [*self._psql, "--single-transaction", self._server.url(MEASURED)]
        return Command(["bash", "-o", "pipefail", "-c", f"{shlex.join(dump)} | {shlex.join(restore)}"])

    def _merge(self, source: str) -> Command:
        writes, deletes = f"{postgres.TUNING} begin;", ""
        for table in TABLES:
            name, values = table.name, ", ".join(f"s.{column}" for column in table.names)
            reading = shlex.join([*self._psql, source, "-c", f"copy {name} to stdout (format binary)"])
            writes += f"""create temp table new_{name}(like {name});
                \\copy new_{name} from program '{reading.replace("'", "''")}' (format binary)
                analyze new_{name}; merge into {name} t using new_{name} s on s.id = t.id
                when matched and (t.*) is distinct from (s.*) then update set ({", ".join(table.names)}) = ({values})
                when not matched then insert values ({values});"""
            deletes = f"delete from {name} t where not exists (select from new_{name} s where s.id = t.id); {deletes}"
        return self._server.script(MEASURED, f"{writes} {deletes} commit;")

    def from_postgres(self, link: Link | None) -> _Field:
        source = self._server.url(self._today)
        if link:
            source = f"postgresql://postgres@127.0.0.1:{link.port}/{self._today}?gssencmode=disable"
        return _Field(
            f"PostgreSQL, {link.name if link else 'local'}",
            {"copy": self._copy(source), "copy --tracked-by": self._copy(source, *_TRACKED)},
            {"pg_dump to psql": self._restore(source), "COPY and MERGE": self._merge(source)},
            link,
        )

    def from_mariadb(self, server: mariadb.Mariadb, link: Link) -> _Field:
        name = self._today
        if not server.execute(f"show databases like '{name}_ready'"):
            shop = Shop(self._setting.work, self._rows, "datetime(6)", "load data infile '{}' into table {};".format)
            server.execute(f"""drop database if exists {name}; create database {name} character set utf8mb4; use {name};
                {shop.yesterday()} {shop.night()} create database {name}_ready""")
        dump = server.client("mariadb-dump", "--protocol=tcp", "--host=127.0.0.1", f"--port={link.port}")
        return _Field(
            f"MariaDB, {link.name}",
            {"copy --tracked-by": self._copy(f"mariadb://root@127.0.0.1:{link.port}/{name}", *_TRACKED)},
            {"mariadb-dump alone": Command([*dump, "--single-transaction", "--result-file=/dev/null", name])},
            link,
            only_dumps=True,
        )

    def _time(self, entrants: _Field, name: str, command: Command) -> None:
        writes = name in entrants.ours or not entrants.only_dumps
        if writes:
            self._server.copy(self._yesterday, MEASURED)
        seconds = run(command).seconds
        progress(f"{entrants.name}: {name} {seconds:.3f} s")
        if writes and name not in entrants.seconds and self._fingerprint(MEASURED) != self._expected:
            raise SystemExit(f"{entrants.name}: {name} left other tables than the source's")
        entrants.seconds.setdefault(name, []).append(seconds)
        traffic = entrants.link.take_traffic() if entrants.link else None
        entrants.traffic[name] = [f"{traffic.bytes / 1e6:.1f}", str(traffic.round_trips)] if traffic else ["", ""]

    def race(self, entrants: _Field) -> Iterator[list[str]]:
        for _ in range(self._setting.runs):
            for name, command in (entrants.ours | entrants.baselines).items():
                self._time(entrants, name, command)
        medians = {name: statistics.median(seconds) for name, seconds in entrants.seconds.items()}
        best = min(medians[name] for name in entrants.baselines)
        for name, seconds in medians.items():
            gain = f"{best / seconds:.1f}x" if name in entrants.ours else ""
            yield [entrants.name, name, f"{seconds:.2f}", gain, *entrants.traffic[name]]


def _measure(setting: Setting, _: Iterator[Engine], options: argparse.Namespace) -> str:
    rows: list[list[str]] = []
    speed = options.link or (100, 30)
    folder = setting.work / "postgres"
    with postgres.server(folder) as server:
        copies = _Copies(setting, server, options.rows)
        if "local" in options.source:
            rows += copies.race(copies.from_postgres(None))
        if "link" in options.source:
            rows += copies.race(copies.from_postgres(Link(folder / ".s.PGSQL.5432", *speed)))
        if "mariadb" in options.source:
            with mariadb.server(setting.work / "mariadb") as source:
                rows += copies.race(copies.from_mariadb(source, Link(source.socket, *speed)))
        server.drop(MEASURED)
    return tables.markdown(["Source", "Run", "Seconds", "Against the faster baseline", "MB moved", "Round trips"], rows)


def add_command(command: Callable[[str, object, str], argparse.ArgumentParser]) -> None:
    sub = command("copy", _measure, "a night's copy of a dozen tables; --link is the source's, by default 100 30")
    sub.add_argument("--rows", type=int, default=1_000_000, help="rows in all the tables")
    sub.add_argument("--source", nargs="+", choices=_PLACES, default=_PLACES, help="where the source is")
