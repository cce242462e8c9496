"""Loads that do more than merge, each against its own yardstick: hand-written SQL, or the plain load."""

import argparse
import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace

from bench import tables
from bench.duel import Arena, Duel, fight
from bench.engine import MEASURED, Engine, differs, same_key
from bench.processes import run
from bench.setting import Setting
from bench.shapes import SHAPES

_TRADES = SHAPES["trades"]
_PRODUCTS = 100_000


class Jobs(Arena):
    def history(self) -> Duel:
        key, columns = _TRADES.key_columns, _TRADES.columns
        template = self._template(
            "history",
            _TRADES,
            f"""alter table t add since date default '2020-01-01'; alter table t add until date;
                create unique index t_key on t({key}) where until is null;""",
        )
        file = self._file("trades-nightly", _TRADES, self._lines(_TRADES, "nightly"))
        current = f"{same_key(_TRADES)} and t.until is null"
        writes = f"""analyze s;
            create temp table news as select s.* from s left join t on {current} where {differs(_TRADES, "s")};
            update t set until = '2026-01-01' from news s where {current};
            insert into t({columns}, since) select {columns}, '2026-01-01' from news;"""
        ours = self._load(_TRADES, file, "--history since,until --as-of 2026-01-01")
        proof = "select since, until, count(*), sum(qty) from t group by 1, 2 order by 1, 2"
        return Duel("Nightly, with `--history`", template, ours, "SQL", self._sql(_TRADES, file, writes), proof)

    def look_up(self) -> Duel:
        def line(number: int, revision: int) -> str:
            return f"{_TRADES.line(number, revision)[:-1]},SKU-{number * 7919 % _PRODUCTS}\n"

        shape = replace(_TRADES, types=_TRADES.types | {"product": "text"}, line=line)
        key, columns = shape.key_columns, _TRADES.columns
        template = self._template(
            "look-up",
            shape,
            f"""create table products(id integer primary key, sku text unique);
                with recursive n(i) as (select 0 union all select i + 1 from n where i < {_PRODUCTS - 1})
                insert into products select i, 'SKU-' || i from n; analyze products;
                alter table t rename to named; create table t({_TRADES.definition}, product integer);
                insert into t select {columns}, cast(substr(product, 5) as integer) from named; drop table named;
                create unique index t_key on t({key});""",
        )
        file = self._file("products-nightly", shape, self._lines(shape, "nightly"))
        values = ", ".join(f"{name} = excluded.{name}" for name in shape.types if name not in shape.key)
        writes = f"""analyze s; insert into t select s.*
            from (select {columns}, id as product from s join products on sku = product) s
            left join t on {same_key(shape)} where {differs(shape, "s")} on conflict ({key}) do update set {values};"""
        ours = self._load(shape, file, "--look-up product=products.sku")
        proof = "select count(*), sum(qty), sum(product) from t"
        return Duel("Nightly, with `--look-up`", template, ours, "SQL", self._sql(shape, file, writes), proof)

    def markers(self) -> Duel:
        template = self._template("trades", _TRADES, f"create unique index t_key on t({_TRADES.key_columns});")
        delta = self._file("trades-delta", _TRADES, self._lines(_TRADES, "delta"))
        lines = itertools.islice(self._lines(_TRADES, "delta"), self._rows // 100)
        marked = (f"{line[:-1]},{kind}\n" for line, kind in zip(lines, itertools.cycle("UUUUD")))
        feed = self._file("feed", replace(_TRADES, types=_TRADES.types | {"op": "text"}), marked)
        ours = self._load(_TRADES, feed, "--delete-when op=D")
        plain = self._load(_TRADES, delta)
        return Duel("A feed of 1%, a fifth of it markers", template, ours, "The delta workload", [plain])

    def refusals(self) -> Duel:
        """A fifth as many rows as the others."""
        template = "checked"
        if not self._engine.exists(template):
            table = f"create table t({_TRADES.definition}, check (account <> 'closed'));"
            self._engine.create(template, f"{table} create unique index t_key on t({_TRADES.key_columns});")

        def lines(spoils: bool) -> Iterator[str]:
            for number, line in enumerate(itertools.islice(self._lines(_TRADES, "first"), self._rows // 5)):
                cells = line.split(",")
                yield ",".join([*cells[:5], "closed", *cells[6:]]) if spoils and number % 10 == 0 else line

        rejects = f"--max-rejects 11% --rejects {self._setting.work / 'rejects.csv'}"
        ours = self._load(_TRADES, self._file("refused", _TRADES, lines(True)), rejects)
        clean = self._load(_TRADES, self._file("clean", _TRADES, lines(False)))
        return Duel("A CHECK refuses a tenth of the inserts", template, ours, "The clean load", [clean])


_JOBS = {"history": Jobs.history, "look-up": Jobs.look_up, "markers": Jobs.markers, "refusals": Jobs.refusals}


def _race(setting: Setting, engine: Engine, job: Duel) -> list[str]:
    ours, theirs = (cost.seconds for cost in fight(setting, engine, job))
    engine.copy(job.template, MEASURED)
    peak = run(job.ours, watch_memory=True).peak_mib
    engine.drop(MEASURED)
    figures = [f"{ours:.2f}", f"{peak:.0f}", job.yardstick_name, f"{theirs:.2f}", f"{theirs / ours:.2f}x"]
    return [engine.name, job.name, *figures]


def _measure(setting: Setting, engines: Iterator[Engine], options: argparse.Namespace) -> str:
    rows = (
        _race(setting, engine, _JOBS[name](Jobs(setting, engine, options.rows)))
        for engine in engines
        for name in options.job
    )
    header = ["Database", "Job", "Seconds", "Peak MiB", "Yardstick", "Its seconds", "Yardstick over ours"]
    return tables.markdown(header, rows)


def add_command(command: Callable[[str, object, str], argparse.ArgumentParser]) -> None:
    sub = command("jobs", _measure, "history, look-ups, markers and refused rows, each against its yardstick")
    sub.add_argument("--rows", type=int, default=1_000_000, help="rows in the table")
    sub.add_argument("--job", nargs="+", choices=_JOBS, default=list(_JOBS), help="jobs")
