"""What the benchmark needs of a database, and the SQL that both databases spell alike. The table is always `t`."""

import abc
from collections.abc import Callable
from pathlib import Path

from bench.link import Traffic
from bench.processes import Command, cpu_seconds_of_family, run
from bench.shapes import Shape

MEASURED = "run"  # the database that each run gets a fresh copy of


class Engine(abc.ABC):
    """Holds databases by name. They stay in the work folder from one benchmark to the next."""

    name: str

    @abc.abstractmethod
    def url(self, database: str) -> str:
        """What `upsert --db` takes."""

    @abc.abstractmethod
    def script(self, database: str, text: str) -> Command:
        """`text` given to the database's own shell, which stops at the first error."""

    @abc.abstractmethod
    def exists(self, database: str) -> bool: ...

    @abc.abstractmethod
    def drop(self, database: str) -> None: ...

    @abc.abstractmethod
    def create(self, database: str, script: str) -> None:
        """Makes a database from `script`, whole or not at all, and leaves it analysed and at rest."""

    @abc.abstractmethod
    def copy(self, template: str, database: str) -> None:
        """Replaces `database`, and leaves no write pending for the next run to pay for."""

    @abc.abstractmethod
    def files(self, database: str) -> list[Path]:
        """Those that hold the table and its index."""

    @abc.abstractmethod
    def importing(self, file: Path, table: str) -> str: ...

    @abc.abstractmethod
    def dumping(self, shape: Shape, file: Path, table: str = "t") -> str: ...

    @abc.abstractmethod
    def fingerprinting(self, shape: Shape) -> str:
        """A query whose answer depends on every value of the file's columns, and not on the rows' order."""

    @abc.abstractmethod
    def staging(self, shape: Shape, file: Path) -> str:
        """Begins a transaction, and imports `file` into the temporary table `s`."""

    @abc.abstractmethod
    def upserts(self, shape: Shape, table: str = "t") -> dict[str, str]:
        """The ways to merge `s` into `table` among which an expert would choose, by name."""

    @abc.abstractmethod
    def auditing(self, statement: str) -> str:
        """Makes a trigger that runs `statement` after each update of a row."""

    @abc.abstractmethod
    def viewing(self, shape: Shape, base: str) -> str:
        """Makes `t` a view of `base` that takes inserts and updates."""

    @abc.abstractmethod
    def floor(self, shape: Shape, file: Path, reads_table: bool) -> tuple[str, str]:
        """A script that works out the changes, and one that does what no loader can avoid: read, then write."""

    def take_traffic(self) -> Traffic | None:
        """What has crossed the link since the last call, if there is a link."""
        return None

    def server_pid(self) -> int | None:
        """The process whose children serve connections."""
        return None

    def server_cpu_seconds(self) -> float:
        server = self.server_pid()
        return cpu_seconds_of_family(server) if server else 0

    def merges(self, shape: Shape, file: Path) -> dict[str, str]:
        """A whole script for each of the `upserts`."""
        return {name: f"{self.staging(shape, file)}\n{write} commit;" for name, write in self.upserts(shape).items()}

    def partitioning(self, shape: Shape) -> str:
        """Rebuilds `t`, which has no index yet, in the shape's partitions, if the database has such."""
        return ""

    def settling(self, shape: Shape, table: str) -> str:
        """What gives imported values the form in which the database is meant to store them."""
        return ""

    def declaring(self, shape: Shape) -> str:
        primary_key = f", primary key ({shape.key_columns})" if shape.clustered else ""
        return f"create table t({shape.definition}{primary_key})"

    def ensure_table(self, database: str, shape: Shape, contents: Callable[[], Path] | None) -> None:
        """Makes `database` unless it is there. The file that `contents` returns is used up."""
        if self.exists(database):
            return
        file = contents() if contents else None
        steps = [f"{self.declaring(shape)};"]
        if file:
            steps += [self.importing(file, "t"), self.settling(shape, "t")]
        if shape.stamped:
            steps.append("alter table t add touched timestamp;")
        steps.append(self.partitioning(shape))
        if shape.indexed and not shape.clustered:
            steps.append(f"create unique index t_key on t({shape.key_columns});")
        self.create(database, "\n".join(steps))
        if file:
            file.unlink()

    def execute(self, database: str, text: str) -> str:
        return run(self.script(database, text)).stdout.strip()


def same_key(shape: Shape) -> str:
    return " and ".join(f"t.{name} = s.{name}" for name in shape.key)


def differs(shape: Shape, source: str) -> str:
    return f"({', '.join(shape.values_of('t'))}) is distinct from ({', '.join(shape.values_of(source))})"


def assignments(shape: Shape, source: str) -> str:
    return ", ".join(f"{value.partition('.')[2]} = {value}" for value in shape.values_of(source))


def on_conflict(shape: Shape, table: str, sort: bool) -> str:
    order = f"order by {shape.key_columns}" if sort else ""
    return f"""insert into {table} as t({shape.columns}) select * from s where true {order}
        on conflict ({shape.key_columns}) do update set {assignments(shape, "excluded")}
        where {differs(shape, "excluded")};"""


def new_rows(shape: Shape) -> str:
    return f"select s.* from s left join t on {same_key(shape)} where t.{shape.key[0]} is null"


def update_then_insert(shape: Shape) -> str:
    update = f"update t set {assignments(shape, 's')} from s where {same_key(shape)} and {differs(shape, 's')};"
    return f"{update} insert into t({shape.columns}) {new_rows(shape)};"


def changed_rows(shape: Shape, address: str) -> str:
    return f"""select t.{address} as address, s.* from s join t on {same_key(shape)}
        where {differs(shape, "s")} order by address"""
