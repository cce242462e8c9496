"""Tables as applications make them, and nights that go wrong, against hand-written SQL and at several sizes."""

import argparse
import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from bench import tables, workloads
from bench.duel import Arena, Duel, fight
from bench.engine import MEASURED, Engine, update_then_insert
from bench.processes import Command
from bench.setting import Setting
from bench.shapes import SHAPES, SYMBOLS, Shape

_TRADES = SHAPES["trades"]
_TRADE_KEY = f"create unique index t_key on t({_TRADES.key_columns});"
_ITEM_KEY = "create unique index t_key on t(id);"


def _items(column: str, value: Callable[[int, int], int | str]) -> Shape:
    """Rows with an integer key, whose `column` has the `value` of a row's number and revision."""

    def line(number: int, revision: int) -> str:
        return f"{number},{value(number, revision)},{number % 5000 + revision},item {number}\n"

    return Shape(column, {"id": "integer", column: "integer", "qty": "integer", "name": "text"}, ("id",), line)


class Designs(Arena):
    def __init__(self, setting: Setting, engine: Engine, rows: int, share: float = 1) -> None:
        """`share` is this size's part of the largest."""
        super().__init__(setting, engine, rows)
        self._share = share

    def _duel(self, name: str, template: str, shape: Shape, file: Path, *ways: str) -> Duel:
        sql = self._sql(shape, file, *(ways or self._engine.upserts(shape).values()))
        return Duel(name, template, self._load(shape, file), "SQL", sql, self._engine.fingerprinting(shape))

    def _nightly(self, what: str, template: str, shape: Shape, *ways: str) -> Duel:
        file = self._file(f"{shape.name}-nightly", shape, self._lines(shape, "nightly"))
        return self._duel(f"Nightly, {what}", template, shape, file, *ways)

    def _revised(self, name: str, shape: Shape, every: int) -> Path:
        """A file of the stored rows, in which one in `every` has changed."""
        workload = workloads.Workload(name, unchanged=1 - 1 / every, changed=1 / every, new=0)
        return self._file(name, shape, workloads.file_lines(shape, workload, self._rows))

    def partitions(self) -> Duel:
        shape = SHAPES["partitioned"]
        template = self._template("partitions", shape, self._engine.partitioning(shape) + _TRADE_KEY)
        return self._nightly("into 60 partitions", template, _TRADES)

    def trigger(self) -> Duel:
        audit = self._engine.auditing("insert into audit values (old.symbol, old.qty);")
        finishing = f"{_TRADE_KEY} create table audit(symbol text, qty integer); {audit}"
        return self._nightly("with a trigger", self._template("trigger", _TRADES, finishing), _TRADES)

    def view(self) -> Duel:
        finishing = f"{_TRADE_KEY} alter table t rename to base; {self._engine.viewing(_TRADES, 'base')}"
        template = self._template("view", _TRADES, finishing)
        return self._nightly("through a view", template, _TRADES, f"analyze s; {update_then_insert(_TRADES)}")

    def indexes(self) -> Duel:
        symbols = ", ".join(f"('{symbol}')" for symbol in SYMBOLS)
        finishing = f"""create table symbols(symbol text primary key); insert into symbols values {symbols};
            {self._rebuilt(_TRADES, "foreign key (symbol) references symbols")} {_TRADE_KEY}
            create index t_account on t(account); create index t_symbol on t(symbol, date);
            create index t_price on t(price);"""
        template = self._template("indexes", _TRADES, finishing)
        return self._nightly("with three more indexes and a foreign key", template, _TRADES)

    def arrays(self) -> Duel:
        def line(number: int, revision: int) -> str:
            tags, sizes = f"red,tag{number % 977},lot{number}", f"{number % 50},{number % 99991},{revision}"
            return f'{_TRADES.line(number, revision)[:-1]},"{{{tags}}}","{{{sizes}}}"\n'

        shape = replace(_TRADES, name="arrays", types=_TRADES.types | {"tags": "text[]", "sizes": "int[]"}, line=line)
        return self._nightly("with two array columns", self._template("arrays", shape, _TRADE_KEY), shape)

    def columns(self) -> Duel:
        """A hundredth as many rows as the others."""

        def line(number: int, revision: int) -> str:
            return f"{number},{revision},{','.join(str(number * i % 9973) for i in range(998))}\n"

        types = dict.fromkeys(["id", *(f"c{i}" for i in range(999))], "integer")
        shape = Shape("columns", types, ("id",), line)
        fewer = Designs(self._setting, self._engine, self._rows // 100)
        return fewer._nightly("with 1,000 columns", fewer._template("columns", shape, _ITEM_KEY), shape)

    def unpruned(self) -> Duel:
        shape = replace(_items("shop", lambda number, _: number % 9973), indexed=False, partitions=("shop", 300))
        template = self._template("unpruned", shape, f"{self._engine.partitioning(shape)} create index t_key on t(id);")
        name = "Half the rows change, in 300 partitions that the key does not tell"
        return self._duel(name, template, shape, self._revised("shops", shape, 2))

    def orphans(self) -> Duel:
        shape = _items("shop", lambda number, _: 1000 if number % 15 == 2 else number % 1000)
        finishing = f"""create table shops(id integer primary key); insert into shops select distinct id % 1000 from t;
            {self._rebuilt(shape, "foreign key (shop) references shops")} {_ITEM_KEY}"""
        is_bad = "not exists (select 1 from shops where shops.id = s.shop)"
        return self._refusing("a foreign key", self._template("orphans", shape, finishing), shape, is_bad)

    def clashes(self) -> Duel:
        shape = _items("code", lambda number, _: number - 1 if number % 15 == 2 else number)
        template = self._template("clashes", shape, f"{_ITEM_KEY} create unique index t_code on t(code);")
        is_bad = "exists (select 1 from t where t.code = s.code and t.id <> s.id)"
        return self._refusing("a unique index", template, shape, is_bad)

    def _refusing(self, what: str, template: str, shape: Shape, is_bad: str) -> Duel:
        """The file adds half as many rows as the table has, and repeats as many. A fifth of the new ones are bad."""
        workload = workloads.Workload(shape.name, unchanged=0.5, changed=0, new=0.5)
        file = self._file(f"bad-{shape.name}", shape, workloads.file_lines(shape, workload, self._rows))
        rejects = self._setting.work / "rejects.csv"
        sifting = f"""analyze s; create temp table bad as select * from s where {is_bad};
            delete from s where id in (select id from bad);\n{self._engine.dumping(shape, rejects, "bad")}\n"""
        ways = (sifting + upsert for upsert in self._engine.upserts(shape).values())
        duel = self._duel(f"A tenth of the rows break {what}", template, shape, file, *ways)
        return replace(duel, ours=self._load(shape, file, f"--max-rejects 11% --rejects {rejects}"))

    def chain(self) -> Duel:
        shape = _items("place", lambda number, revision: (2 * number + 1) // 3 + 1 + revision)
        template = self._template("chain", shape, f"{_ITEM_KEY} create unique index t_place on t(place);")
        by_negatives = """analyze s; update t set place = -s.place, qty = s.qty, name = s.name from s
            where t.id = s.id and (t.place, t.qty, t.name) is distinct from (s.place, s.qty, s.name);
            update t set place = -place where place < 0;"""
        name = "Every value of a unique column moves up by one"
        return self._duel(name, template, shape, self._revised("places", shape, 1), by_negatives)

    def tree(self) -> Duel:
        def boss(number: int, revision: int) -> int | str:
            if revision:
                return workloads.free_number(number % (self._rows // 100))
            return workloads.stored_number(number // 15) if number else ""

        def lines() -> Iterator[str]:
            tenth = workloads.Workload("tree", unchanged=0.9, changed=0.1, new=0)
            yield from workloads.file_lines(shape, tenth, self._rows)
            yield from (shape.line(workloads.free_number(position), 0) for position in range(self._rows // 100))

        shape = _items("boss", boss)
        constraints = "unique (id), foreign key (boss) references t(id)"
        template = self._template("tree", shape, f"{self._rebuilt(shape, constraints)} create index t_boss on t(boss);")
        file = self._file("tree", shape, lines())
        return self._duel("A tenth of a tree moves under new parents", template, shape, file)

    def tables(self) -> Duel:
        """Each has 200 rows. It is their number that grows with the size."""
        return Designs(self._setting, self._engine, 200)._job([f"t{i}" for i in range(round(200 * self._share))])

    def _job(self, names: list[str]) -> Duel:
        copies = (
            f"create table {name}({_TRADES.definition}, primary key ({_TRADES.key_columns})); "
            f"insert into {name} select * from t;"
            for name in names
        )
        template = self._template(f"{len(names)}-tables", _TRADES, "\n".join(copies))
        file = self._file("trades-nightly", _TRADES, self._lines(_TRADES, "nightly"))
        job = self._setting.work / f"{template}.toml"
        job.write_text("".join(f'[[load]]\ntable = "{name}"\nfile = {json.dumps(str(file))}\n' for name in names))
        ours = Command([str(self._setting.upsert), "run", str(job), "--db", self._engine.url(MEASURED), "--json"])

        def script(way: str) -> str:
            anew = f"\ndrop table s; create temp table s({_TRADES.definition});\n{self._engine.importing(file, 's')}\n"
            return anew.join(self._engine.upserts(_TRADES, name)[way] for name in names)

        sql = self._sql(_TRADES, file, *map(script, self._engine.upserts(_TRADES)))
        proof = "".join(f"select count(*), sum(qty) from {name};" for name in names)
        return Duel("Nightly, in a job of 200 small tables", template, ours, "SQL", sql, proof)

    @staticmethod
    def _rebuilt(shape: Shape, constraints: str) -> str:
        """SQLite cannot add a constraint to a table."""
        return f"""alter table t rename to bare; create table t({shape.definition}, {constraints});
            insert into t select * from bare; drop table bare;"""


_DESIGNS = {
    design.__name__: design
    for design in (
        Designs.partitions,
        Designs.trigger,
        Designs.view,
        Designs.indexes,
        Designs.arrays,
        Designs.columns,
        Designs.unpruned,
        Designs.orphans,
        Designs.clashes,
        Designs.chain,
        Designs.tree,
        Designs.tables,
    )
}
_NOT_IN_SQLITE = ("partitions", "arrays", "unpruned")


def _row(setting: Setting, engine: Engine, design: str, sizes: list[int]) -> list[str]:
    duels = [_DESIGNS[design](Designs(setting, engine, rows, rows / sizes[-1])) for rows in sizes]
    costs = [fight(setting, engine, duel) for duel in duels]
    (smallest, _), (ours, theirs) = costs[0], costs[-1]
    by_time = (ours.seconds, theirs.seconds / ours.seconds, ours.seconds / smallest.seconds)
    by_cpu = (ours.cpu_seconds, theirs.cpu_seconds / ours.cpu_seconds, ours.cpu_seconds / smallest.cpu_seconds)
    figures = (f"{spent:.2f} | **{lead:.2f}x** | {growth:.1f}x" for spent, lead, growth in (by_time, by_cpu))
    return [engine.name, duels[0].name, *figures]


def _measure(setting: Setting, engines: Iterator[Engine], options: argparse.Namespace) -> str:
    rows = (
        _row(setting, engine, design, options.rows)
        for engine in engines
        for design in options.design
        if engine.name != "SQLite" or design not in _NOT_IN_SQLITE
    )
    ratios = ["SQL over ours", "Over the first size"]
    return tables.markdown(["Database", "Load", "Seconds", *ratios, "CPU seconds", *ratios], rows)


def add_command(command: Callable[[str, object, str], argparse.ArgumentParser]) -> None:
    sub = command("designs", _measure, "partitions, triggers, arrays, refused rows, many tables and more, against SQL")
    sub.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000], help="sizes; the last is reported")
    sub.add_argument("--design", nargs="+", choices=_DESIGNS, default=list(_DESIGNS), help="designs")
