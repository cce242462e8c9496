"""Which rows the table holds, and which of them a file repeats, changes or adds."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from bench.shapes import Shape


@dataclass(frozen=True)
class Workload:
    """Each share is of the row count."""

    name: str
    unchanged: float
    changed: float
    new: float
    into_empty_table: bool = False
    appends: bool = False

    @property
    def repeats_table(self) -> bool:
        return self.unchanged + self.changed == 1


WORKLOADS = {
    workload.name: workload
    for workload in (
        Workload("nightly", unchanged=0.98, changed=0.02, new=0.01),
        Workload("churn", unchanged=0.5, changed=0.5, new=0.5),
        Workload("first", unchanged=1, changed=0, new=0, into_empty_table=True),
        Workload("delta", unchanged=0.005, changed=0.005, new=0.005),
        Workload("append", unchanged=1, changed=0, new=0, into_empty_table=True, appends=True),
    )
}


# The table leaves out every third number, so that new keys fall all over its index and not just at the end.
def stored_number(position: int) -> int:
    return position * 3 // 2


def free_number(position: int) -> int:
    return position * 3 + 2


def table_lines(shape: Shape, rows: int) -> Iterator[str]:
    return (shape.line(stored_number(position), 0) for position in range(rows))


def file_lines(shape: Shape, workload: Workload, rows: int) -> Iterator[str]:
    chance = random.Random(2)
    changed = round(rows * workload.changed)
    known = chance.sample(range(rows), changed + round(rows * workload.unchanged))
    records = [(stored_number(position), int(rank < changed)) for rank, position in enumerate(known)]
    records += [(free_number(position), 0) for position in chance.sample(range(rows // 2), int(rows * workload.new))]
    if shape.shuffled:
        chance.shuffle(records)
    else:
        records.sort()
    return (shape.line(*record) for record in records)
