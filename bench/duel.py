"""One load against one yardstick, on tables of their own. The two take turns, each from the same checkpointed copy."""

import shlex
import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bench import inputs, workloads
from bench.engine import MEASURED, Engine
from bench.processes import Command, run
from bench.setting import Setting, progress
from bench.shapes import Shape


@dataclass(frozen=True)
class Duel:
    name: str
    template: str
    ours: Command
    yardstick_name: str
    yardsticks: list[Command]  # ways to do the same work, of which the fastest counts
    proof: str = ""  # a query whose answer must be the same after each


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float  # the client's and the server's


class Arena:
    """Makes the files, tables and commands of duels of one size."""

    def __init__(self, setting: Setting, engine: Engine, rows: int) -> None:
        self._setting, self._engine, self._rows = setting, engine, rows

    def _file(self, name: str, shape: Shape, lines: Iterable[str]) -> Path:
        path = self._setting.work / f"{name}-{self._rows}.csv"
        return path if path.exists() else inputs.write_csv(path, shape, lines)

    def _lines(self, shape: Shape, workload: str) -> Iterator[str]:
        yield from workloads.file_lines(shape, workloads.WORKLOADS[workload], self._rows)

    def _template(self, name: str, shape: Shape, finishing: str) -> str:
        """A table `t` of the shape's stored rows, which `finishing` then turns into the duel's tables."""
        template = f"{name}-{self._rows}"
        if not self._engine.exists(template):
            file = inputs.write_csv(self._setting.work / "table.csv", shape, workloads.table_lines(shape, self._rows))
            filling = f"create table t({shape.definition});\n{self._engine.importing(file, 't')}"
            self._engine.create(template, f"{filling}\n{finishing}")
            file.unlink()
        return template

    def _load(self, shape: Shape, file: Path, flags: str = "") -> Command:
        return self._setting.load(file, self._engine.url(MEASURED), shape, shlex.split(flags))

    def _sql(self, shape: Shape, file: Path, *ways: str) -> list[Command]:
        """Each of `ways` finds the file's rows in the table `s`."""
        staging = self._engine.staging(shape, file)
        return [self._engine.script(MEASURED, f"{staging}\n{writes}\ncommit;") for writes in ways]


def _cost(engine: Engine, duel: Duel, command: Command) -> Cost:
    engine.copy(duel.template, MEASURED)
    server_before = engine.server_cpu_seconds()
    done = run(command)
    cost = Cost(done.seconds, done.cpu_seconds + engine.server_cpu_seconds() - server_before)
    who = "upsert" if command is duel.ours else duel.yardstick_name
    progress(f"{engine.name} {duel.template}: {who} {cost.seconds:.3f} s, {cost.cpu_seconds:.2f} s of CPU")
    return cost


def _median(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(c.seconds for c in costs), statistics.median(c.cpu_seconds for c in costs))


def fight(setting: Setting, engine: Engine, duel: Duel) -> tuple[Cost, Cost]:
    """Our median cost, and the yardstick's. Ends the benchmark if they leave different tables."""
    first_round, proofs = [], set()
    for command in (duel.ours, *duel.yardsticks):
        first_round.append(_cost(engine, duel, command))
        proofs.add(engine.execute(MEASURED, duel.proof))
    if len(proofs) > 1:
        raise SystemExit(f"{duel.name}: upsert and its yardstick left different tables: {proofs}")
    least, yardstick = min(zip(first_round[1:], duel.yardsticks), key=lambda way: way[0].seconds)
    ours, theirs = [first_round[0]], [least]
    for _ in range(setting.runs - 1):
        ours.append(_cost(engine, duel, duel.ours))
        theirs.append(_cost(engine, duel, yardstick))
    engine.drop(MEASURED)
    return _median(ours), _median(theirs)
